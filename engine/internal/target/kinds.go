package target

import (
	"errors"

	"audition/engine/eval"
	"audition/engine/internal/tap"
)

// kind is one kind of target. Masking, the trust prompt and digests need no entry
// here: they follow the tags on the spec's fields.
type kind struct {
	build func(Env) (eval.Target, error)
	// observes works from the spec alone, since a rescore builds no target.
	observes func(eval.Observable) error
}

// kindOf is the one place that lists the kinds.
func kindOf(spec eval.TargetSpec) kind {
	switch {
	case spec.Custom != nil:
		k := kind{func(Env) (eval.Target, error) { return spec.Custom, nil }, observesAll}
		if observer, ok := spec.Custom.(eval.Observer); ok {
			k.observes = observer.Observes
		}
		return k
	case spec.HTTP != nil && spec.HTTP.Start != nil:
		return kind{func(env Env) (eval.Target, error) { return newServer(spec, env) }, botObserves(spec.HTTP)}
	case spec.HTTP != nil:
		return kind{func(env Env) (eval.Target, error) { return newBot(spec, env) }, botObserves(spec.HTTP)}
	case spec.Chat != nil:
		return kind{func(env Env) (eval.Target, error) { return newModel(spec.Chat, env) }, modelObserves}
	case spec.Command != nil:
		return kind{func(env Env) (eval.Target, error) { return newCommand(spec, env) }, commandObserves}
	case spec.Recorded:
		return kind{func(env Env) (eval.Target, error) { return recorded{}, nil }, observesAll}
	}
	return kind{func(Env) (eval.Target, error) {
		return nil, errors.New("there is nothing to talk to; give it a url, a model or a command")
	}, observesAll}
}

// New builds a target. It sends nothing.
func New(spec eval.TargetSpec, env Env) (eval.Target, error) {
	built, err := kindOf(spec).build(env)
	if err == nil && spec.Tap != nil && spec.Program() == nil {
		built, err = tap.Around(built, spec.Tap, env.forTap())
	}
	if err != nil || spec.State == nil || spec.HTTP != nil {
		return built, err
	}
	return newWithBackend(built, spec, env)
}

// Observes returns nil if a target sees that part of a turn, and else what the user should change.
func Observes(spec eval.TargetSpec, what eval.Observable) error {
	if what == eval.ObserveState && spec.State != nil || what == eval.ObserveToolCalls && spec.Tap != nil {
		return nil
	}
	return kindOf(spec).observes(what)
}

func observesAll(eval.Observable) error { return nil }

var errNoState = errors.New("give the target a state request")

func modelObserves(what eval.Observable) error {
	if what == eval.ObserveToolCalls {
		return nil
	}
	if what == eval.ObserveState {
		return errNoState
	}
	return errors.New("a model gives only text and tool calls; remove it, or play this script against a bot")
}

func commandObserves(what eval.Observable) error {
	if what == eval.ObserveState {
		return errNoState
	}
	return nil
}
