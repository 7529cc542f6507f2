package play

import (
	"context"
	"sync/atomic"
)

// Pause holds back further turns. Calls under way finish, and replies are still judged.
func (e *Engine) Pause() { e.pause.ended.CompareAndSwap(nil, new(make(chan struct{}))) }

// Continue ends a pause.
func (e *Engine) Continue() {
	if ended := e.pause.ended.Swap(nil); ended != nil {
		close(*ended)
	}
}

// Paused reports whether turns are being held back.
func (e *Engine) Paused() bool { return e.pause.ended.Load() != nil }

type pause struct {
	// ended is nil unless the engine is paused. Continue closes it.
	ended atomic.Pointer[chan struct{}]
}

// wait returns once the engine is not paused, or ctx has ended.
func (p *pause) wait(ctx context.Context) {
	if ended := p.ended.Load(); ended != nil {
		select {
		case <-*ended:
		case <-ctx.Done():
		}
	}
}
