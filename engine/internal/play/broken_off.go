package play

import (
	"context"
	"errors"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/target"
)

// targetScore says why a turn has no whole reply. What a model did wrong, such as a loop, is a failure and not an error.
func targetScore(err error) eval.Score {
	if !target.IsModelsFault(err) {
		return erroredScore(eval.ScoreTarget, target.Cause(err), err)
	}
	score := eval.Verdict(eval.ScoreTarget, false, err.Error())
	score.Cause = target.Cause(err)
	return score
}

// scoreBrokenOff fails the checks that the calls before a target's error already break. The turn
// comes after the player's answered ones, with its text as it came. It belongs inside transcript.change.
func (p *player) scoreBrokenOff(s *stage, c *eval.Conversation, asked eval.Interaction, turn eval.Turn) {
	secrets, rules := p.transcript.secrets, p.scorer.rules
	sample := eval.Sample{ConversationID: p.id, Script: p.script, Turn: asked, History: slices.Clip(p.history), Reply: turn.Reply, Mask: secrets.Mask}
	specs := slices.Concat(check.ReferenceSpecs(&asked), rules.Checks, p.script.Checks, asked.Checks)
	stored := &c.Turns[len(p.turns)]
	scores := slices.DeleteFunc(slices.Clone(stored.Scores), func(score eval.Score) bool { return score.Name != eval.ScoreTarget })
	scores = append(scores, check.AlreadyBroken(s.calls, specs, rules, p.scorer.env, sample)...)
	excuseLostLookups(scores, &sample)
	stored.Scores = secrets.Scores(scores)
	stored.Status = eval.StatusOf(stored.Scores)

	scores = p.brokenSoFar(s, append(slices.Clip(p.turns), turn), "the target failed")
	c.Scores = append(scores, lastingScores(c.Scores)...)
}

// brokenSoFar scores a conversation that was cut short: it fails the checks that its turns already break, and skips the rest.
func (p *player) brokenSoFar(s *stage, turns []eval.Turn, why string) (scores []eval.Score) {
	secrets, rules := p.transcript.secrets, p.scorer.rules
	sample := eval.Sample{ConversationID: p.id, Script: p.script, Transcript: turns, Mask: secrets.Mask}
	for _, spec := range conversationChecks(rules, p.script) {
		broken := check.AlreadyBroken(s.calls, []eval.CheckSpec{spec}, rules, p.scorer.env, sample)
		if len(broken) == 0 {
			broken = []eval.Score{eval.NotApplicable(spec.ScoreName(), why+" before the end")}
		}
		excuseLostLookups(broken, &sample)
		scores = append(scores, secrets.Scores(broken)...)
	}
	return scores
}

// readWhenBrokenOff returns the parts of the conversation that scoreBrokenOff may look at.
func (p *player) readWhenBrokenOff(last eval.Turn) (parts []any) {
	for _, turn := range append(slices.Clip(p.turns), last) {
		parts = append(parts, withoutResults(turn.ToolCalls)...)
		for _, spec := range conversationChecks(p.scorer.rules, p.script) {
			if !check.Slow(spec) {
				parts = append(parts, partsRead(spec, turn.Reply)...)
			}
		}
	}
	return parts
}

// brokenOffAt is the place of the turn at which the target gave out, or -1.
func brokenOffAt(c *eval.Conversation) int {
	return slices.IndexFunc(c.Turns, func(turn eval.Turn) bool {
		return !turn.Answered && slices.ContainsFunc(turn.Scores, func(score eval.Score) bool { return score.Name == eval.ScoreTarget })
	})
}

// FailedPartWay reports that a conversation broke off with a failure in that turn, or of the whole. That is its verdict.
func FailedPartWay(c *eval.Conversation) bool {
	at := brokenOffAt(c)
	return at >= 0 && (c.Turns[at].Status == eval.Failed || eval.StatusOf(c.Scores) == eval.Failed)
}

// isUnreadable holds for a logged turn that the log does not hold whole. The turns after it are still scored.
func isUnreadable(turn eval.Turn) bool { return turn.Unseen[eval.ObserveReply] != "" }

// unreadableChecks errors such a turn, and fails the checks that its calls break all the same.
func (p *player) unreadableChecks(turn eval.Turn, checks []readyCheck) []readyCheck {
	err := errors.New("the log does not hold the whole turn: " + turn.Unseen[eval.ObserveReply])
	errored := readyCheck{name: eval.ScoreTarget, check: eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) {
		return []eval.Score{erroredScore(eval.ScoreTarget, target.CauseNoRecordedReply, err)}, nil
	})}
	return append([]readyCheck{errored}, p.onlyBreaches(checks)...)
}

// onlyBreaches leaves of each check the failure that the missing part of a log could not mend, and skips the rest.
func (p *player) onlyBreaches(checks []readyCheck) (breaches []readyCheck) {
	for _, c := range checks {
		if c.spec == nil {
			continue
		}
		breach := func(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
			if broken := check.AlreadyBroken(ctx, []eval.CheckSpec{*c.spec}, p.scorer.rules, p.scorer.env, sample); len(broken) > 0 {
				return broken, nil
			}
			return []eval.Score{eval.NotApplicable(c.name, "the log does not hold all that was said")}, nil
		}
		breaches = append(breaches, readyCheck{name: c.name, check: eval.CheckFunc(breach)})
	}
	return breaches
}
