package store

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

// Suite returns the suite as it was run.
func (x *Session) Suite() (eval.Suite, error) { return view(x.file, readSuite) }

// Load returns the whole session. Traces are the requests, responses and judges' prompts, which make it much larger.
// Parts and Batches read a session of any size in little memory.
func (x *Session) Load(traces bool) (eval.Session, error) {
	session, err := x.load(traces)
	for i := range session.Conversations {
		c := &session.Conversations[i]
		for t := range c.Turns {
			c.Turns[t] = c.Turns[t].UnfoldTraces()
		}
		c.Scores = eval.UnfoldPrompts(c.Scores)
	}
	return session, err
}

// LoadFolded is Load(true) with long traces left folded; see eval.Turn.FoldTraces.
func (x *Session) LoadFolded() (eval.Session, error) { return x.load(true) }

func (x *Session) load(traces bool) (eval.Session, error) {
	return view(x.file, func(tx *boltfile.Tx) (s eval.Session, err error) {
		s.Header, err = readHeader(tx)
		if err != nil {
			return s, err
		}
		s.Suite, err = readSuite(tx)
		if err != nil {
			return s, err
		}
		p, err := x.plan(tx)
		if err != nil {
			return s, err
		}
		s.Conversations, err = readConversations(tx, p.size, traces)
		if err != nil {
			return s, err
		}
		for slot, key := range p.keys() {
			if s.Conversations[slot].Key != key {
				s.Conversations[slot] = notStarted(key)
			}
		}
		slices.SortStableFunc(s.Conversations[p.size:], func(a, b eval.Conversation) int { return p.compare(a.Key, b.Key) })
		kept := s.Summary
		s.Summary = eval.Summarize(s.Conversations)
		if counts(s.Summary) != counts(kept) {
			return s, tx.File.Damaged(errors.New("the conversations do not add up to the totals"))
		}
		return s, nil
	})
}

func counts(s eval.Summary) [6]int {
	return [...]int{s.Total, s.Passed, s.Failed, s.Errored, s.Scores.Measured, s.Scores.Passed}
}

// record is a stored value whose checksum has been verified.
type record struct{ key, data []byte }

func readRecords(tx *boltfile.Tx, bucket string, prefix []byte) (records []record, err error) {
	err = tx.Each(bucket, prefix, func(key, data []byte) error {
		records = append(records, record{key, data})
		return nil
	})
	return records, err
}

// decodeAll shares records out among the processors.
func decodeAll[T any](tx *boltfile.Tx, records []T, decode func(T) error) error {
	var group errgroup.Group
	for part := range slices.Chunk(records, len(records)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error {
			return tx.File.Guard(func() error {
				for _, r := range part {
					if err := decode(r); err != nil {
						return err
					}
				}
				return nil
			})
		})
	}
	return group.Wait()
}

func readSuite(tx *boltfile.Tx) (eval.Suite, error) {
	suite, err := readOutline(tx)
	if err != nil {
		return suite, err
	}
	chunks, err := readRecords(tx, scriptsBucket, nil)
	if err != nil {
		return suite, err
	}
	index, err := readIndex(tx)
	if err != nil {
		return suite, err
	}
	if len(chunks) != (len(index)+scriptsPerChunk-1)/scriptsPerChunk {
		return suite, tx.File.Damaged(errors.New("scripts are missing"))
	}
	if len(index) > 0 {
		suite.Scripts = make([]eval.Script, len(index))
	}
	return suite, decodeAll(tx, chunks, func(r record) error {
		first := boltfile.LastNumber(r.key) * scriptsPerChunk
		chunk := suite.Scripts[first:min(first+scriptsPerChunk, len(index))]
		return tx.Decode(r.data, &chunk) // fills the slice in place
	})
}

// readConversations returns conversations by slot, with zero values for those not started.
func readConversations(tx *boltfile.Tx, planned int, traces bool) ([]eval.Conversation, error) {
	progress, err := readProgress(tx)
	if err != nil {
		return nil, err
	}
	records, err := readRecords(tx, conversationsBucket, nil)
	if err != nil {
		return nil, err
	}
	slots := planned
	if len(records) > 0 {
		slots = max(slots, boltfile.LastNumber(records[len(records)-1].key)+1)
	}
	if len(records) != progress.Stored || slots > planned+len(records) {
		return nil, tx.File.Damaged(errors.New("conversations are missing"))
	}
	conversations := make([]eval.Conversation, slots)
	err = decodeAll(tx, records, func(r record) error {
		return tx.Decode(r.data, &conversations[boltfile.LastNumber(r.key)])
	})
	if err != nil || !traces {
		return conversations, err
	}
	records, err = readRecords(tx, tracesBucket, nil)
	if err != nil {
		return nil, err
	}
	if len(records) != progress.Traces {
		return nil, tx.File.Damaged(errors.New("traces are missing"))
	}
	return conversations, decodeAll(tx, bySlot(records), func(group []record) error {
		return attachTraces(tx, &conversations[slotOf(group[0])], group)
	})
}
