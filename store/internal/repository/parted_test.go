package repository

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"testing"
)

// memory is a service that can fail one write, or let something happen before one read of a part.
type memory struct {
	service
	records    map[string]record
	failIn     int
	beforePart func()
}

func (m *memory) put(_ context.Context, collection string, r record) error {
	if m.failIn--; m.failIn == 0 {
		return errors.New("connection lost")
	}
	m.records[collection+"/"+r.ID] = r
	return nil
}

func (m *memory) get(_ context.Context, collection, id string) (record, error) {
	if happen := m.beforePart; happen != nil && collection == partsCollection {
		m.beforePart = nil
		happen()
	}
	if r, found := m.records[collection+"/"+id]; found {
		return r, nil
	}
	return record{}, ErrAbsent
}

func (m *memory) delete(_ context.Context, collection, id string) error {
	delete(m.records, collection+"/"+id)
	return nil
}

func twoParts(seed byte) []byte {
	document := make([]byte, partSize+1000)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(document)
	return document
}

func holding(t *testing.T, document []byte) (*memory, parted) {
	m := &memory{records: map[string]record{}}
	if err := (parted{m}).Put(t.Context(), "c", "id", document); err != nil {
		t.Fatal(err)
	}
	return m, parted{m}
}

func TestAWriteThatFailsAnywhereLeavesTheOldDocument(t *testing.T) {
	for failIn := 1; failIn <= 3; failIn++ {
		m, p := holding(t, twoParts(1))
		m.failIn = failIn
		if p.Put(t.Context(), "c", "id", twoParts(2)) == nil {
			t.Fatalf("write %d did not fail", failIn)
		}
		if got, err := p.Get(t.Context(), "c", "id"); err != nil || !bytes.Equal(got, twoParts(1)) {
			t.Errorf("after write %d failed: %d bytes, %v", failIn, len(got), err)
		}
	}
}

func TestAReaderFollowsADocumentThatIsReplacedUnderIt(t *testing.T) {
	m, p := holding(t, twoParts(1))
	m.beforePart = func() { _ = p.Put(t.Context(), "c", "id", twoParts(2)) }
	if got, err := p.Get(t.Context(), "c", "id"); err != nil || !bytes.Equal(got, twoParts(2)) {
		t.Errorf("%d bytes, %v", len(got), err)
	}
	if len(m.records) != 3 {
		t.Errorf("%d records, want a head and two parts", len(m.records))
	}
}

func TestALostOrChangedPartIsAnError(t *testing.T) {
	m, p := holding(t, twoParts(1))
	last := partsCollection + "/" + m.records["c/id"].partID(2)
	m.records[last].Gzip[100] ^= 1
	if _, err := p.Get(t.Context(), "c", "id"); err == nil {
		t.Error("a changed part was read")
	}
	delete(m.records, last)
	if _, err := p.Get(t.Context(), "c", "id"); !errors.Is(err, ErrAbsent) {
		t.Errorf("a lost part gave %v", err)
	}
}
