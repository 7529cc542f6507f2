package changes

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"audition/engine/internal/placeholder"
)

// longLine is the length, in characters, beyond which a line is split into sentences.
const longLine = 120

const emptyLine = "(an empty line)"

// unchanged stands in place of a change's place.
const unchanged = -1

// promptLine is a line on both sides, with its line break; a side that lacks it is empty.
type promptLine struct {
	before, after string
	// pieces are the line as a whole, or its sentences.
	pieces []piece
}

type piece struct {
	pair
	change int
}

func (s *Set) splitPrompt(before, after string) {
	s.halves = map[pair][]int{}
	oldNumber, newNumber := 0, 0
	for _, lines := range align(linesOf(before), linesOf(after)) {
		oldNumber, newNumber = oldNumber+min(len(lines.before), 1), newNumber+min(len(lines.after), 1)
		line := promptLine{before: lines.before, after: lines.after}
		for _, texts := range piecesOf(lines) {
			p := piece{texts, unchanged}
			if texts.before != texts.after {
				change := Difference{Kind: System, Removed: shown(texts.before), Added: shown(texts.after), Line: newNumber}
				if lines.after == "" {
					change.Line = oldNumber
				}
				p.change = s.addToPrompt(change)
			}
			line.pieces = append(line.pieces, p)
		}
		s.prompt = append(s.prompt, line)
	}
}

// addToPrompt gives a change its place. Both halves of a move share one: by itself, the first would be blamed as a loss.
func (s *Set) addToPrompt(change Difference) int {
	text := change.Removed + change.Added
	isHalf := (change.Removed == "" || change.Added == "") && text != emptyLine
	half, otherHalf := pair{change.Removed, change.Added}, pair{change.Added, change.Removed}
	if !isHalf || len(s.halves[otherHalf]) == 0 {
		if isHalf {
			s.halves[half] = append(s.halves[half], len(s.Changes))
		}
		s.Changes = append(s.Changes, change)
		return len(s.Changes) - 1
	}
	at := s.halves[otherHalf][0]
	s.halves[otherHalf] = s.halves[otherHalf][1:]
	if change.Added != "" {
		s.Changes[at].Line = change.Line
	}
	s.Changes[at].Removed, s.Changes[at].Added = text, text
	return at
}

func linesOf(prompt string) []string {
	if prompt == "" {
		return nil
	}
	return slices.Collect(strings.Lines(prompt + "\n"))
}

func piecesOf(lines pair) []pair {
	if lines.before != lines.after && max(utf8.RuneCountInString(lines.before), utf8.RuneCountInString(lines.after)) > longLine {
		if old, current := sentencesOf(lines.before), sentencesOf(lines.after); !slices.Equal(old, current) {
			return align(old, current)
		}
	}
	return []pair{lines}
}

func sentencesOf(line string) (sentences []string) {
	for state := -1; line != ""; {
		var sentence string
		sentence, line, state = uniseg.FirstSentenceInString(line, state)
		sentence = strings.TrimSpace(sentence)
		if sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// shown undoes the escapes of a template, and leaves its variables as they are.
func shown(template string) string {
	if template == "\n" {
		return emptyLine
	}
	template = strings.TrimSuffix(template, "\n")
	text, err := placeholder.Expand(template, func(name string) (string, bool) { return "${" + name + "}", true })
	if err != nil {
		return template
	}
	return text
}

func (s *Set) promptWith(places []int) string {
	chosen := make(map[int]bool, len(places))
	for _, place := range places {
		chosen[place] = true
	}
	var prompt strings.Builder
	for _, line := range s.prompt {
		prompt.WriteString(line.with(chosen))
	}
	return strings.TrimSuffix(prompt.String(), "\n")
}

// with gives either side's line exactly if it has none or all of its changes.
func (l *promptLine) with(chosen map[int]bool) string {
	var sentences []string
	some, all := false, true
	for _, p := range l.pieces {
		text := p.before
		if chosen[p.change] {
			text, some = p.after, true
		} else if p.change != unchanged {
			all = false
		}
		if text != "" {
			sentences = append(sentences, text)
		}
	}
	switch {
	case !some:
		return l.before
	case all:
		return l.after
	}
	return strings.Join(sentences, " ") + "\n"
}
