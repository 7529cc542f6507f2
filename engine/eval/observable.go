package eval

// Observable is a part of a turn that only some targets can see. A check that needs one
// is refused for a target that lacks it, since absence would otherwise read as a pass.
type Observable string

// The values are the keys of a target's response mapping, where it has one.
const (
	ObserveToolCalls Observable = "tool_calls"
	ObserveContexts  Observable = "contexts"
	ObserveGuardrail Observable = "guardrail_flag"
	ObserveMetadata  Observable = "generated_metadata"
	ObserveState     Observable = "state"
)

// ObserveReply is unseen where a log does not hold a turn's message or reply, so that nothing of the turn can be scored.
const ObserveReply Observable = "agent_reply"

// MarkUnseen records why this turn does not show something, so that checks that need it are errored.
func (r *Reply) MarkUnseen(what Observable, reason string) {
	if r.Unseen == nil {
		r.Unseen = map[Observable]string{}
	}
	r.Unseen[what] = reason
}
