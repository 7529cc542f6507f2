// Package agui speaks AG-UI, as Pydantic AI, CopilotKit and Mastra do.
package agui

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// Framework is an AG-UI endpoint. The client keeps the messages and the state, and sends both with every run.
var Framework = &protocol.Framework{
	Start:    func(c *protocol.Conversation) bot.Protocol { return &client{Conversation: c, state: []byte("{}")} },
	Observes: []eval.Observable{eval.ObserveToolCalls, eval.ObserveMetadata},
}

type client struct {
	*protocol.Conversation
	// messages keep the server's own ids, by which it knows them again. They are nil until a turn is whole.
	messages []chatMessage
	state    json.RawMessage
	// stateChanged says that the agent has given a state of its own.
	stateChanged bool
	interrupts   []gjson.Result
	held         []eval.ToolCall
}

type chatMessage struct {
	ID             string          `json:"id"`
	Role           string          `json:"role"`
	Content        json.RawMessage `json:"content,omitempty"`
	ToolCalls      []toolCall      `json:"toolCalls,omitempty"`
	ToolCallID     string          `json:"toolCallId,omitempty"`
	Error          string          `json:"error,omitempty"`
	EncryptedValue string          `json:"encryptedValue,omitempty"`
	SubagentRunID  string          `json:"subagentRunId,omitempty"`
	// text is the content while it streams.
	text *compose.Text
}

type toolCall struct {
	eval.ChatCall
	EncryptedValue string `json:"encryptedValue,omitempty"`
	// made is the call in the reply, while its run is under way.
	made *compose.Call
}

func (c *client) Send(ctx context.Context, turn *eval.Request) (eval.Reply, error) {
	request, err := c.Request()
	if err != nil {
		return eval.Reply{}, err
	}
	if c.stateChanged { // the target's state is only where the agent starts from
		request = request.WithoutField("state")
	}
	sent := slices.Clone(c.messages)
	if sent == nil {
		sent = opening(turn.History)
	}
	body := eval.Object{
		"threadId": c.ID, "runId": uuid.NewString(), "protocolVersion": "1.0", "state": c.state,
		"tools": []string{}, "context": []string{}, "forwardedProps": struct{}{},
	}
	if len(c.interrupts) == 0 {
		sent = append(withResults(sent), chatMessage{ID: uuid.NewString(), Role: eval.RoleUser, Content: protocol.Quoted(turn.Turn.UserMessage)})
	} else if err := c.answer(turn.Turn.UserMessage, body); err != nil {
		return eval.Reply{}, err
	}
	body["messages"] = sent
	request, err = request.Streaming().WithJSON(body)
	if err != nil {
		return eval.Reply{}, err
	}
	r := &run{Draft: c.NewDraft()}
	err = c.Do(ctx, request, func(try *transport.Try) error {
		r = newRun(c.NewDraft(), sent, c.held, []byte(gjson.GetBytes(request.Body, "state").Raw))
		_, err := c.Events(try, &request, r.Draft, r.add)
		if err == nil && !r.finished {
			return protocol.Unfinished("without RUN_FINISHED")
		}
		return err
	})
	if err == nil {
		c.stateChanged = c.stateChanged || string(r.state) != gjson.GetBytes(request.Body, "state").Raw
		c.messages, c.state, c.interrupts, c.held = r.history(), r.state, r.interrupts, r.pause()
	}
	return r.Reply(), err
}

func opening(history []eval.Message) (messages []chatMessage) {
	for _, said := range eval.ChatMessages(history) {
		m := chatMessage{ID: uuid.NewString(), Role: said.Role, Content: protocol.Quoted(said.Content), ToolCallID: said.ToolCallID}
		for _, call := range said.ToolCalls {
			m.ToolCalls = append(m.ToolCalls, toolCall{ChatCall: call})
		}
		messages = append(messages, m)
	}
	return messages
}

// withResults answers the calls that were left to the client, since models refuse a call without a result.
func withResults(messages []chatMessage) (whole []chatMessage) {
	for i, m := range messages {
		whole = append(whole, m)
		for _, call := range m.ToolCalls {
			if !slices.ContainsFunc(messages[i:], func(later chatMessage) bool { return later.ToolCallID == call.ID }) {
				whole = append(whole, chatMessage{ID: uuid.NewString(), Role: eval.RoleTool, Content: protocol.Quoted(eval.NeutralResult), ToolCallID: call.ID})
			}
		}
	}
	return whole
}

// answer resumes every open interrupt with the user's message.
func (c *client) answer(said string, body eval.Object) error {
	var entries []eval.Object
	for _, interrupt := range c.interrupts {
		if interrupt.Get("name").Str == legacyInterrupt {
			value, err := protocol.Answer(said, questionOf(interrupt), gjson.Result{})
			body["forwardedProps"] = eval.Object{"command": eval.Object{"resume": value}}
			return err
		}
		payload, err := protocol.Answer(said, questionOf(interrupt), schemaOf(interrupt))
		if err != nil {
			return err
		}
		entries = append(entries, eval.Object{"interruptId": interrupt.Get("id").Str, "status": "resolved", "payload": payload})
	}
	body["resume"] = entries
	return nil
}

func schemaOf(interrupt gjson.Result) gjson.Result {
	schema := interrupt.Get("responseSchema")
	switch reason := interrupt.Get("reason").Str; {
	case schema.IsObject():
	case reason == "confirmation":
		return protocol.WantsBoolean
	case reason == "tool_call":
		return protocol.WantsApproved
	}
	return schema
}

func questionOf(interrupt gjson.Result) string {
	if value := interrupt.Get("value"); value.Exists() {
		return protocol.Question(message.Unquoted(value))
	}
	return interrupt.Get("message").Str
}

// pause shows what the agent asks, and returns the calls that wait for the answer.
func (r *run) pause() []eval.ToolCall {
	if len(r.interrupts) == 0 {
		return nil
	}
	for _, interrupt := range r.interrupts {
		question := questionOf(interrupt)
		if call := r.Waiting(interrupt.Get("toolCallId").Str); call != nil {
			question = cmp.Or(question, protocol.AskApproval(call.Name, call.ArgumentsText()))
		}
		r.NewText("").Set(cmp.Or(question, interrupt.Get("reason").Str))
		r.AppendMetadata("interrupts", interrupt)
	}
	return r.Hold(compose.Unanswered)
}
