package traces

import (
	"context"
	"fmt"
	"slices"
	"time"

	"audition/engine/internal/spans"
	"audition/engine/internal/transport"
)

// This file is about spans that come after the one of the turn's request: another service's, or those of work in the background.

const (
	// nextExport outlasts the five seconds for which exporters gather spans.
	nextExport = 6 * time.Second
	// promptExport does so for a bot that was told to export sooner.
	promptExport = time.Second
)

// endedTurn is a turn whose trace is still listened to.
type endedTurn struct {
	number int
	trace  *trace
	forget func()
	// calls counts those that the trace had when the turn ended, at endedAt.
	calls   int
	endedAt time.Time
}

// looseEnds names what shows that a trace may go on: services that were called and have sent no span, and spans with no parent.
func looseEnds(all []spans.Span, parents []string) (ends []string) {
	arrived, hasChild := map[string]bool{"": true}, map[string]bool{}
	for _, span := range all {
		arrived[span.ID], hasChild[span.Parent] = true, true
	}
	for _, span := range all {
		if service := span.Service(); service != "" && !hasChild[span.ID] {
			ends = append(ends, "the service "+service)
		}
		if !arrived[span.Parent] && !slices.Contains(parents, span.Parent) {
			ends = append(ends, "the parent of "+span.Name)
		}
	}
	return ends
}

// awaitLooseEnds waits one export for them. Those that stay loose are not traced, and no later turn waits for them.
func (c *conversation) awaitLooseEnds(ctx context.Context, r *receiver, t *trace) (all []spans.Span, unseen string) {
	limit := time.NewTimer(min(nextExport, c.wait))
	defer limit.Stop()
	for {
		all, unseen = r.read(t)
		ends := slices.DeleteFunc(looseEnds(all, c.parents), func(end string) bool {
			_, untraced := c.untraced.Load(end)
			return untraced
		})
		if unseen != "" || len(ends) == 0 {
			return all, unseen
		}
		select {
		case <-t.changed:
		case <-limit.C:
			for _, end := range ends {
				c.untraced.Store(end, nil)
			}
			return all, ""
		case <-ctx.Done():
			return nil, ""
		}
	}
}

// Close listens for one more export, and fails if a turn has had calls that its checks did not see.
func (c *conversation) Close(ctx context.Context) error {
	ended := c.ended
	c.ended = nil
	if len(ended) == 0 {
		return nil
	}
	for _, turn := range ended {
		defer turn.forget()
	}
	r, err := c.listening()
	if err != nil {
		return err
	}
	linger := promptExport
	if c.gathers.Load() {
		linger = nextExport
	}
	select {
	case <-time.After(time.Until(ended[len(ended)-1].endedAt.Add(min(linger, c.wait)))):
	case <-ctx.Done():
	}
	for _, turn := range ended {
		all, _ := r.read(turn.trace)
		if now, _ := spans.TurnOf(all); len(now.Reply.ToolCalls) > turn.calls {
			return lateCall(turn.number, now.Reply.ToolCalls[len(now.Reply.ToolCalls)-1].Name)
		}
	}
	return nil
}

func lateCall(turn int, tool string) error {
	return &transport.Failure{
		Cause: cause, Message: fmt.Sprintf("the spans of turn %d went on after it was checked, up to a call of %s", turn, tool),
		Hint: "have the bot finish its work before it answers, and trace its requests to other services",
	}
}
