package llm

import (
	"strings"
	"unicode"

	"audition/engine/internal/transport"
)

const (
	thinkTag    = "<think>"
	thinkingTag = "<thinking>"
)

func closingOf(tag string) string { return "</" + tag[1:] }

func trimStart(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

// openingTag returns the thinking tag that text starts with, if any.
func openingTag(text string) string {
	for _, tag := range [...]string{thinkTag, thinkingTag} {
		if strings.HasPrefix(text, tag) {
			return tag
		}
	}
	return ""
}

// SplitThinking parts a reply from the thinking that it opens with. A tag further on is ordinary text.
func SplitThinking(text string) (reply, thinking string, closed bool) {
	var thoughts []string
	if before, after, found := cutPrefilled(text); found {
		thoughts, text = append(thoughts, strings.TrimSpace(before)), trimStart(after)
	}
	for closed = true; closed; {
		rest := trimStart(text)
		tag := openingTag(rest)
		if tag == "" {
			break
		}
		var thought string
		thought, text, closed = strings.Cut(rest[len(tag):], closingOf(tag))
		thoughts, text = append(thoughts, strings.TrimSpace(thought)), trimStart(text)
	}
	return text, strings.Join(thoughts, "\n"), closed
}

// cutPrefilled finds thinking whose opening tag was in the prompt, as DeepSeek-R1's template has it.
func cutPrefilled(text string) (thinking, rest string, found bool) {
	thinking, rest, found = strings.Cut(text, "</think>")
	endsLine := strings.HasSuffix(thinking, "\n") || strings.HasPrefix(rest, "\n") || strings.HasPrefix(rest, "{")
	return thinking, rest, found && endsLine && !strings.Contains(thinking, thinkTag)
}

// UnclosedThinking is the error of a reply that never gets past its thinking.
func UnclosedThinking() error {
	return &transport.Failure{Cause: "unclosed thinking", Message: "the reply opens a thinking tag and never closes it, so there is no answer"}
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
		if tag := openingTag(rest); tag != "" {
			f.held, f.closing, f.thought = rest[len(tag):], closingOf(tag), true
			continue
		}
		if strings.HasPrefix(thinkTag, rest) || strings.HasPrefix(thinkingTag, rest) {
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
	_, after, ended := strings.Cut(f.held, f.closing)
	if ended {
		f.held, f.closing = after, ""
	} else {
		f.held = f.held[max(len(f.held)-len(f.closing), 0):]
	}
	return ended
}
