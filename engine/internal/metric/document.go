package metric

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
)

// Statuses of a leaf that only one document has.
const (
	Missing eval.Status = eval.FieldMissing
	Extra   eval.Status = eval.FieldExtra
)

// maxSteps bounds the work on one document, which grows with the square of a
// list's length. A step is about one plain comparison of two short values.
const maxSteps = 20_000_000

// Leaf is the verdict on one single value. Its status may also be Missing or Extra.
type Leaf struct {
	Path string
	Match
	Expected, Actual any
	// NewKey marks an extra value under a key that the reference does not have.
	NewKey bool
}

// Field describes the leaf for people.
func (l Leaf) Field() eval.Field {
	field := eval.Field{Path: l.Path, Status: string(l.Status), Value: l.Value}
	switch l.Status {
	case Missing:
		field.Expected = Shown(l.Expected)
		field.Reason = "missing; expected " + field.Expected
	case Extra:
		field.Actual = Shown(l.Actual)
		field.Reason = "not expected; got " + field.Actual
	default:
		field.Expected, field.Actual, field.Reason = Shown(l.Expected), Shown(l.Actual), l.Explained(l.Actual, l.Expected)
	}
	return field
}

// Leaves is the comparison of two documents.
type Leaves []Leaf

// Count counts the leaves that have a status.
func (leaves Leaves) Count(status eval.Status) int {
	n := 0
	for i := range leaves {
		if leaves[i].Status == status {
			n++
		}
	}
	return n
}

// Quality is the share of generated values that are right, of reference values that were given, and their F1.
func (leaves Leaves) Quality() (precision, recall, f1 float64) {
	passed := leaves.Count(eval.Passed)
	if passed == 0 && len(leaves) > 0 {
		return 0, 0, 0
	}
	precision, recall = share(passed, len(leaves)-leaves.Count(Missing)), share(passed, len(leaves)-leaves.Count(Extra))
	return precision, recall, F1(precision, recall)
}

// Compare walks two JSON values side by side. Null is the same as no value, and lists have no order
// unless their metric is exact_match.
func (r Rules) Compare(at Place, reference, generated any, embed Embedder) (Leaves, error) {
	return (&walk{rules: r, embed: embed}).run(at, reference, generated)
}

// Differences lists where generated departs from reference. It may have further keys at any depth,
// but a list must have the same items in the same order.
func (r Rules) Differences(reference, generated any, embed Embedder) (Leaves, error) {
	leaves, err := (&walk{rules: r, embed: embed, inOrder: true}).run(Place{}, reference, generated)
	return slices.DeleteFunc(leaves, func(leaf Leaf) bool { return leaf.NewKey || leaf.Status == eval.Passed }), err
}

// Holds reports whether arguments have the wanted ones, as Differences has it, and each to the letter.
// It is for what stands in for a tool, to which "ab1" is not "AB1", nor 1 "1".
func Holds(wanted, arguments map[string]any) bool {
	leaves, err := (&walk{inOrder: true}).run(Place{}, wanted, WithDottedKeys(arguments, wanted))
	return err == nil && !slices.ContainsFunc(leaves, func(leaf Leaf) bool {
		_, isObject := leaf.Expected.(map[string]any) // one with no values to compare
		same := leaf.Status == eval.Passed && (isObject || SameJSON(leaf.Expected, leaf.Actual))
		return !same && !leaf.NewKey
	})
}

func (w *walk) run(at Place, reference, generated any) (Leaves, error) {
	w.values(at, reference, generated)
	if w.steps > maxSteps {
		return nil, fmt.Errorf("%w: too many list items differ to try every pairing; compare fewer at a time, or with a simpler metric", ErrTooLarge)
	}
	return w.leaves, nil
}

type walk struct {
	rules  Rules
	embed  Embedder
	leaves Leaves
	steps  int
	// inOrder holds every list to its order.
	inOrder bool
}

func (w *walk) values(at Place, reference, generated any) {
	w.steps++
	if w.steps > maxSteps {
		return
	}
	reference, generated = AsJSON(reference), AsJSON(generated)
	switch {
	case reference == nil && generated == nil:
		w.add(at, agree(""), nil, nil)
	case reference == nil:
		w.oneSided(at, generated, Leaf{Match: Match{Status: Extra, Cause: CauseUnexpected}})
	case generated == nil:
		w.oneSided(at, reference, Leaf{Match: Match{Status: Missing, Cause: CauseMissing}})
	case Shape(reference) != Shape(generated):
		w.oneSided(at, reference, Leaf{Match: Match{Status: Missing, Cause: CauseWrongType}})
		w.oneSided(at, generated, Leaf{Match: Match{Status: Extra, Cause: CauseWrongType}})
	default:
		w.alike(at, reference, generated)
	}
}

// Shape says in words what kind of JSON value this is.
func Shape(value any) string {
	switch AsJSON(value).(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	}
	return "a single value"
}

// alike compares values of one shape.
func (w *walk) alike(at Place, reference, generated any) {
	before := len(w.leaves)
	switch want := reference.(type) {
	case map[string]any:
		w.objects(at, want, generated.(map[string]any))
	case []any:
		w.lists(at, want, generated.([]any))
	default:
		rule := Rule{name: Default}
		if at.rule != nil {
			rule = *at.rule
		}
		w.steps += rule.effort(len(TextOf(generated)), len(TextOf(reference)))
		w.add(at, rule.Field(generated, reference, w.embed), reference, generated)
	}
	if bothEmpty := len(w.leaves) == before; bothEmpty && (at.Path != "" || at.trial) {
		w.add(at, agree(""), reference, generated)
	}
}

func (w *walk) add(at Place, match Match, expected, actual any) {
	w.leaves = append(w.leaves, Leaf{Path: at.Path, Match: match, Expected: expected, Actual: actual})
}

func (w *walk) objects(at Place, reference, generated map[string]any) {
	var buffer [16]string
	for _, key := range at.keys(buffer[:0], reference) {
		w.values(w.rules.Enter(at, key), reference[key], generated[key])
	}
	// An empty object would otherwise allow anything. It says that nothing is there.
	// In a call's list it only holds an item's place, as import writes it for an item that is all free text.
	holdsPlace := w.inOrder && strings.HasSuffix(at.Path, "]")
	allowsMore := len(reference) > 0 || at.Path == "" || holdsPlace
	for _, key := range at.keys(buffer[:0], generated) {
		if _, known := reference[key]; !known && generated[key] != nil {
			w.oneSided(w.rules.Enter(at, key), generated[key], Leaf{Match: Match{Status: Extra, Cause: CauseUnexpected}, NewKey: allowsMore})
		}
	}
}

// SortedKeys lists an object's keys in order.
func SortedKeys(object map[string]any) []string {
	return Place{}.keys(make([]string, 0, len(object)), object)
}

// oneSided reports every leaf of a value that has no counterpart. A value that holds nothing is itself a leaf.
func (w *walk) oneSided(at Place, value any, leaf Leaf) {
	w.steps++
	before := len(w.leaves)
	switch v := AsJSON(value).(type) {
	case map[string]any:
		for _, key := range SortedKeys(v) {
			if v[key] != nil {
				w.oneSided(w.rules.Enter(at, key), v[key], leaf)
			}
		}
	case []any:
		for i, item := range v {
			w.oneSided(at.item(i), item, leaf)
		}
	}
	if len(w.leaves) > before {
		return
	}
	leaf.Path = at.Path
	if leaf.Status == Missing {
		leaf.Expected = value
	} else {
		leaf.Actual = value
	}
	w.leaves = append(w.leaves, leaf)
}
