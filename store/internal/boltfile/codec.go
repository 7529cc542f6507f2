package boltfile

import (
	"bytes"
	"encoding/json"
	"hash/crc32"
	"math"
	"reflect"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// Values are CBOR with the field names of our JSON. Unlike JSON, it keeps text
// byte for byte, even invalid UTF-8, and needs no escaping.

// numberTag marks a user's JSON number, kept as it was written.
const numberTag = 0x61756469

// maxDepth leaves room for our own records around the deepest JSON that Go reads.
const maxDepth = 10100

type codec struct {
	encoder cbor.UserBufferEncMode
	decoder cbor.DecMode
	buffers sync.Pool
}

var sharedCodec = sync.OnceValue(func() *codec {
	tags := cbor.NewTagSet()
	required := cbor.TagOptions{EncTag: cbor.EncTagRequired, DecTag: cbor.DecTagRequired}
	if err := tags.Add(required, reflect.TypeFor[json.Number](), numberTag); err != nil {
		panic(err)
	}
	encoder, err := cbor.EncOptions{
		Time:          cbor.TimeRFC3339Nano,
		OmitEmpty:     cbor.OmitEmptyGoValue,
		NilContainers: cbor.NilContainerAsEmpty,
		NaNConvert:    cbor.NaNConvertReject,
		InfConvert:    cbor.InfConvertReject,
	}.UserBufferEncModeWithTags(tags)
	if err != nil {
		panic(err)
	}
	decoder, err := cbor.DecOptions{
		UTF8:              cbor.UTF8DecodeInvalid,
		DefaultMapType:    reflect.TypeFor[map[string]any](),
		FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
		MaxNestedLevels:   maxDepth,
		MaxArrayElements:  math.MaxInt32,
		MaxMapPairs:       math.MaxInt32,
	}.DecModeWithTags(tags)
	if err != nil {
		panic(err)
	}
	return &codec{encoder, decoder, sync.Pool{New: func() any { return new(bytes.Buffer) }}}
})

// Marshal encodes a value, leaving room for its checksum.
func Marshal(value any) ([]byte, error) {
	c := sharedCodec()
	buffer := c.buffers.Get().(*bytes.Buffer)
	defer c.buffers.Put(buffer)
	buffer.Reset()
	if err := c.encoder.MarshalToBuffer(value, buffer); err != nil {
		return nil, err
	}
	return append(make([]byte, 0, buffer.Len()+crc32.Size), buffer.Bytes()...), nil
}

// Unmarshal decodes a value, which shares no memory with data.
func Unmarshal(data []byte, into any) error { return sharedCodec().decoder.Unmarshal(data, into) }
