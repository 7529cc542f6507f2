package report

import (
	"slices"

	"audition/engine/eval"
)

// labelledTurn is a reply with a person's verdict on it.
type labelledTurn struct {
	ref   eval.TurnRef
	turn  *eval.Turn
	label float64
}

func (l labelledTurn) good() bool { return l.label >= eval.LabelPassMark }

func labelledTurns(s *eval.Session, labels []eval.Label) []labelledTurn {
	stored := make(map[eval.TurnRef]eval.Label, len(labels))
	for _, label := range labels {
		if !label.At.Before(stored[label.TurnRef].At) {
			stored[label.TurnRef] = label
		}
	}
	scripts := scriptsByID(s)
	var turns []labelledTurn
	for i := range s.Conversations {
		c := &s.Conversations[i]
		for t := range c.Turns {
			ref, turn := eval.TurnRef{Session: s.ID, Key: c.Key, Turn: t + 1}, &c.Turns[t]
			scripted := interactionAt(scripts[c.Script], t+1)
			if label, found := stored[ref]; found {
				turns = append(turns, labelledTurn{ref, turn, label.Score})
			} else if c.Attempt == 1 && labelsReply(scripted, turn) {
				turns = append(turns, labelledTurn{ref, turn, *scripted.Label})
			}
		}
	}
	return turns
}

// labelsReply is false for a live target's own reply: a row's label is about the reply recorded in it.
func labelsReply(scripted eval.Interaction, turn *eval.Turn) bool {
	return scripted.Label != nil && scripted.Recorded != nil && turn.Answered && scripted.Recorded.Text == turn.Text
}

// CarryLabels points the labels of one session at another, such as its
// rescoring, wherever the conversation up to the labelled reply is the very same.
func CarryLabels(labels []eval.Label, from, to *eval.Session) []eval.Label {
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
