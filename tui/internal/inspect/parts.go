package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// part is one page of the inspector: facts, then texts exactly as they were sent or received.
type part struct {
	mark, title string
	facts       []item
	texts       []item
	exchange    *eval.Exchange
}

type item struct{ name, text string }

// fact adds a line, unless there is nothing to say.
func (p *part) fact(name, text string) {
	if text != "" {
		p.facts = append(p.facts, item{name, text})
	}
}

func (p *part) text(name, text string) {
	if text != "" {
		p.texts = append(p.texts, item{name, text})
	}
}

func (p *part) lines(l *look.Look, width int, indent bool) []string {
	const names = 14
	var lines []string
	for _, fact := range p.facts {
		lines = append(lines, widget.Hang(l.Muted(widget.Fit(fact.name, names)), widget.Wrap(fact.text, width-names, nil))...)
	}
	for _, text := range p.texts {
		lines = append(lines, "", widget.Heading(l, text.name, width))
		if indent {
			text.text = indented(text.text)
		}
		lines = append(lines, widget.Wrap(text.text, width, nil)...)
	}
	return lines
}

// indented lays out each paragraph that is JSON, such as a body after its headers.
func indented(text string) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		var out bytes.Buffer
		if json.Indent(&out, []byte(paragraph), "", "  ") == nil {
			paragraphs[i] = out.String()
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// raw is the part as plain text, for the clipboard.
func (p *part) raw() string {
	var out strings.Builder
	for _, fact := range p.facts {
		fmt.Fprintf(&out, "%s: %s\n", fact.name, fact.text)
	}
	for _, text := range p.texts {
		fmt.Fprintf(&out, "\n%s:\n%s\n", text.name, text.text)
	}
	return plain.Text(out.String())
}

func partsOf(l *look.Look, c *eval.Conversation, n int) []part {
	parts, scores := []part{conversationPart(l, c)}, c.Scores
	if n >= 1 && n <= len(c.Turns) {
		turn := &c.Turns[n-1]
		parts, scores = nil, turn.Scores
		for try := range turn.Exchanges {
			parts = append(parts, exchangePart(l, turn.Exchanges, try))
		}
		parts = append(parts, turnPart(l, c, turn))
	}
	for i := range scores {
		parts = append(parts, scorePart(l, &scores[i]))
	}
	return parts
}

func conversationPart(l *look.Look, c *eval.Conversation) part {
	p := part{mark: l.Mark(c.Status), title: "Conversation"}
	p.fact("status", string(c.Status))
	p.fact("id", c.ID)
	p.fact("took", timing(c.Took))
	p.fact("ended", c.Ending)
	p.fact("user model", usage(c.UserUsage))
	return p
}

func turnPart(l *look.Look, c *eval.Conversation, turn *eval.Turn) part {
	p := part{mark: l.Mark(turn.Status), title: "Timings and reply"}
	p.fact("status", string(turn.Status))
	p.fact("conversation", c.ID)
	p.fact("latency", timing(turn.Latency))
	p.fact("first token", timing(turn.FirstToken))
	p.fact("waited", timing(turn.Waited))
	p.fact("tries", fmt.Sprint(len(turn.Exchanges)))
	p.fact("tokens", usage(turn.Usage))
	if turn.Guardrail != nil {
		p.fact("guardrail", fmt.Sprint(*turn.Guardrail))
	}
	p.text("Message", turn.UserMessage)
	p.text("Reasoning", turn.Reasoning)
	p.text("Reply", turn.Text)
	if turn.ReferenceReply != nil {
		p.text("Reference", *turn.ReferenceReply)
	}
	for _, call := range turn.ToolCalls {
		p.text("Tool call", call.Name+" "+string(call.Arguments))
	}
	for _, context := range turn.Contexts {
		p.text("Context", strings.TrimSpace(context.ID+"\n"+context.Text))
	}
	return p
}

func exchangePart(l *look.Look, exchanges []eval.Exchange, try int) part {
	x := &exchanges[try]
	p := part{mark: l.Muted("⇄"), title: "Request", exchange: x}
	if len(exchanges) > 1 {
		p.title = fmt.Sprintf("Request, try %d of %d", try+1, len(exchanges))
	}
	p.fact("request", x.Method+" "+x.URL)
	if x.Status != 0 || x.Error == "" {
		p.fact("status", fmt.Sprint(x.Status))
	}
	p.fact("error", x.Error)
	p.fact("took", timing(x.Took))
	p.text("Sent", message(x.RequestHeaders, x.RequestBody))
	p.text("Received", message(x.ResponseHeaders, x.ResponseBody))
	return p
}

func message(headers map[string]string, body string) string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		fmt.Fprintf(&out, "%s: %s\n", name, headers[name])
	}
	if len(headers) > 0 && body != "" {
		out.WriteByte('\n')
	}
	return out.String() + body
}

func scorePart(l *look.Look, score *eval.Score) part {
	p := part{mark: l.Mark(score.Status), title: plain.Line(score.Name)}
	p.fact("status", string(score.Status))
	if score.Value != nil {
		p.fact("value", fmt.Sprintf("%.4g of 1", *score.Value))
	}
	if score.Threshold != nil {
		p.fact("passes from", fmt.Sprintf("%.4g of 1", *score.Threshold))
	}
	p.fact("reason", score.Reason)
	p.fact("expected", score.Expected)
	p.fact("actual", score.Actual)
	p.fact("judge", score.Judge)
	p.fact("latency", timing(score.Latency))
	p.fact("tokens", usage(score.Usage))
	if score.Reused {
		p.fact("reused", "from an earlier session, as the judge's request was the same")
	}
	if trace := score.Trace; trace != nil {
		p.fact("notes", strings.Join(trace.Notes, "\n"))
		for i, answer := range trace.Answers {
			p.text(fmt.Sprintf("Raw answer %d of %d", i+1, len(trace.Answers)), answer)
		}
		p.text("Prompt", trace.Prompt)
	}
	return p
}

func timing(took eval.Millis) string {
	if took == 0 {
		return ""
	}
	return plain.Duration(took.Duration())
}

func usage(u eval.Usage) string {
	if u.Calls == 0 {
		return ""
	}
	return fmt.Sprintf("%d in, %d out, in %s; cost %s", u.InputTokens, u.OutputTokens, plain.Count(u.Calls, "call"), plain.Cost(u.Cost))
}
