package store

import (
	"errors"
	"reflect"
	"slices"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

// turnTraces is the bulky part of a turn. Turn 0 stands for the whole conversation.
type turnTraces struct {
	Exchanges []eval.Exchange `json:"exchanges,omitempty"`
	// Scores has a place for each score, if any of them has a trace.
	Scores []*eval.Trace `json:"scores,omitempty"`
}

func (t *turnTraces) empty() bool { return len(t.Exchanges) == 0 && len(t.Scores) == 0 }

func tracesOf(c *eval.Conversation) []turnTraces {
	traces := make([]turnTraces, len(c.Turns)+1)
	traces[0].Scores = scoreTraces(c.Scores)
	for i := range c.Turns {
		traces[i+1] = turnTraces{c.Turns[i].Exchanges, scoreTraces(c.Turns[i].Scores)}
	}
	return traces
}

func scoreTraces(scores []eval.Score) []*eval.Trace {
	var traces []*eval.Trace
	for i := range scores {
		if scores[i].Trace == nil {
			continue
		}
		if traces == nil {
			traces = make([]*eval.Trace, len(scores))
		}
		traces[i] = scores[i].Trace
	}
	return traces
}

// putTraces writes the turns that differ from stored, so that a long conversation is not written again and again.
func (l *ledger) putTraces(tx *boltfile.Tx, slot int, traces, stored []turnTraces) error {
	var none turnTraces
	for turn := range max(len(traces), len(stored)) {
		next, last := &none, &none
		if turn < len(traces) {
			next = &traces[turn]
		}
		if turn < len(stored) {
			last = &stored[turn]
		}
		var err error
		switch {
		case next.empty() && !last.empty():
			l.progress.Traces--
			err = tx.Delete(tracesBucket, boltfile.Key(slot, turn))
		case !next.empty() && last.empty():
			l.progress.Traces++
			fallthrough
		case !next.empty() && !reflect.DeepEqual(next, last):
			err = tx.Put(tracesBucket, boltfile.Key(slot, turn), next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) deleteTraces(tx *boltfile.Tx, slot int) error {
	var keys [][]byte
	err := tx.Each(tracesBucket, boltfile.Key(slot), func(key, _ []byte) error {
		keys = append(keys, slices.Clone(key))
		return nil
	})
	l.progress.Traces -= len(keys)
	for _, key := range keys {
		err = errors.Join(err, tx.Delete(tracesBucket, key))
	}
	return err
}

func attachTraces(tx *boltfile.Tx, c *eval.Conversation, turn int, data []byte) error {
	var traces turnTraces
	if err := tx.Decode(data, &traces); err != nil {
		return err
	}
	scores := c.Scores
	if turn > 0 {
		c.Turns[turn-1].Exchanges, scores = traces.Exchanges, c.Turns[turn-1].Scores
	}
	for i, trace := range traces.Scores {
		scores[i].Trace = trace
	}
	return nil
}
