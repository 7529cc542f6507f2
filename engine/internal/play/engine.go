// Package play is the player: it takes conversations through their turns, has the replies checked, and
// records each change. Running, resuming, rescoring and stepping all go through it.
package play

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/proof"
	"audition/engine/internal/secret"
	"audition/engine/internal/target"
	"audition/internal/gate"
)

const defaultConcurrency = 8

// Options adjust an Engine. The zero value runs no code and sets no limits.
type Options struct {
	Code eval.CodePolicy
	// Baseline makes a run play again, as confirming attempts, the scripts that look newly broken.
	Baseline *eval.Session
	// MaxCost, in US dollars, and MaxFailures stop a run or a resume once it has reached them.
	MaxCost     float64
	MaxFailures int
	// OnWait is told of each pause for a provider or target. It must not block.
	OnWait func(eval.Wait)
	// OnNotice is told what a resume will send again, and of a bot's session that may be left open.
	OnNotice func(text string)
	// ScoreOnly builds no targets, so that Rescore needs none of their keys.
	ScoreOnly bool
	// AssumeProof gives every verdict without proof that the target shows what a check is about.
	// It is for replays that look for a failure which a whole run has already proven.
	AssumeProof bool
	// FoldTraces gives the recorder long requests and prompts folded (see eval.Turn.FoldTraces), which a store.Writer
	// takes as they are. Without it, a long conversation needs memory by the square of its turns.
	FoldTraces bool
}

// Engine is a suite made ready to play. It is safe for concurrent use.
type Engine struct {
	suite   eval.Suite
	options Options
	secrets *secret.Set
	pool    *llm.Pool
	targets map[string]eval.Target
	sight   map[string]*blindSpots
	ledger  *proof.Ledger
	scorers []*scorer
	pause   pause
	// unclosed holds, as keys, the dialogues that still have to be closed.
	unclosed sync.Map
	shutdown func() error
}

// New prepares a suite and reports all that would keep it from running. It makes no request.
func New(suite eval.Suite, options Options) (*Engine, error) {
	if err := suite.CheckSize(); err != nil {
		return nil, err
	}
	suite = secret.RestoreSuite(suite, nil)
	if err := secret.Missing(suite, options.ScoreOnly); err != nil {
		return nil, err
	}
	suite.Concurrency = cmp.Or(max(suite.Concurrency, 0), defaultConcurrency)
	suite.JudgeConcurrency = cmp.Or(max(suite.JudgeConcurrency, 0), suite.Concurrency)
	if len(suite.Rules) == 0 {
		suite.Rules = []eval.Rules{{}}
	}
	if options.OnWait == nil {
		options.OnWait = func(eval.Wait) {}
	}
	if options.OnNotice == nil {
		options.OnNotice = func(string) {}
	}
	e := &Engine{suite: suite, options: options, targets: map[string]eval.Target{}}
	e.sight = make(map[string]*blindSpots, len(suite.Targets))
	for _, spec := range suite.Targets {
		e.sight[spec.Name] = blindSpotsOf(spec)
	}
	e.ledger = e.newLedger()
	e.secrets = secret.Of(&e.suite)
	e.pool = llm.NewPool(&e.suite, e.secrets, options.OnWait)
	e.pool.Code = options.Code
	e.shutdown = sync.OnceValue(e.closeAll)

	problems := slices.Concat(e.checkPlan(), e.buildTargets(), e.buildScorers(), e.checkObservable(suite.Targets, suite.Scripts), e.checkPrices())
	if err := joinDistinct(problems); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Suite returns the suite, which the caller must not change.
func (e *Engine) Suite() *eval.Suite { return &e.suite }

// Secrets are those of the suite and its environment.
func (e *Engine) Secrets() *secret.Set { return e.secrets }

// checkPlan finds what makes a run pointless. Loaders rule most of it out, but a suite may be built in memory.
func (e *Engine) checkPlan() (problems []error) {
	if len(e.suite.Targets) == 0 {
		problems = append(problems, errors.New("the suite has no target"))
	}
	if len(e.suite.Scripts) == 0 && e.suite.Shard == nil {
		problems = append(problems, errors.New("the suite has no script"))
	}
	seen := make(map[string]struct{}, len(e.suite.Scripts))
	for i := range e.suite.Scripts {
		id := e.suite.Scripts[i].ID
		if _, repeated := seen[id]; repeated {
			problems = append(problems, fmt.Errorf("two scripts have the id %q; give each its own", id))
		}
		seen[id] = struct{}{}
	}
	// A wrong baseline should not cost a run. A shard may well hold only new scripts.
	if baseline := e.options.Baseline; baseline != nil && e.suite.Shard == nil && !slices.ContainsFunc(baseline.Suite.Scripts, func(s eval.Script) bool {
		_, shared := seen[s.ID]
		return shared
	}) {
		problems = append(problems, fmt.Errorf("%w: the baseline %s played none of these scripts, which pair by id; name a session of this suite",
			gate.ErrNothingInCommon, baseline.ID))
	}
	return problems
}

func (e *Engine) buildTargets() (problems []error) {
	if e.options.ScoreOnly {
		return nil
	}
	env := e.targetEnv()
	for _, spec := range e.suite.Targets {
		if _, repeated := e.targets[spec.Name]; repeated {
			problems = append(problems, fmt.Errorf("two targets have the name %q; give each its own", spec.Name))
		}
		built, err := target.New(spec, env)
		if err != nil {
			problems = append(problems, withPosition(spec.Source, err))
			built = nil
		}
		if err := e.checkHonoured(spec); err != nil {
			problems = append(problems, err)
		}
		e.targets[spec.Name] = built
	}
	return problems
}

func (e *Engine) targetEnv() target.Env {
	return target.Env{Suite: &e.suite, Pool: e.pool, Secrets: e.secrets, Code: e.options.Code, OnWait: e.options.OnWait}
}

// withPosition puts the file and line in front of an error, where they are known.
func withPosition(at eval.Position, err error) error {
	if err == nil || at.File == "" {
		return err
	}
	return fmt.Errorf("%s: %w", at, err)
}

// joinDistinct joins errors without repeats, as one missing key troubles every check that needs it.
func joinDistinct(problems []error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(problems, func(err error) bool {
		if err == nil || seen[err.Error()] {
			return true
		}
		seen[err.Error()] = true
		return false
	})...)
}
