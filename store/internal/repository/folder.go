package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"audition/engine/eval"
	"audition/internal/files"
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

func (f folder) Put(ctx context.Context, collection, id string, document []byte) error {
	return files.Replace(f.path(collection, id), func(draft string) error {
		return cmp.Or(files.Create(draft, files.Holding(document)), ctx.Err())
	})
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
