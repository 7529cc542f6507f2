package offline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// longestAnswer is the most words, fillers aside, of a bare answer.
	longestAnswer = 8
	// longReply, in words, is where a reply may well hold a short description in other words.
	longReply = 25
)

var aside = regexp.MustCompile(` \([^)]*\)`)

func isFiller(t token) bool { return fillers[t.key] }

// bareAnswer reads a reference that is a name, a value or a short phrase, and not a sentence. What is in parentheses is not needed.
func bareAnswer(reference string) (answer sentence, isBare bool) {
	sentences := read(aside.ReplaceAllString(reference, ""))
	answer = sentences[0]
	if len(sentences) > 1 || len(answer) == 0 || len(answer.without(isFiller)) > longestAnswer ||
		answer.has("?") || answer.has("not") || answer.has("yes") || courtesy.MatchString(answer.keys()) {
		return nil, false
	}
	punctuated := strings.TrimRight(reference, ".!。") != reference
	isTitle := len(answer) > 1 && isName(answer.without(isFiller))
	showsSentence := func(t token) bool { return sentenceWords[t.key] || punctuated && t.kind == word && t != answer[0] }
	return answer, isTitle || !slices.ContainsFunc(answer, showsSentence)
}

// isName reports whether every word has a capital.
func isName(answer sentence) bool {
	return !slices.ContainsFunc(answer, func(t token) bool { return t.written == strings.ToLower(t.written) })
}

// gradeAnswer looks for a bare answer in a reply. Its asides may be another name for it.
func gradeAnswer(question, answer, asides sentence, reply []sentence) Result {
	needed := answer.without(isFiller)
	if len(needed) == 0 {
		return undecided("the answer is too short to look for")
	}
	for i, s := range reply {
		before, found := wordsBefore(needed, s)
		if !found {
			continue
		}
		opening := slices.Concat(slices.Concat(reply[:i]...), before)
		if isReversed(before) || !isAnswerTo(question, answer, s) || isDoubted(question, answer, reply[i:]) || hasRival(question, needed, opening) {
			return undecided(fmt.Sprintf("the reply mentions %q, but may not give it as the answer", answer))
		}
		if nameGoesOn(needed, slices.Concat(question, asides), s[len(before):]) {
			return undecided(fmt.Sprintf("the reply has %q within a longer name", answer))
		}
		return pass(fmt.Sprintf("gives the answer %q", answer))
	}
	whole := slices.Concat(reply...)
	if mayBeReworded(question, needed, whole) || len(asides) > 0 && mayBeReworded(question, asides, whole) {
		return undecided(fmt.Sprintf("the reply may give %q in other words", answer))
	}
	return fail(CauseMissing, fmt.Sprintf("the answer %q is nowhere in the reply", answer))
}

func sameWord(a, b token) bool {
	if len(a.key) > len(b.key) {
		a, b = b, a
	}
	ending, found := strings.CutPrefix(b.key, a.key)
	return found && (ending == "" || len(a.key) > 2 && (ending == "s" || ending == "es"))
}

// wordsBefore finds an answer in a sentence. A few words may stand between its own, unless it has a value,
// and a person's middle names may be left out.
func wordsBefore(answer, s sentence) (before sentence, found bool) {
	const mostBetween = 2
	for at, t := range s {
		if !sameWord(t, answer[0]) {
			continue
		}
		near := s[at:min(len(s), at+3*len(answer)+mostBetween)].without(isFiller)
		joinsEnds := len(near) > 1 && len(answer) > 2 && isName(answer) && near[1].key == answer[len(answer)-1].key
		if joinsEnds && !s[at:].has(answer[1].key) { // else the names have changed places
			return s[:at], true
		}
		rest, room := answer, len(answer)+mostBetween
		if slices.ContainsFunc(answer, isValue) {
			room = len(answer)
		}
		for _, next := range near[:min(len(near), room)] {
			if len(rest) > 0 && sameWord(next, rest[0]) {
				rest = rest[1:]
			}
		}
		if len(rest) == 0 {
			return s[:at], true
		}
	}
	return nil, false
}

// isReversed reports whether the word before an answer turns it into its opposite, as in "non-refundable".
func isReversed(before sentence) bool {
	return len(before) > 0 && slices.Contains([]string{"non", "un", "anti", "ex", "without"}, before[len(before)-1].key)
}

// nameGoesOn reports whether an answer that ends in a name runs on into another word with a capital, which is not
// among the known ones. That may make it the name of something else, as "New York Times" is beside "New York".
func nameGoesOn(answer, known, fromAnswer sentence) bool {
	last := answer[len(answer)-1]
	at := slices.IndexFunc(fromAnswer, func(t token) bool { return sameWord(t, last) })
	if at < 0 || at+1 == len(fromAnswer) || !isName(sentence{last}) {
		return false
	}
	next := fromAnswer[at+1]
	return next.capital && !next.opensClause && !isFiller(next) && !known.has(next.key) && !answer.has(next.key)
}

// isAnswerTo reports whether a sentence takes up the question, or has little but the answer.
func isAnswerTo(question, answer, s sentence) bool {
	others := s.without(func(t token) bool { return isFiller(t) || sentenceWords[t.key] || answer.has(t.key) })
	offersChoice := s.has("or") && !answer.has("or") && (len(others) <= 1 || question.has("or") && question.has(answer[0].key))
	return !s.has("?") && !offersChoice && (len(others) <= 1 || slices.ContainsFunc(others, func(t token) bool { return resembles(t, question) }))
}

// isDoubted reports whether the sentence that holds the answer hedges it, or the next one takes it back.
func isDoubted(question, answer sentence, rest []sentence) bool {
	near := rest[0]
	if isName(answer.without(isFiller)) {
		near = near.without(func(t token) bool { return t.key == "will" })
	} else if len(rest) > 1 {
		near = append(slices.Clip(near), rest[1][0])
	}
	return slices.ContainsFunc(near, func(t token) bool { return doubts[t.key] && !t.capital && !question.has(t.key) && !answer.has(t.key) })
}

// hasRival reports whether the reply first gives something else that may be its answer:
// a value of the same kind, or a name in the place that the question asks about, as after "painted by".
func hasRival(question, answer, opening sentence) bool {
	for i, t := range opening {
		switch {
		case question.has(t.key) || answer.has(t.key):
		case isValue(answer[0]):
			if t.kind == answer[0].kind && isYear(t) == isYear(answer[0]) {
				return true
			}
		case t.capital && !isValue(t) && i > 1 && leadsToName[opening[i-1].key] && resembles(opening[i-2], question):
			// With no small word before the answer, it only describes it: "by French painter Claude Monet".
			if slices.ContainsFunc(opening[i:], func(t token) bool { return isFiller(t) || sentenceWords[t.key] }) {
				return true
			}
		}
	}
	return false
}

func isYear(t token) bool { return t.kind == number && len(t.key) == 4 && len(t.written) == 4 }

// resembles reports whether a text has a word that begins as this one does.
func resembles(t token, text sentence) bool {
	const stemLength = 5
	var stem string
	switch {
	case isYear(t): // a footnote's number may be stuck to it
		stem = t.key
	case !isValue(t) && len(t.key) >= stemLength:
		stem = t.key[:stemLength]
	}
	return slices.ContainsFunc(text, func(other token) bool {
		return sameWord(t, other) || stem != "" && strings.HasPrefix(other.key, stem)
	})
}

// mayBeReworded reports whether a reply has a trace of the answer: part of it, its initials, or a quantity in another unit.
func mayBeReworded(question, answer, reply sentence) bool {
	var initials string
	for _, t := range answer {
		initials += t.key[:1]
	}
	commonWords := len(answer.without(func(t token) bool { return isValue(t) || isName(sentence{t}) }))
	_, runs := frame(reply, reply)
	units, otherUnits := ofKind(answer, unit), ofKind(reply, unit)
	switch {
	case commonWords > 2 || commonWords == 2 && len(reply) > longReply:
		return true // a description has many wordings, and a long reply has room for one
	case len(units) > 0 && len(otherUnits) > 0 && !otherUnits.has(units[0].key):
		return true
	case len(answer.without(isValue)) == 0 && slices.ContainsFunc(runs, func(run sentence) bool { return len(run) == len(answer) && conflict(answer, run) != "" }):
		return false
	case len(answer) == 2 && answer[0].kind == number && !reply.has(answer[0].key) && countsTheSame(answer[1], reply):
		return false
	}
	return slices.ContainsFunc(reply, func(t token) bool { return t.written == strings.ToUpper(initials) && t.capital }) ||
		slices.ContainsFunc(answer, func(t token) bool { return resembles(t, reply) && !question.has(t.key) })
}

// countsTheSame reports whether a reply gives a number of something, as "64 bits" does of "bits".
func countsTheSame(thing token, reply sentence) bool {
	for i := 1; i < len(reply); i++ {
		if reply[i-1].kind == number && sameWord(reply[i], thing) {
			return true
		}
	}
	return false
}
