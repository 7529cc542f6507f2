package transcript

import (
	"regexp"
	"strings"

	"audition/engine/report"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// text is a reply, and all that its lines depend on.
type text struct {
	reply, against, highlight string
	diffed                    bool
	width                     int
}

// textCache keeps the replies of the last layout, so that a long one is not wrapped again whenever a score arrives.
type textCache struct{ current, earlier map[text][]string }

func (c *textCache) age() { c.current, c.earlier = map[text][]string{}, c.current }

func (c *textCache) lines(l *look.Look, t text) []string {
	lines, ok := c.current[t]
	if !ok {
		lines, ok = c.earlier[t]
	}
	if !ok && t.diffed {
		lines = widget.WrapSpans(DiffSpans(l, t.against, t.reply), t.width)
	} else if !ok {
		lines = widget.WrapSpans(prose(l, t.reply, t.highlight), t.width)
	}
	c.current[t] = lines
	return lines
}

// DiffSpans marks the words that went and came between two texts, in signs as well as colours.
func DiffSpans(l *look.Look, before, after string) []widget.Span {
	var spans []widget.Span
	for _, span := range report.WordDiff(before, after) {
		switch span.Kind {
		case report.SpanRemoved:
			spans = append(spans, widget.Span{Text: "[-" + span.Text + "-]", Ink: l.Removed})
		case report.SpanAdded:
			spans = append(spans, widget.Span{Text: "{+" + span.Text + "+}", Ink: l.Added})
		default:
			spans = append(spans, widget.Span{Text: span.Text})
		}
	}
	return spans
}

// prose sets code blocks apart.
func prose(l *look.Look, reply, wanted string) []widget.Span {
	const fence = "```"
	var spans []widget.Span
	for i, part := range strings.Split(reply, fence) {
		if i > 0 {
			spans = append(spans, widget.Span{Text: fence, Ink: l.Muted})
		}
		var ink look.Ink
		if i%2 == 1 {
			ink = l.Code
		}
		spans = append(spans, highlight(l, part, wanted, ink)...)
	}
	return spans
}

// highlight picks out a wanted text, in any letter case.
func highlight(l *look.Look, text, wanted string, ink look.Ink) []widget.Span {
	var spans []widget.Span
	at := 0
	if wanted != "" {
		pattern := regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(wanted, "")))
		for _, hit := range pattern.FindAllStringIndex(text, -1) {
			spans = append(spans, widget.Span{Text: text[at:hit[0]], Ink: ink}, widget.Span{Text: text[hit[0]:hit[1]], Ink: l.Match})
			at = hit[1]
		}
	}
	return append(spans, widget.Span{Text: text[at:], Ink: ink})
}
