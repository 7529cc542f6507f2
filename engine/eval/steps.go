package eval

import (
	"encoding/json"
	"strings"
)

// ToolCall is a function that a reply calls, with the outcome where that is known.
type ToolCall struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Arguments is always JSON: what a model wrote that is not JSON is kept as a JSON string.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Result is any JSON, a string for plain text. It is nil if the call failed or no result was seen.
	Result json.RawMessage `json:"result,omitempty"`
	// Error is set if the call failed.
	Error string `json:"error,omitempty"`
	// Depth is 0 for the agent's own calls. A sub-agent's follow the call that started it, one deeper.
	Depth int `json:"depth,omitempty"`
	// Unconfirmed means that a model asked for the call, and nothing shows whether it ran.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// MayHaveFailed means that the result reads like an exception's message, and came in a form that does not mark failures.
	MayHaveFailed bool `json:"may_have_failed,omitempty"`
	// Replaced is set where Result or Error comes from the script's replace_results.
	Replaced *Replacement `json:"replaced,omitempty"`
}

// Answered reports whether the call has a result or an error.
func (c *ToolCall) Answered() bool { return len(c.Result) > 0 || c.Error != "" }

// ArgumentsText is the arguments as the model wrote them, and {} for none.
func (c *ToolCall) ArgumentsText() string {
	if len(c.Arguments) == 0 {
		return "{}"
	}
	return textOf(c.Arguments)
}

// ResultText is the result or the error as a model reads it.
func (c *ToolCall) ResultText() string {
	if c.Error != "" {
		return c.Error
	}
	return textOf(c.Result)
}

// JSONOrText keeps a JSON object or list as it is, and makes any other text a JSON string.
// It turns what a wire protocol carries as text into a call's Arguments or Result.
func JSONOrText(text string) json.RawMessage {
	trimmed := strings.TrimSpace(text)
	if (strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")) && json.Valid([]byte(trimmed)) {
		return json.RawMessage(trimmed)
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return json.RawMessage(strings.TrimSuffix(quoted.String(), "\n"))
}

func textOf(value json.RawMessage) string {
	if len(value) > 0 && value[0] == '"' {
		var text string
		if json.Unmarshal(value, &text) == nil {
			return text
		}
	}
	return string(value)
}

// StepType is the kind of a Step.
type StepType string

// A step is text that the user sees, or a call of a tool.
const (
	StepText StepType = "text"
	StepTool StepType = "tool"
)

// Step is one thing that an agent did in a turn.
type Step struct {
	Type StepType `json:"type" holds:"keyword"`
	Text string   `json:"text,omitempty"`
	// Call is a tool step's place in the turn's tool calls.
	Call *int `json:"call,omitempty"`
	// Parallel marks a call that was made together with the one before it at the same depth.
	Parallel bool `json:"parallel,omitempty"`
	// Native is what the target needs back as it came, such as signed thinking. Only its own protocol reads it.
	Native json.RawMessage `json:"native,omitempty"`
}

// Activity is what an assistant did in an earlier turn.
type Activity struct {
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	Steps     []Step     `json:"steps,omitempty"`
}

// textSeparator joins the parts of a reply's text.
const textSeparator = "\n\n"

// AddText appends a part of the text that the user sees, as a step. Blank text is left out.
func (r *Reply) AddText(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if r.Text != "" {
		r.Text += textSeparator
	}
	r.Text += text
	r.Steps = append(r.Steps, Step{Type: StepText, Text: text})
}

// AddCall appends a call, as a step, and returns its place in ToolCalls.
func (r *Reply) AddCall(call ToolCall, parallel bool) int {
	place := len(r.ToolCalls)
	r.ToolCalls = append(r.ToolCalls, call)
	r.Steps = append(r.Steps, Step{Type: StepTool, Call: &place, Parallel: parallel})
	return place
}

// AllSteps returns the steps, in which every Call is valid. Where the target gave no order,
// the calls come first and then the text, as the text usually reports on them.
func (r *Reply) AllSteps() []Step {
	if r.hasValidSteps() {
		return r.Steps
	}
	var ordered Reply
	for i, call := range r.ToolCalls {
		ordered.AddCall(call, i > 0)
	}
	ordered.AddText(r.Text)
	return ordered.Steps
}

func (r *Reply) hasValidSteps() bool {
	calls := 0
	for _, step := range r.Steps {
		if step.Type != StepTool {
			continue
		}
		if step.Call == nil || *step.Call < 0 || *step.Call >= len(r.ToolCalls) {
			return false
		}
		calls++
	}
	return len(r.Steps) > 0 && calls == len(r.ToolCalls)
}

// Message is the reply as an entry of the history.
func (r *Reply) Message() Message {
	message := Message{Role: RoleAssistant, Content: r.Text}
	if len(r.ToolCalls) > 0 || len(r.Steps) > 1 || (len(r.Steps) == 1 && r.Steps[0].Native != nil) {
		message.Activity = &Activity{ToolCalls: r.ToolCalls, Steps: r.Steps}
	}
	return message
}

// Reply is the reverse of Reply.Message.
func (m Message) Reply() Reply {
	if m.Activity == nil {
		return Reply{Text: m.Content}
	}
	return Reply{Text: m.Content, ToolCalls: m.Activity.ToolCalls, Steps: m.Activity.Steps}
}

// CallsAsReference is the reply's tool calls as a turn would expect them, or nil if they were not seen.
func (r *Reply) CallsAsReference() *[]ExpectedCall {
	if _, unseen := r.Unseen[ObserveToolCalls]; unseen {
		return nil
	}
	calls := make([]ExpectedCall, len(r.ToolCalls))
	for i, call := range r.ToolCalls {
		calls[i].Tool = call.Name
		_ = json.Unmarshal([]byte(call.ArgumentsText()), &calls[i].Arguments) // Arguments that are no object cannot be expected.
	}
	return &calls
}
