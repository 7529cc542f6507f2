package eval

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// TapSpec puts a loopback proxy between an agent and its model provider.
type TapSpec struct {
	// Providers are those that the agent calls.
	Providers []string `json:"providers" holds:"keyword"`
	// BaseURL replaces the address of the one provider. It may hold ${VARIABLES}.
	BaseURL string `json:"base_url,omitempty" holds:"address"`
	// Price is that of the agent's own models, where it is not listed.
	Price *Price `json:"price,omitempty"`
	// Listen is a fixed host and port, for an agent that Audition does not start.
	Listen string `json:"listen,omitempty" holds:"listen"`
	// UseModel answers the agent's requests in place of the model that they name.
	UseModel *Model `json:"use_model,omitempty" role:"target"`
	// Edits rewrite the agent's requests. Blame sets them, and they are never stored.
	Edits []SetupEdit `json:"-"`
}

// ObserveModelCalls is unseen in a turn in which no request came through the target's tap.
const ObserveModelCalls Observable = "model_calls"

// A conversation that did not use all of its script's replace_results has an errored score with this name and cause.
const (
	ScoreReplaceResults    = "replace_results"
	CauseUnusedReplacement = "unused replacement"
)

// missedItsPremise reports that a conversation did not meet the results that its script's checks were written for.
func (c *Conversation) missedItsPremise() bool {
	return slices.ContainsFunc(c.Scores, func(s Score) bool { return s.Cause == CauseUnusedReplacement })
}

// Setup is what a model is given beside the conversation. Each agent and sub-agent has its own.
type Setup struct {
	// ID is the same for equal setups.
	ID     string           `json:"id" holds:"keyword"`
	Model  string           `json:"model,omitempty"`
	Prompt string           `json:"prompt,omitempty"`
	Tools  []ToolDefinition `json:"tools,omitempty"`
}

// ToolDefinition is a tool as a model is told of it. Parameters is a JSON Schema.
type ToolDefinition struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

// Agent is the same for the setups of one agent, though its prompt may hold the date or some state.
// It is the prompt's first line without its digits, and the names of the tools.
func (s *Setup) Agent() string {
	parts := strings.FieldsFunc(s.Opening(), unicode.IsDigit)
	for _, tool := range s.Tools {
		parts = append(parts, tool.Name)
	}
	return strings.Join(parts, "\n") + "\n"
}

// markupLine matches a line that only gives a prompt its form, such as <role> or "## Instructions".
var markupLine = regexp.MustCompile(`^(?:</?[\w -]+>|#+ *\w+:?|\PL*)$`)

// Opening is the first line of the prompt that says something. A framework may start every agent's with the same markup.
func (s *Setup) Opening() string {
	for line := range strings.Lines(s.Prompt) {
		line = strings.TrimSpace(line)
		if !markupLine.MatchString(line) {
			return line
		}
	}
	return ""
}

// timestamp matches a time to the second, with its date if it has one. People write their opening hours without seconds.
var timestamp = regexp.MustCompile(`(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[T ])?\d\d?:\d\d:\d\d(?:\.\d+)?`)

// WithoutTimestamps is a prompt without the times that an agent writes into it anew for each request.
func WithoutTimestamps(prompt string) string { return timestamp.ReplaceAllLiteralString(prompt, "") }

// Difference is one change between the setups of two targets. Either text may be empty; they are the same for one that moved.
type Difference struct {
	// Kind is system, tool, parameter or model.
	Kind    string `json:"kind"`
	Removed string `json:"removed"`
	Added   string `json:"added"`
	// Line is the place in the later system prompt, from 1, or in the earlier one if nothing was added.
	Line int `json:"line,omitempty"`
	// Agent is the opening of the prompt of the agent that changed, where a tapped target has several.
	Agent string `json:"agent,omitempty"`
}

// SetupEdit changes the requests of one agent or sub-agent.
type SetupEdit struct {
	// From is the setup that the agent sends, and To the one that the model gets. Without a Model, To leaves the agent's.
	From, To Setup
}

// ModelCall describes an exchange between an agent and its model. So that a conversation is stored once,
// the exchange's request leaves out the setup and the messages that an earlier request had.
type ModelCall struct {
	// Provider is the one of the tap's that the agent called.
	Provider string `json:"provider,omitempty" holds:"keyword"`
	// SetupID names the setup. Only the first call of a conversation that uses it has Setup.
	SetupID string `json:"setup_id" holds:"keyword"`
	Setup   *Setup `json:"setup,omitempty"`
	// Depth is 0 for the agent itself, 1 for a sub-agent, and so on.
	Depth int `json:"depth,omitempty"`

	Text      string     `json:"text,omitempty"`
	Reasoning string     `json:"reasoning,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Usage is zero for a call that failed or was replayed.
	Usage Usage `json:"usage,omitzero"`

	// Question is a digest of what was asked, apart from the wording of the setup, and of the answer's body, by which a replay finds it. A failed call has none.
	Question string `json:"question,omitempty" holds:"keyword"`
	// Wording is a digest of the setup without the time that the prompt tells.
	Wording string `json:"wording,omitempty" holds:"keyword"`
	// Replayed means that the answer was a stored one, and no model was called.
	Replayed bool `json:"replayed,omitempty"`
}

// Replacement records that a model was told a script's result in place of the tool's own.
type Replacement struct {
	// Entry is a place in the script's list for that tool.
	Entry int `json:"entry"`
	// Result and Error are what the tool really gave.
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

// Setups yields the setups that a tap saw, in the order of their first use. It needs the conversation's traces.
func (c *Conversation) Setups() iter.Seq[*Setup] {
	return func(yield func(*Setup) bool) {
		for t := range c.Turns {
			for _, exchange := range c.Turns[t].Exchanges {
				if call := exchange.ModelCall; call != nil && call.Setup != nil && !yield(call.Setup) {
					return
				}
			}
		}
	}
}

// SetupOf finds the setup of one of the conversation's model calls, or returns an empty one.
func (c *Conversation) SetupOf(call *ModelCall) *Setup {
	for setup := range c.Setups() {
		if setup.ID == call.SetupID {
			return setup
		}
	}
	return &Setup{}
}
