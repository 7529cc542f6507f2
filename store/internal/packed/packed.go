// Package packed holds the two lists that a screen needs whole, outcomes and
// the index of scripts, in a form that reads ten times faster than named fields.
package packed

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

var errMalformed = errors.New("a packed list is malformed")

type writer struct{ data []byte }

func (w *writer) uint(n uint64) { w.data = binary.AppendUvarint(w.data, n) }
func (w *writer) int(n int)     { w.uint(uint64(n)) }

// float reverses the bytes, which makes round numbers short.
func (w *writer) float(f float64) { w.uint(bits.ReverseBytes64(math.Float64bits(f))) }

func (w *writer) bool(b bool) {
	if b {
		w.uint(1)
	} else {
		w.uint(0)
	}
}

func (w *writer) text(s string) {
	w.int(len(s))
	w.data = append(w.data, s...)
}

func (w *writer) texts(list []string) {
	w.int(len(list))
	for _, s := range list {
		w.text(s)
	}
}

// reader cuts all its texts from one copy of the data. After a fault it gives zeros.
type reader struct {
	data []byte
	copy string
	at   int
	err  error
}

func newReader(data []byte) *reader { return &reader{data: data, copy: string(data)} }

func (r *reader) more() bool { return r.at < len(r.data) }

func (r *reader) fail() int {
	r.at, r.err = len(r.data), errMalformed
	return 0
}

func (r *reader) uint() uint64 {
	n, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 {
		return uint64(r.fail())
	}
	r.at += size
	return n
}

func (r *reader) int() int       { return int(r.uint()) }
func (r *reader) bool() bool     { return r.uint() != 0 }
func (r *reader) float() float64 { return math.Float64frombits(bits.ReverseBytes64(r.uint())) }

// length reads a count of things that take at least a byte each.
func (r *reader) length() int {
	n := r.uint()
	if n > uint64(len(r.data)-r.at) {
		return r.fail()
	}
	return int(n)
}

func (r *reader) text() string {
	n := r.length()
	r.at += n
	return r.copy[r.at-n : r.at]
}

func (r *reader) texts() []string {
	n := r.length()
	if n == 0 {
		return nil
	}
	list := make([]string, n)
	for i := range list {
		list[i] = r.text()
	}
	return list
}
