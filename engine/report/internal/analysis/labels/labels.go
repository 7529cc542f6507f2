// Package labels picks turns for people to label, and sets their labels beside the judges' verdicts.
package labels

import (
	"cmp"
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// Labelled is a reply with a person's verdict on it.
type Labelled struct {
	Ref          eval.TurnRef
	Conversation *eval.Conversation
	Turn         *eval.Turn
	Label        float64
}

// Good reports whether the label counts as a pass.
func (l Labelled) Good() bool { return l.Label >= eval.LabelPassMark }

// Turns finds the turns that have a stored label, or one from their rows file.
func Turns(s *eval.Session, labels []eval.Label) []Labelled {
	stored := make(map[eval.TurnRef]eval.Label, len(labels))
	for _, label := range labels {
		if !label.NoVerdict && !label.At.Before(stored[label.TurnRef].At) {
			stored[label.TurnRef] = label
		}
	}
	scripts := s.Suite.ScriptsByID()
	var turns []Labelled
	for i := range s.Conversations {
		c := &s.Conversations[i]
		for t := range c.Turns {
			ref, turn := eval.TurnRef{Session: s.ID, Key: c.Key, Turn: t + 1}, &c.Turns[t]
			scripted := attempts.InteractionAt(scripts[c.Script], t+1)
			if label, found := stored[ref]; found {
				turns = append(turns, Labelled{ref, c, turn, label.Score})
			} else if c.Attempt == 1 && labelsReply(scripted, turn) {
				turns = append(turns, Labelled{ref, c, turn, *scripted.Label})
			}
		}
	}
	return turns
}

// labelsReply is false for a live target's own reply: a row's label is about the reply recorded in it.
func labelsReply(scripted eval.Interaction, turn *eval.Turn) bool {
	return scripted.Label != nil && scripted.Recorded != nil && turn.Answered && scripted.Recorded.Text == turn.Text
}

// Conversations gives each labelled conversation one label, at the turn that decides it.
// For a failure mode, those that show it are bad, and all others that were read are good.
// With no mode, a conversation is as bad as its worst label, and good only if all of it was labelled so.
func Conversations(s *eval.Session, labels []eval.Label, mode string) []Labelled {
	byKey := map[eval.Key][]eval.Label{}
	for _, label := range labels {
		if label.Session == s.ID {
			byKey[label.Key] = append(byKey[label.Key], label)
		}
	}
	var labelled []Labelled
	for i := range s.Conversations {
		c := &s.Conversations[i]
		label, found := deciding(byKey[c.Key], mode, len(c.Turns))
		if !found || len(c.Turns) == 0 || label.Turn > len(c.Turns) {
			continue
		}
		shown := cmp.Or(label.Turn, len(c.Turns))
		labelled = append(labelled, Labelled{Ref: label.TurnRef, Conversation: c, Turn: &c.Turns[shown-1], Label: label.Score})
	}
	return labelled
}

func deciding(labels []eval.Label, mode string, turns int) (label eval.Label, found bool) {
	if mode != "" && len(labels) > 0 {
		at := slices.IndexFunc(labels, func(l eval.Label) bool { return l.Shows(mode) })
		if at < 0 {
			return eval.Label{TurnRef: labels[0].TurnRef, Score: 1}, true
		}
		return eval.Label{TurnRef: labels[at].TurnRef}, true
	}
	labels = slices.DeleteFunc(slices.Clone(labels), func(l eval.Label) bool { return l.NoVerdict })
	if len(labels) == 0 {
		return label, false
	}
	worst := slices.MinFunc(labels, func(a, b eval.Label) int { return cmp.Compare(a.Score, b.Score) })
	coversAll := len(labels) >= turns || slices.ContainsFunc(labels, func(l eval.Label) bool { return l.Turn == eval.WholeConversation })
	return worst, worst.Bad() || coversAll
}
