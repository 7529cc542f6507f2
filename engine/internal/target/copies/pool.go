// Package copies shares the running copies of an agent among conversations, and starts another only when that pays off.
package copies

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

// reconsider is how often a waiting conversation asks again whether another copy is worth starting.
const reconsider = 20 * time.Millisecond

// AtOnce is the Ready of a copy that has loaded by the time that its start returns.
var AtOnce = func() <-chan struct{} {
	ready := make(chan struct{})
	close(ready)
	return ready
}()

// Copy is one running agent.
type Copy interface {
	// Ready is closed once the copy has loaded, or has ended. Some copies show that only in their first turn.
	Ready() <-chan struct{}
	// Usable reports whether the copy can take a new conversation.
	Usable() bool
	// Stop ends the copy. It may be called more than once.
	Stop()
}

// Options describe a pool.
type Options[C Copy] struct {
	// Start returns when ctx ends, at the latest.
	Start func(ctx context.Context) (C, error)
	// Most bounds the copies; 0 means no bound.
	Most int
	// Shared means that one copy serves all conversations at once.
	Shared bool
}

// Pool is safe for concurrent use.
type Pool[C Copy] struct {
	options Options[C]
	// lifetime ends at Shutdown, which then waits for the background work.
	lifetime   context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	// front is held by the first conversation in the queue, which is woken by changed.
	front   chan struct{}
	changed chan struct{}

	mutex sync.Mutex
	idle  []*Lease[C]
	busy  map[*Lease[C]]bool
	// count is the number of copies that run or are on their way, and loading that of those not ready yet.
	count, loading, waiting int
	// failure is why the last start failed. No further one is tried.
	failure error
	// startTime is the quickest start so far, and conversationTime what the last conversation cost.
	startTime, conversationTime time.Duration
	// queuedSince is when the queue last was empty, or a copy was last added.
	queuedSince time.Time
}

// Lease is a conversation's hold on a copy.
type Lease[C Copy] struct {
	Copy  C
	since time.Time
}

// NewPool starts nothing.
func NewPool[C Copy](options Options[C]) *Pool[C] {
	p := &Pool[C]{options: options, front: make(chan struct{}, 1), changed: make(chan struct{}, 1), busy: map[*Lease[C]]bool{}}
	if options.Shared {
		p.options.Most = 1
	}
	p.lifetime, p.end = context.WithCancel(context.Background())
	return p
}

// Take gives a conversation a copy, which it keeps until Release, so that what the agent holds in memory lasts.
// Conversations are served in the order in which they ask.
func (p *Pool[C]) Take(ctx context.Context) (*Lease[C], error) {
	p.queue(+1)
	defer p.queue(-1)
	select {
	case p.front <- struct{}{}:
		defer func() { <-p.front }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		lease, err := p.takeOrGrow()
		if lease != nil || err != nil {
			return lease, err
		}
		select {
		case <-p.changed:
		case <-time.After(reconsider):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *Pool[C]) queue(change int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.waiting == 0 {
		p.queuedSince = time.Now()
	}
	p.waiting += change
}

func (p *Pool[C]) takeOrGrow() (*Lease[C], error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.lifetime.Err() != nil {
		return nil, errors.New("the run has ended")
	}
	for len(p.idle) > 0 {
		lease := p.idle[0]
		if !lease.Copy.Usable() {
			p.idle = p.idle[1:]
			p.discard(lease.Copy)
			continue
		}
		if !p.options.Shared {
			p.idle = p.idle[1:]
			p.busy[lease] = true
			lease.since = time.Now()
		}
		return lease, nil
	}
	if p.count == 0 && p.failure != nil {
		return nil, p.failure
	}
	if p.count == 0 || p.anotherPaysOff() {
		p.count++
		p.loading++
		p.queuedSince = time.Now()
		p.background.Go(p.startCopy)
	}
	return nil, nil
}

// anotherPaysOff holds once the queue costs clearly more time than a start. Loading a framework takes seconds of
// a processor, so with quick conversations one copy is done before a second would be ready.
func (p *Pool[C]) anotherPaysOff() bool {
	if p.failure != nil || p.count == p.options.Most || p.startTime == 0 {
		return false
	}
	if p.loading >= min(p.waiting, runtime.GOMAXPROCS(0)) {
		return false
	}
	each := p.conversationTime
	for lease := range p.busy {
		each = max(each, time.Since(lease.since))
	}
	waited := time.Since(p.queuedSince)
	toWait := each * time.Duration(p.waiting) / time.Duration(p.count)
	return waited+toWait > 2*p.startTime
}

func (p *Pool[C]) startCopy() {
	began := time.Now()
	started, err := p.options.Start(p.lifetime)
	if err != nil {
		p.update(func() {
			p.count--
			p.loading--
			p.failure = err
		})
		return
	}
	lease := &Lease[C]{Copy: started}
	p.update(func() {
		if p.lifetime.Err() != nil {
			p.discard(started)
			return
		}
		p.idle = append(p.idle, lease)
	})
	select {
	case <-started.Ready():
	case <-p.lifetime.Done():
	}
	p.update(func() {
		took := max(time.Since(began), time.Nanosecond)
		if p.startTime == 0 || took < p.startTime {
			p.startTime = took
		}
		p.loading--
		lease.since = time.Now()
		p.queuedSince = time.Now()
	})
}

func (p *Pool[C]) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change()
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// Release ends a conversation's use of a copy.
func (p *Pool[C]) Release(lease *Lease[C]) {
	p.update(func() {
		if !p.busy[lease] { // it is shared, or the pool has been shut down
			return
		}
		delete(p.busy, lease)
		p.conversationTime = time.Since(lease.since)
		if lease.Copy.Usable() {
			p.idle = append(p.idle, lease)
			return
		}
		p.conversationTime += p.startTime
		p.discard(lease.Copy)
	})
}

// discard counts a copy until it has ended, as the next one may need its port.
func (p *Pool[C]) discard(ended C) {
	p.background.Go(func() {
		ended.Stop()
		p.update(func() { p.count-- })
	})
}

// Shutdown stops every copy, and waits until they have ended.
func (p *Pool[C]) Shutdown() {
	p.update(func() {
		p.end()
		for _, lease := range p.idle {
			p.discard(lease.Copy)
		}
		for lease := range p.busy {
			p.discard(lease.Copy)
		}
		p.idle = nil
		clear(p.busy)
	})
	p.background.Wait()
}
