package play

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/reach"
	"audition/internal/plain"
)

// ErrLimit means that a run stopped at Options.MaxCost or Options.MaxFailures.
var ErrLimit = errors.New("limit reached")

// limits counts what a stage spends and fails, and halts it at the user's bounds.
type limits struct {
	maxCost     float64
	maxFailures int
	halt        context.CancelCauseFunc
	dropped     atomic.Bool

	mu       sync.Mutex
	cost     float64
	failures int
}

func (l *limits) spend(usage eval.Usage) {
	if l.maxCost <= 0 || usage.Calls == 0 {
		return
	}
	if usage.Cost == nil {
		l.halt(fmt.Errorf("%w: a provider did not report its tokens, or a tapped agent's model has no known price, so --max-cost cannot be kept", ErrLimit))
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cost += *usage.Cost
	if l.cost >= l.maxCost {
		l.halt(fmt.Errorf("%w: --max-cost is %s", ErrLimit, plain.Cost(&l.maxCost)))
	}
}

func (l *limits) fail() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failures++
	if l.failures == l.maxFailures {
		l.halt(fmt.Errorf("%w: --max-failures is %d", ErrLimit, l.maxFailures))
	}
}

// stoppedEarly passes on the reason for a halt, unless it came when nothing was left to do.
func (l *limits) stoppedEarly(reason error) error {
	if !l.dropped.Load() {
		return nil
	}
	return reason
}

// checkPrices refuses a cost limit that could not be kept.
func (e *Engine) checkPrices() (problems []error) {
	if e.options.MaxCost <= 0 {
		return nil
	}
	for _, model := range e.models() {
		if llm.PriceOf(model) == nil {
			problems = append(problems, NoPrice(model))
		}
	}
	return problems
}

// NoPrice is the error for a cost limit on a model whose price is not known.
func NoPrice(model eval.Model) error {
	return withPosition(model.Source, fmt.Errorf(
		"--max-cost needs the price of %s; give the model `price: {input: 0.15, output: 0.6}`, in dollars per million tokens", model.Name))
}

// models lists the models that the engine may call.
func (e *Engine) models() (models []eval.Model) {
	for _, use := range reach.Models(&e.suite) {
		if !e.options.ScoreOnly || (use.Role != reach.RoleTarget && use.Role != reach.RoleUser) {
			models = append(models, use.Model)
		}
	}
	return models
}
