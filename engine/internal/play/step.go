package play

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"audition/engine/eval"
)

// Stepper plays one conversation a turn at a time. Conversation may be called
// at any time; the other methods one at a time.
type Stepper struct {
	player   *player
	recorder eval.Recorder
	// upcoming is what a simulated user has written, but has not been sent.
	upcoming *eval.Interaction
	// broken means that the target's state is no longer known.
	broken bool
}

// ErrEnded is returned for a turn in a conversation that a fault or a cancellation has cut off.
var ErrEnded = errors.New("this conversation was cut off; start it again, or fork at an earlier turn")

// Step starts a fresh conversation. To fork one, give Fork its earlier turns, and then Replay or Send them.
func (e *Engine) Step(script eval.Script, target string, recorder eval.Recorder) (*Stepper, error) {
	if e.targets[target] == nil {
		return nil, fmt.Errorf("the suite has no target %q", target)
	}
	spec := slices.DeleteFunc(slices.Clone(e.suite.Targets), func(t eval.TargetSpec) bool { return t.Name != target })
	if err := joinDistinct(append(e.checkScript(&script), e.checkObservable(spec, []eval.Script{script})...)); err != nil {
		return nil, err
	}
	player := e.start(&script, eval.Key{Script: script.ID, Target: target, Attempt: 1}, false)
	player.stepping, player.dialogue.stepping = true, true
	return &Stepper{player: player, recorder: recorder}, nil
}

// Close ends the conversation with the target, even if ctx has ended. Closing the engine does so too.
func (s *Stepper) Close(ctx context.Context) error {
	s.broken = true
	if err := s.player.dialogue.close(ctx); err != nil {
		return errors.New(s.player.transcript.secrets.Mask(err.Error()))
	}
	return nil
}

// Next returns the turn that comes next without sending it, or false at the end.
func (s *Stepper) Next(ctx context.Context) (eval.Interaction, bool, error) {
	if s.upcoming == nil && !s.broken && !s.player.atEnd() && s.Conversation().Ending == "" {
		err := s.runStage(ctx, func(stage *stage) {
			if turn, more := s.player.next(stage); more {
				s.upcoming = &turn
			}
		})
		if err != nil {
			return eval.Interaction{}, false, err
		}
	}
	if s.upcoming == nil || s.broken {
		return eval.Interaction{}, false, nil
	}
	return *s.upcoming, true, nil
}

// Send plays a turn in place of the next one, and returns once it is scored.
// A target's fault is not returned: it shows as an errored turn.
func (s *Stepper) Send(ctx context.Context, turn eval.Interaction) error {
	s.player.advance()
	return s.Insert(ctx, turn)
}

// Insert plays an extra turn, and leaves the script's next turn waiting.
func (s *Stepper) Insert(ctx context.Context, turn eval.Interaction) error {
	return s.send(ctx, turn, s.player.scorer.forTurn(s.player.script, &turn))
}

// Replay sends turns without scoring them, to bring the target into a state.
func (s *Stepper) Replay(ctx context.Context, turns []eval.Interaction) error {
	for _, turn := range turns {
		s.player.advance()
		if err := s.send(ctx, turn, nil); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stepper) send(ctx context.Context, turn eval.Interaction, checks []readyCheck) error {
	if s.broken {
		return ErrEnded
	}
	s.upcoming = nil
	return s.runStage(ctx, func(stage *stage) {
		s.player.transcript.reopen()
		s.broken = !s.player.send(stage, turn, checks)
	})
}

// Finish scores the whole conversation and gives it its status. More turns may still follow.
func (s *Stepper) Finish(ctx context.Context) error {
	if s.broken || s.Conversation().Status != eval.Pending {
		return nil
	}
	return s.runStage(ctx, s.player.finish)
}

func (s *Stepper) runStage(ctx context.Context, work func(*stage)) error {
	return s.player.engine.runStage(ctx, s.recorder, work)
}

// Conversation returns the latest snapshot.
func (s *Stepper) Conversation() eval.Conversation {
	return s.player.engine.Settled(s.player.transcript.snapshot())
}
