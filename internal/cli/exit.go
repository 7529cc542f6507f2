package cli

import (
	"context"
	"errors"
	"fmt"

	"audition/internal/app"
	"audition/tui"
)

const exitBadInput = 2

var exitCodes = map[app.Outcome]int{app.Failed: 1, app.Unmeasured: 3, app.Interrupted: 130}

// exitCode prints what is left to say of an error, and gives the code for it.
func (p *program) exitCode(err error) int {
	if err == nil {
		return 0
	}
	if outcome, silent := errors.AsType[app.Outcome](err); silent {
		return exitCodes[outcome]
	}
	if errors.Is(err, tui.ErrInterrupted) || (p.lifetime.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(p.lifetime)))) {
		return exitCodes[app.Interrupted]
	}
	fmt.Fprintln(p.stderr, "audition:", p.shown(err.Error()))
	if errors.As(err, new(app.UnmeasuredError)) {
		return exitCodes[app.Unmeasured]
	}
	return exitBadInput
}
