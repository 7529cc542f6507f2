// Package a2a speaks Agent2Agent, versions 1.0 and 0.3.
package a2a

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// Framework is an agent with a card. By design it shows nothing of its tools.
var Framework = &protocol.Framework{
	Start:    func(c *protocol.Conversation) bot.Protocol { return &client{Conversation: c} },
	Observes: []eval.Observable{eval.ObserveMetadata}, HidesCalls: true, KeepsHistory: true,
}

const longestPollWait = time.Second

type client struct {
	*protocol.Conversation
	endpoint
	contextID string
	// waiting is the task that asked for input in the last turn, if one did.
	waiting *task
}

func (c *client) Send(ctx context.Context, turn *eval.Request) (eval.Reply, error) {
	request, err := c.send(turn.Turn.UserMessage)
	if err != nil {
		return eval.Reply{}, err
	}
	started, t, streamed := time.Now(), newTask(c.NewDraft(), c.waiting), false
	err = c.Do(ctx, request, func(try *transport.Try) (err error) {
		t = newTask(c.NewDraft(), c.waiting)
		streamed = protocol.IsStream(try)
		if !streamed {
			return c.readWhole(try, &request, t)
		}
		_, err = c.Events(try, &request, t.Draft, func(_ string, event gjson.Result) error { return c.add(t, event) })
		if err == nil && (!t.settled() || t.stale()) {
			return protocol.Unfinished("before the task did")
		}
		return err
	})
	if err == nil && !streamed {
		err = c.await(ctx, t, started)
	}
	if err != nil && c.elsewhere != "" && protocol.StatusOf(err) != 0 {
		err = protocol.Hint(err, "the card puts the agent on "+c.elsewhere+", which is not contacted unless it is the target's url")
	}
	if t.contextID != "" {
		c.contextID = t.contextID
	}
	if err == nil {
		c.waiting, err = nil, t.finish()
		if t.state == inputRequired {
			c.waiting = t
		}
	}
	return t.Reply(), err
}

func (c *client) send(said string) (bot.Request, error) {
	request, err := c.Request()
	if err != nil {
		return request, err
	}
	part := eval.Object{"text": said}
	message := eval.Object{"messageId": uuid.NewString(), "role": "ROLE_USER", "parts": []eval.Object{part}}
	params := eval.Object{"message": message}
	if c.contextID != "" {
		message["contextId"] = c.contextID
	}
	if c.waiting != nil {
		message["taskId"] = c.waiting.id
	}
	if c.legacy {
		part["kind"] = "text"
		message["kind"] = "message"
		message["role"] = "user"
		params["configuration"] = eval.Object{"blocking": true}
	}
	if c.streams {
		return c.call(request.Streaming(), method{"SendStreamingMessage", "message/stream", "message:stream"}, params)
	}
	return c.call(request, method{"SendMessage", "message/send", "message:send"}, params)
}

// method is one operation by its three names.
type method struct{ current, legacy, route string }

func (c *client) call(request bot.Request, m method, params eval.Object) (bot.Request, error) {
	request, name := request.WithPath(c.path), m.legacy
	if !c.legacy {
		request, name = request.WithHeader("A2A-Version", "1.0"), m.current
	}
	if c.rest {
		if c.tenant != "" {
			request = request.At(http.MethodPost, c.tenant)
		}
		if id, asks := params["id"].(string); asks {
			return request.At(http.MethodGet, m.route, id), nil
		}
		return request.At(http.MethodPost, m.route).WithJSON(params)
	}
	if c.tenant != "" {
		params["tenant"] = c.tenant
	}
	return request.WithJSON(eval.Object{"jsonrpc": "2.0", "id": uuid.NewString(), "method": name, "params": params})
}

func (c *client) readWhole(try *transport.Try, request *bot.Request, t *task) error {
	response, err := c.ReadWhole(try, request)
	if err != nil {
		return err
	}
	if !response.JSON.IsObject() {
		return c.Unexpected("the answer is not a JSON object", response.Text)
	}
	err = c.take(t, response.JSON)
	if t.settled() { // each answer before it was the same task, less far on
		c.KeepForPaths("", response.JSON)
	}
	return err
}

func (c *client) add(t *task, event gjson.Result) error {
	// A stream may open with the task as it stood, so only an update or a message ends it.
	if err := c.take(t, event); err != nil || !t.ended {
		return err
	}
	return bot.ErrDone
}

func (c *client) take(t *task, payload gjson.Result) error {
	if reported := payload.Get("error"); reported.Type != gjson.Null {
		return protocol.Reported(transport.ErrorText([]byte(payload.Raw)), reported.Get("data").Str)
	}
	if result := payload.Get("result"); result.Exists() {
		payload = result
	}
	if !t.add(payload) {
		return c.Unexpected("the answer is neither a task nor a message", payload.Raw)
	}
	return nil
}

// await asks after a task that the server gave back unfinished.
func (c *client) await(ctx context.Context, t *task, started time.Time) error {
	for wait := 50 * time.Millisecond; !t.settled(); wait = min(2*wait, longestPollWait) {
		if time.Since(started) > c.Bot.Timeout {
			return &transport.Failure{
				Cause: transport.CauseTimeout, Message: "the task is still " + t.state + " after " + plain.Duration(c.Bot.Timeout),
				Detail: strings.Join(t.progress, " "), Hint: "raise timeout if it needs longer",
			}
		}
		if err := transport.Sleep(ctx, wait); err != nil {
			return err
		}
		c.Spend(wait)
		request, err := c.Request()
		if err == nil {
			request, err = c.call(request.WithoutBody(), method{"GetTask", "tasks/get", "tasks"}, eval.Object{"id": t.id})
		}
		if err == nil {
			err = c.Do(ctx, request, func(try *transport.Try) error { return c.readWhole(try, &request, t) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
