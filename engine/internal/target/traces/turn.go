package traces

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/spans"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// DefaultAddress is where exporters send unless they are told otherwise.
const DefaultAddress = "127.0.0.1:4318"

// defaultWait outlasts the five seconds for which exporters gather spans.
const defaultWait = 15 * time.Second

// cause is stored with users' known marks, so it never changes.
const cause = "traces"

// tracer is what a target's conversations share.
type tracer struct {
	address string
	wait    time.Duration

	mutex    sync.Mutex
	receiver *receiver

	// gathers means that the bot's exporter has been seen to hold spans back.
	gathers atomic.Bool
	// untraced has the loose ends for which a turn has waited in vain.
	untraced sync.Map
}

// New wraps the turns of a target that has traces, and gives nil for any other. It listens from the first turn on.
func New(b *bot.Bot) (bot.Wrapper, error) {
	spec := b.Spec.Traces
	if spec == nil {
		return nil, nil
	}
	t := newTracer(spec)
	b.OnShutdown(t.shutdown)
	return func(talk *bot.Conversation, next bot.Protocol) bot.Protocol {
		c := &conversation{tracer: t, next: next, said: map[int]*eval.Activity{}}
		talk.AddHook(bot.Hook{Before: c.addParent, Failed: c.dropParent})
		return c
	}, nil
}

func newTracer(spec *eval.TracesSpec) *tracer {
	return &tracer{address: cmp.Or(spec.Listen, DefaultAddress), wait: cmp.Or(time.Duration(spec.Wait), defaultWait)}
}

func (t *tracer) listening() (_ *receiver, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.receiver == nil {
		t.receiver, err = listen(t.address)
		if err != nil {
			return nil, &transport.Failure{
				Cause: cause, Message: "cannot receive traces at " + t.address, Detail: err.Error(),
				Hint: "stop the collector or the run that has this port, or name another in traces: {listen: ADDRESS} and have the bot export there",
			}
		}
	}
	return t.receiver, nil
}

func (t *tracer) shutdown(context.Context) (err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.receiver != nil {
		err, t.receiver = t.receiver.release(), nil
	}
	return err
}

type conversation struct {
	*tracer
	next bot.Protocol
	// source is set for a program that has sent all of a turn's spans by the time that it answers.
	source string
	// traceID is empty between turns.
	traceID string
	// parents has an id for each request of the turn, so that the span of a refused try cannot end the wait.
	parents []string
	// said is the activity that the bot itself reported, by its place in the history.
	said map[int]*eval.Activity
	// turns counts those that were sent, and ended has those whose spans seemed to be all there.
	turns int
	ended []endedTurn
}

func randomID(bytes int) string {
	id := make([]byte, bytes)
	_, _ = rand.Read(id) // it never fails
	return hex.EncodeToString(id)
}

func (c *conversation) addParent(_ context.Context, header http.Header) error {
	if c.traceID != "" {
		header.Set("Traceparent", c.newTraceparent())
	}
	return nil
}

func (c *conversation) newTraceparent() string {
	parent := randomID(8)
	c.parents = append(c.parents, parent)
	return "00-" + c.traceID + "-" + parent + "-01"
}

// dropParent forgets a try that may have no span. One in which the bot broke down has, and may have made calls.
func (c *conversation) dropParent(failure *transport.Failure) {
	if c.traceID != "" && len(c.parents) > 0 && failure.Status != http.StatusInternalServerError {
		c.parents = c.parents[:len(c.parents)-1]
	}
}

func (c *conversation) Send(ctx context.Context, request *eval.Request) (eval.Reply, error) {
	r, err := c.listening()
	if err != nil {
		return eval.Reply{}, err
	}
	c.traceID, c.parents = randomID(16), nil
	t, forget := r.expect(c.traceID, cmp.Or(c.source, c.traceID))
	defer func() { forget() }()
	c.turns++
	// A bot is sent its history as it gave it, without the calls that we saw behind its back.
	request.History = slices.Clone(request.History)
	for place, activity := range c.said {
		if place < len(request.History) {
			request.History[place].Activity = activity
		}
	}
	reply, err := c.next.Send(ctx, request)
	c.traceID = ""
	if err != nil && !c.tracesFailure(err) {
		return reply, err
	}
	c.said[len(request.History)+1] = reply.Message().Activity
	all, unseen := c.await(ctx, r, t)
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	turn, found := spans.TurnOf(all)
	addCalls(&reply, &turn.Reply)
	if reply.Offered == nil {
		reply.Offered = turn.Reply.Offered
	}
	if !found && unseen == "" {
		unseen = "the turn's trace has no span of an agent, a model or a tool; instrument the bot by OpenTelemetry's GenAI conventions or OpenInference"
	}
	unseen = cmp.Or(unseen, turn.Reply.Unseen[eval.ObserveToolCalls])
	if unseen != "" {
		reply.MarkUnseen(eval.ObserveToolCalls, unseen)
		return reply, err
	}
	if reply.Usage.Calls == 0 {
		reply.Usage = turn.Reply.Usage
	}
	if c.source == "" {
		c.ended = append(c.ended, endedTurn{number: c.turns, trace: t, forget: forget, calls: len(turn.Reply.ToolCalls), endedAt: time.Now()})
		forget = func() {} // Close does
	}
	return reply, err
}

// tracesFailure holds where the agent itself broke down, so that spans may show the calls that it made before.
func (c *conversation) tracesFailure(err error) bool {
	failure, failed := errors.AsType[*transport.Failure](err)
	return failed && (c.source != "" || failure.Status == http.StatusInternalServerError)
}

// await returns the turn's spans, and why they are not all of them.
func (c *conversation) await(ctx context.Context, r *receiver, t *trace) (all []spans.Span, unseen string) {
	if c.source != "" {
		all, unseen = r.read(t)
		return all, cmp.Or(unseen, whyNotWhole(all, c.parents))
	}
	answered, limit := time.Now(), time.NewTimer(c.wait)
	defer limit.Stop()
	for {
		all, unseen = r.read(t)
		if unseen != "" {
			return all, unseen
		}
		if isComplete(all, c.parents) {
			if time.Since(answered) > promptExport {
				c.gathers.Store(true)
			}
			return c.awaitLooseEnds(ctx, r, t)
		}
		select {
		case <-t.changed:
		case <-limit.C:
			return all, fmt.Sprintf("the turn's spans did not arrive within %s: %s", plain.Duration(c.wait), r.advice(t))
		case <-ctx.Done():
			return nil, ""
		}
	}
}

// isComplete holds once each request has its span, which ends, and so is exported, after those within it.
// A request that only prepares the turn may not be traced, so the span of the last will do if all the work is in it.
func isComplete(all []spans.Span, parents []string) bool {
	arrived := 0
	for i, parent := range slices.Backward(parents) {
		at := slices.IndexFunc(all, func(s spans.Span) bool { return s.Parent == parent })
		if at < 0 {
			continue
		}
		arrived++
		work := slices.DeleteFunc(slices.Clone(all), func(s spans.Span) bool { return !s.IsAgentWork() })
		if i == len(parents)-1 && len(work) > 0 && !slices.ContainsFunc(work, func(s spans.Span) bool { return s.Start.Before(all[at].Start) }) {
			return true
		}
	}
	return arrived > 0 && arrived == len(parents)
}

// addCalls puts the calls that only the spans show before the bot's own steps. The text stays the bot's, as the user saw no other.
func addCalls(reply, traced *eval.Reply) {
	own, ownSteps := slices.Clone(reply.ToolCalls), reply.AllSteps()
	var added []eval.Step
	for _, step := range traced.Steps {
		if step.Type != eval.StepTool {
			continue
		}
		call := traced.ToolCalls[*step.Call]
		i := slices.IndexFunc(own, func(known eval.ToolCall) bool { return spans.SameCall(&known, &call) })
		if i < 0 {
			added = append(added, eval.Step{Type: eval.StepTool, Call: new(len(reply.ToolCalls)), Parallel: step.Parallel && len(added) > 0})
			reply.ToolCalls = append(reply.ToolCalls, call)
			continue
		}
		own[i] = eval.ToolCall{}
		if !reply.ToolCalls[i].Answered() {
			reply.ToolCalls[i].Result, reply.ToolCalls[i].Error = call.Result, call.Error
		}
	}
	if len(added) > 0 {
		reply.Steps = append(added, ownSteps...)
	}
}
