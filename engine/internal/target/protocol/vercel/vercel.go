// Package vercel speaks to the route behind the Vercel AI SDK's useChat.
package vercel

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// Framework is the UI message stream, and the data stream of version 4. The client keeps the messages.
var Framework = &protocol.Framework{
	Start:    func(c *protocol.Conversation) bot.Protocol { return &client{Conversation: c} },
	Observes: []eval.Observable{eval.ObserveToolCalls, eval.ObserveMetadata},
}

type client struct {
	*protocol.Conversation
	// messages are nil until a turn is whole.
	messages []uiMessage
	// held are the calls of the last message that wait for approval.
	held []eval.ToolCall
	// dataStream says that the server has answered as version 4 does.
	dataStream bool
}

type uiMessage struct {
	ID   string `json:"id"`
	Role string `json:"role"`
	// Content is for version 4. Later ones ignore it.
	Content  string `json:"content"`
	Parts    []part `json:"parts"`
	Metadata part   `json:"metadata,omitempty"`
}

// part is a part of a UI message, whose fields go back as they came.
type part map[string]json.RawMessage

func (p part) text(key string) string { return gjson.ParseBytes(p[key]).Str }

func (p part) is(key, text string) bool { return p[key] != nil && p.text(key) == text }

// change sets fields within one of the part's objects.
func (p part) change(key string, fields part) {
	object := part{}
	for name, value := range gjson.ParseBytes(p[key]).Map() {
		object.take(name, value)
	}
	maps.Copy(object, fields)
	p[key], _ = json.Marshal(object) // its values came as JSON
}

func textPart(text string) part {
	return part{"type": protocol.Quoted("text"), "text": protocol.Quoted(text)}
}

func (c *client) Send(ctx context.Context, turn *eval.Request) (eval.Reply, error) {
	request, err := c.Request()
	if err != nil {
		return eval.Reply{}, err
	}
	said, sent := turn.Turn.UserMessage, slices.Clone(c.messages)
	if sent == nil {
		sent = opening(turn.History)
	}
	body, resumes := eval.Object{"id": c.ID, "trigger": "submit-message"}, len(c.held) > 0
	if resumes {
		last := &sent[len(sent)-1]
		last.Parts, err = decided(last.Parts, said)
		if err != nil {
			return eval.Reply{}, err
		}
		body["messageId"] = last.ID
	} else {
		sent = append(sent, uiMessage{ID: uuid.NewString(), Role: eval.RoleUser, Content: said, Parts: []part{textPart(said)}})
	}
	body["messages"] = sent
	if c.dataStream {
		body["messages"] = forDataStream(sent)
	}
	request, err = request.Streaming().WithJSON(body)
	if err != nil {
		return eval.Reply{}, err
	}
	r := &run{Draft: c.NewDraft()}
	err = c.Do(ctx, request, func(try *transport.Try) error {
		r = &run{Draft: c.NewDraft(), message: uiMessage{ID: uuid.NewString(), Role: eval.RoleAssistant, Parts: []part{}}, open: map[string]*block{}}
		r.Resume(c.held)
		if resumes {
			r.message = sent[len(sent)-1]
			r.message.Parts = cloned(r.message.Parts)
		}
		return c.read(try, &request, r)
	})
	if err != nil {
		return r.Reply(), err
	}
	if resumes {
		sent = sent[:len(sent)-1]
	}
	c.held = r.finish()
	reply := r.Reply()
	r.message.Content = reply.Text
	c.messages = append(sent, r.message)
	return reply, nil
}

func (c *client) read(try *transport.Try, request *bot.Request, r *run) error {
	c.dataStream = try.Response.Header.Get("X-Vercel-Ai-Data-Stream") != ""
	if c.dataStream {
		return c.readDataStream(try, request, r)
	}
	done, err := c.Events(try, request, r.Draft, r.add)
	// A stream written by hand has no steps and no finish, and ends with [DONE] alone.
	if err == nil && !r.finished && (!done || r.sawStep || len(r.open) > 0 || len(r.message.Parts) == 0) {
		return protocol.Unfinished("without a finish event")
	}
	return err
}

func opening(history []eval.Message) (messages []uiMessage) {
	for place, said := range history {
		m := uiMessage{ID: uuid.NewString(), Role: said.Role, Content: said.Content}
		for _, round := range said.Rounds(place) {
			if said.Role == eval.RoleAssistant {
				m.Parts = append(m.Parts, part{"type": protocol.Quoted("step-start")})
			}
			if round.Text != "" || len(round.Calls) == 0 {
				m.Parts = append(m.Parts, textPart(round.Text))
			}
			for _, call := range round.Calls {
				p := part{"type": protocol.Quoted("tool-" + call.Name), "toolCallId": protocol.Quoted(call.ID), "input": eval.JSONOrText(call.ArgumentsText())}
				p.settle(call.Result, call.Error)
				m.Parts = append(m.Parts, p)
			}
		}
		messages = append(messages, m)
	}
	return messages
}

// settle gives a tool's part its outcome.
func (p part) settle(output json.RawMessage, failure string) {
	if failure != "" {
		p["state"], p["errorText"] = protocol.Quoted("output-error"), protocol.Quoted(failure)
		delete(p, "output")
		return
	}
	p["state"], p["output"] = protocol.Quoted("output-available"), output
	delete(p, "errorText")
}

// decided answers every request for approval.
func decided(parts []part, said string) ([]part, error) {
	approved, err := protocol.Approves(said)
	if err != nil {
		return nil, err
	}
	parts = cloned(parts)
	for _, p := range parts {
		if !p.is("state", approvalRequested) {
			continue
		}
		decision := part{"approved": json.RawMessage(strconv.FormatBool(approved))}
		if !approved {
			decision["reason"] = protocol.Quoted(said)
		}
		p["state"] = protocol.Quoted(approvalResponded)
		p.change("approval", decision)
	}
	return parts, nil
}
