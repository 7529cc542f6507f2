package grid

import (
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
)

// Labels holds each conversation's labels by turn. A conversation that has any has been read.
type Labels map[eval.Key]map[int]eval.Label

// LabelKinds lists what label: accepts.
func LabelKinds() []string { return []string{"bad", "good", "note", "any", "none"} }

// UsesLabels reports whether the filter has a label: or category: term.
func (f *Filter) UsesLabels() bool { return len(f.labels)+len(f.categories) > 0 }

func (f *Filter) admitsLabels(labels map[int]eval.Label) bool {
	if !f.UsesLabels() || len(labels) == 0 && len(f.categories) == 0 && slices.Contains(f.labels, "none") {
		return true
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(labels)), f.matches)
}

func (f *Filter) matches(label eval.Label) bool {
	kinds := map[string]bool{"any": true, "good": label.Good(), "bad": label.Bad(), "note": label.Remarks() != ""}
	hasKind := slices.ContainsFunc(f.labels, func(kind string) bool { return kinds[kind] })
	hasCategory := slices.ContainsFunc(f.categories, func(name string) bool { return strings.Contains(strings.ToLower(label.Category), name) })
	return (hasKind || len(f.labels) == 0) && (hasCategory || len(f.categories) == 0)
}

// FindLabel gives the first of a script's labels that a filter asks for, by its terms or by the words of its note.
func (g *Grid) FindLabel(f *Filter, row *Row) (hit Hit, found bool) {
	if f.Text == "" && !f.UsesLabels() {
		return hit, false
	}
	for i := range row.Outcomes {
		key := row.Outcomes[i].Key
		if len(f.targets) > 0 && !holds(f.targets, key.Target) {
			continue
		}
		for _, turn := range slices.Sorted(maps.Keys(g.Labels[key])) {
			label := g.Labels[key][turn]
			if f.matches(label) && hasWords(label.Remarks(), f.Text) {
				return Hit{key, turn}, true
			}
		}
	}
	return hit, false
}

func hasWords(text, words string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(text, word) })
}

// Marked says whether any of a script's conversations has a label, and whether one has a good or a bad verdict.
func (g *Grid) Marked(row *Row) (read, good, bad bool) {
	for i := range row.Outcomes {
		for _, label := range g.Labels[row.Outcomes[i].Key] {
			read, good, bad = true, good || label.Good(), bad || label.Bad()
		}
	}
	return read, good, bad
}
