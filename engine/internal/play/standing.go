package play

import (
	"errors"
	"fmt"
	"slices"

	"audition/engine/eval"
)

// asFailed closes a conversation that lacks replies, and returns it if what it has holds a failure.
func (e *Engine) asFailed(s *stage, script *eval.Script, c eval.Conversation) *eval.Conversation {
	if len(c.Turns) == 0 {
		return nil
	}
	if c.Status == eval.Pending {
		c = e.cutOff(script, c, erroredScore(eval.ScoreTarget, causeStopped,
			errors.New("the run was stopped here; a resume did not repeat this conversation's failure, so it is kept as it was")))
		p := e.newPlayer(script, c)
		for i := 0; i < len(c.Turns) && c.Turns[i].Answered; i++ {
			p.addTurn(e.Asked(script, &c, i), e.secrets.Restore(c.Turns[i]), nil, nil)
		}
		if at := brokenOffAt(&c); at == len(p.turns) {
			p.scoreBrokenOff(s, &c, e.Asked(script, &c, at), e.secrets.Restore(c.Turns[at]))
		} else {
			c.Scores = append(p.brokenSoFar(s, p.turns, "the run was stopped"), c.Scores...)
		}
	}
	if c.Verdict() != eval.Failed {
		return nil
	}
	c.Status = eval.Failed
	return &c
}

// cutOff makes a stopped conversation one that broke off, with a score that says why at the first turn without a reply.
func (e *Engine) cutOff(script *eval.Script, c eval.Conversation, why eval.Score) eval.Conversation {
	c.Turns, c.Status = slices.Clone(c.Turns), eval.Errored
	for _, asked := range script.Interactions[min(len(c.Turns), len(script.Interactions)):] {
		c.Turns = append(c.Turns, e.secrets.Turn(openTurn(asked)))
	}
	for i := range c.Turns {
		turn := &c.Turns[i]
		if turn.Status != eval.Pending {
			continue
		}
		turn.Status = eval.Skipped
		if slices.ContainsFunc(turn.Scores, eval.Score.IsFailure) {
			turn.Status = eval.Failed
		}
	}
	at := slices.IndexFunc(c.Turns, func(turn eval.Turn) bool { return !turn.Answered })
	switch {
	case at < 0:
		c.Scores = append(slices.Clip(c.Scores), why)
	case brokenOffAt(&c) < 0:
		c.Turns[at].Status, c.Turns[at].Scores = eval.Errored, []eval.Score{why}
	}
	return c
}

// standing picks what to record when a failed conversation is played again. The new play takes the
// earlier one's place once it has shown all of its failures. Until then the earlier one stays, and gains the new failures.
func standing(before *eval.Conversation, again eval.Conversation) eval.Conversation {
	if before == nil || len(failuresOnlyIn(before, &again)) == 0 {
		return again
	}
	kept := *before
	kept.Unclosed = again.Unclosed
	kept.Scores = slices.Concat(before.Scores, failuresOnlyIn(&again, before))
	if again.Status == eval.Pending {
		kept.Status = eval.Pending
	}
	return kept
}

// failuresOnlyIn lists the failures of one play that another lacks, as that other would record them.
func failuresOnlyIn(play, other *eval.Conversation) (failures []eval.Score) {
	type failure struct {
		turn        int
		name, cause string
	}
	known := map[failure]int{}
	for turn, score := range other.AllScores() {
		if score.IsFailure() {
			known[failure{turn, score.Name, score.Cause}]++
		}
	}
	for turn, score := range play.AllScores() {
		if !score.IsFailure() {
			continue
		}
		if same := (failure{turn, score.Name, score.Cause}); known[same] > 0 {
			known[same]--
			continue
		}
		carried := *score
		carried.OtherPlay, carried.Fields, carried.CheckDigest = true, nil, ""
		carried.Reason = "when played again: " + score.Reason
		if turn != eval.WholeConversation {
			carried.Reason = fmt.Sprintf("when played again, in turn %d: %s", turn, score.Reason)
		}
		failures = append(failures, carried)
	}
	return failures
}
