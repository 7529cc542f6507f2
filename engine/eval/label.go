package eval

import (
	"fmt"
	"strings"
	"time"
)

// Label is what a person says of a reply, or of a whole conversation if its Turn is WholeConversation:
// a verdict, a category, a note, or several of them. It sits beside the judges' scores.
type Label struct {
	TurnRef
	// Score runs from 0 to 1; from LabelPassMark it counts as a pass. It means nothing if NoVerdict is set.
	Score     float64   `json:"label_score"`
	NoVerdict bool      `json:"no_verdict,omitempty"`
	Category  string    `json:"label_category,omitempty"`
	Note      string    `json:"explanation,omitempty"`
	Annotator string    `json:"annotator,omitempty"`
	At        time.Time `json:"at"`
	// Seen lets the label find its conversation in other sessions.
	Seen Fingerprint `json:"seen,omitzero"`
}

// Fingerprint identifies what was said and called, up to a turn and in the whole conversation.
type Fingerprint struct {
	UpToTurn string `json:"up_to_turn" holds:"keyword"`
	Whole    string `json:"whole" holds:"keyword"`
}

// LabelPassMark is the lowest label that means a good reply.
const LabelPassMark = 0.5

// Good reports whether the verdict is a pass.
func (l Label) Good() bool { return !l.NoVerdict && l.Score >= LabelPassMark }

// Bad reports whether the verdict is a failure.
func (l Label) Bad() bool { return !l.NoVerdict && l.Score < LabelPassMark }

// Shows reports whether the label gives an example of a failure mode.
func (l Label) Shows(category string) bool {
	return !l.Good() && strings.EqualFold(l.Category, category)
}

// Verdict is "good" or "bad", with the score if that is neither 0 nor 1. It is empty if there is none.
func (l Label) Verdict() string {
	word := "bad"
	switch {
	case l.NoVerdict:
		return ""
	case l.Good():
		word = "good"
	}
	if l.Score == 0 || l.Score == 1 {
		return word
	}
	return fmt.Sprintf("%s (%.2g)", word, l.Score)
}

// Remarks joins the category and the note.
func (l Label) Remarks() string {
	if l.Category != "" && l.Note != "" {
		return l.Category + ": " + l.Note
	}
	return l.Category + l.Note
}
