package widget

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// wordEnds are the characters that part the words of a name.
const wordEnds = " -_/:,="

// leastPart is the room that each part of a name needs, if the parts are to be clipped one by one.
const leastPart = 5

// Distinct clips names to a width, and keeps what tells each from the others.
func Distinct(names []string, width int) []string {
	if !slices.ContainsFunc(names, func(name string) bool { return Width(name) > width }) {
		return slices.Clone(names)
	}
	for _, joint := range []string{" · ", "+"} {
		joined := slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, joint) })
		if joined && width >= 2*leastPart+Width(joint) {
			return byParts(names, joint, width)
		}
	}
	shared := names[0]
	for _, name := range names {
		shared = sharedStart(shared, name)
	}
	cut := strings.LastIndexAny(shared, wordEnds) + 1
	differ := slices.ContainsFunc(names, func(name string) bool { return name != shared })
	if cut < leastPart || !differ || width <= leastPart {
		return clipEnds(names, width)
	}
	rests := make([]string, len(names)) // the words with which every name starts say least
	for i, name := range names {
		rests[i] = name[cut:]
	}
	short := clipEnds(rests, width-1)
	for i := range short {
		short[i] = "…" + short[i]
	}
	return short
}

// byParts clips names of two parts, such as a matrix's "gpt-5.4-mini+terse", so that some of each part stays.
func byParts(names []string, joint string, width int) []string {
	firsts, seconds := make([]string, len(names)), make([]string, len(names))
	first, second := 0, 0
	for i, name := range names {
		firsts[i], seconds[i], _ = strings.Cut(name, joint)
		first, second = max(first, Width(firsts[i])), max(second, Width(seconds[i]))
	}
	room := width - Width(joint)
	first = min(first, max(room-second, room/2))
	short, starts := Distinct(firsts, width), Distinct(firsts, first)
	ends := map[int][]string{} // by the room that a name's start leaves
	for i, name := range names {
		switch left := room - Width(starts[i]); {
		case Width(name) <= width:
			short[i] = name
		case name != firsts[i]:
			if ends[left] == nil {
				ends[left] = Distinct(seconds, left)
			}
			short[i] = starts[i] + joint + ends[left][i]
		}
	}
	return short
}

// clipEnds cuts the end off each name. Names that would then look alike lose the start that they share instead.
func clipEnds(names []string, width int) []string {
	short := make([]string, len(names))
	alike := map[string][]int{}
	for i, name := range names {
		short[i] = Clip(name, width)
		if short[i] != name {
			alike[short[i]] = append(alike[short[i]], i)
		}
	}
	for _, places := range alike {
		shared, longest := names[places[0]], 0
		for _, i := range places {
			shared, longest = sharedStart(shared, names[i]), max(longest, len(names[i]))
		}
		if len(shared) == longest || width < 3 {
			continue
		}
		rests, widest := make([]string, len(places)), 0
		cut := cutPoint(shared, width)
		for n, i := range places {
			rests[n] = names[i][cut:]
			widest = max(widest, Width(rests[n]))
		}
		start := ansi.Truncate(shared[:cut], max(width-1-widest, 0), "") + "…"
		if cut > 0 {
			for n, rest := range clipEnds(rests, width-Width(start)) {
				short[places[n]] = start + rest
			}
		}
	}
	return short
}

// ClipMiddle clips a name that stands alone. Both ends stay, as either may be what tells it from others.
func ClipMiddle(name string, width int) string {
	over := Width(name) - width
	if over <= 0 || width < 3 {
		return Clip(name, width)
	}
	start := (width - 1) / 2
	return Clip(ansi.Truncate(name, start, "")+"…"+ansi.TruncateLeft(name, start+over+1, ""), width)
}

// Names is Distinct for a long list: it is worked out once for a width, and only if a name in view is too long.
// Make a new one when the list changes.
type Names struct {
	short []string
	width int
}

// Clip gives name i of count.
func (n *Names) Clip(i, count, width int, name func(i int) string) string {
	if whole := name(i); Width(whole) <= width {
		return whole
	}
	if n.width != width || len(n.short) != count {
		all := make([]string, count)
		for i := range all {
			all[i] = name(i)
		}
		n.short, n.width = Distinct(all, width), width
	}
	return n.short[i]
}

func sharedStart(a, b string) string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return a[:n]
}

// cutPoint keeps the word in which the names part, where there is room for it.
func cutPoint(shared string, width int) int {
	if word := strings.LastIndexAny(shared, wordEnds) + 1; word > 0 && len(shared)-word < width/2 {
		return word
	}
	return len(shared)
}
