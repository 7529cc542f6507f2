package play

import (
	"slices"

	"audition/engine/eval"
)

// Fork gives a new Stepper the earlier turns of a conversation with the same target. While the
// same messages are sent again and the target is stateless, each takes its reply as it was, with
// no call. From the first turn that may have left state behind, all are really sent.
// A tapped agent is sent them all, and its tap answers from the stored model calls.
func (s *Stepper) Fork(earlier []eval.Turn) {
	s.player.forked = slices.Clone(earlier)
	s.player.dialogue.earlier = s.player.forked
}

// Retrying says that the fork tries an edit on a later turn, so that its earlier turns are kept though a prompt has changed.
func (s *Stepper) Retrying() { s.player.dialogue.retrying = true }

// withReplay gives a request the model calls of the forked turn in its place, if that had the same message.
func (d *dialogue) withReplay(request eval.Request) eval.Request {
	secrets := d.engine.secrets
	index := (len(request.History) - len(request.Script.Messages)) / 2
	if index < len(d.earlier) && d.earlier[index].Answered && secrets.Asked(request.Turn.UserMessage, &d.earlier[index]) {
		request.Replay, request.Retrying = secrets.Restore(d.earlier[index].UnfoldTraces()).Exchanges, d.retrying
	}
	return request
}

// Reused counts the turns that took their reply from a fork, with no call.
func (s *Stepper) Reused() int { return s.player.kept }

// forkedTurn returns the stored turn that answers the next message, with its secrets restored.
func (p *player) forkedTurn(asked eval.Interaction) (turn eval.Turn, kept bool) {
	if index := len(p.turns); index < len(p.forked) {
		secrets := p.engine.secrets
		target, stateless := p.engine.targets[p.dialogue.target].(eval.Stateless)
		turn = secrets.Restore(p.forked[index].UnfoldTraces())
		kept = stateless && turn.Answered && len(turn.Masks) == 0 && secrets.Asked(asked.UserMessage, &p.forked[index]) && target.Stateless(turn.Reply)
	}
	if !kept {
		p.forked = nil
	}
	return turn, kept
}

// keep adds a forked turn. Its judges' verdicts are reused where their questions are unchanged.
func (p *player) keep(s *stage, asked eval.Interaction, earlier eval.Turn, checks []readyCheck) bool {
	p.kept++
	turn := openTurn(asked)
	turn.Reply, turn.Answered = earlier.Reply, true
	stored := p.transcript.masked(turn)
	g := p.addTurn(asked, turn, stored.Masks, checks)
	g.sample.Earlier = earlier.Scores
	return p.score(s, stored, g)
}
