// Package labels picks turns for people to label, and sets their labels beside the judges' verdicts.
package labels

import (
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// Labelled is a reply with a person's verdict on it.
type Labelled struct {
	Ref   eval.TurnRef
	Turn  *eval.Turn
	Label float64
}

// Good reports whether the label counts as a pass.
func (l Labelled) Good() bool { return l.Label >= eval.LabelPassMark }

// Turns finds the turns that have a stored label, or one from their rows file.
func Turns(s *eval.Session, labels []eval.Label) []Labelled {
	stored := make(map[eval.TurnRef]eval.Label, len(labels))
	for _, label := range labels {
		if !label.At.Before(stored[label.TurnRef].At) {
			stored[label.TurnRef] = label
		}
	}
	scripts := attempts.ScriptsByID(s)
	var turns []Labelled
	for i := range s.Conversations {
		c := &s.Conversations[i]
		for t := range c.Turns {
			ref, turn := eval.TurnRef{Session: s.ID, Key: c.Key, Turn: t + 1}, &c.Turns[t]
			scripted := attempts.InteractionAt(scripts[c.Script], t+1)
			if label, found := stored[ref]; found {
				turns = append(turns, Labelled{ref, turn, label.Score})
			} else if c.Attempt == 1 && labelsReply(scripted, turn) {
				turns = append(turns, Labelled{ref, turn, *scripted.Label})
			}
		}
	}
	return turns
}

// labelsReply is false for a live target's own reply: a row's label is about the reply recorded in it.
func labelsReply(scripted eval.Interaction, turn *eval.Turn) bool {
	return scripted.Label != nil && scripted.Recorded != nil && turn.Answered && scripted.Recorded.Text == turn.Text
}

// Carry keeps the labels whose conversation, up to the labelled reply, is the same in both sessions.
func Carry(labels []eval.Label, from, to *eval.Session) []eval.Label {
	before, after := turnsByKey(from), turnsByKey(to)
	var carried []eval.Label
	for _, label := range labels {
		a, b := before[label.Key], after[label.Key]
		if label.Session != from.ID || label.Turn < 1 || label.Turn > min(len(a), len(b)) {
			continue
		}
		if slices.EqualFunc(a[:label.Turn], b[:label.Turn], func(x, y eval.Turn) bool { return x.UserMessage == y.UserMessage && x.Text == y.Text }) {
			label.Session = to.ID
			carried = append(carried, label)
		}
	}
	return carried
}

func turnsByKey(s *eval.Session) map[eval.Key][]eval.Turn {
	turns := make(map[eval.Key][]eval.Turn, len(s.Conversations))
	for i := range s.Conversations {
		turns[s.Conversations[i].Key] = s.Conversations[i].Turns
	}
	return turns
}
