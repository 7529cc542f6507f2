package spans

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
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
		parts = append(parts, call.ID, call.Name, message.Canonical(call.Arguments))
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
	return s.attributes.first(side+".value", "langfuse.observation."+side, "traceloop.entity."+side)
}

// value reads JSON that an attribute holds. Any other text is a JSON string.
func value(text string) gjson.Result {
	if text == "" {
		return gjson.Result{}
	}
	return message.Unquoted(message.String(text))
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
		found, _ := message.ReadRequest(value(text)) // What it cannot read is among the parts.
		isAnyInput := text == n.written("input") && n.kind != modelSpan && value(text).Get("input").Type == gjson.String
		if len(message.TranscriptOf(found.Messages).Turns) > 0 && !isAnyInput || len(found.Messages) > 0 && len(lastResults(found.Messages)) > 0 {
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
	if system := n.systemPrompt(); request.System() == "" && system != "" {
		request.Messages = append([]message.Message{message.Said(eval.RoleSystem, system)}, request.Messages...)
	}
	c.setInput(request.Messages)
	if c.asked() == hidden {
		c.setInput(nil)
	}
	c.tools = append(request.Tools, n.offered()...)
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
		response, err := message.ReadResponse(value(text))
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
	written := cmp.Or(n.written("output"), n.attributes["gen_ai.completion"])
	if written == "" {
		return nil
	}
	text := value(written).String()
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

func isInputEvent(name string) bool {
	return strings.HasPrefix(name, "gen_ai.") && strings.HasSuffix(name, ".message")
}

func isOutputEvent(name string) bool { return name == "gen_ai.choice" }

// spreadMessages reads messages that are spread over attributes, the older way or OpenInference's, or over events.
func (s *Span) spreadMessages(older, inference string, isEvent func(name string) bool) []message.Message {
	var items []map[string]any
	for _, item := range s.attributes.list(older) {
		items = append(items, gathered(item, isEvent))
	}
	if len(items) == 0 {
		for _, item := range s.attributes.list(inference) {
			items = append(items, gathered(item.under("message"), isEvent))
		}
	}
	if len(items) == 0 {
		items = s.eventMessages(isEvent)
	}
	if len(items) == 0 {
		return nil
	}
	messages, _ := message.ReadList(objectOf(items)) // What it cannot read is among the parts.
	return messages
}

// gathered puts a message's attributes together as Chat Completions would write it.
func gathered(a attributes, isEvent func(name string) bool) map[string]any {
	role := a["role"]
	if isEvent("gen_ai.choice") {
		role = eval.RoleAssistant
	}
	m := map[string]any{"role": cmp.Or(role, eval.RoleUser), "tool_call_id": a["tool_call_id"], "name": a["name"], "content": a["content"]}
	if a["tool_call_id"] != "" {
		m["role"] = eval.RoleTool
	}
	var parts, calls []any
	for _, part := range a.list("contents") {
		parts = append(parts, map[string]string{"type": cmp.Or(part["message_content.type"], "text"), "text": part["message_content.text"]})
	}
	if a["content"] == "" && parts != nil {
		m["content"] = parts
	}
	addCall := func(id, name, arguments string) {
		call := map[string]string{"id": id, "name": name}
		if arguments != "" && arguments != hidden {
			call["arguments"] = arguments
		}
		calls = append(calls, call)
	}
	for _, call := range a.list("tool_calls") {
		addCall(call.first("tool_call.id", "id"), call.first("tool_call.function.name", "function.name", "name"),
			call.first("tool_call.function.arguments", "function.arguments", "arguments"))
	}
	if name := a.first("function_call_name", "function_call.name"); name != "" && calls == nil {
		addCall("", name, a.first("function_call_arguments_json", "function_call.arguments"))
	}
	m["tool_calls"] = calls
	return m
}

// eventMessages reads the events of a span, also where Logfire keeps them in an attribute.
func (s *Span) eventMessages(isEvent func(name string) bool) (items []map[string]any) {
	add := func(name string, body message.Fields) {
		if !isEvent(name) {
			return
		}
		inner := message.Unquoted(body["message"])
		if fields := message.FieldsOf(inner); fields.Has("content", "tool_calls") {
			body = fields
		}
		role := strings.TrimSuffix(strings.TrimPrefix(name, "gen_ai."), ".message")
		if isOutputEvent(name) {
			role = eval.RoleAssistant
		}
		item := map[string]any{"role": cmp.Or(body.Text("role"), role), "tool_call_id": body.Text("tool_call_id", "id"), "content": ""}
		for key, found := range map[string]gjson.Result{"content": body.Get("content", "message"), "tool_calls": body.Get("tool_calls")} {
			if found.Exists() {
				item[key] = json.RawMessage(found.Raw)
			}
		}
		items = append(items, item)
	}
	for _, e := range s.events {
		body := value(e.attributes["gen_ai.event.content"])
		if !body.IsObject() {
			body = objectOf(e.attributes)
		}
		add(e.name, message.FieldsOf(body))
	}
	for _, e := range value(s.attributes["events"]).Array() {
		body := message.FieldsOf(e)
		add(body.Text("event.name"), body)
	}
	return items
}

// objectOf hands texts that were gathered here to the reader of messages.
func objectOf(gathered any) gjson.Result {
	written, _ := json.Marshal(gathered) // texts and JSON always encode
	return gjson.ParseBytes(written)
}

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
