// Package delta describes a text by what it shares with an earlier one. Each request
// and each judge's prompt repeats the conversation so far, which is thus stored once.
package delta

import (
	"errors"
	"strings"
	"unicode/utf8"

	"audition/engine/eval"
)

// MinLength is the length under which a text is not worth describing, or searching.
const MinLength = 256

// block is the shortest run that is looked for in the middle of a text.
const block = 32

// Delta makes a text out of a base.
type Delta struct {
	// Fence replaces the base's fence before anything is copied.
	Fence  string  `json:"fence,omitempty"`
	Pieces []Piece `json:"pieces"`
}

// Piece is new text, followed by Length bytes of the base from Offset.
type Piece struct {
	Text   string `json:"text,omitempty"`
	Offset int    `json:"offset,omitempty"`
	Length int    `json:"length,omitempty"`
}

func withFence(base, fence string) string {
	if old := eval.FenceOf(base); old != "" && old != fence {
		return strings.ReplaceAll(base, old, fence)
	}
	return base
}

// Make describes text, and reports whether that saves room. It never cuts a character in two.
func Make(base, text string) (d Delta, saves bool) {
	if fence := eval.FenceOf(text); fence != "" {
		d.Fence, base = fence, withFence(base, fence)
	}
	// done is the length of the text that has pieces. They copy no more than the base's length in all.
	done, budget := 0, len(base)
	share := func(at, offset, length int) {
		for length > 0 && !utf8.RuneStart(text[at]) {
			at, offset, length = at+1, offset+1, length-1
		}
		length = min(length, budget)
		for length > 0 && at+length < len(text) && !utf8.RuneStart(text[at+length]) {
			length--
		}
		if length >= block/2 {
			d.Pieces = append(d.Pieces, Piece{text[done:at], offset, length})
			done, budget = at+length, budget-length
		}
	}

	head := commonPrefix(base, text)
	tail := commonSuffix(base[head:], text[head:])
	share(0, 0, head)
	if end := len(text) - tail; min(end, len(base)-tail)-head >= MinLength {
		offsets := blocksOf(base, head, len(base)-tail)
		for at := head; at+block <= end; at++ {
			if offset, found := offsets[text[at:at+block]]; found {
				before, after := commonSuffix(base[:offset], text[done:at]), commonPrefix(base[offset:], text[at:end])
				share(at-before, offset-before, before+after)
				at += after - 1
			}
		}
	}
	share(len(text)-tail, len(base)-tail, tail)
	if done < len(text) {
		d.Pieces = append(d.Pieces, Piece{Text: text[done:]})
	}
	return d, len(base)-budget > (len(d.Pieces)+2)*block
}

// blocksOf gives the first offset of each block in a part of the base.
func blocksOf(base string, from, to int) map[string]int {
	offsets := make(map[string]int, (to-from)/block)
	for offset := to - block; offset >= from; offset -= block {
		offsets[base[offset:offset+block]] = offset
	}
	return offsets
}

func commonPrefix(a, b string) (n int) {
	limit := min(len(a), len(b))
	for n+block <= limit && a[n:n+block] == b[n:n+block] {
		n += block
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// ErrMisfit means that a delta was not made from this base.
var ErrMisfit = errors.New("a trace does not fit the one that it continues")

// Apply returns the text that the delta was made from.
func (d Delta) Apply(base string) (string, error) {
	if d.Fence != "" {
		if eval.FenceOf("</tag"+d.Fence) != d.Fence {
			return "", ErrMisfit
		}
		base = withFence(base, d.Fence)
	}
	parts, budget := make([]string, 0, 2*len(d.Pieces)), len(base)
	for _, p := range d.Pieces {
		if p.Offset < 0 || p.Length < 0 || p.Length > budget || p.Offset > len(base)-p.Length {
			return "", ErrMisfit
		}
		parts, budget = append(parts, p.Text, base[p.Offset:p.Offset+p.Length]), budget-p.Length
	}
	return strings.Join(parts, ""), nil
}
