// Package store keeps sessions, labels, known failures and review queues in
// bbolt files, and shares them through repositories. Any number of goroutines
// and processes may use one folder at once.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"audition/engine/eval"
	"audition/internal/files"
	"audition/store/internal/boltfile"
)

// DefaultDir is the usual name of a store's folder.
const DefaultDir = ".audition"

const sessionSuffix = ".db"

// ErrNotFound means that nothing has the given id or name.
var ErrNotFound = errors.New("not found")

// notFound is ErrNotFound in better words.
type notFound string

func (e notFound) Error() string        { return string(e) }
func (e notFound) Is(target error) bool { return target == ErrNotFound }

// Store is a folder of data.
type Store struct {
	dir string
	// trusted holds the fingerprints of sessions whose seal could not be kept.
	trusted sync.Map
}

// Open returns the store in a folder, which is made on the first write.
func Open(dir string) *Store { return &Store{dir: dir} }

// Dir is the store's folder.
func (s *Store) Dir() string { return s.dir }

// SessionsDir is the folder of its session files.
func (s *Store) SessionsDir() string { return filepath.Join(s.dir, "sessions") }

// MakeFolder makes the store's folder, which Git is to ignore: it holds what users and bots have said.
// A folder that was there under another name may be the project's own, and is left alone.
func (s *Store) MakeFolder() {
	if isAbsent(s.dir) || filepath.Base(s.dir) == DefaultDir {
		// A folder that cannot be written is reported by the write that follows.
		_ = files.Create(filepath.Join(s.dir, ".gitignore"), files.Holding("*\n"))
	}
}

// Listing is a session's header, or the reason why its file cannot be read.
// ID is then the file's name, and StartedAt its time.
type Listing struct {
	eval.Header
	Path string
	Err  error
	// Filter holds the flags that made the run play only part of its suite, such as --tag=smoke.
	Filter   []string `json:"-"`
	Explored bool     `json:"-"`
}

// IsRun is false for a session of explore, and for logs that were only opened to be read.
func (l *Listing) IsRun() bool { return !l.Explored && l.Summary.Unjudged == 0 }

// IsPartialRerun is true for a rerun of only a part of the suite. One of the whole suite is a run like any other.
func (l *Listing) IsPartialRerun() bool { return l.Rerun && len(l.Filter) > 0 }

// Session is the listed session.
func (l *Listing) Session() *Session { return sessionAt(l.Path) }

// List returns every session, newest first.
func (s *Store) List() ([]Listing, error) {
	entries, err := os.ReadDir(s.SessionsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list sessions: %w", err)
	}
	listings := []Listing{}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || !strings.HasSuffix(entry.Name(), sessionSuffix) {
			continue
		}
		if listing := s.listing(entry); !errors.Is(listing.Err, fs.ErrNotExist) {
			listings = append(listings, listing)
		}
	}
	sortNewestFirst(listings)
	return listings, nil
}

func (s *Store) listing(entry fs.DirEntry) Listing {
	listing := Listing{Path: filepath.Join(s.SessionsDir(), entry.Name())}
	listing.Header, listing.Err = view(sessionAt(listing.Path).file, func(tx *boltfile.Tx) (eval.Header, error) {
		if outline, err := readOutline(tx); err == nil { // damage there shows when the session is opened
			listing.Filter = FilterOf(outline.Origin.Flags)
			listing.Explored = outline.Exploration != nil
		}
		return readHeader(tx)
	})
	if listing.Err != nil {
		listing.Header = eval.Header{ID: strings.TrimSuffix(entry.Name(), sessionSuffix)}
		if info, err := entry.Info(); err == nil {
			listing.StartedAt = info.ModTime()
		}
	}
	return listing
}

// FilterOf picks from a suite's Origin.Flags those that leave out scripts or targets.
func FilterOf(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return !slices.Contains([]string{"--script", "--shard", "--tag", "--target"}, name)
	})
}

func sortNewestFirst(listings []Listing) {
	slices.SortFunc(listings, func(a, b Listing) int {
		return cmp.Or(b.StartedAt.Compare(a.StartedAt), cmp.Compare(a.ID, b.ID))
	})
}

// Delete removes a session's file, unless the session is running. Its labels stay.
func (s *Store) Delete(x *Session) error {
	owner, err := lockSession(x.Path())
	if err != nil {
		return err
	}
	defer owner.release()
	if err := os.Remove(x.Path()); err != nil {
		return fmt.Errorf("cannot delete the session: %w", err)
	}
	return nil
}
