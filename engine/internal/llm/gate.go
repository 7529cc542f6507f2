package llm

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

const (
	// recovery is how much each answer raises a lowered bound.
	recovery = 0.25
	// Shorter waits for the rate limit are not worth announcing.
	noticeableWait = 500 * time.Millisecond
)

// gate paces the calls to one server. A 429 lowers the bound on calls in flight to
// those that the server still holds; answers raise it until it is gone.
type gate struct {
	provider string
	rate     *rate.Limiter
	onWait   func(eval.Wait)

	mutex          sync.Mutex
	inFlight, peak int
	// bound is 0 while there is none.
	bound   float64
	waiting []chan struct{}
}

// enter waits for a turn. Unless it fails, leave must follow.
func (g *gate) enter(ctx context.Context) error {
	if err := g.pace(ctx); err != nil {
		return err
	}
	g.mutex.Lock()
	if len(g.waiting) == 0 && g.hasRoom() {
		g.take()
		g.mutex.Unlock()
		return nil
	}
	turn := make(chan struct{})
	g.waiting = append(g.waiting, turn)
	g.mutex.Unlock()
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
		g.withdraw(turn)
		return ctx.Err()
	}
}

func (g *gate) pace(ctx context.Context) error {
	if g.rate == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	reservation := g.rate.Reserve()
	delay, announce := reservation.Delay(), g.announce
	if delay < noticeableWait {
		announce = nil
	}
	err := transport.Pause(ctx, delay, eval.Wait{Who: g.provider, Reason: "rate limit"}, announce)
	if err != nil {
		reservation.Cancel()
	}
	return err
}

func (g *gate) withdraw(turn chan struct{}) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if i := slices.Index(g.waiting, turn); i >= 0 {
		g.waiting = slices.Delete(g.waiting, i, i+1)
		return
	}
	g.inFlight-- // the turn came just too late
	g.admit()
}

func (g *gate) leave(outcome error) {
	failure, failed := errors.AsType[*transport.Failure](outcome)
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.inFlight--
	switch {
	case failed && failure.Status == http.StatusTooManyRequests:
		if held := float64(max(g.inFlight, 1)); g.bound == 0 || held < g.bound {
			g.bound = held
		}
	case outcome == nil && g.bound > 0:
		if g.bound += recovery; g.bound > float64(g.peak) && len(g.waiting) == 0 {
			g.bound = 0
		}
	}
	g.admit()
}

func (g *gate) hasRoom() bool { return g.bound == 0 || g.inFlight < int(g.bound) }

func (g *gate) take() {
	g.inFlight++
	g.peak = max(g.peak, g.inFlight)
}

func (g *gate) admit() {
	for len(g.waiting) > 0 && g.hasRoom() {
		g.take()
		close(g.waiting[0])
		g.waiting = g.waiting[1:]
	}
}

func (g *gate) announce(wait eval.Wait) {
	if g.onWait == nil {
		return
	}
	g.mutex.Lock()
	wait.Concurrency = int(g.bound)
	g.mutex.Unlock()
	g.onWait(wait)
}
