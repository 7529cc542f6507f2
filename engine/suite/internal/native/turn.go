package native

import (
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

var turnKeys = []key[eval.Interaction]{
	{"user_message", func(f File, n *doc.Node, t *eval.Interaction) { t.UserMessage = f.Text(n) }},
	{"reference_reply", func(f File, n *doc.Node, t *eval.Interaction) { t.ReferenceReply = OptionalText(n) }},
	{"reference_metadata", func(f File, n *doc.Node, t *eval.Interaction) { t.ReferenceMetadata = f.Object(n) }},
	{"reference_tool_calls", func(f File, n *doc.Node, t *eval.Interaction) { t.ReferenceToolCalls = f.expectedCalls(n) }},
	{"reference_state", func(f File, n *doc.Node, t *eval.Interaction) { t.ReferenceState = f.Object(n) }},
	{"guardrail_flag", func(f File, n *doc.Node, t *eval.Interaction) { t.GuardrailFlag = scriptedFlag(n) }},
	{"interaction_type", func(f File, n *doc.Node, t *eval.Interaction) { t.Type = f.Text(n) }},
	{"id", func(f File, n *doc.Node, t *eval.Interaction) { t.ID = f.Text(n) }},
	{"checks", func(f File, n *doc.Node, t *eval.Interaction) { t.Checks = f.Checks(n, InScript) }},
	{"request_payload", func(f File, n *doc.Node, t *eval.Interaction) { t.RequestPayload = f.Object(n) }},
	{"user_message_path", func(f File, n *doc.Node, t *eval.Interaction) { t.UserMessagePath = f.Text(n) }},
	{"reference_contexts", func(f File, n *doc.Node, t *eval.Interaction) { t.ReferenceContexts = f.ContextIDs(n) }},
	{"contexts", func(f File, n *doc.Node, t *eval.Interaction) { t.Contexts = f.Contexts(n) }},
	{"label", func(f File, n *doc.Node, t *eval.Interaction) { t.Label = f.Fraction(n) }},
	// The recorded reply.
	{"agent_reply", nil}, {"generated_reply", nil}, {"generated_metadata", nil}, {"generated_guardrail_flag", nil}, {"tool_calls", nil}, {"steps", nil},
}

// ExpectCallsAdvice is for someone who took a turn's tool_calls for what is expected.
const ExpectCallsAdvice = "to expect calls, write reference_tool_calls"

var turnKeyNames = namesOf(turnKeys)

func (f File) turn(n *doc.Node, turn *eval.Interaction) {
	if !f.Mapping(n, turnKeyNames) {
		return
	}
	if n.Get("user_message") == nil {
		f.Require(n, "user_message", `"Hello"`)
	}
	readKeys(f, n, turnKeys, turn)
	if calls := n.Get("tool_calls").Items(); len(calls) > 0 && calls[0].Is(doc.String) {
		f.FailAt(calls[0], "tool_calls is a recorded reply, as in [{name: %s}]; %s", calls[0].Text, ExpectCallsAdvice)
		return
	}
	if reply := n.Get("agent_reply", "generated_reply"); reply != nil || n.Get("tool_calls", "steps") != nil {
		turn.Recorded = &eval.Reply{
			Text:      reply.Flat(),
			Metadata:  f.Object(n.Get("generated_metadata")),
			ToolCalls: f.toolCalls(n.Get("tool_calls")),
			Contexts:  turn.Contexts,
		}
		if n.Get("tool_calls") != nil && turn.Recorded.ToolCalls == nil {
			turn.Recorded.ToolCalls = []eval.ToolCall{} // it says that there were none
		}
		if len(turn.ReferenceMetadata) > 0 && turn.Recorded.Metadata == nil {
			turn.Recorded.Metadata = eval.Object{} // a script has only one key for it, so there was none
		}
		f.steps(n, turn.Recorded)
		if flag := n.Get("generated_guardrail_flag"); flag != nil {
			turn.Recorded.Guardrail = new(scriptedFlag(flag))
		}
	} else {
		f.warnWithout(n, "agent_reply", "generated_metadata")
	}
}

// OptionalText reads a reply, and gives a list or a mapping as JSON, for replies that are documents.
func OptionalText(n *doc.Node) *string {
	if n == nil {
		return nil
	}
	return new(n.Flat())
}

// scriptedFlag is lenient, as LevelApp allows any type: other text, such as a reason, means true.
func scriptedFlag(n *doc.Node) bool {
	if n.Blank() {
		return false
	}
	value, known := read.ParseFlag(n.Text)
	return value || (!known && !strings.EqualFold(n.Text, "none"))
}
