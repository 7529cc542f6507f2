package eval

import (
	"slices"
	"strings"
)

// Status is the state of a score, a turn or a conversation.
type Status string

// Errored means that we could not measure, Skipped that the question does not
// apply, Pending that the answer is not in yet.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Errored Status = "errored"
	Skipped Status = "skipped"
	Pending Status = "pending"
)

// Names, and prefixes of names, of the scores that need no check in the suite.
const (
	// ScoreJudge is the mean of several judges.
	ScoreJudge     = "judge"
	JudgePrefix    = "judge:"
	MetadataPrefix = "metadata:"
	StatePrefix    = "state:"
	ScoreTools     = "tools"
	ScoreGuardrail = "guardrail"
	// ScoreTarget and ScoreUserModel say why there is no reply or no next message. They are errored, but for a model's own fault.
	ScoreTarget    = "target"
	ScoreUserModel = "user_model"
	// ScoreTeardown is the errored score of a conversation whose dialogue could not be closed.
	ScoreTeardown = "teardown"
)

// CauseUndecided is the cause of an errored score on which the offline judge's rules cannot tell. A model can decide it.
const CauseUndecided = "undecided"

// Score is the answer to one question about a reply.
type Score struct {
	Name   string `json:"name"`
	Status Status `json:"status" holds:"keyword"`
	// Value runs from 0 to 1, and is nil unless the score passed or failed.
	Value     *float64 `json:"value"`
	Reason    string   `json:"reason"`
	Threshold *float64 `json:"threshold,omitempty"`

	// Cause is the kind of a failure or error in a word or two, such as
	// "missing" or "timeout", without the values involved. Triage groups by it.
	Cause string `json:"cause,omitempty"`
	// Expected and Actual are the values compared, where they are short.
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	// Fields details a score made of parts: a document's fields, code tests, claims.
	Fields []Field `json:"fields,omitempty"`

	// Premises are what the verdict rests on. While one is unproven, the score is pending or errored, and Withheld has the verdict.
	Premises []Premise `json:"premises,omitempty"`
	Withheld *Withheld `json:"withheld,omitempty"`

	// Ban marks the score of a check that says what must not happen. If it failed, that thing happened.
	Ban bool `json:"ban,omitempty"`
	// Advisory scores are shown but decide nothing, as each of several judges.
	Advisory bool `json:"advisory,omitempty"`
	// OtherPlay marks a failure that a resume saw in another play of the conversation, whose turns are not kept.
	OtherPlay bool `json:"other_play,omitempty"`
	// Split marks a mean over judges who disagree on passing.
	Split bool `json:"split,omitempty"`

	// Judge is the name of the model that gave the score.
	Judge   string `json:"judge,omitempty" holds:"keyword"`
	Usage   Usage  `json:"usage,omitzero"`
	Latency Millis `json:"latency_ms,omitempty"`
	// Digest identifies the judge's request. Reused marks a verdict taken from an earlier session.
	Digest string `json:"digest,omitempty" holds:"keyword"`
	Reused bool   `json:"reused,omitempty"`
	Trace  *Trace `json:"trace,omitempty"`
	// CheckDigest identifies the check, where it read what cannot be read again: a masked secret, or a bot's backend.
	CheckDigest string `json:"check_digest,omitempty" holds:"keyword"`
}

// FieldFound is the status of a field that is a forbidden pattern.
const FieldFound = "found"

// Field is one part of a score.
type Field struct {
	Path string `json:"path"`
	// Status is passed, failed or errored; for a document's field also missing or extra.
	Status   string  `json:"status" holds:"keyword"`
	Value    float64 `json:"value"`
	Expected string  `json:"expected,omitempty"`
	Actual   string  `json:"actual,omitempty"`
	Reason   string  `json:"reason,omitempty"`
	// Call is set where the part is a tool call.
	Call *FieldCall `json:"call,omitempty"`
}

// FieldCall ties a part of a score to the call that was made, the one that was due, or both.
type FieldCall struct {
	// Turn counts from 1, and is 0 for the score's own turn.
	Turn int `json:"turn,omitempty"`
	// Index is the place among that turn's tool calls. It is nil for a call that is missing.
	Index *int `json:"index,omitempty"`
	// Due is the missing call or, for a wrong one, the part of the expected call that it got wrong.
	Due *ExpectedCall `json:"due,omitempty"`
}

// Trace is what a judge was asked and what it answered, try by try.
type Trace struct {
	Prompt  string   `json:"prompt"`
	Answers []string `json:"answers,omitempty"`
	// Notes tell of retries and of parameters that the provider refused.
	Notes []string `json:"notes,omitempty"`

	// FoldedPrompt stands in for a long prompt after FoldPrompts.
	FoldedPrompt *Folded `json:"-"`
}

// thresholdSlack keeps rounding from failing a value that equals its threshold, such as the mean of 2/5 and 4/5.
const thresholdSlack = 1e-9

// Graded returns a score that passes if value reaches threshold.
func Graded(name string, value, threshold float64, reason string) Score {
	status := Failed
	if value >= threshold-thresholdSlack {
		status = Passed
	}
	return Score{Name: name, Status: status, Value: &value, Threshold: &threshold, Reason: reason}
}

// Verdict returns the score of a yes-or-no question.
func Verdict(name string, passed bool, reason string) Score {
	if passed {
		return Score{Name: name, Status: Passed, Value: new(1.0), Reason: reason}
	}
	return Score{Name: name, Status: Failed, Value: new(0.0), Reason: reason}
}

// Unmeasured returns an errored score.
func Unmeasured(name, reason string) Score {
	return Score{Name: name, Status: Errored, Reason: reason}
}

// NotApplicable returns a skipped score.
func NotApplicable(name, reason string) Score {
	return Score{Name: name, Status: Skipped, Reason: reason}
}

// Measured reports whether the score has a value that counts.
func (s Score) Measured() bool {
	return !s.Advisory && s.Value != nil && (s.Status == Passed || s.Status == Failed)
}

// OnScale reports whether the value is a grade that is held against a pass mark, and not a bare yes or no.
func (s Score) OnScale() bool {
	return s.Value != nil && s.Threshold != nil && (s.Judge != Offline || *s.Value > 0 && *s.Value < 1)
}

// FromReferenceJudge reports whether a reference judge, or their mean, gave the score.
func (s Score) FromReferenceJudge() bool {
	return s.Name == ScoreJudge || strings.HasPrefix(s.Name, JudgePrefix)
}

// StatusOf is failed if any deciding score failed, else errored if any errored, else passed.
func StatusOf(scores []Score) Status {
	status := Passed
	for i := range scores {
		if !scores[i].Advisory {
			status = worse(status, scores[i].Status)
		}
	}
	return status
}

func worse(a, b Status) Status {
	if a == Failed || b == Failed {
		return Failed
	}
	if a == Errored || b == Errored {
		return Errored
	}
	return a
}

// WorstScore finds the score that decides a check in a conversation: its first failure, or else error, pass or skip.
// The score is nil if there is none of that name.
func (c *Conversation) WorstScore(name string) (turn int, worst *Score) {
	order := []Status{Skipped, Passed, Errored, Failed}
	for n, score := range c.AllScores() {
		if score.Name == name && (worst == nil || slices.Index(order, score.Status) > slices.Index(order, worst.Status)) {
			turn, worst = n, score
		}
	}
	return turn, worst
}
