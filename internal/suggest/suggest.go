// Package suggest answers a misspelt name with the one that was probably meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxWord bounds the work on a word that cannot be a name anyway.
const maxWord = 256

// Nearest returns the name that word probably meant, or "" if none is near:
// the one that it is a typo of, or else one that it shortens or lengthens.
func Nearest(word string, names []string) string {
	const stem = 5
	if name := Typo(word, names); name != "" {
		return name
	}
	for _, name := range names {
		if shared := min(len(word), len(name)); shared >= stem && strings.EqualFold(word[:shared], name[:shared]) {
			return name
		}
	}
	return ""
}

// Typo returns the name that word is a typo of, in any letter case, or "". A typo is
// one edit in a short word and up to three in a long one, or two neighbours swapped.
func Typo(word string, names []string) string {
	if len(word) > maxWord {
		return ""
	}
	word = strings.ToLower(word)
	nearest, best := "", min(1+len(word)/5, 3)+1
	for _, name := range names {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(word, lower)
		if distance == 2 && swapped(word, lower) {
			distance = 1
		}
		if distance < best {
			nearest, best = name, distance
		}
	}
	return nearest
}

// swapped reports whether a is b with two neighbouring letters the wrong way round.
func swapped(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Advice offers the nearest name, or else lists the names.
func Advice(word string, names []string) string {
	const listed = 40
	switch nearest := Nearest(word, names); {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(names) == 0:
		return "there are none"
	case len(names) > listed:
		return fmt.Sprintf("use one of: %s, or %d more", strings.Join(names[:listed/4], ", "), len(names)-listed/4)
	default:
		return "use one of: " + strings.Join(names, ", ")
	}
}
