package tap

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

// conversation is what the tap has seen of one conversation.
type conversation struct {
	tap *Tap

	mutex sync.Mutex
	// pending counts the requests that are under way or not yet recorded. Settled is closed when it falls to 0.
	pending int
	settled chan struct{}
	// recorded is closed once every exchange whose answer has begun is recorded.
	recorded chan struct{}

	// calls has every call of the conversation, oldest first.
	calls []*call
	// stored holds the digests of the setups and messages that an exchange already has.
	stored       map[string]bool
	offered      map[string]bool
	replacements replacements
	// lastReply is the agent's reply in the turn before.
	lastReply string
	turn      *turn
}

// turn gathers the traffic up to the end of the agent's next reply.
type turn struct {
	userMessage string
	// asks are the model's answers in the order of their coming; those of sub-agents too.
	asks      []*ask
	exchanges []eval.Exchange
	keys      []string
	offers    eval.Reply
	// unreadable says why the turn's calls may be more than were seen.
	unreadable string
	// lastFailure is that of the latest request, unless it was answered.
	lastFailure string
	// fault errors the turn, whatever the agent makes of it. Refusal does, unless the model answers after all.
	fault, refusal error

	replay
}

func newConversation(t *Tap) *conversation {
	c := &conversation{tap: t, recorded: make(chan struct{}), stored: map[string]bool{}, offered: map[string]bool{}, turn: &turn{}}
	close(c.recorded)
	return c
}

// cannotRead notes traffic that may hide calls. The conversation may be nil.
func (c *conversation) cannotRead(why string) {
	if c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.turn.unreadable = why
	if c.tap.substitute != nil {
		c.turn.fault = &transport.Failure{Cause: CauseUseModel, Message: "use_model cannot answer in place of the agent's model, as " + why}
	}
}

// refused notes a request that the tap does not forward, and gives the status to answer with.
func (c *conversation) refused(x *exchange, why error) int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if errors.Is(why, errStranger) {
		c.turn.lastFailure = "the tap refused a request, as its key was not the one in " + keyVariable(x.provider.name)
		return http.StatusUnauthorized
	}
	c.turn.fault = why
	return http.StatusBadRequest
}

func (c *conversation) arrive() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.pending == 0 {
		c.settled = make(chan struct{})
	}
	c.pending++
}

func (c *conversation) depart() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.pending--
	if c.pending == 0 {
		close(c.settled)
	}
}

// begin has an exchange recorded once it ends. Exchanges are recorded in the order in which their answers
// begin, so each comes after every answer that the agent had read when it asked.
func (c *conversation) begin(x *exchange) {
	c.arrive()
	x.began = time.Now()
	recorded := make(chan struct{})
	c.mutex.Lock()
	previous := c.recorded
	c.recorded = recorded
	c.mutex.Unlock()
	go func() {
		defer c.depart()
		defer close(recorded)
		<-x.ended
		<-previous
		c.record(x)
	}()
}

// catchUp waits until the answers that the agent may have read are recorded.
func (c *conversation) catchUp(ctx context.Context) error {
	c.mutex.Lock()
	recorded := c.recorded
	c.mutex.Unlock()
	select {
	case <-recorded:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// settle waits for the requests that are under way, and reports whether they all ended in time.
func (c *conversation) settle(ctx context.Context, patience time.Duration) bool {
	c.mutex.Lock()
	pending, settled := c.pending, c.settled
	c.mutex.Unlock()
	if pending == 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case <-settled:
		return true
	case <-ctx.Done():
		return false
	}
}

// rewrite makes the changes that the script, blame and use_model ask for.
func (c *conversation) rewrite(x *exchange) error {
	if err := c.replaceResults(x); err != nil {
		return err
	}
	if err := editSetup(x, c.tap.spec.Edits); err != nil {
		return err
	}
	if c.tap.substitute == nil {
		return nil
	}
	return c.tap.substitute.redirect(x)
}
