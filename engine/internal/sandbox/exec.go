// Package sandbox runs programs under limits: a user's own commands as they
// are, and Python that a suite or a model wrote inside bubblewrap.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"audition/engine/eval"
)

const (
	defaultTimeout = 60 * time.Second
	maxStdout      = 16 << 20
	maxStderr      = 64 << 10
	// drainDelay bounds the wait for pipes that a stray child still holds open.
	drainDelay = time.Second
)

// ErrTimeout and ErrOutput say which limit ended a program.
var (
	ErrTimeout = errors.New("timed out")
	ErrOutput  = errors.New("printed too much")
)

// Result is what a program left behind. Of standard error it has only the end.
type Result struct {
	Stdout, Stderr []byte
	ExitCode       int
}

// Exec runs a user's own program, not isolated. An exit code other than 0 is
// no error. Beside an error, the result holds the output so far.
func Exec(ctx context.Context, spec eval.CommandSpec, stdin []byte) (Result, error) {
	if len(spec.Args) == 0 {
		return Result{}, errors.New("the command is empty; name a program to run")
	}
	timeout := cmp.Or(time.Duration(spec.Timeout), defaultTimeout)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("%s %w after %s; raise its timeout if it needs longer", spec.Args[0], ErrTimeout, timeout))
	defer cancel()

	stdout := &capped{limit: maxStdout, onFull: func() {
		stop(fmt.Errorf("%s %w: over %d MiB", spec.Args[0], ErrOutput, maxStdout>>20))
	}}
	stderr := &Tail{}
	cmd := command(ctx, spec.Args)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = spec.Dir, bytes.NewReader(stdin), stdout, stderr
	addVariables(cmd, spec.Env)
	if err := startWatched(cmd); err != nil {
		return Result{ExitCode: -1}, fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	err := wait(cmd)
	result := Result{Stdout: stdout.data, Stderr: stderr.Bytes(), ExitCode: cmd.ProcessState.ExitCode()}
	return result, cmp.Or(context.Cause(ctx), err)
}

// command prepares a program that ends, with its children, when ctx does.
func command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.WaitDelay = drainDelay
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	return cmd
}

// addVariables lays variables over those that a program inherits. Of two with one name, the later counts.
func addVariables(cmd *exec.Cmd, variables map[string]string) {
	cmd.Env = cmd.Environ()
	for name, value := range variables {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
}

// wait waits for a program, and ends any children that still hold its output open.
func wait(cmd *exec.Cmd) error {
	err := cmd.Wait()
	_ = killGroup(cmd.Process) // Usually nothing is left to end.
	forget(cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); exited || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}
