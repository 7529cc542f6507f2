package proof

import (
	"maps"
	"sync"

	"audition/engine/eval"
)

// Witness is a Recorder that stands in front of another for one stretch of work. It learns from each snapshot,
// and passes it on settled. One that lacks proof goes on as pending, and again once proof comes or the work ends.
type Witness struct {
	ledger *Ledger
	next   eval.Recorder

	// mu is held while a waiting snapshot is passed on, so that it cannot overtake a newer one.
	mu sync.Mutex
	// observed counts the turns that were learnt from, of each conversation under way.
	observed map[eval.Key]int
	waiting  map[eval.Key]eval.Conversation
	// open holds the premises that some waiting conversation needs.
	open set[need]
	// lacking is the status of a score without proof.
	lacking eval.Status
}

type need struct {
	target  string
	premise eval.Premise
}

// NewWitness starts a stretch of work.
func NewWitness(ledger *Ledger, next eval.Recorder) *Witness {
	return &Witness{
		ledger: ledger, next: next, lacking: eval.Pending,
		observed: map[eval.Key]int{}, waiting: map[eval.Key]eval.Conversation{}, open: set[need]{},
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
	w.waiting[c.Key] = c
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
	for key, waiting := range w.waiting {
		if len(w.ledger.openNeeds(&waiting)) > 0 {
			continue
		}
		delete(w.waiting, key)
		if err := w.next.Record(Restored(waiting)); err != nil {
			return err
		}
	}
	return nil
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
	for key, c := range w.waiting {
		delete(w.waiting, key)
		if err := w.next.Record(w.ledger.Settle(c)); err != nil {
			return err
		}
	}
	return nil
}

// openNeeds lists the premises of a conversation that are not proven for good.
func (l *Ledger) openNeeds(c *eval.Conversation) (needs []need) {
	for _, score := range c.AllScores() {
		for _, premise := range score.Premises {
			if n := (need{c.Target, premise}); !l.proves(n) {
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
