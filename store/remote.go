package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/values"
	"audition/store/internal/repository"
)

// The collections of a repository. A session is listed only after its transcript is in.
const (
	sessionsCollection    = "audition_sessions"
	transcriptsCollection = "audition_transcripts"
	// markCollectionPrefix comes before the name of a kind of marks.
	markCollectionPrefix = "audition_"
)

// ErrNoProject means that a FIRESTORE repository names no project. Nothing was contacted.
var ErrNoProject = repository.ErrNoProject

// Remote is a connection between a store and a shared repository.
type Remote struct {
	local *Store
	repo  repository.Repository
}

// shared is the JSON of every document in a repository.
type shared[T any] struct {
	Format  int `json:"format"`
	Content T   `json:"content"`
}

func formatOf(collection string) int {
	if collection == sessionsCollection || collection == transcriptsCollection {
		return sessionFormat
	}
	return reviewFormat
}

// Remote connects to a repository, whose URI has its variables filled in. It fails within seconds if the service is down.
func (s *Store) Remote(ctx context.Context, spec eval.Repository) (*Remote, error) {
	repo, err := repository.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	return &Remote{s, repo}, nil
}

// Close ends the connection.
func (r *Remote) Close() error { return r.repo.Close() }

// String names the repository, without credentials.
func (r *Remote) String() string { return r.repo.String() }

func putShared[T any](ctx context.Context, r *Remote, collection, id string, content T) error {
	var document bytes.Buffer
	encoder := values.JSONEncoder(&document)
	err := encoder.Encode(shared[T]{formatOf(collection), content})
	if err == nil {
		err = r.repo.Put(ctx, collection, id, document.Bytes())
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", r, err)
	}
	return nil
}

var errNewerFormat = errors.New("it was pushed by a newer Audition; upgrade to read it")

func decodeShared[T any](r *Remote, collection string, document repository.Document) (T, error) {
	var s shared[T]
	err := document.Err
	if err == nil {
		err = json.Unmarshal(document.JSON, &s)
	}
	if s.Format > formatOf(collection) {
		err = errNewerFormat
	} else if err == nil && s.Format < 1 {
		err = errors.New("it is not a document of Audition")
	}
	if err != nil {
		return s.Content, fmt.Errorf("cannot read %s/%s in %s: %w", collection, document.ID, r, err)
	}
	return s.Content, nil
}

// List returns the sessions that were pushed whole, newest first. Their Path is empty.
func (r *Remote) List(ctx context.Context) ([]Listing, error) {
	documents, err := r.repo.List(ctx, sessionsCollection, "")
	if err != nil {
		return nil, fmt.Errorf("cannot list the sessions in %s: %w", r, err)
	}
	listings := make([]Listing, len(documents))
	for i, document := range documents {
		listings[i] = r.listing(document)
	}
	sortNewestFirst(listings)
	return listings, nil
}

func (r *Remote) listing(document repository.Document) Listing {
	header, err := decodeShared[eval.Header](r, sessionsCollection, document)
	if err == nil && (header.ID != document.ID || !validID(header.ID)) {
		err = fmt.Errorf("%s/%s in %s has the wrong id %q", sessionsCollection, document.ID, r, header.ID)
	}
	if err != nil {
		return Listing{Header: eval.Header{ID: document.ID}, Err: err}
	}
	return Listing{Header: header}
}

// Push shares a session that is not running, with its labels and its suite's
// known failures. It can be repeated, and never replaces a copy that has come further.
func (r *Remote) Push(ctx context.Context, x *Session) error {
	session, err := x.LoadFolded()
	if err != nil {
		return err
	}
	if session.Status == eval.Running {
		return fmt.Errorf("the session %s %w; push it when it has ended", session.ID, ErrLive)
	}
	if !validID(session.ID) {
		return fmt.Errorf("%s has the id %q, which cannot be shared", x.Path(), session.ID)
	}
	if err := r.pushSession(ctx, &session); err != nil {
		return err
	}
	if err := labelMarks().push(ctx, r, session.ID); err != nil {
		return err
	}
	return knownMarks().push(ctx, r, session.Name)
}

func (r *Remote) pushSession(ctx context.Context, session *eval.Session) error {
	document, err := r.repo.Get(ctx, sessionsCollection, session.ID)
	if err != nil && !errors.Is(err, repository.ErrAbsent) {
		return fmt.Errorf("cannot read from %s: %w", r, err)
	}
	pushed := r.listing(repository.Document{ID: session.ID, JSON: document, Err: err})
	if errors.Is(pushed.Err, errNewerFormat) {
		return pushed.Err
	}
	if pushed.Err == nil && furtherThan(pushed.Header, session.Header) {
		return nil
	}
	if err := putShared(ctx, r, transcriptsCollection, session.ID, transcriptOf(session)); err != nil {
		return err
	}
	return putShared(ctx, r, sessionsCollection, session.ID, session.Header)
}

// Pull fetches a session by id, prefix, name or "latest", with its labels and
// its suite's known failures. A name or "latest" prefers a whole run to a shard.
// The session is not trusted, and never replaces a local copy that has come as far.
func (r *Remote) Pull(ctx context.Context, ref string) (*Session, error) {
	listings, err := r.List(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := choose(listings, ref, r.String())
	if err != nil {
		return nil, err
	}
	if listing.Shard != "" && (ref == latest || ref == listing.Name) {
		whole := slices.DeleteFunc(listings, func(l Listing) bool { return l.Shard != "" })
		if better, err := choose(whole, ref, ""); err == nil {
			listing = better
		}
	}
	x, err := r.pullSession(ctx, listing.Header)
	if err != nil {
		return nil, err
	}
	if err := labelMarks().pull(ctx, r, listing.ID); err != nil {
		return nil, err
	}
	return x, knownMarks().pull(ctx, r, listing.Name)
}

func (r *Remote) pullSession(ctx context.Context, listed eval.Header) (*Session, error) {
	x, err := r.local.sessionWithID(listed.ID)
	if err != nil {
		return nil, err
	}
	if local, err := x.Header(); err == nil && !furtherThan(listed, local) {
		return x, nil
	}
	document, err := r.repo.Get(ctx, transcriptsCollection, listed.ID)
	session, err := decodeShared[transcript](r, transcriptsCollection, repository.Document{ID: listed.ID, JSON: document, Err: err})
	if err == nil && (session.ID != listed.ID || eval.Summarize(session.Conversations).Total != listed.Summary.Total) {
		err = fmt.Errorf("%s/%s in %s is not the session that is listed", transcriptsCollection, listed.ID, r)
	}
	if err == nil && session.restore() != nil {
		err = fmt.Errorf("%s/%s in %s has a trace that does not fit the one it continues", transcriptsCollection, listed.ID, r)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; pushing the session again mends a damaged copy", err)
	}
	return r.local.Import(session.Session)
}
