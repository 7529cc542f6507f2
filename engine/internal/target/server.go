package target

import (
	"context"
	"errors"
	"fmt"
	"net"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/lifecycle"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/program"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/target/copies"
	"audition/engine/internal/target/port"
	"audition/engine/internal/target/traces"
	"audition/engine/internal/transport"
	"audition/engine/internal/walk"
	"audition/internal/plain"
)

// logDelay lets a server log why a request failed, which many do only after they have answered.
const logDelay = 100 * time.Millisecond

// errorLine is how Python, Node.js and Java name an exception in a log, and how Go names a panic.
var errorLine = regexp.MustCompile(`(?m)^(?:[\w.$]*(?:Error|Exception)\b.*|panic: .*)$`)

// server is a running copy of a bot that Audition has started.
type server struct {
	*botTarget
	process *sandbox.Process
	shown   string
}

func newServer(spec eval.TargetSpec, env Env) (eval.Target, error) {
	s, err := newStarted(spec, *spec.HTTP.Start, env)
	if err != nil {
		return nil, err
	}
	_, err = newBot(spec, env) // a mistake in the target is told before anything is started
	if err != nil {
		return nil, err
	}
	written, err := placeholder.Expand(spec.HTTP.URL, env.Suite.Lookup)
	if err != nil {
		return nil, err
	}
	address := port.AddressOf(written)
	if spec.HTTP.Traces != nil {
		s.program = withMoreVariables(s.program, traces.ServerVariables(spec.HTTP.Traces))
	}
	s.startAgent = func(ctx context.Context, own eval.CommandSpec) (runningAgent, error) {
		return s.startServer(ctx, own, address)
	}
	options := copies.Options[*tappedAgent]{Shared: spec.Tap == nil}
	if !port.IsFree(address) {
		options.Most = 1
	}
	s.share(options)
	return s, nil
}

func (s *started) startServer(ctx context.Context, own eval.CommandSpec, written string) (runningAgent, error) {
	address, err := port.Claim(written)
	if err != nil {
		return nil, &transport.Failure{
			Cause: causeCannotStart, Message: err.Error(),
			Hint: "stop that program, or write {{port}} in url and in start to have Audition pick a free port",
		}
	}
	_, number, _ := net.SplitHostPort(address)
	running := &server{shown: s.shown}
	running.botTarget, err = newBot(addressesWithPort(s.spec, number), s.env)
	if err != nil {
		return nil, err
	}
	running.process, err = sandbox.StartServer(programWithPort(own, number))
	if err != nil {
		return nil, &transport.Failure{Cause: causeCannotStart, Message: err.Error(), Hint: "activate its environment, or write its whole path in start"}
	}
	err = port.Await(ctx, address, running.process.Exited(), startLimit(s.spec.HTTP.Timeout))
	if err != nil {
		return nil, running.startFailure(err)
	}
	return running, nil
}

func addressesWithPort(spec eval.TargetSpec, number string) eval.TargetSpec {
	return walk.Edit(spec, func(at walk.Field, value reflect.Value) (reflect.Value, bool) {
		if at.Holds == walk.URL && value.Kind() == reflect.String {
			return reflect.ValueOf(port.Fill(value.String(), number)), false
		}
		return reflect.Value{}, !at.Holds.Inert()
	})
}

func programWithPort(spec eval.CommandSpec, number string) eval.CommandSpec {
	spec = withMoreVariables(spec, map[string]string{"PORT": number})
	for name, value := range spec.Env {
		spec.Env[name] = port.Placeholder.ReplaceAllLiteralString(value, number)
	}
	spec.Args = slices.Clone(spec.Args)
	for i, arg := range spec.Args {
		spec.Args[i] = port.Placeholder.ReplaceAllLiteralString(arg, number)
	}
	return spec
}

func (s *server) startFailure(err error) *transport.Failure {
	result := s.process.Stop(0)
	if !errors.Is(err, port.ErrEnded) {
		return &transport.Failure{
			Cause: causeCannotStart, Message: fmt.Sprintf("%s %v", s.shown, err), Detail: s.lastWords(result.Stderr),
			Hint: "have it listen on {{port}}, which the variable PORT holds too, or raise the target's timeout",
		}
	}
	failure := exitFailure(s.shown, result, s.lastWords(result.Stderr))
	failure.Cause = causeCannotStart
	failure.Message += " before it opened its port"
	failure.Hint = "run it by hand to see its whole log"
	if result.ExitCode == 0 {
		failure.Hint = "start must name a server that stays in the foreground"
	}
	return failure
}

func (s *server) lastWords(log []byte) string {
	if named := s.lastError(log); named != "" {
		return named
	}
	return program.LastLine(log, s.Env.Secrets)
}

func (s *server) lastError(log []byte) string {
	named := errorLine.FindAllString(s.Env.Secrets.MaskUnfinished(string(log)), -1)
	if len(named) == 0 {
		return ""
	}
	return strings.TrimSpace(named[len(named)-1])
}

func (s *server) Ready() <-chan struct{} { return copies.AtOnce }

func (s *server) Usable() bool {
	select {
	case <-s.process.Exited():
		return false
	default:
		return true
	}
}

func (s *server) Stop() {
	s.process.Stop(stopGrace)
	_ = s.Shutdown(context.Background()) // what the bot held was for this server alone
}

func (s *server) Start(conversationID string) eval.Dialogue {
	return &serverDialogue{server: s, inner: s.botTarget.Start(conversationID)}
}

// serverDialogue adds the server's own words to the failures of its turns.
type serverDialogue struct {
	server *server
	inner  eval.Dialogue
}

func (d *serverDialogue) Open(ctx context.Context, first eval.Request) (eval.Reply, error) {
	return d.server.explained(ctx, func(ctx context.Context) (eval.Reply, error) { return lifecycle.Open(ctx, d.inner, first) })
}

func (d *serverDialogue) Send(ctx context.Context, request eval.Request) (eval.Reply, error) {
	return d.server.explained(ctx, func(ctx context.Context) (eval.Reply, error) { return d.inner.Send(ctx, request) })
}

func (d *serverDialogue) Close(ctx context.Context) error {
	return lifecycle.Close(ctx, d.inner)
}

func (s *server) explained(ctx context.Context, send func(context.Context) (eval.Reply, error)) (eval.Reply, error) {
	whileAlive, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.process.Exited():
			time.AfterFunc(logDelay, cancel) // no retry can help, but its last answer may be on its way
		case <-whileAlive.Done():
		}
	}()
	reply, err := send(whileAlive)
	if err == nil || ctx.Err() != nil {
		return reply, err
	}
	var result sandbox.Result
	select {
	case <-s.process.Exited():
		result = s.process.Stop(0)
		err = exitFailure(s.shown, result, s.lastWords(result.Stderr)).Masked(s.Env.Secrets)
	case <-time.After(logDelay):
		result.Stderr = s.process.TakeLog()
		named := s.lastError(result.Stderr)
		if named != "" {
			err = fmt.Errorf("%w; the server's log says %s", err, plain.Excerpt(named, 300))
		}
	}
	if len(result.Stderr) > 0 {
		reply.Exchanges = append(reply.Exchanges, program.Exchange(s.shown, nil, result, 0, s.Env.Secrets))
	}
	return reply, err
}
