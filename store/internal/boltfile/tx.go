package boltfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"
)

// Tx reads and writes values that end in a checksum, as bbolt keeps none for its data.
// Bytes that it hands out expire with the transaction.
type Tx struct {
	File    File
	bolt    *bolt.Tx
	buckets map[string]*bolt.Bucket
}

// Keys mostly grow, so pages need little spare room.
const fillShare = 0.95

func newTx(file File, tx *bolt.Tx) *Tx {
	return &Tx{File: file, bolt: tx, buckets: map[string]*bolt.Bucket{}}
}

// Key joins numbers into a key that sorts as they do.
func Key(numbers ...int) []byte {
	key := make([]byte, 0, 4*len(numbers))
	for _, n := range numbers {
		key = binary.BigEndian.AppendUint32(key, uint32(n))
	}
	return key
}

// LastNumber returns the number that a key ends in.
func LastNumber(key []byte) int { return int(binary.BigEndian.Uint32(key[len(key)-4:])) }

// bucket returns nil for one that has never been written to.
func (t *Tx) bucket(name string) *bolt.Bucket {
	bucket := t.buckets[name]
	if bucket == nil {
		bucket = t.bolt.Bucket([]byte(name))
		if bucket != nil {
			bucket.FillPercent = fillShare
			t.buckets[name] = bucket
		}
	}
	return bucket
}

func checksum(key, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, data)
}

func (t *Tx) checked(key, value []byte) ([]byte, error) {
	end := len(value) - crc32.Size
	if end < 0 || checksum(key, value[:end]) != binary.BigEndian.Uint32(value[end:]) {
		return nil, t.File.Damaged(errors.New("a record fails its checksum"))
	}
	return value[:end:end], nil
}

// Bytes returns a value, or nil if there is none.
func (t *Tx) Bytes(bucket string, key []byte) ([]byte, error) {
	b := t.bucket(bucket)
	if b == nil {
		return nil, nil
	}
	value := b.Get(key)
	if value == nil {
		return nil, nil
	}
	return t.checked(key, value)
}

// Get decodes a value, and reports whether there was one.
func (t *Tx) Get(bucket string, key []byte, into any) (bool, error) {
	data, err := t.Bytes(bucket, key)
	if data == nil {
		return false, err
	}
	return true, t.Decode(data, into)
}

// Need decodes a value that every whole file has.
func (t *Tx) Need(bucket string, key []byte, into any) error {
	found, err := t.Get(bucket, key, into)
	if err == nil && !found {
		return t.File.Damaged(fmt.Errorf("a record of %s is missing", bucket))
	}
	return err
}

// Decode reads bytes of this file. It may be called from several goroutines.
func (t *Tx) Decode(data []byte, into any) error {
	if err := Unmarshal(data, into); err != nil {
		return t.File.Damaged(err)
	}
	return nil
}

// ErrStop ends Each early, without an error.
var ErrStop = errors.New("stop")

// Each visits the values whose keys start with prefix, in the order of their keys.
func (t *Tx) Each(bucket string, prefix []byte, visit func(key, data []byte) error) error {
	b := t.bucket(bucket)
	if b == nil {
		return nil
	}
	cursor := b.Cursor()
	for key, value := cursor.Seek(prefix); key != nil && bytes.HasPrefix(key, prefix); key, value = cursor.Next() {
		data, err := t.checked(key, value)
		if err == nil {
			err = visit(key, data)
		}
		if errors.Is(err, ErrStop) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PutBytes stores data, which then belongs to the transaction.
func (t *Tx) PutBytes(bucket string, key, data []byte) error {
	if t.bucket(bucket) == nil {
		if _, err := t.bolt.CreateBucket([]byte(bucket)); err != nil {
			return fmt.Errorf("cannot write %s: %w", t.File.Path, err)
		}
	}
	if err := t.bucket(bucket).Put(key, binary.BigEndian.AppendUint32(data, checksum(key, data))); err != nil {
		return fmt.Errorf("cannot write %s: %w", t.File.Path, err)
	}
	return nil
}

// Put encodes and stores a value.
func (t *Tx) Put(bucket string, key []byte, value any) error {
	data, err := Marshal(value)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", t.File.Path, err)
	}
	return t.PutBytes(bucket, key, data)
}

// Delete removes a value, if there is one.
func (t *Tx) Delete(bucket string, key []byte) error {
	if b := t.bucket(bucket); b != nil {
		return b.Delete(key)
	}
	return nil
}
