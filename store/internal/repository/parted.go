package repository

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

const (
	partsCollection = "audition_parts"
	// partSize is under Firestore's limit of 1 MiB a document, the lower of the two services'.
	partSize = 900 << 10
	// inlineSize keeps a page of a list small.
	inlineSize = 16 << 10
	pageSize   = 500
	// afterIDs sorts after every character of an id.
	afterIDs = "~"
)

// record is what a service stores: a small document, the head of a large one, or one of its parts.
type record struct {
	ID   string `bson:"_id" firestore:"-"`
	JSON string `bson:"json,omitempty" firestore:"json,omitempty"`
	// Upload starts the ids of the parts. Each push has its own, so that none can spoil another's.
	Upload string `bson:"upload,omitempty" firestore:"upload,omitempty"`
	Parts  int    `bson:"parts,omitempty" firestore:"parts,omitempty"`
	// Gzip is a slice of the compressed document.
	Gzip []byte `bson:"gzip,omitempty" firestore:"gzip,omitempty"`
}

func (r record) partID(n int) string { return fmt.Sprintf("%s-%d", r.Upload, n) }

// service is a database with a limit on the size of a record.
type service interface {
	put(ctx context.Context, collection string, r record) error
	// get fails with ErrAbsent if there is no such record.
	get(ctx context.Context, collection, id string) (record, error)
	// page returns up to pageSize records with after < id < before, by id.
	page(ctx context.Context, collection, after, before string) ([]record, error)
	delete(ctx context.Context, collection, id string) error
	Close() error
	String() string
}

// parted makes a service a Repository. A large document's parts are written before its head.
type parted struct{ service }

// connected returns the service as a Repository, once it has answered a question.
func connected(ctx context.Context, s service) (Repository, error) {
	limited, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := s.get(limited, partsCollection, "none")
	if err == nil || errors.Is(err, ErrAbsent) {
		return parted{s}, nil
	}
	_ = s.Close()
	if deadline, _ := limited.Deadline(); ctx.Err() == nil && time.Until(deadline) < connectTimeout/10 {
		return nil, fmt.Errorf("%s did not answer within %s; is it running, and is that its address?", s, connectTimeout)
	}
	return nil, fmt.Errorf("cannot use %s: %w", s, errors.Join(ctx.Err(), err))
}

func (p parted) putRecord(ctx context.Context, collection string, r record) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return p.put(ctx, collection, r)
}

func (p parted) getRecord(ctx context.Context, collection, id string) (record, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	r, err := p.get(ctx, collection, id)
	if errors.Is(err, ErrAbsent) {
		return r, fmt.Errorf("%s/%s %w", collection, id, err)
	}
	return r, err
}

func (p parted) Put(ctx context.Context, collection, id string, document []byte) error {
	old, err := p.getRecord(ctx, collection, id)
	if err != nil && !errors.Is(err, ErrAbsent) {
		return err
	}
	head := record{ID: id}
	if len(document) <= inlineSize {
		head.JSON = string(document)
	} else if err := p.putParts(ctx, &head, document); err != nil {
		p.deleteParts(ctx, head)
		return err
	}
	// After an error here the head may have arrived all the same, so its parts stay.
	if err := p.putRecord(ctx, collection, head); err != nil {
		return err
	}
	p.deleteParts(ctx, old)
	return nil
}

func (p parted) putParts(ctx context.Context, head *record, document []byte) error {
	var compressed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	if err != nil {
		return err
	}
	_, err = writer.Write(document)
	if err := errors.Join(err, writer.Close()); err != nil {
		return err
	}
	head.Upload = head.ID + "-" + rand.Text()
	for part := range slices.Chunk(compressed.Bytes(), partSize) {
		head.Parts++
		if err := p.putRecord(ctx, partsCollection, record{ID: head.partID(head.Parts), Gzip: part}); err != nil {
			return err
		}
	}
	return nil
}

// deleteParts gives up at the first trouble: parts that stay behind only take room.
func (p parted) deleteParts(ctx context.Context, head record) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
	defer cancel()
	for n := 1; n <= head.Parts; n++ {
		if p.delete(ctx, partsCollection, head.partID(n)) != nil {
			return
		}
	}
}

func (p parted) Get(ctx context.Context, collection, id string) ([]byte, error) {
	head, err := p.getRecord(ctx, collection, id)
	if err != nil {
		return nil, err
	}
	document, err := p.join(ctx, head)
	if errors.Is(err, ErrAbsent) { // a push may have replaced the document meanwhile
		if newer, _ := p.getRecord(ctx, collection, id); newer.ID != "" && newer.Upload != head.Upload {
			return p.Get(ctx, collection, id)
		}
	}
	return document, err
}

func (p parted) join(ctx context.Context, head record) ([]byte, error) {
	if head.Parts == 0 {
		return []byte(head.JSON), nil
	}
	var compressed bytes.Buffer
	for n := 1; n <= head.Parts; n++ {
		part, err := p.getRecord(ctx, partsCollection, head.partID(n))
		if err != nil {
			return nil, err
		}
		compressed.Write(part.Gzip)
	}
	reader, err := gzip.NewReader(&compressed)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

func (p parted) List(ctx context.Context, collection, prefix string) ([]Document, error) {
	var documents []Document
	for after := prefix; ; {
		limited, cancel := context.WithTimeout(ctx, callTimeout)
		heads, err := p.page(limited, collection, after, prefix+afterIDs)
		cancel()
		if err != nil {
			return nil, err
		}
		for _, head := range heads {
			document, err := p.join(ctx, head)
			documents, after = append(documents, Document{head.ID, document, err}), head.ID
		}
		if len(heads) < pageSize {
			return documents, nil
		}
	}
}
