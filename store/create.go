package store

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/mask"
	"audition/store/internal/boltfile"
	"audition/store/internal/packed"
)

const (
	idBytes     = 6
	idAlphabet  = "abcdefghijklmnopqrstuvwxyz0123456789-"
	maxIDLength = 64
)

func newID() string {
	id := make([]byte, idBytes)
	rand.Read(id)
	return hex.EncodeToString(id)
}

// validID reports whether an id is safe as the name of a file or a document.
func validID(id string) bool {
	return id != "" && len(id) <= maxIDLength && strings.Trim(id, idAlphabet) == ""
}

func (s *Store) sessionWithID(id string) (*Session, error) {
	if !validID(id) {
		return nil, fmt.Errorf("%q cannot be a session's id: ids have up to %d lower-case letters, digits and hyphens", id, maxIDLength)
	}
	return sessionAt(filepath.Join(s.SessionsDir(), id+sessionSuffix)), nil
}

// Create starts a running session, which this user trusts. It fills the
// header's ID, StartedAt and Status, and an empty Name with the suite's.
func (s *Store) Create(header eval.Header, suite eval.Suite) (*Writer, error) {
	header.ID, header.StartedAt, header.Status = newID(), time.Now().UTC(), eval.Running
	header.Shard = shardName(suite.Shard)
	if header.Name == "" {
		header.Name = suite.Name
	}
	header.Name = mask.Of(&suite).MaskName(header.Name)
	x, err := s.sessionWithID(header.ID)
	if err != nil {
		return nil, err
	}
	s.MakeFolder()
	owner, err := lockSession(x.Path())
	if err != nil {
		return nil, err
	}
	var cm *committer
	err = x.file.Create(func(draft boltfile.File) error {
		return draft.Update(func(tx *boltfile.Tx) (err error) {
			if cm, err = x.begin(tx, header, suite); err != nil {
				return err
			}
			return s.seal(tx, x.Path())
		})
	})
	if err != nil {
		owner.release()
		return nil, err
	}
	cm.file = x.file
	return startWriter(x, owner, cm, header), nil
}

// Import stores a whole session, which is not trusted. An empty ID, Status or
// StartedAt is filled. A session with the same id is replaced only if this one has come further.
func (s *Store) Import(session eval.Session) (*Session, error) {
	header := importedHeader(&session)
	x, err := s.sessionWithID(header.ID)
	if err != nil {
		return nil, err
	}
	s.MakeFolder()
	owner, err := lockSession(x.Path())
	if err != nil {
		return nil, err
	}
	defer owner.release()
	if !isAbsent(x.Path()) {
		existing, err := x.Header()
		if err != nil {
			return nil, err
		}
		if !furtherThan(header, existing) {
			return x, nil
		}
	}
	var started batch
	for _, c := range session.Conversations {
		if c.Status != eval.Pending || len(c.Turns) > 0 || c.Confirming {
			started.add(c)
		}
	}
	return x, x.file.Create(func(draft boltfile.File) error {
		var cm *committer
		err := draft.Update(func(tx *boltfile.Tx) (err error) {
			cm, err = x.begin(tx, header, session.Suite)
			return err
		})
		if err != nil {
			return err
		}
		if err := cm.write(header, started.conversations); err != nil {
			return err
		}
		return cm.finish(header)
	})
}

func importedHeader(session *eval.Session) eval.Header {
	h := session.Header
	h.Summary, h.Shard, h.Wait = eval.Summarize(session.Conversations), shardName(session.Suite.Shard), nil
	if h.ID == "" {
		h.ID = newID()
	}
	if h.StartedAt.IsZero() {
		h.StartedAt = time.Now().UTC()
	}
	if h.Status == "" && h.Summary.Pending == 0 {
		h.Status = eval.Completed
	}
	if h.Status != eval.Completed {
		h.Status = eval.Interrupted
	}
	return h
}

func shardName(shard *eval.Shard) string {
	if shard == nil {
		return ""
	}
	return fmt.Sprintf("%d/%d", shard.Index, shard.Count)
}

// furtherThan compares two copies of one session: by verdicts, then by what is left to do, then by time.
func furtherThan(a, b eval.Header) bool {
	if x, y := a.Summary.Passed+a.Summary.Failed, b.Summary.Passed+b.Summary.Failed; x != y {
		return x > y
	}
	if a.Summary.Pending != b.Summary.Pending {
		return a.Summary.Pending < b.Summary.Pending
	}
	return a.FinishedAt.After(b.FinishedAt)
}

// begin writes the header and the suite into an empty file.
func (x *Session) begin(tx *boltfile.Tx, header eval.Header, suite eval.Suite) (*committer, error) {
	if err := suite.CheckSize(); err != nil {
		return nil, err
	}
	if err := putSuite(tx, mask.Suite(suite)); err != nil {
		return nil, err
	}
	p, err := x.plan(tx)
	if err != nil {
		return nil, fmt.Errorf("cannot store the suite: %w", errors.Unwrap(err))
	}
	// Revisions start at 1, as a reader's 0 asks for everything.
	if err := tx.Put(metaBucket, []byte(progressKey), progress{Revision: 1}); err != nil {
		return nil, err
	}
	cm, err := openCommitter(tx, p)
	if err != nil {
		return nil, err
	}
	header.Summary = cm.summary()
	return cm, tx.Put(metaBucket, []byte(headerKey), &header)
}

func putSuite(tx *boltfile.Tx, suite eval.Suite) error {
	chunk := 0
	for scripts := range slices.Chunk(suite.Scripts, scriptsPerChunk) {
		if err := tx.Put(scriptsBucket, boltfile.Key(chunk), scripts); err != nil {
			return err
		}
		chunk++
	}
	if err := tx.PutBytes(suiteBucket, []byte(indexKey), packed.Index(suite.Scripts)); err != nil {
		return err
	}
	suite.Scripts = nil
	return tx.Put(suiteBucket, []byte(outlineKey), &suite)
}
