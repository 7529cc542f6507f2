// Package engine plays a suite's scripts against its targets and scores the replies.
//
// Run does it all in memory. New gives an Engine, which also records as it goes, resumes,
// rescores, steps and minimizes. The work itself is done by the packages under internal.
package engine

import (
	"context"

	"audition/engine/eval"
	"audition/engine/internal/minimize"
	"audition/engine/internal/play"
	"audition/engine/internal/shrink"
)

type (
	// Options adjust an Engine. The zero value runs no code and sets no limits.
	Options = play.Options
	// Stepper plays one conversation a turn at a time.
	Stepper = play.Stepper
	// MinimizeOptions adjust Minimize.
	MinimizeOptions = minimize.Options
	// Minimized is the shortest conversation found that fails like the original.
	Minimized = minimize.Result
	// Spent is what the replays of Minimize have cost.
	Spent = minimize.Spent
)

var (
	// ErrLimit means that a run stopped at Options.MaxCost or Options.MaxFailures.
	ErrLimit = play.ErrLimit
	// ErrEnded is a Stepper's error for a turn in a conversation that was cut off.
	ErrEnded = play.ErrEnded
	// ErrNotReproduced means that playing a failed conversation again did not give the same failure.
	ErrNotReproduced = shrink.ErrNotReproduced
)

// Run plays a suite and returns the session, which is stored nowhere.
// Beside an error that stopped the run, it returns what was done by then.
func Run(ctx context.Context, suite eval.Suite) (eval.Session, error) { return play.Run(ctx, suite) }

// Engine is a suite made ready to play. It is safe for concurrent use.
type Engine struct{ play *play.Engine }

// New prepares a suite and reports all that would keep it from running. It makes no request.
func New(suite eval.Suite, options Options) (*Engine, error) {
	e, err := play.New(suite, options)
	if err != nil {
		return nil, err
	}
	return &Engine{e}, nil
}

// Suite returns the suite, which the caller must not change.
func (e *Engine) Suite() *eval.Suite { return e.play.Suite() }

// Run plays every conversation of the suite. Failures and errors are recorded, not returned: an
// error means that the run stopped early, by cancellation, ErrLimit, eval.ErrCredentials or the recorder.
func (e *Engine) Run(ctx context.Context, recorder eval.Recorder) error {
	return e.play.Run(ctx, recorder)
}

// Resume finishes a stored run. Finished conversations stay, saved replies that lack
// a verdict are only judged, and the rest start again in a fresh conversation.
func (e *Engine) Resume(ctx context.Context, stored []eval.Conversation, recorder eval.Recorder) error {
	return e.play.Resume(ctx, stored, recorder)
}

// Rescore scores stored replies by this engine's suite, with no call to a target.
// Unless fresh, a stored verdict whose judge request is unchanged is reused and marked so.
func (e *Engine) Rescore(ctx context.Context, stored []eval.Conversation, fresh bool, recorder eval.Recorder) error {
	return e.play.Rescore(ctx, stored, fresh, recorder)
}

// Step starts a fresh conversation, to be played a turn at a time.
func (e *Engine) Step(script eval.Script, target string, recorder eval.Recorder) (*Stepper, error) {
	return e.play.Step(script, target, recorder)
}

// Minimize finds the fewest turns that still give a conversation's first failure, by replaying it against the live target.
func (e *Engine) Minimize(ctx context.Context, failed eval.Conversation, options MinimizeOptions) (Minimized, error) {
	return minimize.Run(ctx, e.play, failed, options)
}

// Pause holds back further turns. Calls under way finish, and replies are still judged.
func (e *Engine) Pause() { e.play.Pause() }

// Continue ends a pause.
func (e *Engine) Continue() { e.play.Continue() }

// Paused reports whether turns are being held back.
func (e *Engine) Paused() bool { return e.play.Paused() }

// Shutdown closes the conversations that steppers left open, then the targets and the connections.
// It waits for turns under way, so cancel their context first. Later calls give the same error.
func (e *Engine) Shutdown() error { return e.play.Shutdown() }

// Close is Shutdown for a caller that has no use for its error.
func (e *Engine) Close() { e.play.Close() }
