// Package triage finds where conversations first went wrong, and groups them by cause.
package triage

import (
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/plain"
)

// nothingMeasuredName is the cause of an errored conversation that has no errored score.
const nothingMeasuredName = "nothing measured"

// Fault is a conversation's first faulty turn.
type Fault struct {
	Conversation *eval.Conversation
	Turn         int
	// Blamed is the score taken for the cause, one of the candidates: those at fault on that turn.
	Blamed       Candidate
	candidates   []Candidate
	Consequences []Consequence
}

// Candidate is a score that could be a conversation's cause.
type Candidate struct {
	Signature string
	Score     *eval.Score
	judged    bool
}

// Failure is a Fault as reports give it.
type Failure struct {
	eval.Key
	// Turn is eval.WholeConversation for a check on the whole conversation.
	Turn   int    `json:"turn"`
	Reason string `json:"reason"`
	// Also names the other checks that failed on that turn.
	Also []string `json:"also"`
	// Consequences are the later failures, which the first may have caused.
	Consequences []Consequence `json:"possible_consequences"`
	Known        bool          `json:"known"`
	Note         string        `json:"note,omitempty"`
}

// Consequence is a check that failed after the first fault.
type Consequence struct {
	Turn  int    `json:"turn"`
	Check string `json:"check"`
}

// FirstFault finds where a failed or errored conversation went wrong.
func FirstFault(c *eval.Conversation) *Fault {
	o := &Fault{Conversation: c}
	hasRealFault := false
	for _, score := range c.AllScores() {
		hasRealFault = hasRealFault || score.IsFault() && score.Cause != eval.CauseUndecided
	}
	for turn, score := range c.AllScores() {
		switch {
		case score.Advisory || score.Status != c.Status:
		case hasRealFault && score.Cause == eval.CauseUndecided:
		case len(o.candidates) == 0 || turn == o.Turn:
			o.Turn = turn
			o.candidates = append(o.candidates, Candidate{Signature(score), score, attempts.IsJudged(score, attempts.ScoresAt(c, turn))})
		case c.Status == eval.Failed:
			o.Consequences = append(o.Consequences, Consequence{turn, score.Name})
		}
	}
	if len(o.candidates) == 0 {
		o.candidates = []Candidate{{Signature: nothingMeasuredName, Score: &eval.Score{Name: nothingMeasuredName, Reason: NothingMeasured(c)}}}
	}
	o.blame(nil)
	return o
}

// NothingMeasured explains an errored conversation that has no errored score.
func NothingMeasured(c *eval.Conversation) string {
	const fix = "; give the script a reference_reply, reference_metadata or a check"
	for _, score := range c.AllScores() {
		if score.Status == eval.Skipped {
			return "nothing was measured, as every check was skipped (" + plain.Line(strings.TrimSuffix(score.Name+": "+score.Reason, ": ")) + ")" + fix
		}
	}
	return "nothing was measured, as no check applies" + fix
}

type targetCause struct{ target, signature string }

// blame picks one cause: a check before a judge, as it is more exact, then the one that explains most of the target's conversations.
// Known marks hold that cause, so it must not depend on which other targets were played.
func (o *Fault) blame(counts map[targetCause]int) {
	explains := func(c Candidate) int { return counts[targetCause{o.Conversation.Target, c.Signature}] }
	o.Blamed = o.candidates[0]
	for _, other := range o.candidates[1:] {
		if (o.Blamed.judged && !other.judged) || (o.Blamed.judged == other.judged && explains(other) > explains(o.Blamed)) {
			o.Blamed = other
		}
	}
}

// Also names the other checks at fault on that turn.
func (o *Fault) Also() []string {
	names := []string{}
	for _, other := range o.candidates {
		if other != o.Blamed {
			names = append(names, other.Score.Name)
		}
	}
	return names
}
