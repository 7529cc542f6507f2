package spans

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
	"audition/internal/values"
)

// content is what a model, an agent or a chain was given and what it answered, in whichever spelling.
type content struct {
	input []message.Message
	// given is the input as turns.
	given  message.Transcript
	tools  []eval.Tool
	output []message.Message
	// ending is the reason for which a model stopped.
	ending     string
	responseID string
	// gap says why the span does not hold all that it should, or is "".
	gap string
}

// hidden is what OpenInference writes in place of a value that it was told to hide.
const hidden = "__REDACTED__"

func (n *node) read() *content {
	if n.content != nil {
		return n.content
	}
	c := &content{gap: n.gap()}
	n.content = c
	n.readInput(c)
	n.readOutput(c)
	if api.EndingOf(c.ending) == api.ToolUse {
		c.output = message.WithCallsFromText(c.output)
	}
	if n.kind == modelSpan {
		c.output = message.WithoutReAct(c.output)
	}
	return c
}

func (c *content) answered() bool { return len(c.output) > 0 }

func (c *content) setInput(input []message.Message) {
	c.input, c.given = input, message.TranscriptOf(input)
}

// current is the turn that the input ends in, which has no user if the input has none.
func (c *content) current() *message.Turn {
	if len(c.given.Turns) == 0 {
		return &message.Turn{}
	}
	return &c.given.Turns[len(c.given.Turns)-1]
}

// asked is the user's last message in the input.
func (c *content) asked() string { return c.current().User }

// progress counts the turns, calls and results in the input.
func (c *content) progress() int {
	count := len(c.given.Turns)
	for _, m := range c.input {
		count += len(m.Calls()) + len(m.Results())
	}
	return count
}

func (c *content) system() string { return (&message.Request{Messages: c.input}).System() }

// answer is the output as a turn. Where that repeats the conversation, as a graph's state does, it is the last turn.
func (c *content) answer() message.Turn {
	turns := message.TranscriptOf(append([]message.Message{{Role: eval.RoleUser}}, c.output...)).Turns
	return turns[len(turns)-1]
}

// fingerprint is the same for two records of one answer.
func (c *content) fingerprint() string {
	reply := c.answer().Reply
	parts := []string{strings.TrimSpace(reply.Text)}
	for _, call := range reply.ToolCalls {
		parts = append(parts, call.ID, call.Name, values.CanonicalJSON(call.Arguments))
	}
	return strings.Join(parts, "\x00")
}

// gap names the limit that cost the span some of its content.
func (s *Span) gap() string {
	switch {
	case s.lostAttributes:
		return "a span lost attributes to OpenTelemetry's limit, which is 128 by default; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT for the bot"
	case s.lostEvents:
		return "a span lost events to OpenTelemetry's limit, which is 128 by default; raise OTEL_SPAN_EVENT_COUNT_LIMIT for the bot"
	}
	return ""
}

const (
	hiddenOutput = "the bot hides its model's output; unset OPENINFERENCE_HIDE_OUTPUTS and OPENINFERENCE_HIDE_OUTPUT_TEXT for it"
	cutValue     = "a span holds JSON that was cut short; raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT for the bot"
	hiddenInput  = "the bot hides its model's input; unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_INPUT_TEXT for it"
)

// written is a span's whole input or output, as its tracer wrote it.
func (s *Span) written(side string) string {
	text := s.attributes.first(side+".value", "langfuse.observation."+side, "traceloop.entity."+side)
	if (text == "null" || text == "None") && s.kind() != toolSpan {
		return ""
	}
	return text
}

// value reads JSON that an attribute holds. Any other text is a JSON string.
func value(text string) gjson.Result {
	if text == "" {
		return gjson.Result{}
	}
	return message.Unquoted(message.String(text))
}

// structure is value that also reads what Python prints for an object.
func structure(text string) gjson.Result {
	if isRepr(text) {
		return gjson.ParseBytes(message.Parsed(text))
	}
	return value(text)
}

// isCut holds for a text that begins as JSON and is none.
func isCut(text string) bool {
	return (strings.HasPrefix(text, `{"`) || strings.HasPrefix(text, `[{"`)) && !gjson.Valid(text)
}

// whole lists the values that may each hold all the messages of one side: in an attribute, or in that of an event.
func (s *Span) whole(side string, keys ...string) (values []string) {
	for _, key := range keys {
		values = append(values, s.attributes[key])
		for _, e := range s.events {
			values = append(values, e.attributes[key])
		}
	}
	return append(values, s.written(side))
}

func (n *node) readInput(c *content) {
	var request message.Request
	for _, text := range n.whole("input", "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages", "ai.prompt", "gcp.vertex.agent.llm_request") {
		if text == "" {
			continue
		}
		written := structure(text)
		// A function's argument may be called input too.
		if n.kind != modelSpan && written.Get("input").Type == gjson.String {
			continue
		}
		found, _ := message.ReadRequest(written) // What it cannot read is among the parts.
		if len(message.TranscriptOf(found.Messages).Turns) > 0 || len(lastResults(found.Messages)) > 0 {
			request = found
			break
		}
	}
	// What is left of messages that were spread over too many attributes or events ends at the wrong turn.
	if c.gap == "" {
		spread := n.spreadMessages("gen_ai.prompt", "llm.input_messages", isInputEvent)
		if len(request.Messages) == 0 {
			request.Messages = spread
		} else if system := (&message.Request{Messages: spread}).System(); request.System() == "" && system != "" {
			request.Messages = append([]message.Message{message.Said(eval.RoleSystem, system)}, request.Messages...)
		}
	}
	if len(request.Messages) == 0 && n.kind == modelSpan {
		request.Messages = n.plainInput()
	}
	if system := n.systemPrompt(); request.System() == "" && system != "" {
		request.Messages = append([]message.Message{message.Said(eval.RoleSystem, system)}, request.Messages...)
	}
	c.setInput(request.Messages)
	if c.asked() == hidden {
		c.setInput(nil)
	}
	c.tools = append(request.Tools, n.offered()...)
}

// plainInput reads a model's input that is a text and no messages.
func (s *Span) plainInput() []message.Message {
	for _, written := range s.whole("input", "gen_ai.prompt") {
		input := value(written)
		text := cmp.Or(input.Str, textUnder(message.FieldsOf(input), questionKeys))
		if text != "" && !isCut(text) && !isRepr(text) {
			return message.Prompt(text)
		}
	}
	return nil
}

// systemPrompt finds a prompt that stands apart from the messages.
func (s *Span) systemPrompt() string {
	if parts := value(s.attributes.first("gen_ai.system_instructions", "system_prompt")); parts.Exists() {
		return message.Message{Parts: message.Parts(parts)}.Text()
	}
	input := message.FieldsOf(value(cmp.Or(s.attributes["ai.prompt"], s.written("input"))))
	return cmp.Or(input["system"].Str, s.response()["instructions"].Str)
}

// response is the span's output if that is a whole response of Responses, which repeats parts of its request.
func (s *Span) response() message.Fields {
	output := s.written("output")
	if !strings.Contains(output, `"previous_response_id"`) {
		return nil
	}
	return message.FieldsOf(value(output))
}

// ResponseIDs gives the id of the span's response, and of the one that it goes on from, where it called Responses.
func (s *Span) ResponseIDs() (own, previous string) {
	response := s.response()
	return response.Text("id"), response.Text("previous_response_id")
}

func (s *Span) offered() []eval.Tool {
	a := s.attributes
	tools := message.Tools(value(a.first("gen_ai.tool.definitions", "ai.prompt.tools")))
	tools = append(tools, message.Tools(s.response()["tools"])...)
	for _, tool := range a.list("llm.tools") {
		tools = append(tools, message.Tools(value(tool["tool.json_schema"]))...)
	}
	for _, tool := range a.list("llm.request.functions") {
		tools = append(tools, message.Tools(objectOf(tool))...)
	}
	return tools
}

func (n *node) readOutput(c *content) {
	a := n.attributes
	c.responseID = a["gen_ai.response.id"]
	c.ending = cmp.Or(value(a["gen_ai.response.finish_reasons"]).Get("0").Str,
		a.first("gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason", "llm.finish_reason", "ai.response.finishReason"))
	loss := ""
	for _, text := range n.whole("output", "gen_ai.output.messages", "gen_ai.completion", "gcp.vertex.agent.llm_response") {
		response, err := message.ReadResponse(structure(text))
		if !errors.Is(err, message.ErrNoMessages) {
			c.output, c.ending = firstChoice(response.Messages, n.kind), cmp.Or(response.Ending, c.ending)
			return
		}
		if text == hidden {
			loss = hiddenOutput
		} else if isCut(text) && api.EndingOf(c.ending) != api.CutOff {
			loss = cutValue
		}
	}
	c.output = firstChoice(n.spreadMessages("gen_ai.completion", "llm.output_messages", isOutputEvent), n.kind)
	for _, e := range n.events {
		c.ending = cmp.Or(c.ending, e.attributes["finish_reason"])
	}
	if !c.answered() {
		c.output = n.vercelOutput()
	}
	if c.answer().Reply.Text == hidden {
		c.output, loss = nil, hiddenOutput
	}
	if !c.answered() && n.kind == modelSpan {
		c.gap = cmp.Or(c.gap, loss)
		if loss == "" {
			c.output = n.plainOutput(c)
		}
	}
}

// firstChoice drops a model's further choices. Some tracers write the text and each call of one answer as messages of their own.
func firstChoice(output []message.Message, of kind) []message.Message {
	for i := 1; of == modelSpan && i < len(output); i++ {
		before := output[i-1]
		if output[i].Role == eval.RoleAssistant && output[i].Text() != "" && before.Text() != "" && !before.Commentary {
			return output[:i]
		}
	}
	return output
}

func (s *Span) vercelOutput() []message.Message {
	text, calls := s.attributes.first("ai.response.text", "ai.response.object"), value(s.attributes["ai.response.toolCalls"])
	if text == "" && !calls.IsArray() {
		return nil
	}
	answer := message.Said(eval.RoleAssistant, text)
	for _, call := range calls.Array() {
		answer.Parts = append(answer.Parts, message.Part{Call: new(message.Call(call))})
	}
	return []message.Message{answer}
}

// plainOutput reads a model's output that is no message: its text, a list of its calls, or a document that it wrote.
func (n *node) plainOutput(c *content) []message.Message {
	written := cmp.Or(n.whole("output", "gen_ai.completion")...)
	if written == "" {
		return nil
	}
	text := value(written).String()
	if f := message.FieldsOf(value(written)); len(f) == 1 {
		text = cmp.Or(f.Text("content", "text", "completion"), text)
	}
	output := []message.Message{message.Said(eval.RoleAssistant, text)}
	first := message.FieldsOf(value(written).Get("0"))
	if api.EndingOf(c.ending) == api.ToolUse || first.Has("toolCallId", "function") {
		if called := message.WithCallsFromText(output); len(called[0].Calls()) > 0 {
			return called
		}
	}
	askedForJSON := strings.Contains(strings.ToLower(n.written("input")), "json")
	if isEnvelope(text, c.asked(), askedForJSON) {
		c.gap = cmp.Or(c.gap, fmt.Sprintf("the output of %s is in a form that Audition does not know", n.label()))
		return nil
	}
	return output
}

func (s *Span) label() string { return fmt.Sprintf("the span %q", s.Name) }

// lastResults gives the results that came in since the assistant's last message.
func lastResults(input []message.Message) (results []*message.Result) {
	for _, m := range input {
		if m.Role == eval.RoleAssistant {
			results = nil
		} else {
			results = append(results, m.Results()...)
		}
	}
	return results
}
