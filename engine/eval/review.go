package eval

import (
	"cmp"
	"fmt"
	"time"
)

// TurnRef points at a turn of a stored session. Turn counts from 1.
type TurnRef struct {
	Session string `json:"session"`
	Key
	Turn int `json:"turn"`
}

// Row is a reply on its own, as reviewed, queued and labelled.
type Row struct {
	Input    string  `json:"input"`
	Output   string  `json:"output"`
	Expected *string `json:"expected,omitempty"`
	Context  string  `json:"context,omitempty"`
	// History is what was said before Input.
	History []Message `json:"history,omitempty"`
	// OutputB is a second output, to be compared with Output.
	OutputB      *string  `json:"output_b,omitempty"`
	Label        *float64 `json:"label,omitempty"`
	SpanID       string   `json:"span_id,omitempty"`
	ExperimentID string   `json:"experiment_id,omitempty"`
	// Ref is set for a row taken from a session.
	Ref *TurnRef `json:"ref,omitempty"`
}

// Wording is the same for rows with the same conversation, reply and reference, as several attempts often have.
// Of earlier turns only the text counts: the ids of tool calls differ in every attempt.
func (r *Row) Wording() string {
	history := make([][2]string, len(r.History))
	for i, message := range r.History {
		history[i] = [2]string{message.Role, message.Content}
	}
	return fmt.Sprintf("%q %q %q %q", history, r.Input, r.Output, *cmp.Or(r.Expected, new("")))
}

// Review is a model's opinion of a row, and what follows from it.
type Review struct {
	Confidence float64 `json:"confidence"`
	// Recommendation is approve, revise or reject.
	Recommendation string        `json:"recommendation"`
	Issues         []ReviewIssue `json:"issues"`
	Explanation    string        `json:"explanation"`
	// Action is auto_approve, light_review or full_review.
	Action    string `json:"action"`
	Escalated bool   `json:"escalated"`
	// Priority is low or high, and nil unless escalated.
	Priority *string `json:"priority"`
	// Error says why the reviewer gave no usable answer.
	Error string `json:"error,omitempty"`
	Usage Usage  `json:"usage,omitzero"`
}

// ReviewIssue is one fault that a reviewer found.
type ReviewIssue struct {
	// Severity is critical, major, minor or nit.
	Severity    string `json:"severity"`
	Description string `json:"description"`
	Location    string `json:"location,omitempty"`
}

// Known marks a failure as known, in this session and later ones of the same name.
type Known struct {
	Suite  string `json:"suite"`
	Script string `json:"script"`
	Target string `json:"target"`
	// Signature is the cause that triage gave it, so that another failure of the script is not hidden.
	Signature string    `json:"signature"`
	Note      string    `json:"note,omitempty"`
	At        time.Time `json:"at"`
}
