// Package repository keeps JSON documents of any size in a place that a team shares.
package repository

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"audition/engine/eval"
)

// Errors that callers tell apart.
var (
	ErrAbsent    = errors.New("is not there")
	ErrNoProject = errors.New(`the FIRESTORE repository has no project_id (it is empty or "(default)")`)
)

const (
	// connectTimeout is short, so that a run that cannot be pushed still ends soon.
	connectTimeout = 4 * time.Second
	// callTimeout bounds each later call, which moves at most one part or one page.
	callTimeout = time.Minute

	unnamed = "(default)"
)

// Repository holds documents by collection and id. Callers keep both to letters, digits, _ and -.
type Repository interface {
	// Put replaces a document. A reader finds the old one or the new one, never a part.
	Put(ctx context.Context, collection, id string, document []byte) error
	// Get fails with ErrAbsent if there is no such document.
	Get(ctx context.Context, collection, id string) ([]byte, error)
	// List returns the documents whose ids go on from prefix, in the order of their ids.
	List(ctx context.Context, collection, prefix string) ([]Document, error)
	Close() error
	// String names the place, without credentials.
	String() string
}

// Document is a listed document, or the reason why it cannot be read.
type Document struct {
	ID   string
	JSON []byte
	Err  error
}

// Open connects to a repository, and fails soon if it does not answer.
func Open(ctx context.Context, spec eval.Repository) (Repository, error) {
	switch strings.ToUpper(spec.Type) {
	case "FILESYSTEM":
		return openFolder(spec), nil
	case "MONGODB":
		return openMongo(ctx, spec)
	case "FIRESTORE":
		return openFirestore(ctx, spec)
	}
	return nil, fmt.Errorf("%q is no type of repository; choose FILESYSTEM, MONGODB or FIRESTORE", spec.Type)
}
