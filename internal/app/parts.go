package app

import (
	"cmp"
	"iter"
	"sync/atomic"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/store"
)

// Reading is how far a pass over large sessions has got. It may be asked meanwhile, and a nil one counts nothing.
type Reading struct{ done, total atomic.Int64 }

// Conversations gives how many have been read, and of how many.
func (r *Reading) Conversations() (done, total int) {
	return int(min(r.done.Load(), r.total.Load())), int(r.total.Load())
}

// readParts gives a session a few whole scripts at a time, with long results of tools cut short.
func readParts(stored *store.Session, visit func(part *eval.Session)) error {
	joiner := attempts.Joiner{Visit: visit}
	err := stored.Batches(false, joiner.Add)
	joiner.Flush()
	return err
}

// parts is readParts, and counts how far it has got.
func (r *Reading) parts(stored *store.Session, visit func(part *eval.Session)) error {
	first := true
	return readParts(stored, func(part *eval.Session) {
		if r != nil {
			if first {
				r.total.Add(int64(part.Summary.Total))
			}
			r.done.Add(int64(len(part.Conversations)))
		}
		first = false
		visit(part)
	})
}

// readFaults gives a session with only its failed and errored conversations, and of those only the scores.
// pending counts the conversations that have no verdict yet.
func (r *Reading) readFaults(stored *store.Session) (faults *eval.Session, pending int, err error) {
	faults = &eval.Session{}
	err = r.parts(stored, func(part *eval.Session) {
		attempts.AddFaults(faults, part)
		for i := range part.Conversations {
			if c := &part.Conversations[i]; c.Status == eval.Pending && !c.Confirming {
				pending++
			}
		}
	})
	return faults, pending, err
}

// pairParts reads two sessions a few scripts at a time, with the same scripts on both sides.
// Where the sessions differ in order, a's scripts are held until their turn.
func (r *Reading) pairParts(a, b *store.Session, visit func(a, b *eval.Session)) error {
	if a.Path() == b.Path() {
		return r.parts(a, func(part *eval.Session) { visit(part, part) })
	}
	inA, errA := scriptIDs(a)
	inB, errB := scriptIDs(b)
	noScripts, err := Outline(b)
	if err := cmp.Or(errA, errB, err); err != nil {
		return err
	}

	next, stop := iter.Pull(func(yield func(*eval.Session) bool) {
		wanted := true
		errA = r.parts(a, func(part *eval.Session) { wanted = wanted && yield(part) })
	})
	defer stop()
	earlier := heldScripts{next: next, wanted: inB, held: map[string]*heldScript{}}
	earlier.unwanted = func(part *eval.Session) { visit(part, noScripts) }
	earlier.readPart()
	errB = r.parts(b, func(part *eval.Session) {
		var shared []string
		for i := range part.Suite.Scripts {
			if id := part.Suite.Scripts[i].ID; inA[id] {
				shared = append(shared, id)
			}
		}
		visit(earlier.take(shared), part)
	})
	if errB != nil {
		return errB
	}
	for earlier.readPart() {
	}
	return errA
}

func scriptIDs(stored *store.Session) (map[string]bool, error) {
	index, err := stored.Index()
	ids := make(map[string]bool, len(index))
	for i := range index {
		ids[index[i].ID] = true
	}
	return ids, err
}

// heldScripts is what has been read of a session and not yet taken, by script.
type heldScripts struct {
	next    func() (*eval.Session, bool)
	outline eval.Session
	held    map[string]*heldScript
	// Scripts that are not wanted will never be taken, and go to unwanted at once.
	wanted   map[string]bool
	unwanted func(part *eval.Session)
}

type heldScript struct {
	script        eval.Script
	conversations []eval.Conversation
}

func (h *heldScripts) readPart() bool {
	part, more := h.next()
	if !more {
		return false
	}
	h.outline = eval.Session{Header: part.Header, Suite: part.Suite}
	h.outline.Suite.Scripts = nil
	var unwanted []string
	for _, script := range part.Suite.Scripts {
		h.held[script.ID] = &heldScript{script: script}
		if !h.wanted[script.ID] {
			unwanted = append(unwanted, script.ID)
		}
	}
	for _, c := range part.Conversations {
		if held := h.held[c.Script]; held != nil {
			held.conversations = append(held.conversations, c)
		}
	}
	if len(unwanted) > 0 {
		h.unwanted(h.take(unwanted))
	}
	return true
}

func (h *heldScripts) take(ids []string) *eval.Session {
	part := h.outline
	for _, id := range ids {
		for h.held[id] == nil && h.readPart() {
		}
		if held := h.held[id]; held != nil {
			part.Suite.Scripts = append(part.Suite.Scripts, held.script)
			part.Conversations = append(part.Conversations, held.conversations...)
			delete(h.held, id)
		}
	}
	return &part
}
