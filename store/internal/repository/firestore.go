package repository

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"cloud.google.com/go/firestore"
	"google.golang.org/api/option"

	"audition/engine/eval"
)

type firestoreService struct {
	client *firestore.Client
	name   string
}

func openFirestore(ctx context.Context, spec eval.Repository) (Repository, error) {
	project := strings.TrimSpace(spec.ProjectID)
	if project == "" || project == unnamed {
		return nil, ErrNoProject
	}
	database := cmp.Or(spec.DatabaseName, firestore.DefaultDatabaseID)
	name := fmt.Sprintf("Firestore at %s/%s", project, database)
	client, err := firestore.NewClientWithDatabase(ctx, project, database, option.WithTelemetryDisabled())
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", name, err)
	}
	return connected(ctx, firestoreService{client, name})
}

func (f firestoreService) String() string { return f.name }
func (f firestoreService) Close() error   { return f.client.Close() }

func (f firestoreService) put(ctx context.Context, collection string, r record) error {
	_, err := f.client.Collection(collection).Doc(r.ID).Set(ctx, r)
	return err
}

func (f firestoreService) get(ctx context.Context, collection, id string) (record, error) {
	snapshot, err := f.client.Collection(collection).Doc(id).Get(ctx)
	if snapshot != nil && !snapshot.Exists() {
		return record{}, ErrAbsent
	}
	if err != nil {
		return record{}, err
	}
	return recordOf(snapshot)
}

func recordOf(snapshot *firestore.DocumentSnapshot) (record, error) {
	r := record{ID: snapshot.Ref.ID}
	err := snapshot.DataTo(&r)
	return r, err
}

func (f firestoreService) page(ctx context.Context, collection, after, before string) ([]record, error) {
	query := f.client.Collection(collection).OrderBy(firestore.DocumentID, firestore.Asc).EndBefore(before).Limit(pageSize)
	if after != "" {
		query = query.StartAfter(after)
	}
	snapshots, err := query.Documents(ctx).GetAll()
	if err != nil {
		return nil, err
	}
	records := make([]record, len(snapshots))
	for i, snapshot := range snapshots {
		if records[i], err = recordOf(snapshot); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func (f firestoreService) delete(ctx context.Context, collection, id string) error {
	_, err := f.client.Collection(collection).Doc(id).Delete(ctx)
	return err
}
