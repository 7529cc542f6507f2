package proof

import (
	"maps"
	"slices"
	"sync"

	"audition/engine/eval"
)

// Witness is a Recorder that stands in front of another for one stretch of work. It learns from each snapshot,
// and passes it on settled. One that lacks proof goes on as pending, and again once proof comes or the work ends.
type Witness struct {
	ledger *Ledger
	next   eval.Recorder
	// archive is nil where next cannot give back what it was given.
	archive Archive

	// mu is held while a waiting snapshot is passed on, so that it cannot overtake a newer one.
	mu sync.Mutex
	// observed counts the turns that were learnt from, of each conversation under way.
	observed map[eval.Key]int
	waiting  map[eval.Key]waiter
	// open holds the premises that some waiting conversation needs.
	open set[need]
	// lacking is the status of a score without proof.
	lacking eval.Status
}

// Archive is a recorder that gives back the latest snapshots, so that those which wait for proof need not stay in memory.
type Archive interface {
	Reread(keys []eval.Key, visit func(eval.Conversation) error) error
}

// waiter is a conversation that lacks proof.
type waiter struct {
	needs []need
	// status is the one that it had before it was settled.
	status eval.Status
	// held is nil if the archive has it.
	held *eval.Conversation
}

type need struct {
	target  string
	premise eval.Premise
}

// NewWitness starts a stretch of work. The recorder may be an Archive.
func NewWitness(ledger *Ledger, next eval.Recorder) *Witness {
	archive, _ := next.(Archive)
	return &Witness{
		ledger: ledger, next: next, archive: archive, lacking: eval.Pending,
		observed: map[eval.Key]int{}, waiting: map[eval.Key]waiter{}, open: set[need]{},
	}
}

// Record implements eval.Recorder.
func (w *Witness) Record(c eval.Conversation) error {
	waits, err := w.take(c)
	if waits || err != nil {
		return err
	}
	return w.next.Record(Restored(c))
}

// Recall is Record for a conversation that is stored already. It is passed on only if its verdicts may change.
func (w *Witness) Recall(c eval.Conversation) error {
	waits, err := w.take(c)
	if waits || err != nil || Lacking(&c) == 0 {
		return err
	}
	return w.next.Record(Restored(c))
}

// take learns from a snapshot. If that has to wait for proof, it keeps it and passes it on as it stands.
func (w *Witness) take(c eval.Conversation) (waits bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.waiting, c.Key)
	if err := w.learnFrom(&c); err != nil {
		return false, err
	}
	needs := w.ledger.openNeeds(&c)
	if len(needs) == 0 {
		return false, nil
	}
	for _, n := range needs {
		w.open[n] = true
	}
	waiting := waiter{needs: needs, status: c.Status}
	if w.archive == nil || c.Status == eval.Pending {
		waiting.held = new(c)
	}
	w.waiting[c.Key] = waiting
	return true, w.next.Record(w.ledger.settle(c, w.lacking))
}

// learnFrom passes on the waiting conversations that a snapshot has brought proof for.
func (w *Witness) learnFrom(c *eval.Conversation) error {
	next, grew := w.ledger.observeFrom(c, min(w.observed[c.Key], len(c.Turns)))
	w.observed[c.Key] = next
	if c.Status != eval.Pending {
		delete(w.observed, c.Key)
	}
	if !grew {
		return nil
	}
	before := len(w.open)
	maps.DeleteFunc(w.open, func(n need, _ bool) bool { return w.ledger.proves(n) })
	if len(w.open) == before {
		return nil
	}
	isOpen := func(n need) bool { return w.open[n] }
	return w.release(func(waiting waiter) bool { return !slices.ContainsFunc(waiting.needs, isOpen) }, Restored)
}

// release passes on the waiting conversations that are due, as settle makes them.
func (w *Witness) release(due func(waiter) bool, settle func(eval.Conversation) eval.Conversation) error {
	passOn := func(c eval.Conversation) error {
		c.Status = w.waiting[c.Key].status
		delete(w.waiting, c.Key)
		return w.next.Record(settle(c))
	}
	var archived []eval.Key
	for key, waiting := range w.waiting {
		if !due(waiting) {
			continue
		}
		if waiting.held == nil {
			archived = append(archived, key)
		} else if err := passOn(*waiting.held); err != nil {
			return err
		}
	}
	if len(archived) == 0 {
		return nil
	}
	return w.archive.Reread(archived, passOn)
}

// Failed reports whether a conversation's failure stands by what is known so far.
func (w *Witness) Failed(c eval.Conversation) bool {
	return c.Status == eval.Failed && w.ledger.Settle(c).Status == eval.Failed
}

// Conclude errors the scores that still lack proof, and from then on any that follow.
func (w *Witness) Conclude() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lacking = eval.Errored
	return w.release(func(waiter) bool { return true }, w.ledger.Settle)
}

// openNeeds lists the premises of a conversation that are not proven for good.
func (l *Ledger) openNeeds(c *eval.Conversation) (needs []need) {
	for _, score := range c.AllScores() {
		for _, premise := range score.Premises {
			if n := (need{c.Target, premise}); !slices.Contains(needs, n) && !l.proves(n) {
				needs = append(needs, n)
			}
		}
	}
	return needs
}

func (l *Ledger) proves(n need) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.sights[n.target]
	return s == nil || s.standingOf(n.premise) == proven
}
