package store

import (
	"errors"

	"audition/engine/eval"
	"audition/engine/mask"
	"audition/store/internal/boltfile"
)

// growthKey, in the meta bucket, counts the times that a session's suite has grown. Most sessions lack it.
const growthKey = "growth"

func readGrowth(tx *boltfile.Tx) (growth int, err error) {
	_, err = tx.Get(metaBucket, []byte(growthKey), &growth)
	return growth, err
}

// Grow replaces the session's suite by one with further scripts at its end, as a search makes them up.
// The session must be trusted, and stays so.
func (s *Store) Grow(w *Writer, suite eval.Suite) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	switch {
	case w.committer == nil:
		return errClosed
	case len(w.committer.extras) > 0: // they have the slots that the new scripts would get
		return errors.New("a session with confirming attempts cannot take more scripts")
	}
	var grown *plan
	err := w.session.file.Update(func(tx *boltfile.Tx) error {
		growth, err := readGrowth(tx)
		if err != nil {
			return err
		}
		err = errors.Join(putSuite(tx, mask.Suite(suite)), tx.Put(metaBucket, []byte(growthKey), growth+1))
		if err != nil {
			return err
		}
		grown, err = readPlan(tx, growth+1)
		if err != nil {
			return err
		}
		return s.seal(tx, w.session.Path())
	})
	if err != nil {
		return err
	}
	w.committer.plan = grown
	w.mu.Lock()
	w.markDirty() // the totals have changed
	w.mu.Unlock()
	return nil
}
