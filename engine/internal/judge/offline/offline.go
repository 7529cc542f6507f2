// Package offline grades a reply against its reference by rules, with no model of language.
// It therefore decides only what is plain, and leaves the rest undecided.
package offline

import (
	"slices"
	"strings"

	"audition/engine/eval"
)

// Rules names this version of the rules in each score, so that the gate can tell verdicts of older ones.
const Rules = "offline/3"

// longestText, in bytes, bounds the work. Nothing so long is plain, unless it is a copy.
const longestText = 32 << 10

// Causes of a failure.
const (
	CauseEmpty         = "empty reply"
	CauseNegation      = "negation"
	CauseWrongNumber   = "wrong number"
	CauseContradiction = "contradiction"
	CauseMissing       = "missing"
)

// Result is passed, failed, or errored with the cause eval.CauseUndecided.
type Result struct {
	Status        eval.Status
	Cause, Reason string
}

func pass(reason string) Result { return Result{Status: eval.Passed, Reason: reason} }

func fail(cause, reason string) Result {
	return Result{Status: eval.Failed, Cause: cause, Reason: reason}
}

func undecided(reason string) Result {
	return Result{Status: eval.Errored, Cause: eval.CauseUndecided, Reason: "undecided: " + reason}
}

// Grade compares a reply with the reference. The message that both answer
// tells which words merely repeat the user.
func Grade(message, reference, reply string) Result {
	reference, reply = strings.TrimSpace(reference), strings.TrimSpace(reply)
	switch {
	case reference == reply:
		return pass("same text as the reference")
	case reply == "":
		return fail(CauseEmpty, "the reply is empty")
	case reference == "":
		return fail(CauseContradiction, "the reference is empty, but the reply is not")
	case max(len(reference), len(reply)) > longestText:
		return undecided("the reply or the reference is too long to compare by rules")
	}
	want, got := read(reference), read(reply)
	got = withoutNod(want, got)
	if saysTheSame(want, got) {
		return pass("says the same as the reference")
	}
	if result, found := contradiction(want, got); found {
		return result
	}
	if answer, isBare := bareAnswer(reference); isBare {
		asides := slices.Concat(want...).without(func(t token) bool { return isFiller(t) || answer.has(t.key) })
		return gradeAnswer(slices.Concat(read(message[:min(len(message), longestText)])...), answer, asides, got)
	}
	return undecided("the reply is worded differently from the reference")
}
