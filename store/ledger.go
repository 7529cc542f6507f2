package store

import (
	"cmp"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
	"audition/store/internal/packed"
)

// conversationsPerCommit bounds the memory of one transaction, and the time that readers wait for it.
const conversationsPerCommit = 2048

// ledger writes conversations into a session's file, and keeps its totals.
// One goroutine uses it at a time. A failed commit leaves it as it was.
type ledger struct {
	file     boltfile.File
	plan     *plan
	progress progress
	extras   map[eval.Key]int
	// totals has an entry for each chunk of outcomes, so that a commit counts only the chunks that it changes.
	totals []chunkTotal
	// open holds the stored traces of conversations that are still in play.
	open map[int][]turnTraces
}

type chunkTotal struct {
	eval.Summary
	// planned counts the stored conversations that the plan foresees.
	planned int
}

// change is a conversation on its way into a slot.
type change struct {
	slot int
	*eval.Conversation
	traces []turnTraces
}

func openLedger(tx *boltfile.Tx, p *plan) (l *ledger, err error) {
	l = &ledger{file: tx.File, plan: p, open: map[int][]turnTraces{}}
	if l.progress, err = readProgress(tx); err != nil {
		return nil, err
	}
	if l.extras, err = p.extras(tx); err != nil {
		return nil, err
	}
	l.totals = make([]chunkTotal, len(l.progress.Chunks))
	return l, eachOutcome(tx, l.progress, 0, func(o *packed.Outcome) { l.totals[o.Slot/outcomesPerChunk].count(o, p) })
}

func (t *chunkTotal) count(o *packed.Outcome, p *plan) {
	t.Count(&o.Outcome)
	if o.Slot < p.size {
		t.planned++
	}
}

// write commits the header and the conversations, which must have different keys.
func (l *ledger) write(header eval.Header, conversations []eval.Conversation) error {
	for {
		batch := conversations[:min(len(conversations), conversationsPerCommit)]
		if err := l.commit(header, batch); err != nil {
			return err
		}
		if conversations = conversations[len(batch):]; len(conversations) == 0 {
			return nil
		}
	}
}

func (l *ledger) commit(header eval.Header, conversations []eval.Conversation) error {
	next := *l
	next.progress.Chunks, next.totals, next.extras = slices.Clone(l.progress.Chunks), slices.Clone(l.totals), maps.Clone(l.extras)
	changes := next.place(conversations)
	err := l.file.Update(func(tx *boltfile.Tx) error {
		if err := next.apply(tx, changes); err != nil {
			return err
		}
		header.Summary = next.summary()
		return tx.Put(metaBucket, []byte(headerKey), &header)
	})
	if err != nil {
		return err
	}
	*l = next
	for _, c := range changes {
		if c.Status == eval.Pending {
			l.open[c.slot] = c.traces
		} else {
			delete(l.open, c.slot)
		}
	}
	return nil
}

func (l *ledger) place(conversations []eval.Conversation) []change {
	changes := make([]change, len(conversations))
	for i := range conversations {
		c := &conversations[i]
		slot, known := l.plan.slot(c.Key)
		if !known {
			if slot, known = l.extras[c.Key]; !known {
				slot = l.plan.size + len(l.extras)
				l.extras[c.Key] = slot
			}
		}
		changes[i] = change{slot, c, tracesOf(c)}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.slot, b.slot) })
	return changes
}

func (l *ledger) apply(tx *boltfile.Tx, changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	l.progress.Revision++
	outcomes := make([]packed.Outcome, 0, outcomesPerChunk)
	for len(changes) > 0 {
		chunk, n := changes[0].slot/outcomesPerChunk, 1
		for n < len(changes) && changes[n].slot/outcomesPerChunk == chunk {
			n++
		}
		if err := l.applyToChunk(tx, chunk, changes[:n], outcomes); err != nil {
			return err
		}
		changes = changes[n:]
	}
	return tx.Put(metaBucket, []byte(progressKey), &l.progress)
}

func (l *ledger) applyToChunk(tx *boltfile.Tx, chunk int, changes []change, scratch []packed.Outcome) error {
	outcomes, err := readChunk(tx, scratch[:0], chunk)
	if err != nil {
		return err
	}
	for _, c := range changes {
		at, stored := slices.BinarySearchFunc(outcomes, c.slot, func(o packed.Outcome, slot int) int { return cmp.Compare(o.Slot, slot) })
		if !stored {
			outcomes = slices.Insert(outcomes, at, packed.Outcome{})
			l.progress.Stored++
		}
		outcomes[at] = packed.Outcome{Slot: c.slot, Revision: l.progress.Revision, Outcome: c.Outcome()}
		if err := l.putConversation(tx, c, stored); err != nil {
			return err
		}
	}
	for len(l.totals) <= chunk {
		l.totals, l.progress.Chunks = append(l.totals, chunkTotal{}), append(l.progress.Chunks, 0)
	}
	l.totals[chunk], l.progress.Chunks[chunk] = chunkTotal{}, l.progress.Revision
	for i := range outcomes {
		l.totals[chunk].count(&outcomes[i], l.plan)
	}
	return tx.PutBytes(outcomesBucket, boltfile.Key(chunk), packed.Outcomes(outcomes))
}

func (l *ledger) putConversation(tx *boltfile.Tx, c change, stored bool) error {
	storedTraces, open := l.open[c.slot]
	if stored && !open {
		if err := l.deleteTraces(tx, c.slot); err != nil {
			return err
		}
	}
	if err := l.putTraces(tx, c.slot, c.traces, storedTraces); err != nil {
		return err
	}
	return tx.Put(conversationsBucket, boltfile.Key(c.slot), new(c.WithoutTraces()))
}

func (l *ledger) summary() eval.Summary {
	s := eval.Summary{Total: l.plan.size, Pending: l.plan.size}
	for i := range l.totals {
		t := &l.totals[i]
		s.Total += t.Total - t.planned
		s.Pending += t.Pending - t.planned
		s.Passed += t.Passed
		s.Failed += t.Failed
		s.Errored += t.Errored
		s.Scores = s.Scores.Plus(t.Scores)
		s.TargetUsage = s.TargetUsage.Plus(t.TargetUsage)
		s.JudgeUsage = s.JudgeUsage.Plus(t.JudgeUsage)
	}
	s.AvgScore = s.Scores.Mean()
	return s
}

// settle commits the last header. It adds up in the order of Load, which gives the same sums to the last digit.
func (l *ledger) settle(header eval.Header) error {
	return l.file.Update(func(tx *boltfile.Tx) error {
		var total chunkTotal
		var extras []packed.Outcome
		err := eachOutcome(tx, l.progress, 0, func(o *packed.Outcome) {
			if o.Slot < l.plan.size {
				total.count(o, l.plan)
			} else {
				extras = append(extras, *o)
			}
		})
		if err != nil {
			return err
		}
		slices.SortStableFunc(extras, func(a, b packed.Outcome) int { return l.plan.compare(a.Key, b.Key) })
		for i := range extras {
			total.count(&extras[i], l.plan)
		}
		total.Total += l.plan.size - total.planned
		total.Pending += l.plan.size - total.planned
		header.Summary = total.Summary
		return tx.Put(metaBucket, []byte(headerKey), &header)
	})
}
