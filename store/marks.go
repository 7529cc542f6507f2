package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"audition/engine/eval"
	"audition/engine/mask"
	"audition/store/internal/boltfile"
)

// mark is a label or a known failure. A removed one stays as such, so that
// the removal reaches a repository and an older copy cannot bring it back.
type mark[T any] struct {
	Value   T         `json:"value"`
	Removed bool      `json:"removed,omitempty"`
	Changed time.Time `json:"changed"`
}

// markKind says where marks of one type are kept. A key starts with the digest of its scope: a session or a suite.
type markKind[T any] struct {
	bucket string
	key    func(T) []byte
	valid  func(T) bool
}

func labelMarks() markKind[eval.Label] {
	return markKind[eval.Label]{
		bucket: labelsBucket,
		key:    func(l eval.Label) []byte { return turnKey(l.TurnRef) },
		valid:  func(l eval.Label) bool { return checkLabelScore(l.Score) == nil },
	}
}

func knownMarks() markKind[eval.Known] {
	return markKind[eval.Known]{
		bucket: knownBucket,
		key:    func(k eval.Known) []byte { return append(digest(k.Suite), digest(k.Script, k.Target, k.Signature)...) },
		valid:  func(eval.Known) bool { return true },
	}
}

func turnKey(ref eval.TurnRef) []byte {
	return append(digest(ref.Session), digest(ref.Script, ref.Target, strconv.Itoa(ref.Attempt), strconv.Itoa(ref.Turn))...)
}

func (k markKind[T]) get(tx *boltfile.Tx, value T) (m mark[T], found bool, err error) {
	found, err = tx.Get(k.bucket, k.key(value), &m)
	return m, found, err
}

func (k markKind[T]) set(tx *boltfile.Tx, value T, removed bool) error {
	last, _, err := k.get(tx, value)
	if err != nil {
		return err
	}
	changed := time.Now().UTC()
	if !changed.After(last.Changed) { // the last change came from a clock that is ahead
		changed = last.Changed.Add(time.Millisecond)
	}
	return tx.Put(k.bucket, k.key(value), mark[T]{value, removed, changed})
}

// read returns the marks whose keys start with prefix, removed ones too.
func (k markKind[T]) read(s *Store, prefix []byte) (marks []mark[T], err error) {
	err = s.viewReview(func(tx *boltfile.Tx) error {
		return tx.Each(k.bucket, prefix, func(_, data []byte) error {
			marks = append(marks, mark[T]{})
			return tx.Decode(data, &marks[len(marks)-1])
		})
	})
	return marks, err
}

// list returns what is marked in a scope. An empty scope means all.
func (k markKind[T]) list(s *Store, scope string) ([]T, error) {
	var prefix []byte
	if scope != "" {
		prefix = digest(scope)
	}
	marks, err := k.read(s, prefix)
	values := []T{}
	for _, m := range marks {
		if !m.Removed {
			values = append(values, m.Value)
		}
	}
	return values, err
}

// Labels returns the labels of a session, or of all sessions for an empty id, oldest first.
func (s *Store) Labels(sessionID string) ([]eval.Label, error) {
	labels, err := labelMarks().list(s, sessionID)
	slices.SortStableFunc(labels, func(a, b eval.Label) int { return a.At.Compare(b.At) })
	return labels, err
}

// SetLabel labels a turn or a whole conversation, in place of any earlier label. A zero At means now.
func (s *Store) SetLabel(label eval.Label) error {
	if label.Session == "" || label.Turn < eval.WholeConversation {
		return errors.New("a label needs a session and a turn")
	}
	if err := checkLabelScore(label.Score); err != nil {
		return err
	}
	label = mask.In(mask.Around(), label)
	label.At = orNow(label.At)
	return s.updateReview(func(tx *boltfile.Tx) error { return labelMarks().set(tx, label, false) })
}

// RemoveLabel takes a turn's label away, if it has one.
func (s *Store) RemoveLabel(ref eval.TurnRef) error {
	return s.updateReview(func(tx *boltfile.Tx) error { return labelMarks().set(tx, eval.Label{TurnRef: ref}, true) })
}

func checkLabelScore(score float64) error {
	if score >= 0 && score <= 1 {
		return nil
	}
	return fmt.Errorf("a label's score runs from 0 (bad) to 1 (good), and %v is outside that", score)
}

func orNow(t time.Time) time.Time {
	if t.IsZero() {
		return time.Now().UTC()
	}
	return t
}

// Known returns the known failures of a suite, or of all suites for an empty name.
func (s *Store) Known(suiteName string) ([]eval.Known, error) {
	known, err := knownMarks().list(s, suiteName)
	slices.SortFunc(known, func(a, b eval.Known) int {
		return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Script, b.Script), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Signature, b.Signature))
	})
	return known, err
}

// MarkKnown marks failures as known, or changes their notes. A zero At means now.
func (s *Store) MarkKnown(failures ...eval.Known) error { return s.setKnown(failures, false) }

// UnmarkKnown takes away the marks with the same suite, script, target and signature.
func (s *Store) UnmarkKnown(failures ...eval.Known) error { return s.setKnown(failures, true) }

func (s *Store) setKnown(failures []eval.Known, removed bool) error {
	byKey := map[string]eval.Known{}
	for _, known := range failures {
		known.At = orNow(known.At)
		byKey[string(knownMarks().key(known))] = known
	}
	return s.updateReview(func(tx *boltfile.Tx) error {
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			if err := knownMarks().set(tx, byKey[key], removed); err != nil {
				return err
			}
		}
		return nil
	})
}
