package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"audition/store/internal/boltfile"
)

// The buckets of the review file. docs/reference/storage.md describes them.
const (
	labelsBucket = "labels"
	knownBucket  = "known"
	queuesBucket = "queues"
	itemsBucket  = "items"
	orderBucket  = "order"
	queuedBucket = "queued"

	lastItemKey = "last_item"

	digestBytes = 16
)

func (s *Store) reviewFile() boltfile.File {
	return boltfile.File{Path: filepath.Join(s.dir, "review.db"), Kind: "review", Version: reviewFormat}
}

// viewReview does not call read while there is no review file.
func (s *Store) viewReview(read func(*boltfile.Tx) error) error {
	if err := s.reviewFile().View(read); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *Store) updateReview(write func(*boltfile.Tx) error) error {
	s.MakeFolder()
	file := s.reviewFile()
	for deadline := time.Now().Add(lockPatience); isAbsent(file.Path); time.Sleep(lockPoll) {
		if err := createOnce(file); err != nil && (!errors.Is(err, ErrLive) || time.Now().After(deadline)) {
			return err
		}
	}
	return file.Update(write)
}

// createOnce keeps processes that start together from replacing each other's file.
func createOnce(file boltfile.File) error {
	owner, err := lockSession(file.Path)
	if err != nil {
		return err
	}
	defer owner.release()
	if !isAbsent(file.Path) {
		return nil
	}
	return file.Create(func(boltfile.File) error { return nil })
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// digest makes a short key of texts of any length.
func digest(texts ...string) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return sum[:digestBytes:digestBytes]
}
