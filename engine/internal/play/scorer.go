package play

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/judge"
	"audition/engine/internal/metric"
)

// readyCheck is a check that is built, with the name of its score and when it runs.
type readyCheck struct {
	name   string
	check  eval.Check
	timing timing
	// spec is nil for the scores that a turn's references give.
	spec *eval.CheckSpec
	// asksOnlyModels means that the check sees nothing but masked text.
	asksOnlyModels bool
}

// Names of the checks whose scores are named after fields.
const (
	nameMetadata = "metadata"
	nameState    = "state"
)

// nameListedTools is the score of a turn that calls a tool which the target's list lacks.
const nameListedTools = "listed_tools"

type timing int

const (
	// atOnce checks are quick, and are saved with the reply.
	atOnce timing = iota
	// queued checks call a model or run code. They wait for a judging slot while the conversation goes on.
	queued
	// beforeNextTurn checks run a user's program, which may read the bot's backend, so the conversation waits.
	beforeNextTurn
)

func timingOf(spec eval.CheckSpec) timing {
	switch {
	case slices.ContainsFunc(check.Leaves(spec), func(part eval.CheckSpec) bool { return part.Command != nil }):
		return beforeNextTurn
	case spec.Custom != nil || check.Slow(spec):
		return queued
	}
	return atOnce
}

func asksOnlyModels(spec eval.CheckSpec) bool {
	return check.Slow(spec) && !slices.ContainsFunc(check.Leaves(spec), func(part eval.CheckSpec) bool {
		needs := check.Needs(part)
		return needs.Code || part.Custom != nil || !needs.Judge && part.Judge == nil && part.Type != metric.Embedding
	})
}

func readsBackend(checks []readyCheck) bool {
	return slices.ContainsFunc(checks, func(c readyCheck) bool { return c.timing == beforeNextTurn })
}

// scorer holds what one set of rules asks of every turn.
type scorer struct {
	rules     eval.Rules
	env       check.Env
	everyTurn []readyCheck
	// state is asked of the turns that have a reference for it.
	state    readyCheck
	user     *judge.User
	programs programFiles
}

func (e *Engine) buildScorers() (problems []error) {
	for _, rules := range e.suite.Rules {
		s, err := e.newScorer(rules)
		e.scorers = append(e.scorers, s)
		problems = append(problems, err...)
	}
	for i := range e.suite.Scripts {
		problems = append(problems, e.checkScript(&e.suite.Scripts[i])...)
	}
	return problems
}

func (e *Engine) newScorer(rules eval.Rules) (s *scorer, problems []error) {
	s = &scorer{rules: rules, env: check.Env{Suite: &e.suite, Pool: e.pool, Code: e.options.Code}}
	if len(rules.Judges) > 0 && !rules.SkipReference {
		hasOffline := slices.ContainsFunc(rules.Judges, func(m eval.Model) bool { return m.Provider == eval.Offline })
		reference, err := judge.Reference(rules.Judges, rules.Threshold, e.pool)
		problems = append(problems, err)
		s.everyTurn = append(s.everyTurn, readyCheck{name: eval.ScoreJudge, check: reference, timing: queued, asksOnlyModels: !hasOffline})
	}
	fields := atOnce
	if rules.Embedder != nil {
		fields = queued
	}
	state, err := check.State(rules, s.env)
	if err != nil { // Metadata reports the same fault, unless it is skipped.
		state = brokenCheck(err)
	}
	s.state = readyCheck{name: nameState, check: state, timing: fields}
	if !rules.SkipMetadata {
		metadata, err := check.Metadata(rules, s.env)
		problems = append(problems, err)
		s.everyTurn = append(s.everyTurn, readyCheck{name: nameMetadata, check: metadata, timing: fields})
	}
	s.everyTurn = append(s.everyTurn, readyCheck{name: eval.ScoreGuardrail, check: check.Guardrail()})
	s.everyTurn = append(s.everyTurn, s.compile(rules.Checks)...)
	problems = append(problems, s.validate(slices.Concat(rules.Checks, rules.ConversationChecks))...)

	if rules.UserModel != nil && !e.options.ScoreOnly {
		user, err := judge.NewUser(*rules.UserModel, e.pool)
		s.user = user
		problems = append(problems, withPosition(rules.UserModel.Source, err))
	}
	return s, problems
}

func (e *Engine) checkScript(script *eval.Script) []error {
	if script.Rules < 0 || script.Rules >= len(e.scorers) {
		return []error{fmt.Errorf("script %q follows rules %d, which the suite lacks", script.ID, script.Rules)}
	}
	s := e.scorers[script.Rules]
	specs := slices.Concat(script.Checks, conversationChecks(eval.Rules{}, script))
	for i := range script.Interactions {
		specs = append(specs, script.Interactions[i].Checks...)
	}
	problems := s.validate(specs)
	if script.Simulate != nil && s.rules.UserModel == nil {
		problems = append(problems, withPosition(script.Source.Position,
			fmt.Errorf("script %q simulates a user; name a user_model in the suite", script.ID)))
	}
	return problems
}

// validate finds, before any request, what would keep checks from being asked.
func (s *scorer) validate(specs []eval.CheckSpec) (problems []error) {
	for _, spec := range specs {
		err := check.Validate(spec)
		if err == nil {
			_, err = check.New(spec, s.rules, s.env)
		}
		problems = append(problems, withPosition(spec.Source, err))
	}
	return problems
}

// compile builds checks. One that cannot be built gives an errored score.
func (s *scorer) compile(specs []eval.CheckSpec) (checks []readyCheck) {
	for i, spec := range specs {
		built, err := check.New(spec, s.rules, s.env)
		if err != nil {
			built = brokenCheck(err)
		}
		checks = append(checks, readyCheck{
			name: spec.ScoreName(), check: built, timing: timingOf(spec), spec: &specs[i], asksOnlyModels: asksOnlyModels(spec),
		})
	}
	return checks
}

func (s *scorer) forTurn(script *eval.Script, turn *eval.Interaction) []readyCheck {
	references := s.compile(check.ReferenceSpecs(turn))
	if len(turn.ReferenceState) > 0 {
		references = append(references, s.state)
	}
	if len(references)+len(script.Checks)+len(turn.Checks) == 0 {
		return s.everyTurn
	}
	return slices.Concat(s.everyTurn, references, s.compile(script.Checks), s.compile(turn.Checks))
}

// conversationChecks lists the suite's rules, then the script's own checks, then a simulation's criteria.
func conversationChecks(rules eval.Rules, script *eval.Script) []eval.CheckSpec {
	return slices.Concat(rules.ConversationChecks, OwnConversationChecks(script))
}

// OwnConversationChecks gives a script's checks on the whole conversation, and then its simulation's criteria.
func OwnConversationChecks(script *eval.Script) []eval.CheckSpec {
	specs := slices.Clip(script.ConversationChecks)
	if script.Simulate != nil {
		for _, criterion := range script.Simulate.Success {
			specs = append(specs, eval.CheckSpec{
				Type: "criteria", Name: "success:" + criterion, Criteria: criterion, Source: script.Source.Position,
			})
		}
	}
	return specs
}

// run returns an error only if the run cannot go on. Any other fault, a panic too, is an errored score.
func (c readyCheck) run(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	scores, err := recovering(func() ([]eval.Score, error) { return c.check.Score(ctx, sample) })
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, eval.ErrCredentials):
		return nil, err
	case err != nil:
		return []eval.Score{erroredScore(c.name, causeCheckError, err)}, nil
	}
	for i := range scores {
		scores[i] = validScore(scores[i], c.name)
	}
	return scores, nil
}

// validScore holds a custom check to the rules that ours follow.
func validScore(score eval.Score, name string) eval.Score {
	if score.Name == "" {
		score.Name = name
	}
	switch score.Status {
	case eval.Errored, eval.Skipped:
		score.Value = nil
		return score
	case eval.Passed, eval.Failed:
		if score.Value != nil && !math.IsNaN(*score.Value) && *score.Value >= 0 && *score.Value <= 1 {
			return score
		}
		return erroredScore(score.Name, causeCheckError, errors.New("the check gave no value from 0 to 1"))
	}
	return erroredScore(score.Name, causeCheckError, fmt.Errorf("the check gave the unknown status %q", score.Status))
}

func brokenCheck(err error) eval.Check {
	return eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) { return nil, err })
}

func erroredScore(name, cause string, err error) eval.Score {
	score := eval.Unmeasured(name, err.Error())
	score.Cause = cause
	return score
}

// recovering keeps one bad check or target from ending the program.
func recovering[T any](call func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}
