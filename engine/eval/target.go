package eval

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// Target is a system under test. It is used by many conversations at once.
type Target interface {
	// Start begins a conversation that shares no state with any other.
	Start(conversationID string) Dialogue
}

// Dialogue is one conversation with a target. Its turns are sent one at a time.
type Dialogue interface {
	// Send plays a turn. Beside an error, the reply may still hold the exchanges.
	Send(ctx context.Context, request Request) (Reply, error)
}

// ErrCredentials marks a model provider's refusal of a key, which stops a run.
var ErrCredentials = errors.New("the provider refused the key")

// Request is a turn on its way to a target.
type Request struct {
	Script *Script
	Turn   Interaction
	// History is every earlier message, without this turn's.
	History []Message
	// OnText, if set, receives each new piece of a streamed reply.
	OnText func(piece string)
	// OnUnclosed, if set, is told what a teardown would need, whenever that may have changed.
	OnUnclosed func(Unclosed)
	// WantState asks for Reply.State, as the turn has a reference for it.
	WantState bool
	// Stepping means that a person sends the turns, so the conversation may stay open for long.
	Stepping bool
	// Replay holds the exchanges of an earlier play of this turn. A tap answers the same questions from them.
	Replay []Exchange
	// Retrying means that the user is trying an edit on a later turn, so Replay holds even if a prompt has changed.
	Retrying bool
}

// Reply is a target's answer to one turn.
type Reply struct {
	Text      string `json:"agent_reply"`
	Reasoning string `json:"reasoning,omitempty"`
	Metadata  Object `json:"generated_metadata,omitzero"`
	// Guardrail is nil where the target does not report the flag.
	Guardrail *bool      `json:"guardrail_flag,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// MaybeCalls may be calls, or only the form in which a model gave a structured answer. A check counts one if it names the tool.
	MaybeCalls []ToolCall `json:"maybe_calls,omitempty"`
	// Steps orders the text and the calls. Read it through AllSteps, as a plain reply has none.
	Steps []Step `json:"steps,omitempty"`
	// Offered names the tools that a model could call, where a request, a log or a server says so.
	Offered OfferedTools `json:"offered_tools,omitempty"`
	// Contexts is empty, and not nil, where the reply says that nothing was retrieved.
	Contexts []Context `json:"contexts,omitzero"`
	// State is what the bot's backend showed after the reply; nil where it was not asked.
	State Object `json:"state,omitzero"`
	// Unseen names what the target can usually observe but did not in this turn, each with the reason.
	Unseen map[Observable]string `json:"unseen,omitempty"`

	// Absent names the target's paths and captures that met nothing, each with what it looked for.
	Absent map[string]string `json:"absent,omitempty"`

	// Latency times the try that answered, and is 0 for a recorded reply.
	// Waited is the time lost before it, to rate limits and earlier tries.
	Latency    Millis `json:"latency_ms,omitempty"`
	FirstToken Millis `json:"first_token_ms,omitempty"`
	Waited     Millis `json:"waited_ms,omitempty"`
	Usage      Usage  `json:"usage,omitzero"`

	// Notice tells the user how the turn was played, where that is not as usual.
	Notice string `json:"notice,omitempty"`

	// Exchanges holds every try, in order.
	Exchanges []Exchange `json:"exchanges,omitempty"`
	// Secrets are values first seen in this turn, such as cookies, to be masked from now on.
	Secrets []string `json:"-"`
}

// Exchange is one request and its response. For a local command, Method is
// "EXEC", URL the command line, and Status the exit code.
type Exchange struct {
	Method          string            `json:"method" holds:"keyword"`
	URL             string            `json:"url"`
	RequestHeaders  map[string]string `json:"request_headers,omitempty"`
	RequestBody     string            `json:"request_body,omitempty"`
	Status          int               `json:"status,omitempty"`
	ResponseHeaders map[string]string `json:"response_headers,omitempty"`
	ResponseBody    string            `json:"response_body,omitempty"`
	Error           string            `json:"error,omitempty"`
	Took            Millis            `json:"took_ms,omitempty"`
	// ModelCall is set for a request that a tapped agent made to its model.
	ModelCall *ModelCall `json:"model_call,omitempty"`

	// These stand in for long bodies after Turn.FoldTraces.
	FoldedRequest, FoldedResponse *Folded `json:"-"`
}

// Wait announces a pause before a request is tried again.
type Wait struct {
	// Who is the provider or target that is waited for.
	Who    string    `json:"who"`
	Reason string    `json:"reason"`
	Until  time.Time `json:"until"`
	// Concurrency is the lowered bound on calls in flight, or 0.
	Concurrency int `json:"concurrency,omitempty"`
}

// TargetSpec describes a target. Exactly one of its kinds is set.
type TargetSpec struct {
	Name     string       `json:"name" holds:"text"`
	HTTP     *HTTPSpec    `json:"http,omitempty"`
	Chat     *ChatSpec    `json:"chat,omitempty"`
	Command  *CommandSpec `json:"command,omitempty"`
	Recorded bool         `json:"recorded,omitempty"`
	Custom   Target       `json:"-"`
	// Matrix is set for a target that a matrix made.
	Matrix *MatrixCell `json:"matrix,omitempty" holds:"text"`

	// Tools, unless nil, are all the tools that the target has, each with its arguments where those are given.
	Tools OfferedTools `json:"tools,omitzero" holds:"text"`
	// ResultKeys gives, for some of those tools, keys that their results may have.
	ResultKeys map[string][]string `json:"result_keys,omitempty" holds:"text"`
	// State asks the backend what a turn has done, where the turn has a reference for it.
	State *RequestSpec `json:"state,omitempty"`
	// Tap watches an agent's traffic with its model.
	Tap *TapSpec `json:"tap,omitempty"`

	Source Position `json:"source,omitzero" holds:"place"`
}

// Program is what Audition runs to be this target, or nil.
func (t *TargetSpec) Program() *CommandSpec {
	if t.HTTP != nil {
		return t.HTTP.Start
	}
	return t.Command
}

// HTTPSpec describes a bot behind HTTP. URL, header values and the strings in
// Body are templates, with ${VARIABLES} and {{placeholders}}.
type HTTPSpec struct {
	// Protocol names a framework's own way to talk, such as langgraph; Body is then laid over its requests.
	Protocol string `json:"protocol,omitempty" holds:"keyword"`
	// Agent picks one of the agents that the protocol's server has.
	Agent string `json:"agent,omitempty" holds:"text"`
	// Start is the server, where Audition starts it. The port 0 in the target's addresses, and {{port}}
	// in the server's arguments and variables, then stand for a free port.
	Start *CommandSpec `json:"start,omitempty"`

	URL     string            `json:"url" holds:"url"`
	Method  string            `json:"method,omitempty" holds:"text"`
	Headers map[string]string `json:"headers,omitempty" holds:"secret"`
	Body    json.RawMessage   `json:"body,omitempty" holds:"template"`
	Auth    *AuthSpec         `json:"auth,omitempty"`
	// MergePayload lays the turn's request payload over the top level of the body.
	MergePayload bool `json:"merge_payload,omitempty"`

	Response ResponseSpec `json:"response,omitzero" holds:"text"`
	// Capture maps a placeholder to the response path that fills it for later turns.
	Capture map[string]string `json:"capture,omitempty" holds:"text"`
	// Stream is "sse" or "ndjson" for a streamed reply, whose paths then apply to each event.
	Stream string `json:"stream,omitempty" holds:"keyword"`
	// Until picks the frame or event that ends a reply. Without it that is a WebSocket's first frame with text; empty, it says that this is so.
	Until Object `json:"until,omitzero" holds:"text"`
	// Greeting picks the frame to wait for before the first turn. Empty, the greeting ends as a reply does.
	Greeting Object      `json:"greeting,omitzero" holds:"text"`
	Traces   *TracesSpec `json:"traces,omitempty"`
	// StreamText is "pieces", "cumulative" or "last". Empty takes pieces, unless they plainly repeat each other.
	StreamText string `json:"stream_text,omitempty" holds:"keyword"`
	// Poll asks for the reply until it is there, for a bot whose first answer only names a job.
	Poll *PollSpec `json:"poll,omitempty"`
	// Setup is sent before a conversation's first turn, and Teardown after its end, whatever that was.
	Setup    []RequestSpec `json:"setup,omitempty"`
	Teardown []RequestSpec `json:"teardown,omitempty"`

	Timeout Duration `json:"timeout,omitempty"`
	// Retries is how often any transport or server error is tried again. Nil
	// retries only what surely was not processed; 0 sends exactly once.
	Retries      *int     `json:"retries,omitempty"`
	RetryBackoff Duration `json:"retry_backoff,omitempty"`
	// MaxParallel bounds this target's requests in flight; 0 means no bound of its own.
	MaxParallel int `json:"max_parallel,omitempty"`
}

// ResponseSpec gives the path, such as choices[0].text, of each part of a
// reply. With no AgentReply path the whole body is the reply.
type ResponseSpec struct {
	AgentReply        string `json:"agent_reply,omitempty"`
	GeneratedMetadata string `json:"generated_metadata,omitempty"`
	GuardrailFlag     string `json:"guardrail_flag,omitempty"`
	ToolCalls         string `json:"tool_calls,omitempty"`
	Contexts          string `json:"contexts,omitempty"`
	// Error is the path of what the bot says when a turn has failed.
	Error string `json:"error,omitempty"`
	// IgnoreErrorKey says that a response's own key "error" does not mean so.
	IgnoreErrorKey bool `json:"ignore_error_key,omitempty"`
	// Sources replace the path of a part that has fallbacks or a condition, keyed by the JSON names above.
	Sources map[string][]ResponseSource `json:"sources,omitempty"`
	// Defaults stand in for absent paths, keyed by the JSON names above.
	Defaults Object `json:"defaults,omitempty"`
}

// ResponseSource is a path, in the events or responses whose fields have the values of Where.
type ResponseSource struct {
	Path  string `json:"path"`
	Where Object `json:"where,omitempty"`
}

// SourcesOf lists where the part with that JSON name may be. The first that has anything counts.
func (s *ResponseSpec) SourcesOf(part string) []ResponseSource {
	if sources := s.Sources[part]; len(sources) > 0 {
		return slices.Clip(sources)
	}
	if path := s.Path(part); path != "" {
		return []ResponseSource{{Path: path}}
	}
	return nil
}

// Path is the path of the part with that JSON name, or "".
func (s *ResponseSpec) Path(part string) string {
	return map[string]string{
		"agent_reply": s.AgentReply, "generated_metadata": s.GeneratedMetadata, "guardrail_flag": s.GuardrailFlag,
		"tool_calls": s.ToolCalls, "contexts": s.Contexts, "error": s.Error,
	}[part]
}

// ChatSpec describes a model as a target. System may hold ${VARIABLES}.
type ChatSpec struct {
	Model  Model  `json:"model" role:"target"`
	System string `json:"system,omitempty" holds:"template"`
	// SystemSource is where the system prompt is written.
	SystemSource Position `json:"system_source,omitzero" holds:"place"`
	Tools        []Tool   `json:"tools,omitempty"`
	// ToolChoice is auto, required, none or a tool's name.
	ToolChoice string `json:"tool_choice,omitempty" holds:"text"`
	Stream     bool   `json:"stream,omitempty"`
	// MCP servers supply further tools, and run them.
	MCP []ToolServer `json:"mcp,omitempty"`
	// MaxSteps bounds the model calls in one turn; 0 means 10.
	MaxSteps int `json:"max_steps,omitempty"`
}

// Tool is a function offered to a model. Parameters is a JSON Schema.
type Tool struct {
	Name        string          `json:"name" holds:"text"`
	Description string          `json:"description,omitempty" holds:"text"`
	Parameters  json.RawMessage `json:"parameters,omitempty" holds:"text"`
	// Results answer a call, after those of the script; else Server does. With neither, a call ends the turn.
	Results []ToolResult `json:"results,omitempty" holds:"text"`
	Server  *ToolServer  `json:"server,omitempty"`
	// ReadOnly is MCP's hint that the tool changes nothing, where its definition has one.
	ReadOnly *bool `json:"-"`
}

// CommandSpec describes a local program. Args and the values of Env may hold ${VARIABLES}.
type CommandSpec struct {
	Args    []string `json:"args" holds:"template"`
	Dir     string   `json:"dir,omitempty" holds:"place"`
	Timeout Duration `json:"timeout,omitempty"`
	// Env is laid over the variables that the program of a target inherits.
	Env map[string]string `json:"env,omitempty" holds:"template"`
	// KeepAlive lets the program of a target serve many turns, a line for each.
	KeepAlive bool `json:"keep_alive,omitempty"`
	// Function makes a target of a Python function, as MODULE:FUNCTION. Args, if any, are then the interpreter.
	Function string `json:"function,omitempty" holds:"text"`
	// Traces takes the tool calls of a target from the spans that its program exports.
	Traces *TracesSpec `json:"traces,omitempty"`
}

// CodePolicy says whether code named by a suite or written by a model may run.
type CodePolicy int

// The policies, from the safest.
const (
	CodeRefused CodePolicy = iota
	CodeSandboxed
	CodeUnsandboxed
)
