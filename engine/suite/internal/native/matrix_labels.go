package native

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"audition/engine/suite/internal/doc"
)

// fitsAName is short, and needs no quotes in a shell or in --targets A,B.
func fitsAName(label string) bool {
	return utf8.RuneCountInString(label) <= 48 && nameLetters.MatchString(label)
}

// A count in this pattern would take milliseconds to compile at every start.
var nameLetters = regexp.MustCompile(`^[\pL\pN_.:/=@+-]+$`)

// labels gives a key's values the shortest labels that tell them apart, unless the user named them.
func labels(key string, values []*doc.Node, names []string) []string {
	labels := make([]string, len(values))
	for _, style := range labelStyles(key, values) {
		fit := true
		for i, value := range values {
			labels[i] = cmp.Or(names[i], style(value))
			fit = fit && (names[i] != "" || fitsAName(labels[i])) && !slices.Contains(labels[:i], labels[i])
		}
		if fit {
			return labels
		}
	}
	noun := key
	if key == "system" || key == "system_file" {
		noun = "prompt"
	}
	for i := range values {
		labels[i] = cmp.Or(names[i], noun+strconv.Itoa(i+1))
	}
	return labels
}

// labelStyles lists ways to label a value, the shortest first. A key that may hold a secret has none.
func labelStyles(key string, values []*doc.Node) []func(*doc.Node) string {
	whole := func(n *doc.Node) string { return n.Text }
	file := func(n *doc.Node) string { return filepath.ToSlash(n.Text) }
	stem := func(n *doc.Node) string { return strings.TrimSuffix(file(n), path.Ext(file(n))) }
	switch key {
	case "model", "use_model":
		return []func(*doc.Node) string{func(n *doc.Node) string { return path.Base(n.Text) }, whole}
	case "system_file":
		return []func(*doc.Node) string{
			func(n *doc.Node) string { return strings.TrimPrefix(path.Base(stem(n)), ".") },
			func(n *doc.Node) string { return path.Base(path.Dir(file(n))) },
			stem,
		}
	case "parameters":
		return []func(*doc.Node) string{func(n *doc.Node) string { return differingFields(n, values) }}
	case "provider", "api", "agent", "protocol", "tool_choice":
		return []func(*doc.Node) string{whole}
	case "max_steps", "stream", "timeout", "retries":
		return []func(*doc.Node) string{func(n *doc.Node) string { return key + "=" + n.Text }}
	}
	return nil
}

// differingFields writes the fields of a mapping that not all of the others share.
func differingFields(mapping *doc.Node, all []*doc.Node) string {
	var pairs []string
	for _, field := range mapping.Children() {
		if slices.ContainsFunc(all, func(other *doc.Node) bool { return other.Field(field.Key).Flat() != field.Flat() }) {
			pairs = append(pairs, field.Key+"="+field.Flat())
		}
	}
	return cmp.Or(strings.Join(pairs, "+"), "default")
}
