package metric

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
)

var listIndex = regexp.MustCompile(`\[(\d*|\*)\]`)

// Rules gives fields their metrics, by dotted path or by its last names.
type Rules map[string]Rule

// NewRules resolves a user's choice of metrics. List indexes in a path are dropped.
func NewRules(metrics map[string]eval.FieldMetric) (Rules, error) {
	rules := make(Rules, len(metrics))
	for _, field := range slices.Sorted(maps.Keys(metrics)) {
		rule, err := NewRule(metrics[field])
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field, err)
		}
		rules[WithoutIndexes(field)] = rule
	}
	return rules, nil
}

// WithoutIndexes is a path as it is for every item of its lists.
func WithoutIndexes(path string) string {
	return strings.TrimPrefix(listIndex.ReplaceAllString(path, ""), ".")
}

// Embeds reports whether any field is compared by meaning.
func (r Rules) Embeds() bool {
	for _, rule := range r {
		if rule.name == Embedding {
			return true
		}
	}
	return false
}

// Place is where a value stands in a document. The zero value is the top.
type Place struct {
	Path string
	// field is Path without indexes. rule is the field's own, else that of what holds it.
	field string
	rule  *Rule
	// trial marks a pairing that is only being weighed, which needs no paths and no order.
	trial bool
}

// Enter goes from an object to one of its keys.
func (r Rules) Enter(at Place, key string) Place {
	if !at.trial {
		at.Path = dotted(at.Path, key)
	}
	if len(r) == 0 {
		return at
	}
	at.field = dotted(at.field, key)
	for name, more := at.field, true; more; _, name, more = strings.Cut(name, ".") {
		if rule, ok := r[name]; ok {
			at.rule = new(rule)
			break
		}
	}
	return at
}

func dotted(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func (p Place) item(index int) Place {
	if !p.trial {
		p.Path += "[" + strconv.Itoa(index) + "]"
	}
	return p
}

// keys appends an object's keys to a buffer.
func (p Place) keys(buffer []string, object map[string]any) []string {
	for key := range object {
		buffer = append(buffer, key)
	}
	if !p.trial {
		slices.Sort(buffer)
	}
	return buffer
}

// FieldNames lists every name by which a rule could pick a field of a value.
func FieldNames(value any) []string {
	names := map[string]bool{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch v := value.(type) {
		case []any:
			for _, item := range v {
				visit(path, item)
			}
		case map[string]any:
			for key, inner := range v {
				for name, more := dotted(path, key), true; more; _, name, more = strings.Cut(name, ".") {
					names[name] = true
				}
				visit(dotted(path, key), inner)
			}
		}
	}
	visit("", value)
	return slices.Sorted(maps.Keys(names))
}

// LookUp also takes a key such as booking.time for the path that it spells.
func LookUp(object map[string]any, key string) any {
	value, found := object[key]
	if first, rest, dotted := strings.Cut(key, "."); !found && dotted {
		inner, _ := AsJSON(object[first]).(map[string]any)
		return LookUp(inner, rest)
	}
	return AsJSON(value)
}

// WithDottedKeys lets an expected key such as booking.time stand for the path that it spells.
func WithDottedKeys(given, want map[string]any) map[string]any {
	for key := range want {
		if !strings.Contains(key, ".") {
			continue
		}
		if value := LookUp(given, key); value != nil {
			given = maps.Clone(given)
			given[key] = value
		}
	}
	return given
}
