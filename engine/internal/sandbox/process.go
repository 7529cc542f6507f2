package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"audition/engine/eval"
)

// Process is a user's own program that keeps running.
type Process struct {
	Stdin io.WriteCloser
	// Stdout is nil for a server, whose output goes to its log.
	Stdout io.ReadCloser

	leader *os.Process
	kill   context.CancelFunc
	log    sharedTail
	exited chan struct{}
	// exitCode is the waiter's until exited is closed.
	exitCode int
}

// Start runs a program that talks on standard input and output, not isolated and with no timeout. Stop must follow.
func Start(spec eval.CommandSpec) (*Process, error) {
	// With a pipe of our own, what the program wrote last can still be read after it has ended.
	stdout, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childsEnd.Close()
	p := &Process{Stdout: stdout}
	err = p.start(spec, childsEnd)
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	return p, nil
}

// StartServer is Start for a program that talks over the network.
func StartServer(spec eval.CommandSpec) (*Process, error) {
	p := &Process{}
	return p, p.start(spec, &p.log)
}

func (p *Process) start(spec eval.CommandSpec, stdout io.Writer) (err error) {
	if len(spec.Args) == 0 {
		return errors.New("the command is empty; name a program to run")
	}
	ctx, kill := context.WithCancel(context.Background())
	cmd := command(ctx, spec.Args)
	cmd.Dir, cmd.Stdout, cmd.Stderr = spec.Dir, stdout, &p.log
	addVariables(cmd, spec.Env)
	p.Stdin, err = cmd.StdinPipe()
	if err == nil {
		err = startWatched(cmd)
	}
	if err != nil {
		kill()
		return fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	p.leader, p.kill, p.exited = cmd.Process, kill, make(chan struct{})
	go func() {
		_ = wait(cmd) // the exit code says as much
		p.exitCode = cmd.ProcessState.ExitCode()
		close(p.exited)
	}()
	return nil
}

// Exited is closed once the program has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// TakeLog returns the end of what the program has logged since the last call.
func (p *Process) TakeLog() []byte { return p.log.take() }

// Stop asks the program to end, and after the grace ends it with its children. The result has the rest of
// its log, and the exit code -1 unless it ended by itself. Stop may be called more than once.
func (p *Process) Stop(grace time.Duration) Result {
	_ = p.Stdin.Close()
	select {
	case <-p.exited:
	default:
		if p.Stdout == nil { // a server does not notice that its input has closed
			askGroupToEnd(p.leader)
		}
	}
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	p.kill()
	<-p.exited
	if p.Stdout != nil {
		_ = p.Stdout.Close()
	}
	return Result{Stderr: p.log.peek(), ExitCode: p.exitCode}
}

// sharedTail is a Tail that is read while the program still writes to it.
type sharedTail struct {
	mutex sync.Mutex
	tail  Tail
}

func (s *sharedTail) Write(p []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.tail.Write(p)
}

func (s *sharedTail) peek() []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.tail.Bytes()
}

// take leaves an unfinished line for later, as it may end in half of a secret.
func (s *sharedTail) take() []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	all := s.tail.Bytes()
	end := bytes.LastIndexByte(all, '\n') + 1
	s.tail = Tail{data: bytes.Clone(all[end:])}
	return all[:end]
}
