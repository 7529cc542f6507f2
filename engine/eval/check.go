package eval

import (
	"context"
	"encoding/json"
)

// Check asks a question about a reply. It is used by many turns at once.
type Check interface {
	// Score answers it. An error becomes an errored score, unless it is
	// ErrCredentials or the context's, which leave the turn unjudged.
	Score(ctx context.Context, sample Sample) ([]Score, error)
}

// CheckFunc makes a function a Check.
type CheckFunc func(ctx context.Context, sample Sample) ([]Score, error)

// Score calls f.
func (f CheckFunc) Score(ctx context.Context, sample Sample) ([]Score, error) { return f(ctx, sample) }

// Sample is what a check looks at. Checks must not change it.
type Sample struct {
	// ConversationID is the id under which the target knows the conversation.
	ConversationID string
	Script         *Script
	Turn           Interaction
	// History is every earlier message, without this turn's.
	History []Message
	Reply   Reply
	// Transcript is set for a check on the whole conversation; the fields above then describe its last turn.
	Transcript []Turn
	// Earlier holds stored scores of this reply. One may be reused if its Digest is unchanged.
	Earlier []Score
	// Mask hides secrets in text that is about to be sent to a model. It may be nil.
	Mask func(string) string
}

// Contexts are those that were retrieved for the reply, or else those that the turn gives.
func (s *Sample) Contexts() []Context {
	if len(s.Reply.Contexts) > 0 {
		return s.Reply.Contexts
	}
	return s.Turn.Contexts
}

// CheckSpec describes a check. Which fields apply depends on Type.
// Each field declares a key of a check in a file: the one in its key tag, or else its name in JSON.
type CheckSpec struct {
	Type string `json:"type" holds:"text"`
	// Name replaces Type as the name of the score.
	Name      string   `json:"name,omitempty" holds:"text"`
	Negate    bool     `json:"negate,omitempty"`
	Threshold *float64 `json:"threshold,omitempty"`
	// Value is what the reply is held against; absent, most checks take the reference reply.
	Value json.RawMessage `json:"value,omitempty" holds:"text"`
	// ValueTemplate stands for a Value that holds a secret ${VARIABLE}.
	ValueTemplate string  `json:"value_template,omitempty" key:"value" holds:"template"`
	Pattern       string  `json:"pattern,omitempty" holds:"text"`
	IgnoreCase    bool    `json:"ignore_case,omitempty"`
	Tolerance     float64 `json:"tolerance,omitempty"`
	// DataPath picks what is checked in place of the reply's text; DataPaths picks named arguments.
	DataPath  *string           `json:"data_path,omitempty" holds:"text"`
	DataPaths map[string]string `json:"data_paths,omitempty" key:"data_path" holds:"text"`

	Schema  json.RawMessage        `json:"schema,omitempty" holds:"text"`
	Metrics map[string]FieldMetric `json:"metrics,omitempty" holds:"text"`
	// Patterns and Phase (before, after or both) describe a pattern guardrail.
	Patterns []string `json:"patterns,omitempty" holds:"text"`
	Phase    string   `json:"phase,omitempty" holds:"text"`
	// Tool, Arguments and Result describe an expected tool call, Tools the calls expected in order.
	Tool      string          `json:"tool,omitempty" holds:"text"`
	Arguments Object          `json:"arguments,omitempty" holds:"text"`
	Result    json.RawMessage `json:"result,omitempty" holds:"text"`
	Tools     []string        `json:"tools,omitempty" holds:"text"`
	// After names a tool that must have been called before Tool, and AfterCall says more of that call.
	After     string        `json:"after,omitempty" holds:"text"`
	AfterCall *Precondition `json:"after_call,omitempty" key:"after" holds:"text"`
	// MinTimes and MaxTimes bound the calls of Tool. MinTimes is 1 unless MaxTimes is 0.
	MinTimes *int `json:"min_times,omitempty"`
	MaxTimes *int `json:"max_times,omitempty"`
	// Calls are those that a trajectory expects; an empty list means none. Match is exact, any_order, in_order or includes.
	Calls *[]ExpectedCall `json:"calls,omitempty" holds:"text"`
	Match string          `json:"match,omitempty" holds:"text"`
	// Only names the tools that count, Except those that do not. IgnoreFailed leaves out the calls that failed.
	Only         []string `json:"only,omitempty" holds:"text"`
	Except       []string `json:"except,omitempty" holds:"text"`
	IgnoreFailed bool     `json:"ignore_failed,omitempty"`
	// Checks are the parts of a check of type all.
	Checks []CheckSpec `json:"checks,omitempty"`

	// Criteria is a free-text question for a judge; Template is a user's own prompt, graded from 0 to Scale.
	Criteria         string  `json:"criteria,omitempty" holds:"text"`
	Template         string  `json:"template,omitempty" holds:"text"`
	Scale            float64 `json:"scale,omitempty"`
	RequiresExpected bool    `json:"requires_expected,omitempty"`
	// Judge answers this check in place of the suite's judges.
	Judge *Model `json:"judge,omitempty" role:"judge"`

	Command          *CommandSpec `json:"command,omitempty"`
	Lambda           string       `json:"lambda,omitempty" holds:"text"`
	MinCodeBlocks    *int         `json:"min_code_blocks,omitempty"`
	CodeSetup        string       `json:"code_setup,omitempty" holds:"text"`
	CodeTests        []string     `json:"code_tests,omitempty" holds:"text"`
	EnvNamespace     Object       `json:"env_namespace,omitempty" holds:"text"`
	CodeBlockTimeout Duration     `json:"code_block_timeout,omitempty"`
	CodeTestTimeout  Duration     `json:"code_test_timeout,omitempty"`

	// Custom is a check written in Go; Type then only names it.
	Custom Check    `json:"-"`
	Source Position `json:"source,omitzero" key:"-" holds:"place"`
}

// ScoreName is the name of the score that the check gives.
func (c CheckSpec) ScoreName() string {
	if c.Name != "" {
		return c.Name
	}
	return c.Type
}

// IsBan reports whether the check says what must not happen, with no judge of its own.
// Score.Ban has the last word, as only the engine knows which types ask the suite's judges.
func (c CheckSpec) IsBan() bool {
	if c.Judge != nil || c.Criteria != "" || c.Template != "" {
		return false
	}
	if len(c.Patterns) > 0 {
		return !c.Negate
	}
	allowsNoCall := c.Calls != nil && len(*c.Calls) == 0 && c.Name != ScoreTools
	return c.Negate || c.MaxTimes != nil || c.After != "" || allowsNoCall
}

// ExpectedCall is a call that a turn or a conversation should make. The real one may have further arguments.
type ExpectedCall struct {
	Tool      string `json:"tool"`
	Arguments Object `json:"arguments,omitempty"`
	// Result, if set, is compared with the call's result as arguments are.
	Result json.RawMessage `json:"result,omitempty"`
}

// Precondition is what the call that a check names under After must have been.
type Precondition struct {
	Arguments Object          `json:"arguments,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	// Same names the arguments that both calls must share. The earlier call may have them in its result.
	Same []string `json:"same,omitempty"`
}

// FieldMetric says how a field is compared with its reference.
type FieldMetric struct {
	Metric    string   `json:"metric"`
	Threshold *float64 `json:"threshold,omitempty"`
	Tolerance float64  `json:"tolerance,omitempty"`
}
