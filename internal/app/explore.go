package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/mask"
	"audition/engine/suite"
	"audition/internal/plain"
	"audition/store"
)

// RulesFile is where the rules of an agent's prompts are kept, beside the suite.
const RulesFile = "prompt-rules.yaml"

// ErrNoRules means that explore had nothing to hold a conversation against.
var ErrNoRules = errors.New("the suite has no rule and no judge, so nothing can tell a failure; add conversation_checks to it")

// Explore adjusts a search for conversations that break a suite's rules.
type Explore struct {
	eval.Exploration
	// MaxCost, in US dollars, stops the search, ready to resume; 0 means no limit.
	MaxCost float64
}

// ExploreJob explores files in a new session, whose name keeps it from being taken for a run of them.
func (a *App) ExploreJob(ctx context.Context, paths []string, choices *Choices, options Explore) (Job, error) {
	loaded, err := a.LoadSuite(ctx, paths, choices)
	if err != nil {
		return Job{}, err
	}
	beside := "."
	if len(loaded.Targets) > 0 {
		beside = filepath.Dir(loaded.Targets[0].Source.File)
	}
	options.RulesFile, err = filepath.Abs(cmp.Or(options.RulesFile, filepath.Join(beside, RulesFile)))
	if err != nil {
		return Job{}, err
	}
	if !slices.ContainsFunc(loaded.Rules, func(rules eval.Rules) bool { return rules.UserModel != nil }) {
		options.RulesFile = ""
	}
	if choices.Name == "" {
		loaded.Name += "-explore"
	}
	loaded, err = engine.PrepareExploration(loaded, options.Exploration)
	if err != nil {
		return Job{}, err
	}
	job := a.newJob(loaded, &Gate{MaxCost: options.MaxCost}, eval.Header{})
	job.play = func(ctx context.Context, e *engine.Engine, w *store.Writer) error { return a.explore(ctx, e, w, nil) }
	return job, nil
}

// ExploreFilesOf is ExploreJob for the files of a session, as they are now.
func (a *App) ExploreFilesOf(ctx context.Context, session *store.Session) (Job, error) {
	stored, err := a.TrustedSuite(session)
	if err != nil {
		return Job{}, err
	}
	paths, choices, err := filesOf(&stored)
	if err != nil {
		return Job{}, err
	}
	choices.Name = ""
	return a.ExploreJob(ctx, paths, choices, Explore{})
}

func (a *App) explore(ctx context.Context, e *engine.Engine, w *store.Writer, stored []eval.Conversation) error {
	return e.Explore(ctx, stored, growingSession{w, a.store}, func(text string) { a.notice("%s", text) })
}

// resumeExploring needs the traces, which show the agent's prompts.
func (a *App) resumeExploring(ctx context.Context, e *engine.Engine, w *store.Writer) error {
	earlier, err := w.Session().Load(true)
	if err != nil {
		return err
	}
	return a.explore(ctx, e, w, earlier.Conversations)
}

type growingSession struct {
	*store.Writer
	store *store.Store
}

func (s growingSession) Grow(suite eval.Suite) error { return s.store.Grow(s.Writer, suite) }

// ExplorePlan says what a job of explore will play against, and what that may cost. It makes no request.
func (a *App) ExplorePlan(j Job) (string, error) {
	e, err := engine.New(j.suite, engine.Options{Code: a.options.Code, MaxCost: j.gate.MaxCost})
	if err != nil {
		return "", err
	}
	defer e.Close()
	budget := j.suite.Exploration.Budget
	lines := []string{fmt.Sprintf("Explore plays up to %s against:", plain.Count(budget, "conversation"))}
	for _, target := range mask.Suite(j.suite).Targets {
		lines = append(lines, "  "+plain.Line(describeTarget(&target)))
	}
	lines = append(lines, "It repeats requests and has tools seem to fail. The agent's tools really run, so give it a backend for tests.")
	estimate := e.Estimate()
	usage := estimate.TargetUsage.Plus(estimate.JudgeUsage)
	if usage.Cost != nil && *usage.Cost > 0 {
		whole := *usage.Cost / float64(estimate.Conversations) * float64(budget)
		lines = append(lines, "The suite's models should cost at least "+plain.Cost(&whole)+"; --max-cost sets a limit.")
	}
	return strings.Join(lines, "\n"), nil
}

func describeTarget(target *eval.TargetSpec) string {
	program, what := target.Program(), "a target written in Go"
	switch {
	case program != nil && program.Function != "":
		what = "the Python function " + program.Function + " in " + program.Dir
	case program != nil:
		what = "the program " + strings.Join(program.Args, " ")
	case target.HTTP != nil:
		what = "the bot at " + target.HTTP.URL
	case target.Chat != nil:
		what = "the model " + target.Chat.Model.Name
	}
	if target.Tap != nil {
		what += ", which calls " + strings.Join(target.Tap.Providers, " and ")
	}
	if program != nil && program.Function == target.Name {
		return what
	}
	return target.Name + ": " + what
}

// Exploration is a session of explore with its report.
type Exploration struct {
	engine.ExploreReport
	session eval.Session
}

// ReadExploration reports on a session of explore, which may still be running.
func ReadExploration(stored *store.Session) (*Exploration, error) {
	session, err := stored.Load(false)
	if err != nil {
		return nil, err
	}
	return &Exploration{engine.ReportOnExploration(&session), session}, nil
}

// Running reports whether the search still goes on.
func (x *Exploration) Running() bool { return x.session.Status == eval.Running }

// Script is a finding's script, as a file would hold it. Near is where the script that it came from is written.
func (x *Exploration) Script(finding engine.Finding) (script eval.Script, near eval.Source) {
	script = *x.session.Suite.Script(finding.Script)
	from := &script
	for from != nil && from.Variation != nil {
		from = x.session.Suite.Script(from.Variation.From)
	}
	if from == nil { // a simulated user made it up
		from = &x.session.Suite.Scripts[0]
	}
	return script, from.Source
}

// SaveFindings adds the script of each finding to a file that lacks it. It makes the file if need be.
func (a *App) SaveFindings(file string, x *Exploration) error {
	for _, finding := range x.Findings {
		script, _ := x.Script(finding)
		err := a.SaveScript(file, script)
		if errors.Is(err, suite.ErrAlreadySaved) {
			a.notice("%s.", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Outcome is nil only if the search found nothing, and could measure what it tried.
func (x *Exploration) Outcome() error {
	if x.NoRules {
		return ErrNoRules
	}
	return StatusOutcome(x.Status())
}

// withExplored gives a suite that was read again the scripts of an exploration that are named, or else its findings.
func withExplored(loaded eval.Suite, explored *eval.Suite, ids []string) eval.Suite {
	loaded.Scripts = nil
	for _, script := range explored.Scripts {
		if slices.Contains(ids, script.ID) || len(ids) == 0 && script.IsFinding() {
			loaded.Scripts = append(loaded.Scripts, script)
		}
	}
	return loaded
}
