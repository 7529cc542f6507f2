package play

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/proof"
	"audition/engine/internal/secret"
)

// Rescore scores stored replies by this engine's suite, with no call to a target.
// Unless fresh, a stored verdict whose judge request is unchanged is reused and marked so.
func (e *Engine) Rescore(ctx context.Context, stored []eval.Conversation, fresh bool, recorder eval.Recorder) error {
	return e.RescoreStored(ctx, newInMemory(stored), fresh, recorder)
}

// RescoreStored is Rescore for a session of any size.
func (e *Engine) RescoreStored(ctx context.Context, stored Stored, fresh bool, recorder eval.Recorder) error {
	verdicts := reuseVerdicts
	if fresh {
		verdicts = ignoreVerdicts
	}
	due := maps.Collect(e.suite.Plan())
	return e.runStage(ctx, recorder, func(s *stage) {
		err := e.saveReplies(s, stored, due)
		if err == nil {
			err = stored.Batches(true, func(part *eval.Session) { e.rescoreDue(s, due, part.Conversations, verdicts) })
		}
		if err != nil {
			s.abort(err)
			return
		}
		var lacking []eval.Conversation
		for key := range due {
			lacking = append(lacking, eval.Conversation{Key: key})
		}
		e.rescoreDue(s, due, lacking, verdicts)
	})
}

// saveReplies comes before any scoring, so that resuming a stopped rescore neither calls the target nor loses a failure.
// It adds the confirming attempts to what is due, as the gate's verdict rests on them too.
func (e *Engine) saveReplies(s *stage, stored Stored, due map[eval.Key]*eval.Script) error {
	return eachStored(stored, true, func(c *eval.Conversation) {
		e.ledger.Observe(c) // also those that the suite leaves out
		script := due[c.Key]
		if c.Confirming && len(c.Turns) > 0 {
			script = due[eval.Key{Script: c.Script, Target: c.Target, Attempt: 1}]
		}
		if script == nil {
			return
		}
		due[c.Key] = script
		c = e.withEnd(script, c)
		switch {
		case e.mismatch(script, c) != nil:
		case c.Played:
			s.record(unscored(*c))
		default:
			unfinished := *c
			unfinished.Status = eval.Pending
			s.record(unfinished)
		}
	})
}

// withEnd ends a conversation that was stopped, so that the replies which it has are scored.
func (e *Engine) withEnd(script *eval.Script, c *eval.Conversation) *eval.Conversation {
	if c.Played || c.Status != eval.Pending || len(c.Turns) == 0 {
		return c
	}
	return new(e.cutOff(script, *c, erroredScore(eval.ScoreTarget, causeNoStoredReply, errNotPlayed)))
}

var errNotPlayed = errors.New("the stored session did not play this conversation to its end; resume or run it first")

// rescoreDue scores those of the conversations that are due, and takes them off that list.
func (e *Engine) rescoreDue(s *stage, due map[eval.Key]*eval.Script, stored []eval.Conversation, verdicts earlierVerdicts) {
	earlier := byKey(stored)
	takeDue := func(yield func(eval.Key, *eval.Script) bool) {
		for i := range stored {
			key := stored[i].Key
			script := due[key]
			delete(due, key)
			if script != nil && !yield(key, script) {
				return
			}
		}
	}
	e.forEach(s, takeDue, func(key eval.Key, script *eval.Script) {
		c := e.withEnd(script, earlier[key])
		if err := e.mismatch(script, c); err != nil {
			s.record(eval.Conversation{
				Key: key, Confirming: c.Confirming, Status: eval.Errored, Turns: []eval.Turn{},
				Scores: []eval.Score{erroredScore(eval.ScoreTarget, causeNoStoredReply, err)},
			})
			return
		}
		e.judgeAgain(s, script, c, verdicts)
	})
}

// mismatch says why a stored conversation holds no answers to a script.
func (e *Engine) mismatch(script *eval.Script, c *eval.Conversation) error {
	if len(c.Turns) == 0 {
		return errNotPlayed
	}
	changed := errors.New("the script's messages are not those that were played; run it again")
	fixed := 0
	for fixed < len(c.Turns) && !c.Turns[fixed].Simulated {
		fixed++
	}
	if fixed != len(script.Interactions) {
		return changed
	}
	for i, asked := range script.Interactions {
		if !e.secrets.Asked(asked.UserMessage, &c.Turns[i]) {
			return fmt.Errorf("turn %d: %w", i+1, changed)
		}
	}
	return nil
}

// unscored keeps only the scores that could not be had again.
func unscored(c eval.Conversation) eval.Conversation {
	c.Status = eval.Pending
	c.Scores = append(irreplaceable(c.Scores), lastingScores(c.Scores)...)
	c.Turns = slices.Clone(c.Turns)
	for i := range c.Turns {
		c.Turns[i].Status, c.Turns[i].Scores = eval.Pending, irreplaceable(c.Turns[i].Scores)
	}
	return c
}

func irreplaceable(scores []eval.Score) []eval.Score {
	return slices.DeleteFunc(append([]eval.Score{}, scores...), func(s eval.Score) bool { return s.CheckDigest == "" })
}

// judgeAgain scores the replies of a stored conversation.
func (e *Engine) judgeAgain(s *stage, script *eval.Script, stored *eval.Conversation, verdicts earlierVerdicts) {
	stored = new(proof.Restored(*stored))
	p := e.newPlayer(script, *stored)
	var gradings []*grading
	var lost map[string]string
	maskedAlike := true
	consider := func(g *grading, earlier []eval.Score) {
		g.again = &regrading{
			verdicts: verdicts, scores: earlier, lost: maps.Clone(lost), maskedAlike: maskedAlike,
			followed: g.turn != eval.WholeConversation && g.turn < len(stored.Turns),
		}
		if verdicts != ignoreVerdicts {
			g.sample.Earlier = earlier
		}
		gradings = append(gradings, g)
	}
	for i, turn := range stored.Turns {
		if !turn.Answered {
			break
		}
		asked, restored := e.Asked(script, stored, i), e.secrets.Restore(turn)
		restored.UserMessage = asked.UserMessage
		if len(restored.Masks) > 0 {
			lost = joined(lost, restored.Masks)
		}
		maskedAlike = maskedAlike && e.secrets.Mask(asked.UserMessage) == turn.UserMessage &&
			reflect.DeepEqual(secret.In(e.secrets, asked.ReferenceReply), turn.ReferenceReply)
		p.sent = append(p.sent, asked)
		g := p.addTurn(asked, restored, joined(turn.Masks, restored.Masks), p.scorer.forTurn(script, &asked))
		if verdicts != keepVerdicts || turn.Status == eval.Pending || slices.ContainsFunc(turn.Scores, errored) {
			consider(g, turn.Scores)
		}
	}
	if stored.Played {
		consider(p.conversationGrading(), stored.Scores)
	}

	for _, g := range gradings {
		if !g.runImmediate(s) {
			return
		}
	}
	p.transcript.change(s, func(c *eval.Conversation) {
		for _, g := range gradings {
			if g.turn != eval.WholeConversation {
				c.Turns[g.turn-1] = p.toScoreAgain(c.Turns[g.turn-1], g.sample.Turn)
			}
			g.save()
		}
		if at := brokenOffAt(stored); at == len(p.turns) {
			// With a secret gone from what the checks read, the stored scores stay. They are never a pass.
			turn := e.secrets.Restore(stored.Turns[at])
			if label, _ := secret.FirstLabel(joined(lost, turn.Masks), p.readWhenBrokenOff(turn)); label == "" {
				p.scoreBrokenOff(s, c, e.Asked(script, stored, at), turn)
			}
		}
		p.transcript.close(stored.Played)
	})
	for _, g := range gradings {
		g.queue(s)
	}
	s.holdWhileJudged(p.transcript)
}

// toScoreAgain gives a stored turn the script's references of today, and masks what has become a secret since.
func (p *player) toScoreAgain(turn eval.Turn, asked eval.Interaction) eval.Turn {
	turn.Status = eval.Pending
	turn.ReferenceReply = asked.ReferenceReply
	turn.ReferenceMetadata = asked.ReferenceMetadata
	return p.transcript.masked(p.engine.secrets.Restore(turn))
}

func joined(a, b map[string]string) map[string]string {
	if len(a) == 0 {
		return b
	}
	a = maps.Clone(a)
	maps.Copy(a, b)
	return a
}

// Asked returns what a stored turn asked for: the script's turn, or a simulated user's message with its secrets restored.
// The turn counts from 0.
func (e *Engine) Asked(script *eval.Script, c *eval.Conversation, turn int) eval.Interaction {
	if turn < len(script.Interactions) {
		return script.Interactions[turn]
	}
	return eval.Interaction{UserMessage: e.secrets.Restore(c.Turns[turn]).UserMessage, Type: simulatedTurn}
}

func errored(score eval.Score) bool { return score.Status == eval.Errored }
