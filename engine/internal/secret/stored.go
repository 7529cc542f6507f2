package secret

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/walk"
)

// MaskSuite returns a suite as it may be stored. Its Origin.Masks say what RestoreSuite needs to undo that.
func MaskSuite(s eval.Suite) eval.Suite {
	secrets := Of(&s)
	if secrets.Empty() {
		return s
	}
	if secrets.partial {
		s = withoutFurtherCredentials(s, secrets)
	}
	taken, found := map[string]bool{}, len(secrets.short) > 0
	eachInSuite(s, func(text string) {
		found = found || secrets.Mask(text) != text
		if strings.Contains(text, "${") {
			for _, label := range labelPattern.FindAllString(text, -1) {
				taken[label] = true
			}
		}
	})
	if !found {
		return s
	}
	m := suiteMasker{secrets: secrets.relabelled(taken), masks: map[string]eval.Mask{}}
	masked := editSuite(s, m.rewriterAt)
	masked.Origin.Masks = slices.Clone(s.Origin.Masks)
	for _, label := range slices.Sorted(maps.Keys(m.masks)) {
		masked.Origin.Masks = append(masked.Origin.Masks, m.masks[label])
	}
	return masked
}

// withoutFurtherCredentials masks for good what is beyond mostInScripts. So many could not be told apart by their checksums.
func withoutFurtherCredentials(s eval.Suite, known *Set) eval.Suite {
	s.Scripts = slices.Clone(s.Scripts)
	masks := map[string]eval.Mask{}
	for i := range s.Scripts {
		own := known.withTypedIn(&s.Scripts[i])
		own.parent = nil
		if !own.Empty() {
			s.Scripts[i] = suiteMasker{secrets: own, masks: masks}.script(s.Scripts[i])
		}
	}
	for _, label := range slices.Sorted(maps.Keys(masks)) {
		s.Origin.Masks = append(slices.Clip(s.Origin.Masks), eval.Mask{Label: label})
	}
	return s
}

// editSuite rewrites the text of a suite, but not what its parts and its files are found by.
func editSuite(s eval.Suite, rewriterAt func(walk.Field) rewriter) eval.Suite {
	edited := walk.Edit(s, func(at walk.Field, value reflect.Value) (reflect.Value, bool) {
		if at.Holds == walk.File || at.Holds == walk.Place || at.Holds == walk.Variable || value.Type() == reflect.TypeFor[[]eval.Literal]() {
			return reflect.Value{}, false
		}
		return rewriterAt(at).visit(at, value)
	})
	// Conversations name these in their keys. The loader has masked the ids that it made.
	// Where a name has changed, its list is a copy, so the original is not written to.
	for i := range edited.Scripts {
		if edited.Scripts[i].ID != s.Scripts[i].ID {
			edited.Scripts[i].ID = s.Scripts[i].ID
		}
	}
	for i := range edited.Targets {
		if edited.Targets[i].Name != s.Targets[i].Name {
			edited.Targets[i].Name = s.Targets[i].Name
		}
	}
	for i := range edited.Rules {
		if !slices.Equal(edited.Rules[i].Targets, s.Rules[i].Targets) {
			edited.Rules[i].Targets = s.Rules[i].Targets
		}
	}
	return edited
}

func eachInSuite(s eval.Suite, do func(text string)) {
	see := func(text string) string { do(text); return text }
	editSuite(s, func(walk.Field) rewriter { return rewriter{text: see, json: see} })
}

// relabelled gives each entry a label of its own that is not taken, so that a label in a stored suite has one meaning.
func (s *Set) relabelled(taken map[string]bool) *Set {
	relabel := func(entries []entry) []entry {
		entries = slices.Clone(entries)
		for i := range entries {
			entries[i].label = labelPattern.ReplaceAllStringFunc(entries[i].label, func(label string) string {
				label = labelNotIn(taken, nameOf(label))
				taken[label] = true
				return label
			})
		}
		return entries
	}
	short := relabel(s.short)
	return &Set{entries: relabel(s.entries), short: short}
}

// nameOf gives the NAME of the ${NAME} in a label.
func nameOf(label string) string {
	return strings.Trim(labelPattern.FindString(label), "${}")
}

type suiteMasker struct {
	secrets *Set
	masks   map[string]eval.Mask
}

func (m suiteMasker) script(script eval.Script) eval.Script {
	return editSuite(eval.Suite{Scripts: []eval.Script{script}}, m.rewriterAt).Scripts[0]
}

func (m suiteMasker) rewriterAt(at walk.Field) rewriter {
	holdsValues := slices.Contains([]string{"args", "parameters", "request_payload"}, at.Name) || at.Holds == walk.Secret || at.Holds == walk.Template
	return rewriter{
		text: func(text string) string {
			for i := 0; holdsValues && i < len(m.secrets.short); i++ {
				if known := &m.secrets.short[i]; known.value == text {
					m.note(known, true)
					return known.label
				}
			}
			return m.noted(text, m.secrets.Mask(text), false)
		},
		json: func(document string) string { return m.noted(document, m.secrets.maskJSON(document), true) },
	}
}

// noted records the labels of a masked text, and whether putting their values back gives the text again.
func (m suiteMasker) noted(text, masked string, isJSON bool) string {
	if masked == text {
		return text
	}
	var used []*entry
	values := map[string]string{}
	for known := range m.secrets.all {
		if strings.Contains(masked, known.label) {
			used = append(used, known)
			values[known.label] = known.value
		}
	}
	fill := filler(values).text
	if isJSON {
		fill = filler(values).json
	}
	exact := fill(masked) == text
	for _, known := range used {
		m.note(known, exact)
	}
	return masked
}

func (m suiteMasker) note(known *entry, exact bool) {
	mask, noted := m.masks[known.label]
	if !noted {
		mask = eval.Mask{Label: known.label, Variable: known.variable, Checksum: checksum(known.value)}
	}
	if !exact {
		mask.Checksum = ""
	}
	m.masks[known.label] = mask
}

// RestoreSuite undoes MaskSuite for the secrets that are still the same. The others stay in Origin.Masks.
// Reread gives the suite as its files have it now, for the credentials that are typed there. It may be nil.
func RestoreSuite(s eval.Suite, reread func() *eval.Suite) eval.Suite {
	if len(s.Origin.Masks) == 0 {
		return s
	}
	var typed *Set
	var missing []eval.Mask
	values := map[string]string{}
	for _, mask := range s.Origin.Masks {
		var source *Set
		switch {
		case mask.Variable != "":
			source = inVariable(&s, mask.Variable)
		case typed == nil && reread != nil:
			typed = Of(reread())
			source = typed
		default:
			source = typed
		}
		if value, found := source.valueFor(mask); found {
			values[mask.Label] = value
		} else {
			missing = append(missing, mask)
		}
	}
	fill := filler(values)
	restored := editSuite(s, func(walk.Field) rewriter { return fill })
	restored.Origin.Masks = missing
	return restored
}

// inVariable holds every secret that a variable can give.
func inVariable(s *eval.Suite, name string) *Set {
	c := collector{suite: s, set: &Set{variables: map[string]string{}}}
	value, _ := s.Lookup(name)
	c.variable(name)
	c.unused(name, value)
	c.set.fromVariable(name, func() { c.set.addPassword(value) })
	for _, file := range s.Origin.EnvFiles {
		c.unused(name, c.envFile(file)[name])
	}
	return c.set
}

// valueFor finds the one secret that fits a mask.
func (s *Set) valueFor(mask eval.Mask) (value string, found bool) {
	if s == nil {
		return "", false
	}
	for _, known := range slices.Concat(s.entries, s.short) {
		// A variable's secret never fills a mask that does not name it, as only those show in the trust prompt.
		if known.variable != mask.Variable || checksum(known.value) != mask.Checksum {
			continue
		}
		if mask.Variable == "" && unnumbered(known.label) != unnumbered(mask.Label) {
			continue
		}
		if found && value != known.value {
			return "", false
		}
		value, found = known.value, true
	}
	return value, found
}

func unnumbered(label string) string { return strings.TrimRight(nameOf(label), "_0123456789") }

// Missing says which secrets a stored suite lacks, without which it would not be played or scored as it was.
func Missing(s eval.Suite, scoreOnly bool) error {
	if len(s.Origin.Masks) == 0 {
		return nil
	}
	needed := map[string]bool{}
	eachInSuite(partsInUse(s, scoreOnly), func(text string) {
		for _, mask := range s.Origin.Masks {
			needed[mask.Label] = needed[mask.Label] || strings.Contains(text, mask.Label)
		}
	})
	var problems []error
	for _, mask := range s.Origin.Masks {
		if needed[mask.Label] {
			problems = append(problems, missingError(mask))
		}
	}
	return errors.Join(problems...)
}

// partsInUse leaves out what only describes a suite. Scoring needs no target either, and stored turns say themselves what they hide.
func partsInUse(s eval.Suite, scoreOnly bool) eval.Suite {
	used := eval.Suite{Targets: s.Targets, Scripts: s.Scripts, Rules: s.Rules}
	if !scoreOnly {
		return used
	}
	used.Targets, used.Scripts = nil, slices.Clone(s.Scripts)
	for i := range used.Scripts {
		script := &used.Scripts[i]
		script.ToolResults = nil
		script.ReplaceResults = nil
		script.Interactions = slices.Clone(script.Interactions)
		for j := range script.Interactions {
			turn := &script.Interactions[j]
			turn.UserMessage, turn.Recorded, turn.RequestPayload = "", nil, nil
		}
	}
	return used
}

func missingError(mask eval.Mask) error {
	const again = "run the suite's files again"
	label := Label(nameOf(mask.Label))
	switch {
	case mask.Checksum == "":
		return fmt.Errorf("the stored suite has %s in place of a secret that cannot be put back as it was written; %s", label, again)
	case mask.Variable == "":
		return fmt.Errorf("the stored suite needs the secret %s, which was typed into its files and is no longer there; put it back, or %s", label, again)
	}
	return fmt.Errorf("the stored suite needs the secret that %s held, and that variable is unset or has changed; set it as it was, or %s", mask.Variable, again)
}

// JoinMasks gives the masks of a suite that is made of parts. A label that stands for two values cannot be restored.
func JoinMasks(a, b []eval.Mask) []eval.Mask {
	joined := slices.Clone(a)
	for _, mask := range b {
		at := slices.IndexFunc(joined, func(other eval.Mask) bool { return other.Label == mask.Label })
		if at < 0 {
			joined = append(joined, mask)
		} else if joined[at] != mask {
			joined[at].Checksum = ""
		}
	}
	return joined
}
