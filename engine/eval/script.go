package eval

// Script is the turns that a user says, with what is expected of each reply.
// Nothing in a script is a template.
type Script struct {
	ID            string   `json:"id" holds:"text"`
	Description   string   `json:"description,omitempty" holds:"text"`
	Tags          []string `json:"tags,omitempty" holds:"text"`
	Details       Object   `json:"details,omitempty" holds:"text"`
	DomainContext string   `json:"domain_context,omitempty" holds:"text"`

	// Messages come before the first turn.
	Messages     []Message     `json:"messages,omitempty" holds:"text"`
	Interactions []Interaction `json:"interactions,omitempty"`
	// Simulate goes on from the last interaction, if any.
	Simulate *Simulation `json:"simulate,omitempty" holds:"text"`

	// ToolResults answer a model's calls, by the tool's name, before the target's own sources.
	ToolResults map[string][]ToolResult `json:"tool_results,omitempty" holds:"text"`
	// ReplaceResults are what a tapped agent's model is told in place of what its tools gave.
	ReplaceResults map[string][]ToolResult `json:"replace_results,omitempty" holds:"text"`

	// Checks apply to every turn, ConversationChecks once to the whole transcript.
	Checks             []CheckSpec `json:"checks,omitempty"`
	ConversationChecks []CheckSpec `json:"conversation_checks,omitempty"`

	// VariableRequestSchema makes each turn's RequestPayload the whole request
	// body, with the conversation's id at the top-level key UUIDField.
	VariableRequestSchema bool   `json:"variable_request_schema,omitempty"`
	UUIDField             string `json:"uuid_field,omitempty" holds:"text"`

	// Variation is set for a script that explore made.
	Variation *Variation `json:"variation,omitempty"`

	// Rules is an index into Suite.Rules.
	Rules  int    `json:"rules,omitempty"`
	Source Source `json:"source,omitzero" holds:"place"`
}

// Source locates a script in its file, for messages and for edits.
type Source struct {
	Position
	// Pointer is the script's JSON Pointer in File, such as /scripts/3.
	Pointer string `json:"pointer,omitempty"`
	// Digest is the SHA-256 of File's bytes as loaded, in hex. It is empty
	// where the script cannot be edited: remote, or made from another shape.
	Digest string `json:"digest,omitempty"`
}

// Interaction is one scripted turn.
type Interaction struct {
	ID          string `json:"id,omitempty" holds:"text"`
	Type        string `json:"interaction_type,omitempty" holds:"text"`
	UserMessage string `json:"user_message" holds:"text"`

	// ReferenceReply is nil where there is none; empty text is a reference.
	ReferenceReply    *string `json:"reference_reply,omitempty" holds:"text"`
	ReferenceMetadata Object  `json:"reference_metadata,omitempty" holds:"text"`
	// ReferenceToolCalls is nil where there is no reference; an empty list means that no tool is called.
	ReferenceToolCalls *[]ExpectedCall `json:"reference_tool_calls,omitempty" holds:"text"`
	// ReferenceState is what the bot's backend should show after the reply.
	ReferenceState Object `json:"reference_state,omitempty" holds:"text"`
	// ReferenceContexts are the ids of the documents that should be retrieved, best first.
	ReferenceContexts []string `json:"reference_contexts,omitempty" holds:"text"`
	GuardrailFlag     bool     `json:"guardrail_flag,omitempty"`
	// Contexts are given with the turn, and stand in where the target reports no retrieval.
	Contexts []Context   `json:"contexts,omitempty" holds:"text"`
	Checks   []CheckSpec `json:"checks,omitempty"`

	RequestPayload  Object `json:"request_payload,omitempty" holds:"text"`
	UserMessagePath string `json:"user_message_path,omitempty" holds:"text"`

	// Recorded is the reply that a recorded target gives.
	Recorded *Reply `json:"recorded,omitempty" holds:"text"`
	// Label is a person's verdict on the recorded reply, from 0 to 1.
	Label *float64 `json:"label,omitempty"`
}

// Simulation has a model play the user.
type Simulation struct {
	Persona string `json:"persona,omitempty"`
	Goal    string `json:"goal"`
	// Facts, if there are any, are all that the user knows: it then makes up no id and no detail.
	Facts []string `json:"facts,omitempty"`
	// MaxTurns bounds the simulated turns; fixed opening turns do not count.
	MaxTurns int `json:"max_turns,omitempty"`
	// Success lists criteria, each judged on the whole transcript.
	Success []string `json:"success,omitempty"`
}

// Roles of a Message.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	// RoleTool marks a tool's result in a ChatMessage. A Message keeps results with their calls.
	RoleTool = "tool"
)

// Message is one entry of a chat history. An assistant's whole turn is one message.
type Message struct {
	Role    string `json:"role" holds:"keyword"`
	Content string `json:"content"`
	// Activity is set for an assistant's turn that has steps.
	Activity *Activity `json:"activity,omitempty"`
}

// Context is a retrieved document. Either field may be empty.
type Context struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text,omitempty"`
}
