package labels

import (
	"math/rand/v2"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// Pick chooses turns. With neither Failures nor Split it takes every turn, with both those that are either.
type Pick struct {
	Failures bool
	// Split takes the turns on which several judges disagree.
	Split bool
	// Sample keeps that many of the turns, drawn by Seed; 0 keeps all.
	Sample int
	Seed   uint64
	// Distinct then drops each turn that has the wording of an earlier one.
	Distinct bool
}

// Rows makes a row of each chosen turn.
func Rows(s *eval.Session, pick Pick) []eval.Row {
	type place struct {
		conversation *eval.Conversation
		turn         int
	}
	var places []place
	for i := range s.Conversations {
		c := &s.Conversations[i]
		for t := range c.Turns {
			if !c.Confirming && pick.takes(c, t) {
				places = append(places, place{c, t})
			}
		}
	}
	scripts := s.Suite.ScriptsByID()
	rows, seen := []eval.Row{}, map[string]bool{}
	for _, i := range pick.draw(len(places)) {
		c := places[i].conversation
		row := rowOf(s.ID, scripts[c.Script], c, places[i].turn)
		if pick.Distinct {
			wording := row.Wording()
			if seen[wording] {
				continue
			}
			seen[wording] = true
		}
		rows = append(rows, row)
	}
	return rows
}

// takes counts a failed check on the whole conversation against its last turn, whose row holds the rest as history.
func (p Pick) takes(c *eval.Conversation, index int) bool {
	turn := &c.Turns[index]
	if !turn.Answered {
		return false
	}
	wanted := func(score eval.Score) bool {
		return (p.Failures && score.IsFailure()) || (p.Split && score.Split)
	}
	return (!p.Failures && !p.Split) || slices.ContainsFunc(turn.Scores, wanted) ||
		(index == len(c.Turns)-1 && slices.ContainsFunc(c.Scores, wanted))
}

// draw gives the indexes to keep, in order.
func (p Pick) draw(total int) []int {
	indexes := rand.New(rand.NewPCG(p.Seed, 0)).Perm(total)
	if p.Sample > 0 {
		indexes = indexes[:min(p.Sample, total)]
	}
	slices.Sort(indexes)
	return indexes
}

func rowOf(session string, script *eval.Script, c *eval.Conversation, index int) eval.Row {
	turn := &c.Turns[index]
	row := eval.Row{
		Input: turn.UserMessage, Output: turn.Text, Expected: turn.ReferenceReply,
		Ref: &eval.TurnRef{Session: session, Key: c.Key, Turn: index + 1},
	}
	if script != nil {
		row.History = slices.Clone(script.Messages)
	}
	for i := range c.Turns[:index] {
		row.History = append(row.History,
			eval.Message{Role: eval.RoleUser, Content: c.Turns[i].UserMessage},
			c.Turns[i].Message())
	}
	contexts := turn.Contexts
	if len(contexts) == 0 {
		contexts = attempts.InteractionAt(script, index+1).Contexts
	}
	var texts []string
	for _, context := range contexts {
		if context.Text != "" {
			texts = append(texts, context.Text)
		}
	}
	row.Context = strings.Join(texts, "\n\n")
	return row
}
