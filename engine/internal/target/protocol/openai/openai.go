// Package openai speaks to a bot behind a Chat Completions route.
package openai

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/chat"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// Framework is Chat Completions, with a bot's rules for trying again. The agent is the request's model.
var Framework = &protocol.Framework{
	Start:    func(c *protocol.Conversation) bot.Protocol { return client{c} },
	Observes: []eval.Observable{eval.ObserveToolCalls}, HasAgents: true, HidesCalls: true,
}

type client struct{ *protocol.Conversation }

type completionRequest struct {
	Model         string             `json:"model"`
	Messages      []eval.ChatMessage `json:"messages"`
	User          string             `json:"user"`
	Stream        bool               `json:"stream"`
	StreamOptions map[string]bool    `json:"stream_options,omitempty"`
}

func (c client) Send(ctx context.Context, turn *eval.Request) (eval.Reply, error) {
	request, err := c.Request()
	if err != nil {
		return eval.Reply{}, err
	}
	if strings.HasSuffix(strings.TrimSuffix(request.Path(), "/"), "/v1") {
		request = request.At(http.MethodPost, "chat", "completions")
	}
	given := gjson.ParseBytes(request.Body)
	body := completionRequest{
		Model: cmp.Or(c.Bot.Spec.Agent, "default"), User: c.ID, Stream: given.Get("stream").Type != gjson.False,
		Messages: eval.ChatMessages(bot.Messages(turn)),
	}
	request.Streams = body.Stream
	if body.Stream {
		body.StreamOptions = map[string]bool{"include_usage": true}
	}
	request, err = request.WithJSON(body)
	if err != nil {
		return eval.Reply{}, err
	}
	draft := c.NewDraft()
	err = c.Do(ctx, request, func(try *transport.Try) error {
		draft = c.NewDraft()
		return c.read(ctx, try, &request, draft)
	})
	if protocol.StatusOf(err) == http.StatusNotFound && c.Bot.Spec.Agent == "" {
		err = protocol.Hint(err, "check the url, or name the model with agent: NAME")
	}
	reply := draft.Reply()
	if len(reply.ToolCalls) == 0 && !given.Get("tools").Exists() && len(c.Bot.Spec.Response.SourcesOf("tool_calls")) == 0 && c.Bot.Spec.Traces == nil {
		reply.MarkUnseen(eval.ObserveToolCalls, "Chat Completions does not show the tools that a bot runs itself; "+
			"give it a tap or traces: otlp, or, if this bot reports every call, say where in response: {tool_calls: PATH}")
	}
	return reply, err
}

func (c client) read(ctx context.Context, try *transport.Try, request *bot.Request, draft *compose.Draft) error {
	text := draft.NewText("")
	call := &api.Call{Context: ctx, Try: try}
	call.OnPiece = func(piece string) {
		if call.InEvents {
			text.Add(piece)
		}
	}
	call.OnPayload = func(name string, payload []byte) {
		data := mapping.JSONOf(string(payload))
		c.Capture(request, data)
		c.KeepForPaths(name, data)
	}
	err := chat.API.Read(call)
	if call.InEvents {
		defer c.NoteDraft(draft)
	}
	if err == nil {
		err = api.CheckEnding(call.StopReason)
	}
	text.Set(call.Text())
	draft.Think(call.Reasoning())
	draft.Count(int64(call.Tokens.Input), int64(call.Tokens.Output))
	calls := call.ToolCalls()
	for i := range calls {
		draft.AddCall(calls[i]).Partial = err != nil && i == len(calls)-1
	}
	return err
}
