package offline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// essentials drops the words that change nothing: articles, "please", and the "at", "on" or "of" before a value.
func essentials(s sentence) sentence {
	var kept sentence
	for i, t := range s {
		var next token
		if i+1 < len(s) {
			next = s[i+1]
		}
		switch {
		case weightless[t.key] && !t.capital && i+1 < len(s):
		case (t.key == "at" || t.key == "on" || t.key == "of") && next.kind >= number:
		case (t.key == "has" || t.key == "have") && s[i+1:min(len(s), i+3)].has("been"):
			kept = append(kept, token{key: "was", written: t.written})
		case t.key == "been":
		case t.key == "were":
			kept = append(kept, token{key: "was", written: t.written})
		default:
			kept = append(kept, t)
		}
	}
	return kept
}

func ofKind(s sentence, k kind) sentence {
	return s.without(func(t token) bool { return t.kind != k })
}

func isValue(t token) bool { return t.kind >= number }

// withoutNod drops the "Yes" or "No" that opens a reply, if the rest of its sentence says as much and the reference has none.
func withoutNod(want, got []sentence) []sentence {
	isNod := func(s sentence) bool {
		return len(s) > 0 && (s[0].key == "yes" || strings.EqualFold(s[0].written, "no"))
	}
	if !isNod(got[0]) || isNod(want[0]) || len(got[0]) < 3 || got[0][1:].has("not") != (got[0][0].key == "not") {
		return got
	}
	return append([]sentence{got[0][1:]}, got[1:]...)
}

// saysTheSame reports whether two texts have the same words in the same order, and the same values.
func saysTheSame(want, got []sentence) bool {
	a, b := essentials(slices.Concat(want...)), essentials(slices.Concat(got...))
	if len(a) == 0 || len(a) != len(b) {
		return false
	}
	if a.keys() == b.keys() {
		return true
	}
	// Within a sentence a value may move, as in "a $25 refund" and "a refund of $25".
	return slices.EqualFunc(want, got, func(a, b sentence) bool {
		a, b = essentials(a), essentials(b)
		for k := number; k <= name; k++ {
			if ofKind(a, k).keys() != ofKind(b, k).keys() {
				return false
			}
		}
		return a.without(isValue).keys() == b.without(isValue).keys() && !listsOrDenies(a)
	})
}

// listsOrDenies reports whether the place of a value in a sentence can change what is said of it.
func listsOrDenies(s sentence) bool {
	return s.has("and") || s.has("or") || s.has("but") || s.has("not") || s.has("to")
}

// mostSentences bounds the search for a contradiction, which tries every pair.
const mostSentences = 50

// contradiction finds the reference, or one of its sentences, with another value or a "not".
func contradiction(want, got []sentence) (Result, bool) {
	wholeWant, wholeGot := slices.Concat(want...), slices.Concat(got...)
	if result, found := altered(wholeWant, wholeGot); found || len(want)+len(got) == 2 {
		return result, found
	}
	if len(want)+len(got) > mostSentences {
		return Result{}, false
	}
	for _, a := range want {
		for i, b := range got {
			result, found := altered(a, b)
			// The reply may be listing cases, of which another is the reference's.
			rest := slices.Concat(slices.Concat(got[:i]...), slices.Concat(got[i+1:]...))
			saidElsewhere := slices.ContainsFunc(a, func(t token) bool { return isValue(t) && !b.has(t.key) && rest.has(t.key) })
			repeated := slices.ContainsFunc(got, func(s sentence) bool { return s.keys() == a.keys() }) ||
				slices.ContainsFunc(want, func(s sentence) bool { return s.keys() == b.keys() })
			if found && !saidElsewhere && !repeated && len(a.without(isValue)) >= 2 {
				return result, true
			}
		}
	}
	return Result{}, false
}

// altered reports whether one sentence is the other with another value or a "not".
func altered(want, got sentence) (Result, bool) {
	want, got = essentials(want), essentials(got)
	if len(got) > 2*len(want)+2 {
		return Result{}, false
	}
	difference := func(a, b sentence) string { return fmt.Sprintf("says %q where the reference says %q", b, a) }
	if denials(want) != denials(got) && affirmed(want) == affirmed(got) && !want.has("?") {
		if denials(want) > denials(got) {
			return fail(CauseNegation, "affirms what the reference denies"), true
		}
		return fail(CauseNegation, "denies what the reference affirms"), true
	}
	wantFrame, wantValues := frame(want, got)
	gotFrame, gotValues := frame(got, want)
	if len(wantFrame) != len(gotFrame) {
		return Result{}, false
	}
	var result Result
	for i, a := range wantFrame {
		b := gotFrame[i]
		if a.key == b.key {
			continue
		}
		if !opposites[a.key+"/"+b.key] && !opposites[b.key+"/"+a.key] || result.Cause != "" || want.has("not") {
			return Result{}, false
		}
		result = fail(CauseContradiction, difference(sentence{a}, sentence{b}))
	}
	if isReordered(want, got) {
		return Result{}, false
	}
	for i, a := range wantValues {
		if cause := conflict(a, gotValues[i]); cause != "" {
			return fail(cause, difference(a, gotValues[i])), true
		}
	}
	return result, result.Cause != ""
}

// denials counts a sentence's "not"s. The "No" that opens "No, it is not" only announces one.
func denials(s sentence) int {
	count := len(ofKind(s, negator))
	if count > 1 && s[0].kind == negator {
		return count - 1
	}
	return count
}

// affirmed gives the stems of a sentence without its "not", and without the "do" that comes with it.
func affirmed(s sentence) string {
	var stems []string
	for _, t := range s {
		if t.kind != negator && !slices.Contains([]string{"do", "does", "did", "yes", "any"}, t.key) {
			stems = append(stems, english.Stem(strings.Replace(t.key, "has", "have", 1), true))
		}
	}
	return strings.Join(stems, " ")
}

// frame takes the runs of values out of a sentence, and leaves a blank for each.
// A word with a capital counts as a name if the other sentence lacks it.
func frame(s, other sentence) (words sentence, values []sentence) {
	inRun := false
	for _, t := range s {
		if t.kind == word && t.capital && !other.has(t.key) {
			t.kind = name
		}
		switch {
		case !isValue(t):
			words = append(words, t)
		case inRun:
			values[len(values)-1] = append(values[len(values)-1], t)
		default:
			words = append(words, token{})
			values = append(values, sentence{t})
		}
		inRun = isValue(t)
	}
	return words, values
}

// isReordered reports whether two sentences may list the same things in another order.
func isReordered(a, b sentence) bool {
	sorted := func(s sentence) []string { return slices.Sorted(strings.FieldsSeq(s.keys())) }
	return (a.has("and") || a.has("or")) && slices.Equal(sorted(a), sorted(b))
}

// thousandsPoint may be no decimal point: "1.650" is 1650 in much of the world.
var thousandsPoint = regexp.MustCompile(`[.,](\d{3})\b`)

// conflict gives the cause if two runs of values exclude each other. "2 years" and "24 months" may not.
func conflict(want, got sentence) (cause string) {
	differ := func(k kind) bool {
		a, b := ofKind(want, k), ofKind(got, k)
		if k == name {
			return len(a) > 0 && len(b) > 0 && !mayAbbreviate(a, b) && !mayAbbreviate(b, a)
		}
		return len(a) == len(b) && a.keys() != b.keys()
	}
	switch {
	case differ(number) && (differ(unit) || thousandsPoint.ReplaceAllString(want.String(), "$1") == thousandsPoint.ReplaceAllString(got.String(), "$1")):
		return ""
	case differ(number):
		return CauseWrongNumber
	}
	for k := unit; k <= name; k++ {
		if differ(k) {
			return CauseContradiction
		}
	}
	return ""
}

// mayAbbreviate reports whether a name may be short for another, as "NYC" or "Phil" may.
func mayAbbreviate(short, long sentence) bool {
	first := short[0]
	inCapitals := len(first.written) > 1 && first.written == strings.ToUpper(first.written)
	return first.key[0] == long[0].key[0] && (inCapitals || strings.HasPrefix(long[0].key, first.key))
}
