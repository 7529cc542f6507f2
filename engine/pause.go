package engine

import (
	"context"
	"sync/atomic"
)

// Pause holds back further turns. Calls under way finish, and replies are still judged.
func (e *Engine) Pause() { e.pause.opened.CompareAndSwap(nil, new(make(chan struct{}))) }

// Continue ends a pause.
func (e *Engine) Continue() {
	if opened := e.pause.opened.Swap(nil); opened != nil {
		close(*opened)
	}
}

// Paused reports whether turns are being held back.
func (e *Engine) Paused() bool { return e.pause.opened.Load() != nil }

// gate is open while it holds no channel; the channel is closed when it opens.
type gate struct {
	opened atomic.Pointer[chan struct{}]
}

func (g *gate) pass(ctx context.Context) {
	if opened := g.opened.Load(); opened != nil {
		select {
		case <-*opened:
		case <-ctx.Done():
		}
	}
}
