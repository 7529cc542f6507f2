package proof

import (
	"slices"

	"audition/engine/eval"
)

// Cause is that of a score whose premises were never proven. Known marks store it, so it never changes.
const Cause = "no proof"

const waitingReason = "waits for another conversation to show that it could have gone the other way"

// Settle gives a conversation the verdicts that it has if nothing more is learnt.
func (l *Ledger) Settle(c eval.Conversation) eval.Conversation { return l.settle(c, eval.Errored) }

// SettleSession settles conversations that were scored apart, as shards are, by all that they show together.
func SettleSession(session *eval.Session) {
	ledger := NewLedger(&session.Suite)
	for i := range session.Conversations {
		ledger.Observe(&session.Conversations[i])
	}
	for i, c := range session.Conversations {
		session.Conversations[i] = ledger.Settle(c)
	}
	session.Summary = eval.Summarize(session.Conversations)
}

// settle gives the status lacking to each score without proof. That is pending while more may be learnt, and else errored.
func (l *Ledger) settle(c eval.Conversation, lacking eval.Status) eval.Conversation {
	s := l.sights[c.Target]
	if s == nil || !hasPremises(&c) {
		return c
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return rescored(c, func(score eval.Score) eval.Score {
		score = restored(score)
		at := slices.IndexFunc(score.Premises, func(p eval.Premise) bool { return s.standingOf(p) == unproven })
		switch {
		case at < 0:
			return score
		case lacking == eval.Pending:
			return withheld(score, eval.Pending, "", waitingReason)
		}
		return withheld(score, eval.Errored, Cause, l.explain(s, score.Premises[at], &c))
	})
}

// Restored undoes settling: it gives each score the verdict that its check gave.
func Restored(c eval.Conversation) eval.Conversation {
	if !hasPremises(&c) {
		return c
	}
	return rescored(c, restored)
}

// AsIn settles a replay of some turns by the conversation that they come from, since few turns seldom prove
// what a whole run did. The checks that lacked proof there are skipped, and the others keep their verdicts.
func AsIn(original *eval.Conversation, replay eval.Conversation) eval.Conversation {
	lacked := set[string]{}
	for _, score := range original.AllScores() {
		if score.Withheld != nil {
			lacked[score.Name] = true
		}
	}
	return rescored(replay, func(score eval.Score) eval.Score {
		score = restored(score)
		if len(score.Premises) > 0 && lacked[score.Name] {
			return withheld(score, eval.Skipped, "", "it had no proof in the run")
		}
		return score
	})
}

// Lacking counts the scores of a conversation whose verdicts are withheld.
func Lacking(c *eval.Conversation) (count int) {
	for _, score := range c.AllScores() {
		if score.Withheld != nil {
			count++
		}
	}
	return count
}

func hasPremises(c *eval.Conversation) bool {
	for _, score := range c.AllScores() {
		if len(score.Premises) > 0 {
			return true
		}
	}
	return false
}

func withheld(score eval.Score, status eval.Status, cause, reason string) eval.Score {
	score.Withheld = &eval.Withheld{
		Status: score.Status, Value: score.Value, Reason: score.Reason, Cause: score.Cause,
		Expected: score.Expected, Actual: score.Actual, Fields: score.Fields,
	}
	score.Status, score.Cause, score.Reason = status, cause, reason
	score.Value, score.Expected, score.Actual, score.Fields = nil, "", "", nil
	return score
}

func restored(score eval.Score) eval.Score {
	given := score.Withheld
	if given == nil {
		return score
	}
	score.Status, score.Cause, score.Reason = given.Status, given.Cause, given.Reason
	score.Value = given.Value
	score.Expected = given.Expected
	score.Actual = given.Actual
	score.Fields = given.Fields
	score.Withheld = nil
	return score
}

// rescored edits the scores that have premises, in a copy, and works out the statuses that follow.
// A turn or a conversation that is still being judged stays pending.
func rescored(c eval.Conversation, edit func(eval.Score) eval.Score) eval.Conversation {
	editAll := func(scores []eval.Score) ([]eval.Score, bool) {
		if !slices.ContainsFunc(scores, func(score eval.Score) bool { return len(score.Premises) > 0 }) {
			return scores, false
		}
		scores = slices.Clone(scores)
		for i := range scores {
			scores[i] = edit(scores[i])
		}
		return scores, true
	}
	finished := c.Status != eval.Pending
	waits := false
	c.Turns = slices.Clone(c.Turns)
	for i := range c.Turns {
		turn := &c.Turns[i]
		scores, edited := editAll(turn.Scores)
		turn.Scores = scores
		waits = waits || anyPending(scores)
		if edited && (finished || turn.Status != eval.Pending) {
			turn.Status = statusOf(scores)
		}
	}
	c.Scores, _ = editAll(c.Scores)
	if !finished || !hasPremises(&c) {
		return c
	}
	c.Status = c.Verdict()
	// A failure is final. So is a conversation that broke off, which a resume would otherwise take for unplayed.
	if (waits || anyPending(c.Scores)) && c.Status != eval.Failed && c.Played {
		c.Status = eval.Pending
	}
	return c
}

func anyPending(scores []eval.Score) bool {
	return slices.ContainsFunc(scores, func(score eval.Score) bool { return score.Status == eval.Pending })
}

func statusOf(scores []eval.Score) eval.Status {
	status := eval.StatusOf(scores)
	if status == eval.Passed && anyPending(scores) {
		return eval.Pending
	}
	return status
}
