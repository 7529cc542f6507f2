package engine

import (
	"slices"

	"audition/engine/eval"
)

// grading is the questions put to one reply, or to a whole conversation.
type grading struct {
	transcript *transcript
	turn       int
	questions  []question
	sample     eval.Sample
	// sameSession keeps an earlier verdict as it was stored, with its cost, instead of marking it as reused.
	sameSession bool
	quick       [][]eval.Score
}

// askQuick answers the questions that need no slot, so that they are saved with the reply.
func (g *grading) askQuick(s *stage) bool {
	g.quick = make([][]eval.Score, len(g.questions))
	for i, q := range g.questions {
		if q.slow {
			continue
		}
		scores, err := q.ask(s.calls, g.sample)
		if err != nil {
			s.abort(err)
			return false
		}
		g.quick[i] = scores
	}
	return true
}

// enter writes the quick answers down, and the slow ones as due. It belongs inside transcript.change.
func (g *grading) enter() {
	g.transcript.expect(g.turn, len(g.questions))
	for i, q := range g.questions {
		if !q.slow {
			g.transcript.answer(g.turn, i, g.quick[i])
		}
	}
}

func (g *grading) askSlow(s *stage) {
	for i, q := range g.questions {
		if !q.slow {
			continue
		}
		s.judge(func() {
			scores, err := q.ask(s.calls, g.sample)
			if err != nil {
				s.abort(err)
				return
			}
			for j := range scores {
				s.limits.spend(scores[j].Usage)
				if g.sameSession && scores[j].Reused {
					scores[j] = g.stored(scores[j])
				}
			}
			g.transcript.change(s, func(*eval.Conversation) { g.transcript.answer(g.turn, i, scores) })
		})
	}
}

func (g *grading) stored(reused eval.Score) eval.Score {
	i := slices.IndexFunc(g.sample.Earlier, func(earlier eval.Score) bool {
		return earlier.Name == reused.Name && earlier.Digest == reused.Digest && earlier.Status == reused.Status
	})
	if i < 0 {
		return reused
	}
	return g.sample.Earlier[i]
}
