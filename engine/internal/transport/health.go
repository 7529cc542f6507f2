package transport

import (
	"fmt"
	"sync"
	"time"
)

// hungAfter is how many tries must time out, with no answer meanwhile, before a server counts as hanging.
const hungAfter = 3

// Health is what all calls have learnt about one server. It tells a flaky server, which
// deserves patience, from a dead one, where patience would only drag out the run.
// Any answer restores it. The zero value is ready for use.
type Health struct {
	mutex           sync.Mutex
	answers         uint64
	begun, failures int
	// down means that a call used up its tries while no other got an answer.
	down        bool
	timeouts    int
	lastTimeout time.Time
}

// mark counts the answers so far; an unchanged mark means that none came in between.
func (h *Health) mark() uint64 {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.answers
}

func (h *Health) begin() (mark uint64) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.begun++
	return h.answers
}

func (h *Health) end(mark uint64, failure *Failure) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	switch {
	case failure == nil:
		h.answers++
		h.down, h.timeouts = false, 0
	case failure.Cause == CauseTimeout && !failure.skipped && mark == h.answers:
		h.timeouts++
		h.lastTimeout = time.Now()
		fallthrough
	default:
		h.failures++
	}
}

func (h *Health) gaveUp(mark uint64) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.down = h.down || mark == h.answers
}

// state calls a server unproven only once most tries have failed, as errors arrive sooner than answers.
func (h *Health) state() (down, unproven bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.down, h.answers == 0 && 4*h.failures >= 3*h.begun
}

// Hanging returns an error if tries keep timing out, until as long again as one timeout has passed.
func (h *Health) Hanging(who string, timeout time.Duration) error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.timeouts < hungAfter || time.Since(h.lastTimeout) > timeout {
		return nil
	}
	return &Failure{
		Cause:   CauseTimeout,
		Message: fmt.Sprintf("%s was not asked, as its last %d calls timed out", who, h.timeouts),
		Hint:    "check the server or raise timeout, then resume the session",
		skipped: true,
	}
}
