// Package adk speaks to the API server of Google's Agent Development Kit.
package adk

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// Framework is `adk api_server`. The agent is an app.
var Framework = &protocol.Framework{
	Start:    func(c *protocol.Conversation) bot.Protocol { return &client{Conversation: c} },
	Observes: []eval.Observable{eval.ObserveToolCalls, eval.ObserveMetadata}, HasAgents: true, KeepsHistory: true,
}

type client struct {
	*protocol.Conversation
	app, user, session string
	// asked are the framework's own calls that wait for the user, and held the calls that they stop.
	asked []gjson.Result
	held  []eval.ToolCall
}

// Open makes a session. Each conversation is another user, since ADK shares a user's state between sessions.
func (c *client) Open(ctx context.Context) error {
	server, err := c.Request()
	if err != nil {
		return err
	}
	given := gjson.ParseBytes(server.Body)
	c.user = cmp.Or(given.Get("userId").Str, given.Get("user_id").Str, c.ID)
	c.app = cmp.Or(given.Get("appName").Str, given.Get("app_name").Str, c.Bot.Spec.Agent)
	if c.app == "" {
		c.app, err = c.onlyApp(ctx, server)
		if err != nil {
			return err
		}
	}
	if placeholder.LeavesRoute(c.user) || placeholder.LeavesRoute(c.app) {
		return &transport.Failure{Cause: transport.CauseBadRequest, Message: "the userId or appName " + placeholder.ErrLeavesRoute.Error()}
	}
	session, err := c.Ask(ctx, server.At(http.MethodPost, "apps", c.app, "users", c.user, "sessions"), struct{}{})
	c.session = session.Get("id").Str
	if err == nil && c.session == "" {
		return c.Unexpected("the new session has no id", session.Raw)
	}
	return err
}

func (c *client) onlyApp(ctx context.Context, server bot.Request) (string, error) {
	listed, err := c.Ask(ctx, server.At(http.MethodGet, "list-apps"), nil)
	if err != nil {
		return "", err
	}
	var names []string
	if json.Unmarshal([]byte(listed.Raw), &names) != nil {
		return "", c.Unexpected("the answer is not a list of apps", listed.Raw)
	}
	return protocol.OnlyAgent(names)
}

func (c *client) Send(ctx context.Context, turn *eval.Request) (eval.Reply, error) {
	request, err := c.request(turn.Turn.UserMessage)
	if err != nil {
		return eval.Reply{}, err
	}
	r := &run{Draft: c.NewDraft()}
	err = c.Do(ctx, request, func(try *transport.Try) error {
		r = &run{Draft: c.NewDraft(), streaming: map[string]*partial{}}
		r.Resume(c.held)
		if _, err := c.Events(try, &request, r.Draft, r.add); err != nil {
			return err
		}
		return r.ending()
	})
	if err == nil {
		r.answerByResult()
		c.asked, c.held = r.asked, r.pause()
	}
	return r.Reply(), err
}

type part struct {
	Text     *string           `json:"text,omitempty"`
	Response *functionResponse `json:"functionResponse,omitempty"`
}

type functionResponse struct {
	ID       string          `json:"id"`
	Name     string          `json:"name"`
	Response json.RawMessage `json:"response"`
}

func (c *client) request(said string) (bot.Request, error) {
	server, err := c.Request()
	if err != nil {
		return server, err
	}
	var parts []part
	for _, call := range c.asked {
		answer, err := answerTo(call, said)
		if err != nil {
			return server, err
		}
		parts = append(parts, part{Response: &functionResponse{call.Get("id").Str, call.Get("name").Str, answer}})
	}
	if parts == nil {
		parts = []part{{Text: &said}}
	}
	return server.At(http.MethodPost, "run_sse").Streaming().WithJSON(eval.Object{
		"appName": c.app, "userId": c.user, "sessionId": c.session, "streaming": true,
		"newMessage": eval.Object{"role": eval.RoleUser, "parts": parts},
	})
}

func answerTo(call gjson.Result, said string) (json.RawMessage, error) {
	arguments := call.Get("args")
	schema := arguments.Get("[response_schema,responseSchema].0")
	if call.Get("name").Str == askConfirmation {
		schema = wantsConfirmed
	}
	value, err := protocol.Answer(said, protocol.Question(arguments), schema)
	if err != nil || gjson.ParseBytes(value).IsObject() {
		return value, err
	}
	return json.Marshal(map[string]json.RawMessage{"result": value})
}

var wantsConfirmed = gjson.Parse(`{"properties":{"confirmed":{"type":"boolean"}}}`)
