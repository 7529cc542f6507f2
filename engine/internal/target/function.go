package target

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/program"
	"audition/engine/internal/target/python"
	"audition/engine/internal/target/worker"
	"audition/engine/internal/transport"
)

const interpreterHint = "name your Python in interpreter, as in interpreter: .venv/bin/python"

// startFunction starts Python and waits until it has imported the function.
func startFunction(ctx context.Context, c *command, written eval.Position) (runningAgent, error) {
	c.spec = python.Command(c.spec, c.spec.Dir, filepath.Dir(written.File))
	kept, err := startKept(c)
	if err != nil {
		return nil, &transport.Failure{Cause: causeCannotStart, Message: err.Error(), Hint: interpreterHint}
	}
	greeting, err := kept.worker.Greeting(ctx, "loaded", startLimit(c.spec.Timeout))
	if err != nil {
		return nil, kept.loadFailure(err)
	}
	if !gjson.GetBytes(greeting, "loaded").Bool() {
		kept.worker.Stop(0)
		failure, _ := functionFailure(greeting, causeCannotStart)
		return nil, failure
	}
	takes := func(field string) bool {
		return slices.ContainsFunc(gjson.GetBytes(greeting, "takes").Array(), func(taken gjson.Result) bool { return taken.Str == field })
	}
	for _, module := range gjson.GetBytes(greeting, "modules").Array() {
		c.modules = append(c.modules, module.Str)
	}
	c.withoutMessages = !takes("messages")
	kept.singleUse = !takes("messages") && !takes("conversation_id")
	return kept, nil
}

// Imports reports whether a target is a Python function that has loaded a top-level module.
func Imports(target eval.Target, module string) bool {
	s, isStarted := target.(*started)
	if !isStarted {
		return false
	}
	modules := s.modules.Load()
	return modules != nil && slices.Contains(*modules, module)
}

func (c *keptCommand) loadFailure(err error) *transport.Failure {
	if !errors.Is(err, worker.ErrEnded) {
		result := c.worker.Stop(0)
		return &transport.Failure{
			Cause: causeCannotStart, Message: err.Error(), Detail: program.LastLine(result.Stderr, c.secrets),
			Hint: `put code that runs for ever under if __name__ == "__main__", or raise the target's timeout`,
		}
	}
	result := c.worker.Stop(time.Second)
	failure := exitFailure(c.spec.Args[0], result, program.LastLine(result.Stderr, c.secrets))
	failure.Cause = causeCannotStart
	failure.Message += " before it had loaded " + c.shown
	failure.Hint = "it must be Python 3.8 or later; " + interpreterHint
	return failure
}

// functionFailure reads how our Python program tells of an exception, or of a function that it cannot call.
func functionFailure(line []byte, cause string) (failure *transport.Failure, traceback string) {
	told := gjson.GetBytes(line, "failure")
	failure = &transport.Failure{Cause: cause, Message: told.Get("message").Str, Detail: told.Get("detail").Str, Hint: told.Get("hint").Str}
	return failure, told.Get("traceback").Str
}
