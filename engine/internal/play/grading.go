package play

import (
	"slices"
	"strings"

	"audition/engine/eval"
)

// grading is the checks put to one reply, or to a whole conversation.
type grading struct {
	transcript *transcript
	// turn counts from 1, or is eval.WholeConversation.
	turn   int
	checks []readyCheck
	sample eval.Sample
	scorer *scorer
	// masked means that the stored conversation hides a secret, up to this turn.
	masked bool
	// again is set for a reply that comes from the store.
	again *regrading
	// immediate holds, for each check that is not queued, its scores.
	immediate [][]eval.Score
}

// timing keeps a check that reads a secret out of the queue: if the run were killed meanwhile, the secret would be gone.
func (g *grading) timing(c readyCheck) timing {
	if c.timing == queued && g.masked && g.again == nil && !c.asksOnlyModels {
		return beforeNextTurn
	}
	return c.timing
}

// runImmediate runs the checks that the conversation waits for, so that their scores are saved with the reply.
// It reports false if the stage has ended.
func (g *grading) runImmediate(s *stage) bool {
	g.immediate = make([][]eval.Score, len(g.checks))
	for i, c := range g.checks {
		ok := true
		switch g.timing(c) {
		case atOnce:
			g.immediate[i], ok = g.run(s, c)
		case beforeNextTurn:
			s.commands <- struct{}{}
			g.immediate[i], ok = g.run(s, c)
			<-s.commands
		}
		if !ok {
			return false
		}
	}
	return true
}

// save writes the immediate scores down, and the queued ones as due. It belongs inside transcript.change.
func (g *grading) save() {
	var failures []eval.Score
	if g.again != nil && g.again.verdicts == keepVerdicts {
		failures = slices.DeleteFunc(slices.Clone(g.again.scores), func(s eval.Score) bool { return !s.IsFailure() || s.OtherPlay })
	}
	g.transcript.expectScores(g.turn, len(g.checks), failures)
	for i, c := range g.checks {
		if g.timing(c) != queued {
			g.transcript.addScores(g.turn, i, g.immediate[i])
		}
	}
	if len(failures) > 0 {
		g.transcript.showScores(g.turn)
	}
}

// queue hands the remaining checks to the judging slots.
func (g *grading) queue(s *stage) {
	for i, c := range g.checks {
		if g.timing(c) != queued {
			continue
		}
		g.transcript.queued.Add(1)
		s.judge(func() {
			defer g.transcript.queued.Done()
			if !s.mayStart() {
				return
			}
			if scores, ok := g.run(s, c); ok {
				g.transcript.change(s, func(*eval.Conversation) { g.transcript.addScores(g.turn, i, scores) })
			}
		})
	}
}

func (g *grading) run(s *stage, c readyCheck) (scores []eval.Score, ok bool) {
	digest := ""
	if g.masked || c.timing == beforeNextTurn || c.runsCode() {
		digest = g.scorer.digest(c, &g.sample)
	}
	if g.again != nil {
		if scores, settled := g.again.settle(c, digest, &g.sample); settled {
			return scores, true
		}
	}
	scores, err := c.run(s.calls, g.sample)
	if err != nil {
		s.abort(err)
		return nil, false
	}
	excuseLostLookups(scores, &g.sample)
	for i := range scores {
		s.limits.spend(scores[i].Usage)
		if scores[i].Reused && g.again != nil && g.again.verdicts == keepVerdicts {
			scores[i] = g.stored(scores[i])
		}
		scores[i].CheckDigest = digest
		explainOnlyThinking(&scores[i], &g.sample)
		restOnTap(&scores[i], &g.sample)
		restOnPaths(&scores[i], c, &g.sample)
	}
	return scores, true
}

// explainOnlyThinking tells why a reply that fails is empty, where a server took the whole answer for thinking.
func explainOnlyThinking(score *eval.Score, sample *eval.Sample) {
	const why = "; the model wrote only thinking (such as reasoning_content) and no answer, so check the server's reasoning parser"
	reply := &sample.Reply
	onlyThinking := reply.Reasoning != "" && len(reply.ToolCalls) == 0 && strings.TrimSpace(reply.Text) == ""
	if onlyThinking && score.Status == eval.Failed && sample.Transcript == nil && !strings.HasSuffix(score.Reason, why) {
		score.Reason += why
	}
}

// stored gives a verdict of this same session back as it was, with its cost, instead of marked as reused.
func (g *grading) stored(reused eval.Score) eval.Score {
	i := slices.IndexFunc(g.sample.Earlier, func(earlier eval.Score) bool {
		return earlier.Name == reused.Name && earlier.Digest == reused.Digest && earlier.Status == reused.Status
	})
	if i < 0 {
		return reused
	}
	return g.sample.Earlier[i]
}
