package native

import (
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

var (
	expectedCallKeys = []string{"tool", "arguments", "result", "name"}
	preconditionKeys = []string{"tool", "arguments", "result", "same", "name"}
	stepKeys         = []string{"type", "text", "call", "parallel"}
)

// expectedCalls is nil if the key is absent. A bare name stands for a call with any arguments.
func (f File) expectedCalls(n *doc.Node) *[]eval.ExpectedCall {
	if n == nil {
		return nil
	}
	f = f.refusingUnknownKeys()
	calls := []eval.ExpectedCall{}
	for _, item := range n.Items() {
		if item.Is(doc.String) && !item.Blank() {
			for _, name := range namesIn(item.Text) {
				calls = append(calls, eval.ExpectedCall{Tool: name})
			}
		} else if f.Mapping(item, expectedCallKeys) {
			calls = append(calls, f.expectedCall(item))
		}
	}
	return &calls
}

// namesIn splits names that were typed without brackets, or filled in from a cell, and so come as one text.
func namesIn(text string) (names []string) {
	for name := range strings.SplitSeq(text, ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// refusingUnknownKeys is for an expected call, where a misspelt key would let any call pass.
func (f File) refusingUnknownKeys() File {
	f.File = new(*f.File)
	f.UnknownKeys = read.RefuseUnknown
	return f
}

func (f File) expectedCall(n *doc.Node) eval.ExpectedCall {
	tool := n.Get("name")
	if tool.Blank() || n.Has("tool") {
		tool = f.Require(n, "tool", "issue_refund")
	}
	return eval.ExpectedCall{Tool: f.Text(tool), Arguments: f.Object(n.Get("arguments")), Result: n.Get("result").JSON()}
}

// precondition reads after: a tool's name, or a mapping that says more of its call.
func (f File) precondition(n *doc.Node) (tool string, more *eval.Precondition) {
	if !n.Is(doc.Map) {
		return f.Text(n), nil
	}
	f.refusingUnknownKeys().Mapping(n, preconditionKeys)
	call, same := f.expectedCall(n), f.Texts(n.Get("same"))
	if len(call.Arguments)+len(call.Result)+len(same) == 0 {
		return call.Tool, nil
	}
	return call.Tool, &eval.Precondition{Arguments: call.Arguments, Result: call.Result, Same: same}
}

// steps reads the order of a recorded reply's text and calls. Without agent_reply, they also give its text.
func (f File) steps(turn *doc.Node, reply *eval.Reply) {
	n := turn.Get("steps")
	if n.Blank() {
		return
	}
	var ordered eval.Reply
	failures := f.Failures
	for _, item := range n.Items() {
		if !f.Mapping(item, stepKeys) {
			continue
		}
		switch eval.StepType(f.Choice(f.Require(item, "type", "text"), string(eval.StepText), string(eval.StepTool))) {
		case eval.StepText:
			ordered.AddText(f.Text(item.Get("text")))
		case eval.StepTool:
			place := ordered.AddCall(eval.ToolCall{}, f.Flag(item.Get("parallel")))
			if call := f.Count(f.Require(item, "call", "0"), 0); call != nil && *call != place {
				f.FailAt(item, "call must be %d here: steps name each of tool_calls once, in order, counting from 0", place)
			}
		}
	}
	if turn.Get("agent_reply", "generated_reply") == nil {
		reply.Text = ordered.Text
	} else if ordered.Text == "" {
		ordered.AddText(reply.Text)
	}
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	switch {
	case f.Failures > failures:
	case len(ordered.ToolCalls) != len(reply.ToolCalls):
		f.FailAt(n, "steps has %d calls but tool_calls has %d; give each call one step", len(ordered.ToolCalls), len(reply.ToolCalls))
	case squeezed(ordered.Text) != squeezed(reply.Text):
		f.FailAt(n, "the text in steps is not that of agent_reply; correct it, or leave agent_reply out")
	}
	reply.Steps = ordered.Steps
}
