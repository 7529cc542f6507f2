package eval

import (
	"fmt"
	"slices"
)

// Round is what one call of a model gave: text, then the calls made together.
type Round struct {
	Text  string
	Calls []ToolCall
	// Steps are the round's own steps, for their Native.
	Steps []Step
}

// NeutralResult answers, in a history, a call whose result was never seen. Providers refuse a call without one.
const NeutralResult = "(no result available)"

// Rounds splits an assistant's message into its model calls. Each call has an id and a result:
// a missing id is made from place, the message's place in the history.
func (m Message) Rounds(place int) []Round {
	if m.Activity == nil {
		return []Round{{Text: m.Content}}
	}
	reply := m.Reply()
	rounds, steps := make([]Round, 1, len(reply.ToolCalls)+1), reply.AllSteps()
	calls := make([]ToolCall, 0, len(reply.ToolCalls))
	for i, step := range steps {
		if len(rounds[len(rounds)-1].Calls) > 0 && !step.Parallel {
			rounds = append(rounds, Round{})
		}
		round := &rounds[len(rounds)-1]
		round.Steps = steps[i-len(round.Steps) : i+1 : i+1]
		if step.Type != StepTool {
			if round.Text != "" && step.Text != "" {
				round.Text += textSeparator
			}
			round.Text += step.Text
			continue
		}
		call := reply.ToolCalls[*step.Call]
		if call.ID == "" {
			call.ID = fmt.Sprintf("call_%d_%d", place, *step.Call)
		}
		if !call.Answered() {
			call.Result = JSONOrText(NeutralResult)
		}
		calls = append(calls, call)
		round.Calls = slices.Clip(calls[len(calls)-len(round.Calls)-1:])
	}
	return rounds
}

// ChatMessage is a message in the shape of OpenAI's Chat Completions, which bots and checks are given.
type ChatMessage struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ChatCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

// ChatCall is a tool call in a ChatMessage.
type ChatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// ChatCall is the call in that shape.
func (c *ToolCall) ChatCall() ChatCall {
	call := ChatCall{ID: c.ID, Type: "function"}
	call.Function.Name, call.Function.Arguments = c.Name, c.ArgumentsText()
	return call
}

// ChatMessages spells a history out, with a message for each model call and each tool result.
func ChatMessages(history []Message) []ChatMessage {
	messages := make([]ChatMessage, 0, len(history))
	for place, m := range history {
		for _, round := range m.Rounds(place) {
			message := ChatMessage{Role: m.Role, Content: round.Text}
			for _, call := range round.Calls {
				message.ToolCalls = append(message.ToolCalls, call.ChatCall())
			}
			messages = append(messages, message)
			for _, call := range round.Calls {
				messages = append(messages, ChatMessage{Role: RoleTool, Content: call.ResultText(), ToolCallID: call.ID})
			}
		}
	}
	return messages
}
