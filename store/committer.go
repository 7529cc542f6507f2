package store

import (
	"cmp"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
	"audition/store/internal/packed"
)

// These bound the memory of one transaction, and the time that readers wait for it.
const (
	conversationsPerCommit = 2048
	bytesPerCommit         = 16 << 20
)

// committer writes conversations into a session's file, and keeps its totals.
// One goroutine uses it at a time. A failed commit leaves it as it was.
type committer struct {
	file     boltfile.File
	plan     *plan
	progress progress
	extras   map[eval.Key]int
	// totals has an entry for each chunk of outcomes, so that a commit counts only the chunks that it changes.
	totals []chunkTotal
	// open holds the stored traces of conversations that are still in play.
	open *openTraces
}

type chunkTotal struct {
	eval.Summary
	// planned counts the stored conversations that the plan foresees.
	planned int
}

// change is a conversation to be written, with its slot.
type change struct {
	slot int
	*eval.Conversation
	traces []turnTraces
}

func openCommitter(tx *boltfile.Tx, p *plan) (cm *committer, err error) {
	cm = &committer{file: tx.File, plan: p, open: &openTraces{bySlot: map[int]remembered{}}}
	cm.progress, err = readProgress(tx)
	if err != nil {
		return nil, err
	}
	cm.extras, err = p.extras(tx)
	if err != nil {
		return nil, err
	}
	cm.totals = make([]chunkTotal, len(cm.progress.Chunks))
	return cm, eachOutcome(tx, cm.progress, 0, func(o *packed.Outcome) { cm.totals[o.Slot/outcomesPerChunk].count(o, p) })
}

func (t *chunkTotal) count(o *packed.Outcome, p *plan) {
	t.Count(&o.Outcome)
	if o.Slot < p.size {
		t.planned++
	}
}

// write commits the header and the conversations, which must have different keys.
func (cm *committer) write(header eval.Header, conversations []eval.Conversation) error {
	for {
		count, bytes := 0, 0
		for count < min(len(conversations), conversationsPerCommit) && bytes < bytesPerCommit {
			bytes += conversations[count].Size()
			count++
		}
		if err := cm.commit(header, conversations[:count]); err != nil {
			return err
		}
		conversations = conversations[count:]
		if len(conversations) == 0 {
			return nil
		}
	}
}

func (cm *committer) commit(header eval.Header, conversations []eval.Conversation) error {
	next := *cm
	next.extras = maps.Clone(cm.extras)
	next.totals = slices.Clone(cm.totals)
	next.progress.Chunks = slices.Clone(cm.progress.Chunks)
	changes := next.place(conversations)
	err := cm.file.Update(func(tx *boltfile.Tx) error {
		if err := next.apply(tx, changes); err != nil {
			return err
		}
		header.Summary = next.summary()
		return tx.Put(metaBucket, []byte(headerKey), &header)
	})
	if err != nil {
		return err
	}
	*cm = next
	cm.open.remember(changes, cm.progress.Revision)
	return nil
}

func (cm *committer) place(conversations []eval.Conversation) []change {
	changes := make([]change, len(conversations))
	for i := range conversations {
		c := &conversations[i]
		slot, known := cm.plan.slot(c.Key)
		if !known {
			slot, known = cm.extras[c.Key]
		}
		if !known {
			slot = cm.plan.size + len(cm.extras)
			cm.extras[c.Key] = slot
		}
		changes[i] = change{slot, c, tracesOf(c)}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.slot, b.slot) })
	return changes
}

func (cm *committer) apply(tx *boltfile.Tx, changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	cm.progress.Revision++
	outcomes := make([]packed.Outcome, 0, outcomesPerChunk)
	for len(changes) > 0 {
		chunk, n := changes[0].slot/outcomesPerChunk, 1
		for n < len(changes) && changes[n].slot/outcomesPerChunk == chunk {
			n++
		}
		if err := cm.applyToChunk(tx, chunk, changes[:n], outcomes); err != nil {
			return err
		}
		changes = changes[n:]
	}
	return tx.Put(metaBucket, []byte(progressKey), &cm.progress)
}

func (cm *committer) applyToChunk(tx *boltfile.Tx, chunk int, changes []change, scratch []packed.Outcome) error {
	outcomes, err := readChunk(tx, scratch[:0], chunk)
	if err != nil {
		return err
	}
	for _, c := range changes {
		at, stored := slices.BinarySearchFunc(outcomes, c.slot, func(o packed.Outcome, slot int) int { return cmp.Compare(o.Slot, slot) })
		if !stored {
			outcomes = slices.Insert(outcomes, at, packed.Outcome{})
			cm.progress.Stored++
		}
		outcomes[at] = packed.Outcome{Slot: c.slot, Revision: cm.progress.Revision, Outcome: c.Outcome()}
		if err := cm.putConversation(tx, c, stored); err != nil {
			return err
		}
	}
	for len(cm.totals) <= chunk {
		cm.totals = append(cm.totals, chunkTotal{})
		cm.progress.Chunks = append(cm.progress.Chunks, 0)
	}
	cm.totals[chunk], cm.progress.Chunks[chunk] = chunkTotal{}, cm.progress.Revision
	for i := range outcomes {
		cm.totals[chunk].count(&outcomes[i], cm.plan)
	}
	return tx.PutBytes(outcomesBucket, boltfile.Key(chunk), packed.Outcomes(outcomes))
}

func (cm *committer) putConversation(tx *boltfile.Tx, c change, stored bool) error {
	before, open := cm.open.bySlot[c.slot]
	if stored && !open {
		if err := cm.deleteTraces(tx, c.slot); err != nil {
			return err
		}
	}
	if err := cm.putTraces(tx, c.slot, c.traces, before.traces); err != nil {
		return err
	}
	return tx.Put(conversationsBucket, boltfile.Key(c.slot), new(c.WithoutTraces()))
}

func (cm *committer) summary() eval.Summary {
	s := eval.Summary{Total: cm.plan.size, Pending: cm.plan.size}
	for i := range cm.totals {
		t := &cm.totals[i]
		s.Total += t.Total - t.planned
		s.Pending += t.Pending - t.planned
		s.Passed += t.Passed
		s.Failed += t.Failed
		s.Errored += t.Errored
		s.Unjudged += t.Unjudged
		s.Scores = s.Scores.Plus(t.Scores)
		s.TargetUsage = s.TargetUsage.Plus(t.TargetUsage)
		s.JudgeUsage = s.JudgeUsage.Plus(t.JudgeUsage)
	}
	s.AvgScore = s.MeanScore()
	return s
}

// finish commits the last header. It adds up in the order of Load, which gives the same sums to the last digit.
func (cm *committer) finish(header eval.Header) error {
	return cm.file.Update(func(tx *boltfile.Tx) error {
		var total chunkTotal
		var extras []packed.Outcome
		err := eachOutcome(tx, cm.progress, 0, func(o *packed.Outcome) {
			if o.Slot < cm.plan.size {
				total.count(o, cm.plan)
			} else {
				extras = append(extras, *o)
			}
		})
		if err != nil {
			return err
		}
		slices.SortStableFunc(extras, func(a, b packed.Outcome) int { return cm.plan.compare(a.Key, b.Key) })
		for i := range extras {
			total.count(&extras[i], cm.plan)
		}
		total.Total += cm.plan.size - total.planned
		total.Pending += cm.plan.size - total.planned
		header.Summary = total.Summary
		return tx.Put(metaBucket, []byte(headerKey), &header)
	})
}
