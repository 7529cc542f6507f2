package tap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/lifecycle"
)

// A turn waits this long for the requests that the agent has left under way, and less after its error.
const (
	patience           = 30 * time.Second
	patienceAfterError = time.Second
)

// Follow adds to the replies of a dialogue what the tap sees during each turn. From its first turn until it is
// closed, the dialogue has the tap to itself, and others wait.
func (t *Tap) Follow(inner eval.Dialogue) eval.Dialogue {
	return &follower{conversation: newConversation(t), inner: inner}
}

type follower struct {
	*conversation
	inner eval.Dialogue
	// held is the port while the dialogue has it, and waited the time that it took to get.
	held   *port
	waited time.Duration
	// replies are the agent's own, without what the tap has added.
	replies []eval.Message
	// isSound means that the latest turn ended with a reply.
	isSound bool
}

func (f *follower) hold(ctx context.Context) error {
	if f.held != nil {
		return nil
	}
	p, err := f.tap.listening()
	if err != nil {
		return err
	}
	started := time.Now()
	if err := p.take(ctx, f.conversation); err != nil {
		return err
	}
	f.held, f.waited = p, time.Since(started)
	return nil
}

func (f *follower) letGo() {
	if f.held != nil {
		f.held.leave()
		f.held = nil
	}
}

func (f *follower) Open(ctx context.Context, first eval.Request) (eval.Reply, error) {
	if err := f.hold(ctx); err != nil {
		return eval.Reply{}, err
	}
	return lifecycle.Open(ctx, f.inner, first)
}

func (f *follower) Close(ctx context.Context) error {
	defer f.letGo()
	err := lifecycle.Close(ctx, f.inner)
	if !f.isSound {
		return err
	}
	f.settle(ctx, patience)
	return errors.Join(err, f.lateCall())
}

// lateCall is the error of a call that a model asked for after the last reply, which no check has seen.
func (c *conversation) lateCall() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, a := range c.turn.asks {
		if len(a.calls) > 0 {
			return fmt.Errorf("the agent's model asked for %s after the last reply, so no check saw that call; have the agent reply once its work is done", a.calls[0].Name)
		}
	}
	return nil
}

func (f *follower) Send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	if err := f.hold(ctx); err != nil {
		return eval.Reply{}, err
	}
	if request.Stepping && f.tap.spec.Listen != "" {
		defer f.letGo() // a person's pauses must not hold up a run
	}
	f.beginTurn(&request)
	request.History = f.ownHistory(request.History)
	reply, err := f.inner.Send(ctx, request)
	f.replies = append(f.replies, reply.Message())
	if f.waited > time.Millisecond {
		reply.Waited += eval.MillisOf(f.waited)
	}
	f.waited = 0

	wait := patience
	if err != nil {
		wait = patienceAfterError
	}
	if !f.settle(ctx, wait) {
		f.cannotRead("a request to the model was still under way when the turn ended")
	}
	err = f.endTurn(&reply, err)
	f.isSound = err == nil
	return reply, err
}

// ownHistory is the history that the agent would be given without a tap, which must not change what it hears.
func (f *follower) ownHistory(history []eval.Message) []eval.Message {
	history = slices.Clone(history)
	for i, own := range f.replies {
		at := len(history) - 1 - 2*(len(f.replies)-1-i)
		if at >= 0 && history[at].Role == eval.RoleAssistant {
			history[at].Activity = own.Activity
		}
	}
	return history
}

func (c *conversation) beginTurn(request *eval.Request) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.turn.userMessage = request.Turn.UserMessage
	c.turn.replay = replayOf(request)
	if request.Script != nil {
		c.replacements.byTool = request.Script.ReplaceResults
	}
}
