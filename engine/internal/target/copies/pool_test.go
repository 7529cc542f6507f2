package copies

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type fakeCopy struct{ running *atomic.Int32 }

func (fakeCopy) Ready() <-chan struct{} { return AtOnce }
func (fakeCopy) Usable() bool           { return true }
func (c fakeCopy) Stop()                { c.running.Add(-1) }

// playAll plays 40 conversations, eight at a time, on the clock of a synctest bubble.
func playAll(t *testing.T, options Options[fakeCopy], load, conversation time.Duration) (copies int32, took time.Duration) {
	var running atomic.Int32
	options.Start = func(context.Context) (fakeCopy, error) {
		time.Sleep(load)
		running.Add(1)
		return fakeCopy{&running}, nil
	}
	pool, began := NewPool(options), time.Now()
	var players sync.WaitGroup
	for range 8 {
		players.Go(func() {
			for range 5 {
				lease, err := pool.Take(t.Context())
				if err != nil {
					t.Error(err)
					return
				}
				time.Sleep(conversation)
				pool.Release(lease)
			}
		})
	}
	players.Wait()
	copies, took = running.Load(), time.Since(began)
	pool.Shutdown()
	if left := running.Load(); left != 0 {
		t.Errorf("%d copies were left running", left)
	}
	return copies, took
}

func TestCopiesAreStartedOnlyWhereTheyPayOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if copies, _ := playAll(t, Options[fakeCopy]{}, 4*time.Second, 50*time.Millisecond); copies != 1 {
			t.Errorf("quick conversations got %d copies, want 1", copies)
		}
		if copies, took := playAll(t, Options[fakeCopy]{}, 4*time.Second, 20*time.Second); copies != 8 || took > 150*time.Second {
			t.Errorf("slow conversations got %d copies and took %s, want 8 and little over 100 s", copies, took)
		}
		if copies, _ := playAll(t, Options[fakeCopy]{Most: 1}, time.Second, 20*time.Second); copies != 1 {
			t.Errorf("got %d copies where at most one may run", copies)
		}
		if copies, took := playAll(t, Options[fakeCopy]{Shared: true}, time.Second, 20*time.Second); copies != 1 || took != 101*time.Second {
			t.Errorf("got %d shared copies and took %s, want 1 and 101 s", copies, took)
		}
	})
}

func TestAFailedStartIsNotTriedForEveryConversation(t *testing.T) {
	failure, starts := errors.New("no such module"), 0
	pool := NewPool(Options[fakeCopy]{Start: func(context.Context) (fakeCopy, error) {
		starts++
		return fakeCopy{}, failure
	}})
	for range 3 {
		if _, err := pool.Take(t.Context()); !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
	}
	pool.Shutdown()
	if starts != 1 {
		t.Errorf("it was started %d times", starts)
	}
}
