package inspect

import (
	"cmp"
	"fmt"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/wording"
	"audition/tui/internal/look"
)

func isModelCall(x eval.Exchange) bool { return x.ModelCall != nil }

func indent(depth int) string { return strings.Repeat("  ", depth) }

// modelCallParts gives a part for each request that a tapped agent made to its model.
func modelCallParts(l *look.Look, c *eval.Conversation, turn *eval.Turn) (parts []part) {
	for i := range turn.Exchanges {
		if x := &turn.Exchanges[i]; x.ModelCall != nil {
			parts = append(parts, modelCallPart(l, len(parts)+1, x, c.SetupOf(x.ModelCall)))
		}
	}
	return parts
}

// modelCallPart has no exchange to copy as curl, as only a part of the request is stored.
func modelCallPart(l *look.Look, number int, x *eval.Exchange, setup *eval.Setup) part {
	call := x.ModelCall
	p := part{mark: l.Muted("◆"), title: fmt.Sprintf("%sModel call %d", indent(call.Depth), number)}
	if x.Error != "" {
		p.mark = l.Mark(eval.Errored)
	}
	p.fact("model", setup.Model)
	p.fact("error", x.Error)
	p.fact("took", timing(x.Took))
	if call.Replayed {
		p.fact("replayed", "from an earlier play of this turn; no model was called")
	}
	if call.Usage.Calls > 0 {
		p.fact("tokens", wording.Tokens(call.Usage))
		p.fact("cost", plain.Cost(call.Usage.Cost))
	}
	p.fact("request", x.Method+" "+x.URL)

	answer := []string{call.Text}
	for _, made := range call.ToolCalls {
		answer = append(answer, "ƒ "+made.Name+" "+made.ArgumentsText())
	}
	var tools []string
	for _, tool := range setup.Tools {
		tools = append(tools, strings.TrimSuffix(tool.Name+": "+tool.Description, ": "), string(tool.Parameters))
	}
	p.text("Reasoning", call.Reasoning)
	p.text("Answer", strings.TrimSpace(strings.Join(answer, "\n")))
	p.text("Prompt", setup.Prompt)
	p.text("Sent, with only the new messages", x.RequestBody)
	p.text("Tools", strings.Join(tools, "\n\n"))
	p.text("Received", x.ResponseBody)
	return p
}

// addTapped adds what only a tap knows of a call.
func (p *part) addTapped(call *eval.ToolCall) {
	if call.Unconfirmed {
		p.fact("unconfirmed", "a model asked for this call, and nothing shows that it ran in this turn")
	}
	if own := call.Replaced; own != nil {
		p.fact("replaced", fmt.Sprintf("the model was told entry %d of the script's replace_results", own.Entry+1))
		p.text("What the tool really gave", cmp.Or(own.Error, string(own.Result)))
	}
}
