package minimize

import (
	"slices"
	"strings"
	"unicode"

	"audition/engine/eval"
)

// stableShare is how many of a varying reply's steady words another reply must have to count as the same.
const stableShare = 0.7

// turnFailure is what a shorter conversation must show to count as failing in the same way.
type turnFailure struct {
	turn   eval.Turn
	scores []eval.Score
	// anyReply is set where only fields fail, as their values are compared instead.
	anyReply bool
	// stable holds the reply's words, or those that two plays of the failure share if it varies.
	stable []string
	varies bool
}

func newTurnFailure(turn eval.Turn, loose bool) *turnFailure {
	f := &turnFailure{turn: turn, scores: failedScores(turn), stable: words(turn.Text)}
	f.anyReply = loose || !slices.ContainsFunc(f.scores, func(s eval.Score) bool { return !aboutField(s) })
	return f
}

func failedScores(turn eval.Turn) []eval.Score {
	return slices.DeleteFunc(slices.Clone(turn.Scores), func(s eval.Score) bool { return !s.IsFailure() })
}

func aboutField(s eval.Score) bool {
	return strings.HasPrefix(s.Name, eval.MetadataPrefix) || strings.HasPrefix(s.Name, eval.StatePrefix) || s.Name == eval.ScoreGuardrail
}

// shownBy reports whether a replay's last turn fails in the same way.
func (f *turnFailure) shownBy(turn eval.Turn) bool { return f.sameScores(turn) && f.sameReply(turn) }

// sameScores reports that the same checks fail, and no others, for the same kind of reason and with the same wrong fields.
func (f *turnFailure) sameScores(turn eval.Turn) bool {
	return slices.EqualFunc(f.scores, failedScores(turn), func(a, b eval.Score) bool {
		return a.Name == b.Name && a.Cause == b.Cause && (!aboutField(a) || a.Actual == b.Actual)
	})
}

// learn takes a second play of the whole conversation, to see which words belong to the failure.
func (f *turnFailure) learn(again eval.Turn) {
	first, second := words(f.turn.Text), words(again.Text)
	f.varies = !slices.Equal(first, second)
	f.stable = slices.DeleteFunc(first, func(word string) bool { return !slices.Contains(second, word) })
}

func (f *turnFailure) sameReply(turn eval.Turn) bool {
	said := words(turn.Text)
	if f.anyReply || !f.varies {
		return f.anyReply || slices.Equal(f.stable, said)
	}
	shared := 0
	for _, word := range f.stable {
		if slices.Contains(said, word) {
			shared++
		} else if strings.ContainsFunc(word, unicode.IsDigit) {
			return false
		}
	}
	return float64(shared) >= stableShare*float64(len(f.stable))
}

// sources finds the earlier turns that tell the bot what it is later expected to know.
func (f *turnFailure) sources(turns []eval.Interaction) (sources []int) {
	last := len(turns) - 1
	for _, wanted := range f.wanted() {
		mentions := func(turn eval.Interaction) bool {
			return strings.Contains(" "+strings.Join(words(turn.UserMessage), " ")+" ", " "+wanted+" ")
		}
		for i, turn := range slices.Backward(turns) {
			if mentions(turn) {
				if i != last && !slices.Contains(sources, i) {
					sources = append(sources, i)
				}
				break
			}
		}
	}
	return sources
}

// wanted lists the values that the failing turn should have given: expected fields and
// phrases, and the names and numbers of the reference that the reply lacks.
func (f *turnFailure) wanted() (wanted []string) {
	for _, score := range f.scores {
		if expected := words(score.Expected); len(expected) > 0 {
			wanted = append(wanted, strings.Join(expected, " "))
		}
	}
	if f.turn.ReferenceReply == nil {
		return wanted
	}
	said := words(f.turn.Text)
	for sentence := range strings.FieldsFuncSeq(*f.turn.ReferenceReply, func(r rune) bool { return strings.ContainsRune(".!?\n", r) }) {
		for i, word := range strings.FieldsFunc(sentence, isSeparator) {
			isName := i > 0 && len(word) > 1 && strings.ToLower(word) != word
			if (isName || strings.ContainsFunc(word, unicode.IsDigit)) && !slices.Contains(said, strings.ToLower(word)) {
				wanted = append(wanted, strings.ToLower(word))
			}
		}
	}
	return wanted
}

func words(text string) []string { return strings.FieldsFunc(strings.ToLower(text), isSeparator) }

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}
