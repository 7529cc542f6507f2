package target

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/program"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/secret"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/copies"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/target/traces"
	"audition/engine/internal/transport"
	"audition/internal/files"
)

const commandHint = `print one JSON object, such as {"agent_reply": "Hello"}, and send logs to standard error`

// command is one copy of a local program that reads and writes JSON. By itself it runs once for each turn.
type command struct {
	spec eval.CommandSpec
	// shown is the command line with the names of its secrets.
	shown   string
	mapping *mapping.Mapping
	secrets *secret.Set
	// source is nil where the target has no traces.
	source *traces.Source
	// withoutMessages spares a program the history that it is known not to read.
	withoutMessages bool
	// modules are the top-level ones that a Python function has loaded with its own.
	modules []string
}

// commandInput is what the program reads.
type commandInput struct {
	ConversationID string             `json:"conversation_id"`
	TurnID         string             `json:"turn_id,omitempty"`
	UserMessage    string             `json:"user_message"`
	Messages       []eval.ChatMessage `json:"messages,omitempty"`
	RequestPayload eval.Object        `json:"request_payload,omitempty"`
	State          json.RawMessage    `json:"state,omitempty"`
	Traceparent    string             `json:"traceparent,omitempty"`
}

func newCommand(spec eval.TargetSpec, env Env) (eval.Target, error) {
	s, err := newStarted(spec, *spec.Command, env)
	if err != nil {
		return nil, err
	}
	answers, err := mapping.New(eval.ResponseSpec{
		AgentReply: "agent_reply", GeneratedMetadata: "generated_metadata", GuardrailFlag: "guardrail_flag", ToolCalls: "tool_calls", Contexts: "contexts",
	})
	if err != nil {
		return nil, err
	}
	s.startAgent = func(ctx context.Context, own eval.CommandSpec) (runningAgent, error) {
		c := &command{spec: own, shown: s.shown, mapping: answers, secrets: env.Secrets}
		err := c.listenForSpans()
		if err != nil {
			return nil, err
		}
		agent, err := c.start(ctx, spec.Source)
		if err != nil {
			c.Stop()
		}
		s.modules.Store(new(c.modules))
		return agent, err
	}
	s.share(copies.Options[*tappedAgent]{})
	return s, nil
}

func (c *command) listenForSpans() (err error) {
	if c.spec.Traces == nil {
		return nil
	}
	c.source, err = traces.NewSource(c.spec.Traces, !c.spec.KeepAlive)
	if err != nil {
		return err
	}
	c.spec = withMoreVariables(c.spec, c.source.Variables())
	return nil
}

func (c *command) start(ctx context.Context, written eval.Position) (runningAgent, error) {
	switch {
	case c.spec.Function != "":
		return startFunction(ctx, c, written)
	case c.spec.KeepAlive:
		return startKept(c)
	}
	return c, nil
}

func (c *command) Ready() <-chan struct{} { return copies.AtOnce }

func (c *command) Usable() bool { return true }

func (c *command) Stop() {
	if c.source != nil {
		_ = c.source.Close() // every turn has its spans by now
	}
}

func (c *command) Start(conversationID string) eval.Dialogue {
	d := &commandDialogue{command: c, id: conversationID}
	d.playWith(d.runOnce)
	return d
}

type commandDialogue struct {
	*command
	id string
	// state is what the program last asked to be given back.
	state json.RawMessage
	play  func(context.Context, *eval.Request) (eval.Reply, error)
	// traced is nil unless the target has traces.
	traced traces.Followed
}

func (d *commandDialogue) playWith(turn traces.Turn) {
	if d.source != nil {
		d.traced = d.source.Follow(turn)
		d.play = d.traced.Send
		return
	}
	d.play = func(ctx context.Context, request *eval.Request) (eval.Reply, error) { return turn(ctx, request, "") }
}

func (d *commandDialogue) Send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	return d.play(ctx, &request)
}

func (d *commandDialogue) input(request *eval.Request, turnID, traceparent string) ([]byte, error) {
	turn := commandInput{
		ConversationID: d.id,
		TurnID:         turnID,
		UserMessage:    request.Turn.UserMessage,
		RequestPayload: request.Turn.RequestPayload,
		State:          d.state,
		Traceparent:    traceparent,
	}
	if !d.withoutMessages {
		turn.Messages = eval.ChatMessages(bot.Messages(request))
	}
	input, err := placeholder.AppendJSON(nil, turn)
	if err != nil {
		return nil, fmt.Errorf("request_payload: %w", err)
	}
	return input, nil
}

func (d *commandDialogue) runOnce(ctx context.Context, request *eval.Request, traceparent string) (eval.Reply, error) {
	input, err := d.input(request, "", traceparent)
	if err != nil {
		return eval.Reply{}, err
	}
	spec := d.spec
	if traceparent != "" {
		spec = withMoreVariables(spec, map[string]string{"TRACEPARENT": traceparent})
	}
	started := time.Now()
	result, err := sandbox.Exec(ctx, spec, append(input, '\n'))
	took := time.Since(started)
	if ctx.Err() != nil {
		return eval.Reply{}, ctx.Err()
	}
	reply, err := d.read(result, err)
	d.record(&reply, input, result, took, err)
	return reply, err
}

// record gives a reply its exchange and latency, and masks the error.
func (d *commandDialogue) record(reply *eval.Reply, input []byte, result sandbox.Result, took time.Duration, err error) {
	exchange := program.Exchange(d.shown, input, result, took, d.secrets)
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		exchange.Error = failure.Masked(d.secrets).Error()
	}
	reply.Latency, reply.Exchanges = exchange.Took, []eval.Exchange{exchange}
}

func (d *commandDialogue) read(result sandbox.Result, err error) (eval.Reply, error) {
	switch {
	case errors.Is(err, sandbox.ErrTimeout):
		return eval.Reply{}, &transport.Failure{Cause: transport.CauseTimeout, Message: err.Error()}
	case errors.Is(err, sandbox.ErrOutput):
		return eval.Reply{}, &transport.Failure{Cause: transport.CauseTooLarge, Message: err.Error()}
	case err != nil:
		return eval.Reply{}, &transport.Failure{Cause: causeCannotStart, Message: err.Error()}
	case result.ExitCode != 0:
		return eval.Reply{}, exitFailure(d.shown, result, program.LastLine(result.Stderr, d.secrets))
	}
	output := files.Decode(result.Stdout, "")
	reply, err := d.mapping.Read(output)
	if failure, failed := errors.AsType[*transport.Failure](err); failed && failure.Cause == transport.CauseMapping {
		failure.Hint = commandHint
	}
	if !gjson.Get(output, "guardrail_flag").Exists() {
		reply.Guardrail = nil
	}
	if state := gjson.Get(output, "state"); state.Exists() && err == nil {
		d.state = json.RawMessage(state.Raw)
	}
	return reply, err
}
