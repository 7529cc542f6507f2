package secret

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/walk"
)

// What eval.Turn.Masks says of a label, unless it gives a checksum.
const (
	// verbatim text was said just so, and hides nothing.
	verbatim = "verbatim"
	// hidden text cannot be put back as it was: its secret is not the suite's, or came escaped.
	hidden = "hidden"
	// unrecorded marks a label in a turn that was stored without Masks. It may stand for several values.
	unrecorded = "unrecorded"
)

var labelPattern = regexp.MustCompile(`\$\{[^${}\s"\\]{1,100}\}`)

// said is the part of a turn that checks read.
type said struct {
	UserMessage string
	Reply       eval.Reply
}

func saidIn(t *eval.Turn) said {
	s := said{t.UserMessage, t.Reply}
	s.Reply.Exchanges = nil
	return s
}

func eachText(value any, do func(text string)) {
	see := func(text string) string { do(text); return text }
	walk.Edit(value, rewriter{text: see, json: see}.visit)
}

// labelsIn counts each ${NAME} within a value.
func labelsIn(value any) (counts map[string]int) {
	eachText(value, func(text string) {
		if !strings.Contains(text, "${") {
			return
		}
		for _, label := range labelPattern.FindAllString(text, -1) {
			if counts == nil {
				counts = map[string]int{}
			}
			counts[label]++
		}
	})
	return counts
}

// checksum has 12 bits: enough to notice that a variable has changed, too few to confirm a guess at it.
func checksum(value string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(value)))[:3] }

// describeMasks says what each label in a masked turn is. What the original turn's Masks say stays.
func (s *Set) describeMasks(original, masked *eval.Turn) map[string]string {
	after := labelsIn(saidIn(masked))
	if after == nil {
		return original.Masks
	}
	before, masks, values := labelsIn(saidIn(original)), map[string]string{}, map[string]string{}
	for label, count := range after {
		masks[label] = verbatim
		if count != before[label] {
			masks[label], values[label] = hidden, s.valueOf(label)
		}
	}
	if len(values) > 0 && reflect.DeepEqual(fillIn(saidIn(masked), values), saidIn(original)) {
		for label, value := range values {
			if known, _ := s.variable(label); known != "" {
				masks[label] = checksum(value)
			}
		}
	}
	maps.Copy(masks, original.Masks)
	return masks
}

func (s *Set) valueOf(label string) (value string) {
	for known := range s.all {
		if known.label == label {
			return known.value
		}
	}
	return ""
}

// variable looks a label up among the suite's own secrets, which alone a stored session can get back.
func (s *Set) variable(label string) (value string, named bool) {
	for ; s != nil && !named; s = s.parent {
		value, named = s.variables[label]
	}
	return value, named
}

// Restore gives a stored turn the suite's own secrets back where they are still the same, so that it
// is scored as it came. The Masks of the result list only the labels that could not be restored.
func (s *Set) Restore(t eval.Turn) eval.Turn {
	stored, labels := t.Masks, labelsIn(saidIn(&t))
	t.Masks = nil
	if labels == nil {
		return t
	}
	values := map[string]string{}
	for label := range labels {
		value, named := s.variable(label)
		note := stored[label]
		if note == "" {
			note = unrecorded
		}
		switch {
		case note == verbatim, note == unrecorded && !named && !looksMasked(label):
		case value != "" && (note == unrecorded || note == checksum(value)):
			values[label] = value
		case t.Masks == nil:
			t.Masks = map[string]string{label: note}
		default:
			t.Masks[label] = note
		}
	}
	restored := fillIn(saidIn(&t), values)
	restored.Reply.Exchanges = t.Exchanges
	t.UserMessage, t.Reply = restored.UserMessage, restored.Reply
	return t
}

func looksMasked(label string) bool {
	return Named(label) || label == Label(Cookie) || label == Label(basicAuth)
}

// UnmaskFrom puts back, in text that a model wrote, the secrets that were masked in what it was shown.
func (s *Set) UnmaskFrom(original any, text string) string {
	values := map[string]string{}
	for label := range labelsIn(text) {
		if value := s.valueOf(label); value != "" && Occurs(value, original) {
			values[label] = value
		}
	}
	return fillIn(text, values)
}

func fillIn[T any](masked T, values map[string]string) T {
	if len(values) == 0 {
		return masked
	}
	return walk.Edit(masked, filler(values).visit)
}

// filler puts values in place of their labels.
func filler(values map[string]string) rewriter {
	var plain, escaped []string
	for label, value := range values {
		plain, escaped = append(plain, label, value), append(escaped, label, jsonEscaped(value))
	}
	return rewriter{text: strings.NewReplacer(plain...).Replace, json: strings.NewReplacer(escaped...).Replace}
}

func jsonEscaped(text string) string {
	quoted, _ := placeholder.AppendJSON(nil, text) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}

// Occurs reports whether any text within a value holds a secret.
func Occurs(secret string, within any) (found bool) {
	set := (*Set)(nil).With(secret)
	eachText(within, func(text string) { found = found || set.Mask(text) != text })
	return found
}

// Hides reports whether a turn's Masks say that it lacks something that was said.
func Hides(masks map[string]string) bool {
	for _, note := range masks {
		if note != verbatim {
			return true
		}
	}
	return false
}

// FirstLabel returns one of the labels in masks that occurs within a value, or "". Unique
// means that each of those stands for one value only, so that a model can still tell them apart.
func FirstLabel(masks map[string]string, within any) (first string, unique bool) {
	unique = true
	for _, label := range slices.Backward(slices.Sorted(maps.Keys(labelsIn(within)))) {
		if note, listed := masks[label]; listed {
			first, unique = label, unique && note != unrecorded
		}
	}
	return first, unique
}

// Asked reports whether a stored turn's message is this one, even if a secret in it is no longer known.
func (s *Set) Asked(message string, stored *eval.Turn) bool {
	if message == stored.UserMessage || s.Mask(message) == stored.UserMessage {
		return true
	}
	var labels []string
	pattern := regexp.QuoteMeta(stored.UserMessage)
	for _, label := range labelPattern.FindAllString(stored.UserMessage, -1) {
		if note := stored.Masks[label]; note != "" && note != verbatim {
			labels, pattern = append(labels, label), strings.Replace(pattern, regexp.QuoteMeta(label), `(.+?)`, 1)
		}
	}
	compiled, err := regexp.Compile(`(?s)^` + pattern + `$`)
	if err != nil {
		return false
	}
	values := compiled.FindStringSubmatch(message)
	for i, label := range labels {
		if values == nil || checksum(values[i+1]) != stored.Masks[label] {
			return false
		}
	}
	return len(labels) > 0
}
