package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"audition/engine/eval"
)

type mongoService struct {
	database *mongo.Database
	hosts    []string
}

func openMongo(ctx context.Context, spec eval.Repository) (Repository, error) {
	address, err := connstring.ParseAndValidate(spec.URI)
	if err != nil { // the driver's message may quote the password
		return nil, errors.New("the MongoDB uri cannot be used: write it as mongodb://USER:PASSWORD@HOST:PORT/DATABASE, " +
			"with any of : / ? # [ ] @ % in the password percent-encoded; the host of a mongodb+srv uri must resolve")
	}
	client, err := mongo.Connect(options.Client().SetServerSelectionTimeout(connectTimeout).ApplyURI(spec.URI))
	if err != nil {
		return nil, fmt.Errorf("cannot use MongoDB at %s: %w", strings.Join(address.Hosts, ","), err)
	}
	if spec.DatabaseName == unnamed {
		spec.DatabaseName = ""
	}
	return connected(ctx, mongoService{client.Database(cmp.Or(spec.DatabaseName, address.Database, "audition")), address.Hosts})
}

func (m mongoService) String() string {
	return fmt.Sprintf("MongoDB at %s/%s", strings.Join(m.hosts, ","), m.database.Name())
}

func (m mongoService) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return m.database.Client().Disconnect(ctx)
}

func byID(id string) bson.D { return bson.D{{Key: "_id", Value: id}} }

func (m mongoService) put(ctx context.Context, collection string, r record) error {
	_, err := m.database.Collection(collection).ReplaceOne(ctx, byID(r.ID), r, options.Replace().SetUpsert(true))
	return err
}

func (m mongoService) get(ctx context.Context, collection, id string) (r record, err error) {
	err = m.database.Collection(collection).FindOne(ctx, byID(id)).Decode(&r)
	if errors.Is(err, mongo.ErrNoDocuments) {
		return r, ErrAbsent
	}
	return r, err
}

func (m mongoService) page(ctx context.Context, collection, after, before string) (records []record, err error) {
	between := bson.M{"_id": bson.M{"$gt": after, "$lt": before}}
	cursor, err := m.database.Collection(collection).Find(ctx, between, options.Find().SetSort(bson.M{"_id": 1}).SetLimit(pageSize))
	if err != nil {
		return nil, err
	}
	err = cursor.All(ctx, &records)
	return records, err
}

func (m mongoService) delete(ctx context.Context, collection, id string) error {
	_, err := m.database.Collection(collection).DeleteOne(ctx, byID(id))
	return err
}
