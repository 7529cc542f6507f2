package cli

import (
	"context"
	"errors"
	"fmt"

	"audition/internal/plain"
	"audition/tui"
)

// exitStatus ends the program with a code and no message.
type exitStatus int

// Any other error means bad usage or input.
const (
	exitFailed      exitStatus = 1
	exitBadInput    exitStatus = 2
	exitUnmeasured  exitStatus = 3
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// unmeasuredError says why something could not be measured, where the input was not at fault.
type unmeasuredError struct{ error }

func unmeasured(err error) error { return unmeasuredError{err} }

// exitCode prints what is left to say of an error, and gives the code for it.
func (a *app) exitCode(err error) int {
	if err == nil {
		return 0
	}
	if status, silent := errors.AsType[exitStatus](err); silent {
		return int(status)
	}
	if errors.Is(err, tui.ErrInterrupted) || (a.lifetime.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(a.lifetime)))) {
		return int(exitInterrupted)
	}
	fmt.Fprintln(a.stderr, "audition:", plain.Log(err.Error()))
	if errors.As(err, new(unmeasuredError)) {
		return int(exitUnmeasured)
	}
	return int(exitBadInput)
}
