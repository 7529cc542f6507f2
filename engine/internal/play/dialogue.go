package play

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"audition/engine/eval"
)

// closeTimeout bounds the closing of a dialogue or a target, which goes on after Ctrl-C.
const closeTimeout = 30 * time.Second

// dialogue is a conversation with a target that opens at its first turn and is closed once.
type dialogue struct {
	engine     *Engine
	target, id string
	// stepping, earlier and retrying are a Stepper's, for its requests.
	stepping bool
	earlier  []eval.Turn
	retrying bool

	// mu is held during a turn, so that closing never overlaps one.
	mu     sync.Mutex
	inner  eval.Dialogue
	closed bool
}

func (d *dialogue) send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return eval.Reply{}, ErrEnded
	}
	request.Stepping = d.stepping
	if len(d.earlier) > 0 {
		request = d.withReplay(request)
	}
	return recovering(func() (eval.Reply, error) {
		if d.inner == nil {
			return d.openAndSend(ctx, request)
		}
		return d.inner.Send(ctx, request)
	})
}

func (d *dialogue) openAndSend(ctx context.Context, request eval.Request) (reply eval.Reply, err error) {
	target := d.engine.targets[d.target]
	if target == nil {
		return reply, fmt.Errorf("the suite has no target %q to call", d.target)
	}
	d.inner = target.Start(d.id)
	if _, closes := d.inner.(eval.Closer); closes {
		d.engine.unclosed.Store(d, nil)
	}
	opener, opens := d.inner.(eval.Opener)
	if !opens {
		return d.inner.Send(ctx, request)
	}
	opened, err := opener.Open(ctx, request)
	if err == nil {
		reply, err = d.inner.Send(ctx, request)
	}
	reply.Exchanges = slices.Concat(opened.Exchanges, reply.Exchanges)
	reply.Secrets = slices.Concat(opened.Secrets, reply.Secrets)
	return reply, err
}

// close does its work even if ctx has ended. Only the first call counts.
func (d *dialogue) close(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	closer, closes := d.inner.(eval.Closer)
	d.inner, d.closed = nil, true
	if !closes {
		return nil
	}
	defer d.engine.unclosed.Delete(d)
	return withinCloseTimeout(ctx, closer.Close)
}

func withinCloseTimeout(ctx context.Context, release func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	_, err := recovering(func() (struct{}, error) { return struct{}{}, release(ctx) })
	return err
}

// Close is Shutdown for a caller that has no use for its error.
func (e *Engine) Close() { _ = e.Shutdown() }

// Shutdown closes the conversations that steppers left open, then the targets and the connections.
// It waits for turns under way, so cancel their context first. Later calls give the same error.
func (e *Engine) Shutdown() error { return e.shutdown() }

func (e *Engine) closeAll() error {
	var mu sync.Mutex
	var problems []error
	report := func(target string, err error) {
		if err != nil {
			mu.Lock()
			defer mu.Unlock()
			problems = append(problems, errors.New(e.secrets.Mask(fmt.Sprintf("closing the target %s: %v", target, err))))
		}
	}
	var closing sync.WaitGroup
	for key := range e.unclosed.Range {
		d := key.(*dialogue)
		closing.Go(func() { report(d.target, d.close(context.Background())) })
	}
	closing.Wait()
	for name, target := range e.targets {
		if holder, holds := target.(eval.Shutdowner); holds {
			closing.Go(func() { report(name, withinCloseTimeout(context.Background(), holder.Shutdown)) })
		}
	}
	closing.Wait()
	e.pool.Close()
	return joinDistinct(problems)
}
