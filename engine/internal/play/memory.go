package play

import (
	"context"
	"sync"
	"time"

	"audition/engine/eval"
)

// Run plays a suite and returns the session, which is stored nowhere.
// Beside an error that stopped the run, it returns what was done by then.
func Run(ctx context.Context, suite eval.Suite) (eval.Session, error) {
	e, err := New(suite, Options{})
	if err != nil {
		return eval.Session{}, err
	}
	started := time.Now()
	var kept collector
	err = e.Run(ctx, &kept)
	session := kept.session(&e.suite)
	session.StartedAt, session.FinishedAt = started, time.Now()
	if err != nil {
		session.Status, session.StopReason = eval.Interrupted, err.Error()
	}
	if closing := e.Shutdown(); err == nil {
		err = closing
	}
	return *session, err
}

// collector is a Recorder that keeps the latest snapshots in memory.
type collector struct {
	mu     sync.Mutex
	latest map[eval.Key]eval.Conversation
}

func (k *collector) Record(c eval.Conversation) error {
	k.keep(c)
	return nil
}

func (k *collector) keep(c eval.Conversation) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.latest == nil {
		k.latest = map[eval.Key]eval.Conversation{}
	}
	k.latest[c.Key] = c
}

func (k *collector) session(suite *eval.Suite) *eval.Session {
	k.mu.Lock()
	defer k.mu.Unlock()
	var planned, confirming []eval.Conversation
	for key := range suite.Plan() {
		c, started := k.latest[key]
		if !started {
			c = eval.Conversation{Key: key, Status: eval.Pending, Turns: []eval.Turn{}}
		}
		planned = append(planned, c)
		for key.Attempt++; k.latest[key].Confirming; key.Attempt++ {
			confirming = append(confirming, k.latest[key])
		}
	}
	conversations := append(planned, confirming...)
	return &eval.Session{
		Header:        eval.Header{Name: suite.Name, Status: eval.Completed, Summary: eval.Summarize(conversations)},
		Suite:         *suite,
		Conversations: conversations,
	}
}
