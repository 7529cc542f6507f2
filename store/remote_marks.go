package store

import (
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"audition/store/internal/boltfile"
)

// Each mark is a document of its own, so that people who label one session at
// once lose nothing. Where two have marked the same thing, the later change wins.

func (k markKind[T]) collection() string { return markCollectionPrefix + k.bucket }

func (k markKind[T]) documentID(m mark[T]) string { return hex.EncodeToString(k.key(m.Value)) }

// readShared returns a scope's marks by id, and the first fault among those that it had to leave out.
func (k markKind[T]) readShared(ctx context.Context, r *Remote, scope string) (marks map[string]mark[T], fault, err error) {
	documents, err := r.repo.List(ctx, k.collection(), hex.EncodeToString(digest(scope)))
	if err != nil {
		return nil, nil, fmt.Errorf("cannot list %s in %s: %w", k.collection(), r, err)
	}
	marks = map[string]mark[T]{}
	for _, document := range documents {
		m, err := decodeShared[mark[T]](r, k.collection(), document)
		if err == nil && (k.documentID(m) != document.ID || !k.valid(m.Value)) {
			err = fmt.Errorf("%s/%s in %s is not as it was pushed", k.collection(), document.ID, r)
		}
		if err == nil {
			marks[document.ID] = m
		} else if fault == nil {
			fault = fmt.Errorf("%w; remove it there, or push it again", err)
		}
	}
	return marks, fault, nil
}

func (k markKind[T]) push(ctx context.Context, r *Remote, scope string) error {
	local, err := k.read(r.local, digest(scope))
	if err != nil || len(local) == 0 {
		return err
	}
	pushed, _, err := k.readShared(ctx, r, scope)
	if err != nil {
		return err
	}
	for _, m := range local {
		if id := k.documentID(m); m.Changed.After(pushed[id].Changed) {
			if err := putShared(ctx, r, k.collection(), id, m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k markKind[T]) pull(ctx context.Context, r *Remote, scope string) error {
	pushed, fault, err := k.readShared(ctx, r, scope)
	if err != nil {
		return err
	}
	if len(pushed) == 0 {
		return fault
	}
	err = r.local.updateReview(func(tx *boltfile.Tx) error {
		for _, id := range slices.Sorted(maps.Keys(pushed)) {
			m := pushed[id]
			local, _, err := k.get(tx, m.Value)
			if err == nil && m.Changed.After(local.Changed) {
				err = tx.Put(k.bucket, k.key(m.Value), m)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return fault
}
