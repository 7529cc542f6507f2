// Package langgraph speaks to a LangGraph server.
package langgraph

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// Framework is the server's threads and runs. The agent is an assistant's id or a graph's name.
var Framework = &protocol.Framework{
	Start: func(c *protocol.Conversation) bot.Protocol {
		return &client{Conversation: c, known: map[string]progress{}}
	},
	Observes: []eval.Observable{eval.ObserveToolCalls, eval.ObserveMetadata}, HasAgents: true,
}

type client struct {
	*protocol.Conversation
	assistant, thread string
	// known has the thread's messages, which every snapshot repeats.
	known map[string]progress
	// asked is the id of the user's latest message.
	asked string
	// opened says that the thread has the script's opening messages.
	opened bool
	pause  *pause
}

// Open makes a thread.
func (c *client) Open(ctx context.Context) error {
	server, err := c.Request()
	if err != nil {
		return err
	}
	c.assistant = cmp.Or(c.Bot.Spec.Agent, gjson.GetBytes(server.Body, "assistant_id").Str)
	if c.assistant == "" {
		c.assistant, err = c.onlyGraph(ctx, server)
		if err != nil {
			return err
		}
	}
	thread, err := c.Ask(ctx, server.At(http.MethodPost, "threads"), struct{}{})
	c.thread = thread.Get("thread_id").Str
	if err == nil && c.thread == "" {
		return c.Unexpected("the new thread has no id", thread.Raw)
	}
	return err
}

func (c *client) onlyGraph(ctx context.Context, server bot.Request) (string, error) {
	listed, err := c.Ask(ctx, server.At(http.MethodPost, "assistants", "search"), map[string]int{"limit": 1000})
	if err != nil {
		return "", err
	}
	var graphs []string
	for _, graph := range listed.Get("#.graph_id").Array() {
		graphs = append(graphs, graph.Str)
	}
	return protocol.OnlyAgent(graphs)
}

func (c *client) Send(ctx context.Context, turn *eval.Request) (eval.Reply, error) {
	server, err := c.Request()
	if err != nil {
		return eval.Reply{}, err
	}
	body, err := c.body(turn)
	if err != nil {
		return eval.Reply{}, err
	}
	request, err := server.At(http.MethodPost, "threads", c.thread, "runs", "stream").Streaming().WithJSON(body)
	if err != nil {
		return eval.Reply{}, err
	}
	r := c.newRun()
	err = c.Do(ctx, request, func(try *transport.Try) error {
		r, c.opened = c.newRun(), true
		_, err := c.Events(try, &request, r.Draft, r.add)
		return err
	})
	if err == nil {
		err = c.confirm(ctx, server, r)
	}
	// The run's own ending is known, so only a model's known faults count here.
	if err == nil && r.pause == nil && api.EndingOf(r.stopReason).IsFault() {
		err = api.CheckEnding(r.stopReason)
	}
	r.addUnkept()
	if err := cmp.Or(err, r.Overflow()); err != nil {
		return r.Reply(), err
	}
	r.settle()
	c.pause = r.pause
	if r.pause != nil {
		r.pause.show(r.Draft)
	}
	reply := r.Reply()
	if reply.Text == "" && !r.sawMessages && r.pause == nil {
		return reply, &transport.Failure{
			Cause: transport.CauseUnreadable, Message: "the run added nothing to messages in the graph's state",
			Hint: "a graph that talks through other keys needs a target without protocol",
		}
	}
	return reply, nil
}

type inputMessage struct {
	eval.ChatMessage
	ID string `json:"id"`
}

func (c *client) body(turn *eval.Request) (eval.Object, error) {
	body := eval.Object{
		"assistant_id": c.assistant, "stream_mode": []string{"messages-tuple", "updates", "values"},
		"stream_subgraphs": true, "on_disconnect": "cancel",
	}
	if c.pause != nil {
		if resumes, err := c.pause.answer(turn.Turn.UserMessage, body); resumes || err != nil {
			return body, err
		}
	}
	var said []eval.ChatMessage
	if !c.opened {
		said = eval.ChatMessages(turn.History)
	}
	var messages []inputMessage
	for _, message := range append(said, eval.ChatMessage{Role: eval.RoleUser, Content: turn.Turn.UserMessage}) {
		id := uuid.NewString()
		messages = append(messages, inputMessage{message, id})
		c.known[id], c.asked = taken, id
	}
	body["input"] = eval.Object{"messages": messages}
	return body, nil
}

// confirm asks how the run ended, since its stream has no last event and looks the same if it was cancelled.
func (c *client) confirm(ctx context.Context, server bot.Request, r *run) error {
	status, err := c.status(ctx, server, r.id)
	switch {
	case err != nil:
		return err
	case status == "success", r.pause != nil && (status == "interrupted" || status == ""), status == "" && r.answered:
		return nil
	case status == "":
		return protocol.Unfinished("before the agent's answer")
	case status == "pending", status == "running":
		return protocol.Unfinished("while the run was still " + status)
	}
	return protocol.Reported("the run ended with status " + status)
}

// status is "" where the server does not tell, as behind a proxy that passes only some routes.
func (c *client) status(ctx context.Context, server bot.Request, runID string) (status string, err error) {
	// A server may close the stream just before it stores the status.
	for wait := 10 * time.Millisecond; runID != ""; wait *= 3 {
		var answer bot.Response
		answer, err = c.FetchAside(ctx, server.At(http.MethodGet, "threads", c.thread, "runs", runID).WithoutBody())
		if protocol.StatusOf(err)/100 == 4 {
			return "", nil
		}
		status = answer.JSON.Get("status").Str
		if err != nil || status != "pending" && status != "running" || wait > time.Second {
			break
		}
		if err := transport.Sleep(ctx, wait); err != nil {
			return "", err
		}
	}
	return status, err
}
