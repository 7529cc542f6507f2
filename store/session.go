package store

import (
	"errors"
	"fmt"
	"sync/atomic"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
	"audition/store/internal/packed"
)

// Session is a stored run. It holds nothing open, and every call reads the latest commit.
type Session struct {
	file boltfile.File
	// cachedPlan holds until the session's suite grows.
	cachedPlan atomic.Pointer[plan]
}

// ScriptEntry is what a list shows of a script: ID, Description, Tags, the
// number of fixed Turns, the index of its Rules, and whether it is Simulated.
type ScriptEntry = packed.Script

func sessionAt(path string) *Session {
	return &Session{file: boltfile.File{Path: path, Kind: "session", Version: sessionFormat}}
}

// view returns what one read-only transaction finds.
func view[T any](file boltfile.File, read func(*boltfile.Tx) (T, error)) (result T, err error) {
	err = file.View(func(tx *boltfile.Tx) (err error) {
		result, err = read(tx)
		return err
	})
	return result, err
}

// Path is where the session's file is.
func (x *Session) Path() string { return x.file.Path }

// Header returns the session's status and totals.
func (x *Session) Header() (eval.Header, error) { return view(x.file, readHeader) }

func readHeader(tx *boltfile.Tx) (h eval.Header, err error) {
	if err := tx.Need(metaBucket, []byte(headerKey), &h); err != nil {
		return h, err
	}
	// The writer cannot commit during this transaction, so a run that is just finishing is not mistaken for a crashed one.
	if h.Status == eval.Running && !isLive(tx.File.Path) {
		h.Status, h.Wait = eval.Interrupted, nil
	}
	return h, nil
}

// Outline returns the suite without its scripts.
func (x *Session) Outline() (eval.Suite, error) { return view(x.file, readOutline) }

func readOutline(tx *boltfile.Tx) (outline eval.Suite, err error) {
	err = tx.Need(suiteBucket, []byte(outlineKey), &outline)
	return outline, err
}

// Index lists the scripts in input order.
func (x *Session) Index() ([]ScriptEntry, error) { return view(x.file, readIndex) }

func readIndex(tx *boltfile.Tx) ([]ScriptEntry, error) {
	data, err := tx.Bytes(suiteBucket, []byte(indexKey))
	if err != nil {
		return nil, err
	}
	index, err := packed.ReadIndex(data)
	if err != nil {
		return nil, tx.File.Damaged(err)
	}
	return index, nil
}

func (x *Session) plan(tx *boltfile.Tx) (*plan, error) {
	growth, err := readGrowth(tx)
	if err != nil {
		return nil, err
	}
	p := x.cachedPlan.Load()
	if p != nil && p.growth == growth {
		return p, nil
	}
	p, err = readPlan(tx, growth)
	if err == nil {
		x.cachedPlan.Store(p)
	}
	return p, err
}

func readPlan(tx *boltfile.Tx, growth int) (*plan, error) {
	outline, err := readOutline(tx)
	if err != nil {
		return nil, err
	}
	index, err := readIndex(tx)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(outline, index)
	if err != nil {
		return nil, tx.File.Damaged(err)
	}
	p.growth = growth
	return p, nil
}

// Script returns one script of the suite.
func (x *Session) Script(id string) (eval.Script, error) {
	return view(x.file, func(tx *boltfile.Tx) (eval.Script, error) {
		p, err := x.plan(tx)
		if err != nil {
			return eval.Script{}, err
		}
		planned, known := p.scripts[id]
		if !known {
			return eval.Script{}, notFound(fmt.Sprintf("the session has no script %q", id))
		}
		var chunk []eval.Script
		if err := tx.Need(scriptsBucket, boltfile.Key(int(planned.position)/scriptsPerChunk), &chunk); err != nil {
			return eval.Script{}, err
		}
		return chunk[planned.position%scriptsPerChunk], nil
	})
}

// Outcomes returns those that changed after a revision, and the current
// revision. Revision 0 gives all that have started. Planned ones come first, in input order.
func (x *Session) Outcomes(since uint64) (outcomes []eval.Outcome, revision uint64, err error) {
	err = x.file.View(func(tx *boltfile.Tx) error {
		progress, err := readProgress(tx)
		if err != nil {
			return err
		}
		revision = progress.Revision
		if since == 0 || since > revision {
			since, outcomes = 0, make([]eval.Outcome, 0, min(progress.Stored, len(progress.Chunks)*outcomesPerChunk))
		}
		return eachOutcome(tx, progress, since, func(o *packed.Outcome) { outcomes = append(outcomes, o.Outcome) })
	})
	return outcomes, revision, err
}

// Summaries returns Outline, Index and all Outcomes in one reading.
func (x *Session) Summaries() (outline eval.Suite, index []ScriptEntry, outcomes []eval.Outcome, err error) {
	err = x.file.View(func(tx *boltfile.Tx) error {
		var errOutline, errIndex error
		outline, errOutline = readOutline(tx)
		index, errIndex = readIndex(tx)
		progress, err := readProgress(tx)
		if err := errors.Join(errOutline, errIndex, err); err != nil {
			return err
		}
		outcomes = make([]eval.Outcome, 0, min(progress.Stored, len(progress.Chunks)*outcomesPerChunk))
		return eachOutcome(tx, progress, 0, func(o *packed.Outcome) { outcomes = append(outcomes, o.Outcome) })
	})
	return outline, index, outcomes, err
}

func eachOutcome(tx *boltfile.Tx, progress progress, since uint64, visit func(*packed.Outcome)) (err error) {
	var outcomes []packed.Outcome
	seen := 0
	for chunk, changed := range progress.Chunks {
		if changed <= since {
			continue
		}
		outcomes, err = readChunk(tx, outcomes[:0], chunk)
		if err != nil {
			return err
		}
		seen += len(outcomes)
		for i := range outcomes {
			if outcomes[i].Revision > since {
				visit(&outcomes[i])
			}
		}
	}
	if since == 0 && seen != progress.Stored {
		return tx.File.Damaged(errors.New("outcomes are missing"))
	}
	return nil
}

// Conversation returns one conversation with its traces, the long ones folded. One that has not started is pending and empty.
func (x *Session) Conversation(key eval.Key) (eval.Conversation, error) {
	return view(x.file, func(tx *boltfile.Tx) (eval.Conversation, error) { return x.conversation(tx, key, true) })
}

// ConversationWithoutTraces is Conversation, but leaves the bulky parts unread.
func (x *Session) ConversationWithoutTraces(key eval.Key) (eval.Conversation, error) {
	return view(x.file, func(tx *boltfile.Tx) (eval.Conversation, error) { return x.conversation(tx, key, false) })
}

func (x *Session) conversation(tx *boltfile.Tx, key eval.Key, traces bool) (c eval.Conversation, err error) {
	p, err := x.plan(tx)
	if err != nil {
		return c, err
	}
	slot, found := p.slot(key)
	if !found {
		extras, err := p.extras(tx)
		slot, found = extras[key]
		if !found {
			return notStarted(key), err
		}
	}
	found, err = tx.Get(conversationsBucket, boltfile.Key(slot), &c)
	if !found {
		return notStarted(key), err
	}
	if err != nil || !traces {
		return c, err
	}
	err = readTraces(tx, slot, &c)
	return c, err
}

func notStarted(key eval.Key) eval.Conversation {
	return eval.Conversation{Key: key, Status: eval.Pending, Turns: []eval.Turn{}}
}
