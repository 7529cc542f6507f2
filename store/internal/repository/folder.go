package repository

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"audition/engine/eval"
)

const jsonSuffix = ".json"

// folder keeps each document as COLLECTION/ID.json.
type folder string

func openFolder(spec eval.Repository) folder { return folder(cmp.Or(spec.BasePath, "data")) }

func (f folder) String() string { return string(f) }
func (f folder) Close() error   { return nil }

func (f folder) path(collection, id string) string {
	return filepath.Join(string(f), collection, id+jsonSuffix)
}

// Put makes its own draft, as a temporary file could be read by its owner alone.
func (f folder) Put(ctx context.Context, collection, id string, document []byte) error {
	dir := filepath.Join(string(f), collection)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	draft, err := os.OpenFile(filepath.Join(dir, ".draft-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(document)
	if err := cmp.Or(err, draft.Sync(), draft.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), f.path(collection, id))
}

func (f folder) Get(_ context.Context, collection, id string) ([]byte, error) {
	document, err := os.ReadFile(f.path(collection, id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", f.path(collection, id), ErrAbsent)
	}
	return document, err
}

func (f folder) List(ctx context.Context, collection, prefix string) ([]Document, error) {
	entries, err := os.ReadDir(filepath.Join(string(f), collection))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var documents []Document
	for _, entry := range entries {
		id, isJSON := strings.CutSuffix(entry.Name(), jsonSuffix)
		if isJSON && strings.HasPrefix(id, prefix) && !strings.HasPrefix(id, ".") {
			document, err := f.Get(ctx, collection, id)
			documents = append(documents, Document{id, document, err})
		}
	}
	return documents, ctx.Err()
}
