package metric

import (
	"math/bits"
	"unicode/utf8"
)

const wordBits = 64

// pair is two sequences whose symbols are numbered from 0 to below alphabet, so that they can index tables.
type pair struct {
	a, b     []int32
	alphabet int
}

func characterPair(a, b string) pair {
	var beyondASCII map[rune]int32
	encode := func(text string) []int32 {
		symbols := []rune(text)
		for i, r := range symbols {
			if r >= utf8.RuneSelf {
				if beyondASCII == nil {
					beyondASCII = map[rune]int32{}
				}
				symbols[i] = utf8.RuneSelf + numbered(beyondASCII, r)
			}
		}
		return symbols
	}
	first, second := encode(a), encode(b)
	return pair{first, second, utf8.RuneSelf + len(beyondASCII)}
}

func wordPair(a, b string) pair {
	seen := map[string]int32{}
	encode := func(text string) (symbols []int32) {
		for _, word := range words(text) {
			symbols = append(symbols, numbered(seen, word))
		}
		return symbols
	}
	first, second := encode(a), encode(b)
	return pair{first, second, len(seen)}
}

func numbered[T comparable](seen map[T]int32, symbol T) int32 {
	number, ok := seen[symbol]
	if !ok {
		number = int32(len(seen))
		seen[symbol] = number
	}
	return number
}

func (p pair) longer() int { return max(len(p.a), len(p.b)) }

func (p pair) sharedPrefix() int {
	n := 0
	for n < len(p.a) && n < len(p.b) && p.a[n] == p.b[n] {
		n++
	}
	return n
}

// trimmed drops the shared start and end, which no edit touches.
func (p pair) trimmed() pair {
	n := p.sharedPrefix()
	p.a, p.b = p.a[n:], p.b[n:]
	for len(p.a) > 0 && len(p.b) > 0 && p.a[len(p.a)-1] == p.b[len(p.b)-1] {
		p.a, p.b = p.a[:len(p.a)-1], p.b[:len(p.b)-1]
	}
	return p
}

// eachBlock cuts a into blocks of one machine word, and gives each block's
// length and, by symbol, the positions at which it stands.
func (p pair) eachBlock(visit func(length int, positions []uint64)) {
	positions := make([]uint64, p.alphabet)
	for start := 0; start < len(p.a); start += wordBits {
		block := p.a[start:min(start+wordBits, len(p.a))]
		for i, symbol := range block {
			positions[symbol] |= 1 << i
		}
		visit(len(block), positions)
		for _, symbol := range block {
			positions[symbol] = 0
		}
	}
}

// editDistance is Levenshtein's, by Myers's bit-vector method: 64 rows of the
// table at a time, held as the differences between neighbouring cells.
func (p pair) editDistance() int {
	p = p.trimmed()
	const rise, fall = 1, 2
	edge := make([]uint8, len(p.b))
	for j := range edge {
		edge[j] = rise
	}
	p.eachBlock(func(length int, positions []uint64) {
		last := uint(length-1) % wordBits
		up, down := ^uint64(0), uint64(0)
		for j, symbol := range p.b {
			riseIn, fallIn := uint64(edge[j]&rise), uint64(edge[j]/fall)
			match := positions[symbol] | fallIn
			diagonal := (((match & up) + up) ^ up) | match | down
			rises, falls := down|^(diagonal|up), diagonal&up
			edge[j] = uint8(rises>>last&1)*rise | uint8(falls>>last&1)*fall
			rises, falls = rises<<1|riseIn, falls<<1|fallIn
			up, down = falls|^(diagonal|rises), rises&diagonal
		}
	})
	distance := len(p.a)
	for _, step := range edge {
		distance += int(step&rise) - int(step/fall)
	}
	return distance
}

// commonLength is the length of the longest common subsequence, by Hyyrö's bit-vector method.
func (p pair) commonLength() int {
	rest := p.trimmed()
	common := len(p.a) - len(rest.a)
	carries := make([]uint8, len(rest.b))
	rest.eachBlock(func(_ int, positions []uint64) {
		unused := ^uint64(0)
		for j, symbol := range rest.b {
			match := unused & positions[symbol]
			sum, carry := bits.Add64(unused, match, uint64(carries[j]))
			unused, carries[j] = sum|(unused-match), uint8(carry)
		}
		common += bits.OnesCount64(^unused)
	})
	return common
}
