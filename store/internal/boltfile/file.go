// Package boltfile uses a bbolt file one transaction at a time, so that
// processes can share it, and turns every kind of damage into a plain error.
package boltfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"audition/internal/files"
)

const (
	// pageSize is above the usual 4 KiB because bbolt makes a system call for each page.
	pageSize = 16 << 10
	patience = 15 * time.Second
	// lockPoll replaces bbolt's own 50 ms, which a screen would feel.
	lockPoll = 2 * time.Millisecond

	// mapHeadroom spares bbolt copying all that a commit has written each time that it outgrows its map.
	mapHeadroom = 16 << 20

	formatBucket = "format"
	formatKey    = "audition"
)

// ErrBusy means that another process held the file for too long.
var ErrBusy = errors.New("is held by another process")

// File is a bbolt file of a known kind, such as "session".
type File struct {
	Path, Kind string
	// Version is the format that is written, and the newest that is read.
	Version int
	// Timeout bounds the wait for other processes; 0 means the default.
	Timeout time.Duration
}

type format struct {
	Kind    string `json:"kind"`
	Version int    `json:"version"`
}

// View runs a read-only transaction. It needs no right to write.
func (f File) View(read func(*Tx) error) error {
	return f.transact(true, func(tx *Tx) error {
		if err := f.verify(tx); err != nil {
			return err
		}
		return read(tx)
	})
}

// Update runs a transaction and syncs it to the disk. It never creates the file.
func (f File) Update(write func(*Tx) error) error {
	// Opening for writing may itself change a foreign file, so look first.
	if err := f.View(func(*Tx) error { return nil }); err != nil {
		return err
	}
	return f.transact(false, write)
}

// Create makes the file appear whole or not at all, replacing any other at its path.
// fill gets the draft, which it may update several times.
func (f File) Create(fill func(draft File) error) error {
	var fillErr error
	err := files.Replace(f.Path, func(path string) error {
		draft := f
		draft.Path = path
		if err := draft.initialize(); err != nil {
			return err
		}
		fillErr = fill(draft)
		return fillErr
	})
	if err != nil && fillErr == nil {
		return fmt.Errorf("cannot write %s: %w", f.Path, err)
	}
	return err
}

func (f File) initialize() error {
	db, err := bolt.Open(f.Path, 0o666, &bolt.Options{PageSize: pageSize, Timeout: patience})
	if err != nil {
		return err
	}
	defer db.Close()
	db.AllocSize = 0
	return db.Update(func(tx *bolt.Tx) error { return newTx(f, tx).PutFormat() })
}

// PutFormat marks the file with this program's format, so that older programs refuse it.
func (t *Tx) PutFormat() error {
	return t.Put(formatBucket, []byte(formatKey), format{t.File.Kind, t.File.Version})
}

func (f File) transact(readOnly bool, work func(*Tx) error) error {
	return f.Guard(func() error {
		db, err := f.open(readOnly)
		if err != nil {
			return err
		}
		defer db.Close()
		db.AllocSize = 0 // no slack at the end: the file is small, and any cut is noticed
		tx, err := db.Begin(!readOnly)
		if err != nil {
			return f.Damaged(err)
		}
		defer func() { _ = tx.Rollback() }()
		if err := work(newTx(f, tx)); err != nil || readOnly {
			return err
		}
		if err := tx.Commit(); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
		return nil
	})
}

// Guard runs work that reads the file's mapped pages, where damage shows as a panic or a memory fault.
func (f File) Guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = f.Damaged(fmt.Errorf("%v", cause))
		}
	}()
	return work()
}

func (f File) open(readOnly bool) (*bolt.DB, error) {
	info, err := os.Stat(f.Path)
	switch {
	case err != nil:
		return nil, f.unopened(err, readOnly)
	case !info.Mode().IsRegular():
		return nil, f.foreign()
	case info.Size() == 0:
		return nil, fmt.Errorf("%s is empty, not an Audition %s file; copy it again from its source, or remove it", f.Path, f.Kind)
	}
	timeout := cmp.Or(f.Timeout, patience)
	options := &bolt.Options{ReadOnly: readOnly, Timeout: time.Nanosecond, OpenFile: openExisting, NoStatistics: true}
	if !readOnly && runtime.GOOS != "windows" { // which would grow the file to that size
		options.InitialMmapSize = int(min(info.Size()+mapHeadroom, math.MaxInt32))
	}
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(lockPoll) {
		db, err := bolt.Open(f.Path, 0, options)
		if err == nil {
			return db, nil
		}
		if !errors.Is(err, bolterrors.ErrTimeout) {
			return nil, f.unopened(err, readOnly)
		}
	}
	return nil, fmt.Errorf("%s %w, perhaps a suspended audition or a database viewer; end that process and try again", f.Path, ErrBusy)
}

func openExisting(path string, flag int, mode os.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag&^os.O_CREATE, mode)
}

func (f File) unopened(err error, readOnly bool) error {
	pathErr, fromSystem := errors.AsType[*fs.PathError](err)
	switch {
	case fromSystem && readOnly:
		return fmt.Errorf("cannot read %s: %w", f.Path, pathErr.Err)
	case fromSystem:
		return fmt.Errorf("cannot write %s: %w", f.Path, pathErr.Err)
	case errors.Is(err, bolterrors.ErrInvalid):
		return f.foreign()
	}
	return f.Damaged(err)
}

func (f File) verify(tx *Tx) error {
	info, err := os.Stat(f.Path)
	if err != nil {
		return f.unopened(err, true)
	}
	if info.Size() < tx.bolt.Size() {
		return f.Damaged(fmt.Errorf("cut short at %d of %d bytes", info.Size(), tx.bolt.Size()))
	}
	var stored format
	if _, err := tx.Get(formatBucket, []byte(formatKey), &stored); err != nil {
		return err
	}
	if stored.Kind != f.Kind {
		return f.foreign()
	}
	if stored.Version > f.Version {
		return fmt.Errorf("%s has format %d, and this Audition reads up to format %d; open it with a newer Audition", f.Path, stored.Version, f.Version)
	}
	return nil
}

func (f File) foreign() error {
	return fmt.Errorf("%s is not an Audition %s file, or its start is damaged; it was left as it is", f.Path, f.Kind)
}

// Damaged returns the error for a file that cannot be read as it was written.
func (f File) Damaged(cause error) error {
	return fmt.Errorf("%s is damaged (%w); it was left as it is: copy it again from its source, or move it away", f.Path, cause)
}
