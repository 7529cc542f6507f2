package message

import (
	"slices"

	"audition/engine/eval"
)

// CountGreetingsCalls moves the calls that an agent made before the user's first message into the first recorded reply.
// Among the opening messages, no check would count them.
func CountGreetingsCalls(script *eval.Script) {
	last := len(script.Messages) - 1
	byUser := func(m eval.Message) bool { return m.Role == eval.RoleUser }
	// Where the user has spoken before, the opening messages are earlier turns that the recording does not cover.
	if last < 0 || slices.ContainsFunc(script.Messages, byUser) || len(script.Interactions) == 0 {
		return
	}
	greeting, first := script.Messages[last].Reply(), script.Interactions[0].Recorded
	if len(greeting.ToolCalls) == 0 || first == nil {
		return
	}
	var joined eval.Reply
	for _, step := range greeting.AllSteps() {
		if step.Type == eval.StepTool {
			joined.AddCall(greeting.ToolCalls[*step.Call], step.Parallel)
		}
	}
	for _, step := range first.AllSteps() {
		if step.Type == eval.StepTool {
			joined.AddCall(first.ToolCalls[*step.Call], step.Parallel)
		} else {
			joined.Steps = append(joined.Steps, step)
		}
	}
	first.ToolCalls, first.Steps = joined.ToolCalls, joined.Steps
	script.Messages = slices.Clone(script.Messages[:last])
	if greeting.Text != "" {
		script.Messages = append(script.Messages, eval.Message{Role: eval.RoleAssistant, Content: greeting.Text})
	}
}
