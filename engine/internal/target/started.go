package target

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/lifecycle"
	"audition/engine/internal/program"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/tap"
	"audition/engine/internal/target/copies"
	"audition/engine/internal/transport"
	"audition/internal/files"
)

const (
	// stopGrace is how long an agent may take to end by itself.
	stopGrace = 2 * time.Second
	// leastStartLimit lets a framework load, however short a turn's timeout is.
	leastStartLimit = 30 * time.Second
)

// runningAgent is one copy of an agent that Audition has started.
type runningAgent interface {
	eval.Target
	copies.Copy
}

// started is a target whose program Audition runs: a command, a Python function or a server.
// Each copy of the program has a tap of its own, so there is no doubt whose model call is whose.
type started struct {
	spec eval.TargetSpec
	env  Env
	// program has its variables filled in, and shown is its line with their names.
	program eval.CommandSpec
	shown   string

	startAgent func(ctx context.Context, program eval.CommandSpec) (runningAgent, error)
	pool       *copies.Pool[*tappedAgent]
	// modules are those of the latest copy of a Python function.
	modules atomic.Pointer[[]string]
}

func newStarted(spec eval.TargetSpec, written eval.CommandSpec, env Env) (*started, error) {
	filled, shown, err := program.Prepare(written, env.Suite, env.Code)
	if err != nil {
		return nil, err
	}
	s := &started{spec: spec, env: env.withVariables(filled.Env), program: filled, shown: shown}
	if spec.Tap != nil {
		if err := tap.Check(spec.Tap, s.env.forTap()); err != nil {
			return nil, err
		}
	}
	isAgent := spec.Command == nil || written.Function != "" || spec.Tap != nil
	if isAgent {
		s.program.Env, err = withEnvFiles(filled.Env, env.Suite)
	}
	return s, err
}

func (env Env) forTap() tap.Env {
	return tap.Env{Suite: env.Suite, Pool: env.Pool, Secrets: env.Secrets}
}

// withVariables lets a tap see the variables that the suite gives the agent, such as its provider's address.
func (env Env) withVariables(variables map[string]string) Env {
	outer := env.Suite
	inner := *outer
	inner.Env = func(name string) (string, bool) {
		if value, set := variables[name]; set {
			return value, true
		}
		return outer.Lookup(name)
	}
	env.Suite = &inner
	return env
}

// withEnvFiles adds what the suite's .env files set, as an agent's key is usually there.
func withEnvFiles(variables map[string]string, suite *eval.Suite) (map[string]string, error) {
	all := map[string]string{}
	for _, path := range suite.Origin.EnvFiles {
		inFile, err := files.ReadEnv(path, suite.Lookup)
		if err != nil {
			return nil, err
		}
		for name := range inFile {
			all[name], _ = suite.Lookup(name)
		}
	}
	maps.Copy(all, variables)
	return all, nil
}

// share makes the pool. Its options say how many copies there may be.
func (s *started) share(options copies.Options[*tappedAgent]) {
	options.Start = s.startCopy
	if s.spec.Tap != nil && s.spec.Tap.Listen != "" {
		options.Most = 1
	}
	s.pool = copies.NewPool(options)
}

func (s *started) startCopy(ctx context.Context) (agent *tappedAgent, err error) {
	agent = &tappedAgent{}
	own := s.program
	if s.spec.Tap != nil {
		agent.tap, err = tap.Open(s.spec.Tap, s.env.forTap())
		if err != nil {
			return nil, err
		}
		own = withMoreVariables(own, agent.tap.Environ())
	}
	agent.runningAgent, err = s.startAgent(ctx, own)
	if err != nil {
		agent.closeTap()
		if failure, failed := errors.AsType[*transport.Failure](err); failed {
			return nil, failure.Masked(s.env.Secrets)
		}
		return nil, err
	}
	return agent, nil
}

func withMoreVariables(spec eval.CommandSpec, more map[string]string) eval.CommandSpec {
	all := map[string]string{}
	maps.Copy(all, spec.Env)
	maps.Copy(all, more)
	spec.Env = all
	return spec
}

// startLimit bounds the time in which an agent must load, or open its port.
func startLimit(timeout eval.Duration) time.Duration {
	if timeout == 0 {
		return time.Minute
	}
	return max(time.Duration(timeout), leastStartLimit)
}

// exitFailure tells that a program has ended, in its own last words.
func exitFailure(shown string, result sandbox.Result, lastWords string) *transport.Failure {
	cause := fmt.Sprintf(causeExitCode, result.ExitCode)
	message := shown + " ended with " + cause
	if result.ExitCode < 0 {
		message = shown + " was ended by a signal, as after a crash or for want of memory"
	}
	return &transport.Failure{Cause: cause, Message: message, Detail: lastWords}
}

func (s *started) Start(conversationID string) eval.Dialogue {
	return &startedDialogue{pool: s.pool, id: conversationID}
}

func (s *started) Shutdown(context.Context) error {
	s.pool.Shutdown()
	return nil
}

// tappedAgent has no tap where the target names none.
type tappedAgent struct {
	runningAgent
	tap *tap.Tap
}

func (a *tappedAgent) Start(conversationID string) eval.Dialogue {
	dialogue := a.runningAgent.Start(conversationID)
	if a.tap == nil {
		return dialogue
	}
	return a.tap.Follow(dialogue)
}

func (a *tappedAgent) Stop() {
	a.runningAgent.Stop()
	a.closeTap()
}

func (a *tappedAgent) closeTap() {
	if a.tap != nil {
		a.tap.Close()
	}
}

// startedDialogue holds a copy from its first turn to its end.
type startedDialogue struct {
	pool *copies.Pool[*tappedAgent]
	id   string

	lease *copies.Lease[*tappedAgent]
	inner eval.Dialogue
	// waited is the time until a copy was free. It counts for the first turn.
	waited eval.Millis
}

func (d *startedDialogue) Open(ctx context.Context, first eval.Request) (reply eval.Reply, err error) {
	began := time.Now()
	d.lease, err = d.pool.Take(ctx)
	if err != nil {
		return reply, err
	}
	d.waited = transport.Waited(began, 0)
	d.inner = d.lease.Copy.Start(d.id)
	return lifecycle.Open(ctx, d.inner, first)
}

func (d *startedDialogue) Send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	reply, err := d.inner.Send(ctx, request)
	reply.Waited += d.waited
	d.waited = 0
	return reply, err
}

func (d *startedDialogue) Close(ctx context.Context) error {
	if d.lease == nil {
		return nil
	}
	defer d.pool.Release(d.lease)
	return lifecycle.Close(ctx, d.inner)
}
