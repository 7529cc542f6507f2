// Package worker talks to a program that keeps running: a line of JSON in and a line of JSON out for each turn.
package worker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/sandbox"
	"audition/internal/files"
)

const (
	defaultTimeout = time.Minute
	maxLine        = 16 << 20
	// quiet is how long a second answer is looked for, from a worker that does not say which turn it answers.
	quiet = 20 * time.Millisecond
)

var (
	// ErrSurplus means that answers and turns no longer pair up.
	ErrSurplus = errors.New("printed two answers for one turn")
	// ErrEnded means that the worker exited, or closed its output.
	ErrEnded = errors.New("ended")
)

// Worker is one running program.
type Worker struct {
	name    string
	timeout time.Duration
	process *sandbox.Process
	// lines is closed at the end of the output, and then readErr is set.
	lines   chan []byte
	readErr error
	done    chan struct{}
	markEnd func()
	// ready is closed once the program has loaded, or has been stopped.
	ready     chan struct{}
	markReady func()

	// answered is when it last did. namesTurns says that it gave the turn's id back.
	answered   time.Time
	namesTurns bool
}

// Start runs a program whose variables are filled in already. Stop must follow.
func Start(spec eval.CommandSpec) (*Worker, error) {
	process, err := sandbox.Start(spec)
	if err != nil {
		return nil, err
	}
	w := &Worker{
		name:    cmp.Or(spec.Function, spec.Args[0]),
		timeout: cmp.Or(time.Duration(spec.Timeout), defaultTimeout),
		process: process,
		lines:   make(chan []byte, 16),
		done:    make(chan struct{}),
		ready:   make(chan struct{}),
	}
	w.markEnd = sync.OnceFunc(func() { close(w.done) })
	w.markReady = sync.OnceFunc(func() { close(w.ready) })
	go w.read()
	return w, nil
}

func (w *Worker) read() {
	defer close(w.lines)
	lines := bufio.NewScanner(w.process.Stdout)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		select {
		case w.lines <- []byte(files.Decode(lines.Bytes(), "")):
		case <-w.done: // a program that prints as it ends must not block
		}
	}
	w.readErr = lines.Err()
}

// Stop ends the worker and its children. The result has the end of its standard error.
func (w *Worker) Stop(grace time.Duration) sandbox.Result {
	w.markEnd()
	w.markReady()
	return w.process.Stop(grace)
}

// Ready is closed once the program has begun to read its first turn, has greeted, or has been stopped.
func (w *Worker) Ready() <-chan struct{} { return w.ready }

// TakeLog returns the end of the standard error since the last call.
func (w *Worker) TakeLog() []byte { return w.process.TakeLog() }

// Check returns nil if the worker can take a new conversation, and ErrSurplus if its last answers cannot be trusted.
func (w *Worker) Check() error {
	if isClosed(w.done) {
		return ErrEnded
	}
	_, err := w.settle()
	return err
}

// Greeting waits for the line that has a key, with which a program of ours says that it has loaded.
func (w *Worker) Greeting(ctx context.Context, key string, limit time.Duration) ([]byte, error) {
	defer w.markReady()
	timeout := time.After(limit)
	for {
		select {
		case line, open := <-w.lines:
			if !open {
				return nil, w.whyEnded()
			}
			if gjson.ValidBytes(line) && gjson.GetBytes(line, key).Exists() {
				return line, nil
			}
		case <-timeout:
			return nil, fmt.Errorf("loading %s %w after %s", w.name, sandbox.ErrTimeout, limit)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// Answer is what a turn gave.
type Answer struct {
	Line []byte
	// Stray is the end of what else was printed.
	Stray sandbox.Tail
	// Took leaves out the start of the program, where the system shows when it began to read.
	Took time.Duration
	// Certain says that the line has the turn's id.
	Certain bool
}

func (a *Answer) addStray(line []byte) {
	_, _ = a.Stray.Write(append(line, '\n')) // it never fails
}

// readAnswer tells an answer from a log line, which may well be JSON too. The id is empty if it gives none.
func (w *Worker) readAnswer(line []byte) (turnID string, isAnswer bool) {
	object := gjson.ParseBytes(line)
	if !object.IsObject() || !gjson.ValidBytes(line) {
		return "", false
	}
	keys, turnID := object.Map(), object.Get("turn_id").String()
	switch {
	case keys["agent_reply"].Exists():
	case keys["error"].Exists() && (turnID != "" || len(keys) == 1):
	case keys["tool_calls"].Exists() && turnID != "":
	default:
		return "", false
	}
	return turnID, turnID != "" || !w.namesTurns
}

// settle reads what was printed since the last answer.
func (w *Worker) settle() (answer Answer, err error) {
	if w.answered.IsZero() {
		return answer, nil
	}
	until := w.answered
	if !w.namesTurns {
		until = until.Add(quiet)
	}
	for started := time.Now(); time.Since(started) < time.Second; {
		select {
		case line, open := <-w.lines:
			if !open {
				return answer, w.whyEnded()
			}
			answer.addStray(line)
			if turnID, isAnswer := w.readAnswer(line); isAnswer && turnID == "" {
				return answer, fmt.Errorf("%s %w", w.name, ErrSurplus)
			}
		case <-time.After(max(time.Until(until), time.Millisecond)): // an end that has come is seen first
			if len(w.lines) == 0 {
				return answer, nil
			}
		}
	}
	return answer, nil
}

func (w *Worker) whyEnded() error {
	if errors.Is(w.readErr, bufio.ErrTooLong) {
		return fmt.Errorf("%s %w: a line of over %d MiB", w.name, sandbox.ErrOutput, maxLine>>20)
	}
	return ErrEnded
}

// Ask writes one line and reads the answer to it. After an error the worker must be stopped.
func (w *Worker) Ask(ctx context.Context, turnID string, input []byte) (answer Answer, err error) {
	defer w.markReady()
	answer, err = w.settle()
	if err != nil {
		return answer, err
	}
	written, started := make(chan struct{}), time.Now()
	defer func() { answer.Took = time.Since(started) }()
	go func() {
		defer close(written)
		_, _ = w.process.Stdin.Write(input) // if it has ended, so will its output
	}()
	limit := time.NewTimer(w.timeout)
	defer limit.Stop()
	var starting <-chan time.Time
	if !isClosed(w.ready) {
		ticker := time.NewTicker(2 * time.Millisecond)
		defer ticker.Stop()
		starting = ticker.C
	}
	for {
		select {
		case now := <-starting:
			if w.process.HasUnreadInput() {
				started = now
			} else if isClosed(written) {
				starting = nil
				w.markReady()
				limit.Reset(w.timeout)
			}
		case line, open := <-w.lines:
			if !open {
				return answer, w.whyEnded()
			}
			if id, isAnswer := w.readAnswer(line); isAnswer && (id == "" || id == turnID) {
				answer.Line, answer.Certain = line, id != ""
				w.answered, w.namesTurns = time.Now(), answer.Certain
				return answer, nil
			}
			answer.addStray(line)
		case <-limit.C:
			return answer, fmt.Errorf("%s %w after %s", w.name, sandbox.ErrTimeout, w.timeout)
		case <-ctx.Done():
			return answer, ctx.Err()
		}
	}
}
