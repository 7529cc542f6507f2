package llm

import (
	"strings"
	"unicode"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/transport"
)

// tagPair encloses thinking.
type tagPair struct{ opening, closing string }

// thinkingTags are what models write around their thinking, where the server does not keep it apart.
var thinkingTags = [...]tagPair{
	{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"}, {"<thoughts>", "</thoughts>"},
	{"<reasoning>", "</reasoning>"}, {"<seed:think>", "</seed:think>"}, {"[think]", "[/think]"}, {"◁think▷", "◁/think▷"},
	{"<|begin_of_thought|>", "<|end_of_thought|>"}, {"<|start_thinking|>", "<|end_thinking|>"}, {"<|channel>thought", "<channel|>"},
	{"<|channel|>analysis<|message|>", "<|channel|>final<|message|>"},
}

func trimStart(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

// openingTag finds the tag that text starts with. Undecided means that text could still grow into one.
func openingTag(text string) (tag tagPair, found, undecided bool) {
	for _, tag := range thinkingTags {
		if n := min(len(text), len(tag.opening)); lowerASCII(text[:n]) == tag.opening[:n] {
			if n == len(tag.opening) {
				return tag, true, false
			}
			undecided = true
		}
	}
	return tagPair{}, false, undecided
}

// cutAt is strings.Cut for a tag, in either case.
func cutAt(text, tag string) (before, after string, found bool) {
	if i := strings.Index(lowerASCII(text), tag); i >= 0 {
		return text[:i], text[i+len(tag):], true
	}
	return text, "", false
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// SplitThinking parts a reply from the thinking that it opens with. A tag further on is ordinary text.
func SplitThinking(text string) (reply, thinking string, closed bool) {
	var thoughts []string
	if before, after, found := cutPrefilled(text); found {
		thoughts, text = append(thoughts, strings.TrimSpace(before)), trimStart(after)
	}
	for closed = true; closed; {
		rest := trimStart(text)
		tag, found, _ := openingTag(rest)
		if !found {
			break
		}
		var thought string
		thought, text, closed = cutAt(rest[len(tag.opening):], tag.closing)
		thoughts, text = append(thoughts, strings.TrimSpace(thought)), trimStart(text)
	}
	return text, strings.Join(thoughts, "\n"), closed
}

// cutPrefilled finds thinking whose opening tag was in the prompt, as DeepSeek-R1's template has it.
func cutPrefilled(text string) (thinking, rest string, found bool) {
	thinking, rest, found = strings.Cut(text, "</think>")
	endsLine := strings.HasSuffix(thinking, "\n") || strings.HasPrefix(rest, "\n") || strings.HasPrefix(rest, "{")
	return thinking, rest, found && endsLine && !strings.Contains(thinking, "<think>")
}

// UnclosedThinking is the error of a reply that never gets past its thinking.
func UnclosedThinking() error {
	return &transport.Failure{Cause: api.CauseUnclosedThinking, Message: "the reply opens a thinking tag and never closes it, so there is no answer"}
}

// WithoutThinking returns a receiver of pieces that passes on only the reply. OnText may be nil.
func WithoutThinking(onText func(string)) func(string) {
	if onText == nil {
		return func(string) {}
	}
	filter := &thinkingFilter{onText: onText}
	return filter.add
}

type thinkingFilter struct {
	onText func(string)
	// held is text that may be the start of a tag; closing is the tag that ends the thinking under way.
	held, closing     string
	thought, replying bool
}

func (f *thinkingFilter) add(piece string) {
	if f.replying {
		f.onText(piece)
		return
	}
	for f.held += piece; f.skipThought(); {
		rest := trimStart(f.held)
		tag, found, undecided := openingTag(rest)
		if found {
			f.held, f.closing, f.thought = rest[len(tag.opening):], tag.closing, true
			continue
		}
		if undecided {
			return
		}
		if f.thought {
			f.held = rest
		}
		f.replying = true
		f.onText(f.held)
		return
	}
}

// skipThought drops the thinking under way, and reports whether it has ended.
func (f *thinkingFilter) skipThought() bool {
	_, after, ended := cutAt(f.held, f.closing)
	if ended {
		f.held, f.closing = after, ""
	} else {
		f.held = f.held[max(len(f.held)-len(f.closing), 0):]
	}
	return ended
}
