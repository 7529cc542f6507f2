package inspect

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/plain"
	"audition/internal/wording"
	"audition/tui/internal/look"
	"audition/tui/internal/widget"
)

// part is one page of the inspector: facts, then texts exactly as they were sent or received.
type part struct {
	mark, title string
	facts       []item
	texts       []item
	exchange    *eval.Exchange
	// faulty marks a score that failed or errored.
	faulty bool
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

func (p *part) lines(l *look.Look, width int, raw bool) []string {
	const names = 14
	var lines []string
	for _, fact := range p.facts {
		lines = append(lines, widget.Hang(l.Muted(widget.Fit(plain.Line(fact.name), names)), widget.Wrap(fact.text, width-names, nil))...)
	}
	for _, text := range p.texts {
		lines = append(lines, "", widget.Heading(l, text.name, width))
		lines = append(lines, textLines(l, text.text, width, raw)...)
	}
	return lines
}

// textLines decodes each paragraph that is JSON, such as a body after its headers.
func textLines(l *look.Look, text string, width int, raw bool) []string {
	if raw {
		return widget.Wrap(text, width, nil)
	}
	if json.Valid([]byte(text)) {
		return widget.JSON(l, text, width)
	}
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		lines = append(append(lines, ""), widget.JSON(l, paragraph, width)...)
	}
	return lines[1:]
}

// firstPart is the one to open on: the verdict, if it is bad. After a target's error, that is its request.
func firstPart(parts []part) int {
	return max(slices.IndexFunc(parts, func(p part) bool { return p.faulty }), 0)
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
	parts, scores := []part{conversationPart(l, c)}, eval.UnfoldPrompts(c.Scores)
	if n >= 1 && n <= len(c.Turns) {
		turn := new(c.Turns[n-1].UnfoldTraces())
		parts, scores = nil, turn.Scores
		own := slices.DeleteFunc(slices.Clone(turn.Exchanges), isModelCall)
		for try := range own {
			parts = append(parts, exchangePart(l, own, try))
		}
		parts = append(parts, modelCallParts(l, c, turn)...)
		parts = append(parts, turnPart(l, c, turn))
		parts = append(parts, stepParts(l, turn)...)
		if turn.State != nil {
			state := part{mark: l.Muted("≡"), title: "State"}
			state.text("What the backend showed after the reply", widget.Written(turn.State))
			parts = append(parts, state)
		}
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
	p := part{mark: l.Mark(turn.Verdict()), title: "Timings and reply"}
	p.fact("status", string(turn.Verdict()))
	p.fact("conversation", c.ID)
	p.fact("latency", timing(turn.Latency))
	p.fact("first token", timing(turn.FirstToken))
	p.fact("waited", timing(turn.Waited))
	p.fact("requests", fmt.Sprint(len(turn.Exchanges)))
	p.fact("note", turn.Notice)
	for _, what := range slices.Sorted(maps.Keys(turn.Unseen)) {
		p.fact("not seen", string(what)+": "+turn.Unseen[what])
	}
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
	if len(turn.Metadata) > 0 {
		p.text("Metadata", widget.Written(turn.Metadata))
	}
	for _, context := range turn.Contexts {
		p.text("Context", strings.TrimSpace(context.ID+"\n"+context.Text))
	}
	return p
}

// stepParts gives a part for each step, in order, of a turn that called tools.
func stepParts(l *look.Look, turn *eval.Turn) []part {
	if len(turn.ToolCalls) == 0 {
		return nil
	}
	var parts []part
	for i, step := range turn.AllSteps() {
		p := part{mark: l.Muted("¶"), title: fmt.Sprintf("%d %s", i+1, plain.Excerpt(step.Text, 60))}
		p.fact("step", fmt.Sprint(i+1))
		p.text("Text", step.Text)
		if step.Type == eval.StepTool {
			call := &turn.ToolCalls[*step.Call]
			p.mark, p.title = l.Code("ƒ"), fmt.Sprintf("%d %s%s", i+1, indent(call.Depth), plain.Line(call.Name))
			_, failed := report.CallFailure(call)
			if failed {
				p.mark = l.Mark(eval.Errored)
			}
			p.fact("tool", call.Name)
			p.fact("id", call.ID)
			p.fact("error", call.Error)
			p.text("Arguments", call.ArgumentsText())
			p.text("Result", string(call.Result))
			p.addTapped(call)
		}
		parts = append(parts, p)
	}
	return parts
}

// exchangeTitle tells the tries of one request from the requests of a turn, such as those of a tool loop.
func exchangeTitle(exchanges []eval.Exchange, at int) string {
	x := &exchanges[at]
	other := func(y eval.Exchange) bool { return y.URL != x.URL || y.RequestBody != x.RequestBody }
	switch {
	case len(exchanges) == 1:
		return "Request"
	case !slices.ContainsFunc(exchanges, other):
		return fmt.Sprintf("Request, try %d of %d", at+1, len(exchanges))
	}
	address, _, _ := strings.Cut(x.URL, "?")
	if uuid.Validate(path.Base(address)) == nil { // a conversation's id says nothing
		address = path.Dir(address)
	}
	return fmt.Sprintf("Request %d %s", at+1, plain.Line(path.Base(address)))
}

func exchangePart(l *look.Look, exchanges []eval.Exchange, at int) part {
	x := &exchanges[at]
	p := part{mark: l.Muted("⇄"), title: exchangeTitle(exchanges, at), exchange: x}
	if x.Error != "" {
		p.mark = l.Mark(eval.Errored)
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
	p.faulty = score.Name != eval.ScoreTarget && score.Status.IsFault()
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
	for _, field := range score.Fields {
		if field.Status != string(eval.Passed) {
			p.fact(field.Status, strings.TrimSuffix(field.Path+": "+field.Reason, ": "))
		}
	}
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
	return fmt.Sprintf("%s, in %s; cost %s", wording.Tokens(u), plain.Count(u.Calls, "call"), plain.Cost(u.Cost))
}
