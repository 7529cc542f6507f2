package target

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/program"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/target/worker"
	"audition/engine/internal/transport"
)

const surplusHint = "print one answer for each line that is read, and copy the line's turn_id into it"

// keptCommand is a program that stays alive between turns.
type keptCommand struct {
	*command
	worker *worker.Worker
	// singleUse is for a program that cannot tell conversations apart. Used says that it has had its one.
	singleUse, used bool
}

func startKept(c *command) (*keptCommand, error) {
	running, err := worker.Start(c.spec)
	if err != nil {
		return nil, &transport.Failure{Cause: causeCannotStart, Message: err.Error()}
	}
	return &keptCommand{command: c, worker: running}, nil
}

func (c *keptCommand) Ready() <-chan struct{} { return c.worker.Ready() }

func (c *keptCommand) Usable() bool {
	if c.singleUse && c.used {
		return false
	}
	return c.worker.Check() == nil
}

func (c *keptCommand) Stop() {
	c.worker.Stop(stopGrace)
	c.command.Stop()
}

func (c *keptCommand) Start(conversationID string) eval.Dialogue {
	c.used = true
	d := &keptDialogue{commandDialogue: commandDialogue{command: c.command, id: conversationID}, worker: c.worker}
	d.playWith(d.ask)
	return d
}

type keptDialogue struct {
	commandDialogue
	worker *worker.Worker
}

func (d *keptDialogue) ask(ctx context.Context, request *eval.Request, traceparent string) (reply eval.Reply, err error) {
	turnID, started := uuid.NewString(), time.Now()
	input, err := d.input(request, turnID, traceparent)
	if err != nil {
		return reply, err
	}
	answer, err := d.worker.Ask(ctx, turnID, append(input, '\n'))
	waited := transport.Waited(started, eval.MillisOf(answer.Took))
	var result sandbox.Result
	switch reported := gjson.GetBytes(answer.Line, "error"); {
	case ctx.Err() != nil:
		d.worker.Stop(0)
		return reply, ctx.Err()
	case errors.Is(err, worker.ErrEnded):
		result = d.worker.Stop(time.Second)
		err = d.endFailure(result, answer)
	case err != nil:
		result = d.worker.Stop(0)
		err = d.workerFailure(err, d.lastWords(result, answer))
	case d.spec.Function != "" && gjson.GetBytes(answer.Line, "failure").Exists():
		failure, traceback := functionFailure(answer.Line, transport.CauseError)
		result.Stderr = append(d.worker.TakeLog(), traceback...)
		answer.Line, err = nil, failure
	case reported.Str != "" || reported.IsObject() && len(reported.Map()) > 0:
		if !answer.Certain { // it may have been a log line, with the answer still to come
			result = d.worker.Stop(0)
		}
		err = &transport.Failure{Cause: transport.CauseError, Message: d.shown + " reports an error", Detail: transport.ErrorText(answer.Line)}
	default:
		result.Stderr = d.worker.TakeLog()
		reply, err = d.read(sandbox.Result{Stdout: answer.Line}, nil)
	}
	result.Stdout = append(answer.Stray.Bytes(), answer.Line...)
	d.record(&reply, input, result, answer.Took, err)
	reply.Waited = max(waited, 0)
	return reply, err
}

func (d *keptDialogue) endFailure(result sandbox.Result, answer worker.Answer) *transport.Failure {
	failure := exitFailure(d.shown, result, d.lastWords(result, answer))
	switch {
	case d.spec.Function != "":
		failure.Hint = "call the function with this message in Python to see why; the next conversation gets a new process"
	case result.ExitCode == 0:
		failure.Hint = "with keep_alive, read lines in a loop and " + commandHint
	}
	return failure
}

func (d *keptDialogue) lastWords(result sandbox.Result, answer worker.Answer) string {
	words := program.LastLine(result.Stderr, d.secrets)
	if stray := program.LastLine(answer.Stray.Bytes(), d.secrets); stray != "" {
		words = strings.TrimSpace(words + " (it last printed: " + stray + ")")
	}
	return words
}

func (c *command) workerFailure(err error, lastWords string) *transport.Failure {
	failure := &transport.Failure{Cause: transport.CauseTooLarge, Message: err.Error(), Detail: lastWords}
	switch {
	case errors.Is(err, sandbox.ErrTimeout) && c.spec.Function != "":
		failure.Cause = transport.CauseTimeout
		failure.Hint = "raise the target's timeout if the agent needs longer"
	case errors.Is(err, sandbox.ErrTimeout):
		failure.Cause = transport.CauseTimeout
		failure.Hint = "print each answer as one line of JSON with agent_reply and flush it, or raise timeout"
	case errors.Is(err, worker.ErrSurplus):
		failure.Cause, failure.Hint = transport.CauseMapping, surplusHint
	}
	return failure
}

// Close fails if the program has printed more answers than there were turns, or has made calls after its answer.
func (d *keptDialogue) Close(ctx context.Context) error {
	var late error
	if d.traced != nil {
		late = d.traced.Close(ctx)
	}
	err := d.worker.Check()
	if !errors.Is(err, worker.ErrSurplus) {
		return late
	}
	d.worker.Stop(0)
	return d.workerFailure(err, "").Masked(d.secrets)
}
