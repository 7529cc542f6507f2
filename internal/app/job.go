package app

import (
	"cmp"
	"context"
	"fmt"

	"audition/engine"
	"audition/engine/eval"
	"audition/store"
)

// Job is work that ends in a stored session: a run, a resume or a rescore. Preparing one makes no request and stores nothing; Start plays it.
type Job struct {
	suite   eval.Suite
	gate    *Gate
	options engine.Options
	// open gives the session's writer. It is called once the suite is known to be runnable.
	open func() (*store.Writer, error)
	play func(context.Context, *engine.Engine, *store.Writer) error
}

// Suite is what the job will play.
func (j Job) Suite() eval.Suite { return j.suite }

// newJob plays a suite into a new session. The gate is prepared, and header says what the session derives from.
func (a *App) newJob(suite eval.Suite, gate *Gate, header eval.Header) Job {
	header.Baseline, header.MinPassRate = gate.baselineID, gate.MinPassRate
	return Job{
		suite: suite,
		gate:  gate,
		open: func() (*store.Writer, error) {
			if len(header.From) == 0 || header.Rerun {
				header.Commit, header.Dirty = commitOf(a.lifetime, &suite)
			}
			return a.store.Create(header, suite)
		},
		play: func(ctx context.Context, e *engine.Engine, w *store.Writer) error { return e.Run(ctx, w) },
	}
}

// NewJob plays a suite that is already loaded into a new session, with no gate.
func (a *App) NewJob(suite eval.Suite) Job { return a.newJob(suite, &Gate{}, eval.Header{}) }

// RunJob plays files into a new session. A gate that is used again keeps the baseline that it first found.
func (a *App) RunJob(ctx context.Context, paths []string, choices *Choices, gate *Gate) (Job, error) {
	loaded, err := a.LoadSuite(ctx, paths, choices)
	gate.sessionName = loaded.Name
	if err := a.prepareGate(gate, choices.asFlags()); err != nil {
		return Job{}, err
	}
	if err != nil {
		return Job{suite: loaded}, err
	}
	a.lendIfNarrowed(&loaded, gate)
	return a.newJob(loaded, gate, eval.Header{}), nil
}

// ResumeJob finishes what a session lacks, against its own baseline and pass rate unless the gate names others. A concurrency of 0 keeps the session's.
func (a *App) ResumeJob(session *store.Session, gate *Gate, concurrency int) (Job, error) {
	stored, err := a.TrustedSuite(session)
	if err != nil {
		return Job{}, err
	}
	for i := range stored.Rules {
		stored.Rules[i].ErrorUnseen = true // an earlier release played such suites, and a stored one cannot be corrected
	}
	stored.Concurrency = cmp.Or(concurrency, stored.Concurrency)
	header, err := session.Header()
	if err != nil {
		return Job{}, err
	}
	gate.MinPassRate = cmp.Or(gate.MinPassRate, header.MinPassRate)
	if gate.Baseline == "" && header.Baseline != "" {
		if _, err := a.store.Find(header.Baseline); err != nil {
			return Job{}, fmt.Errorf("this session is gated against %s, which is not in %s; name its file with --baseline", header.Baseline, a.store.Dir())
		}
		gate.Baseline = header.Baseline
	}
	return Job{
		suite: stored,
		gate:  gate,
		open:  session.Resume,
		play: func(ctx context.Context, e *engine.Engine, w *store.Writer) error {
			if stored.Exploration != nil {
				return a.resumeExploring(ctx, e, w)
			}
			return e.ResumeStored(ctx, w.Session(), w)
		},
	}, a.prepareGate(gate, stored.Origin.Flags)
}

// Resume starts a ResumeJob with the session's own settings.
func (a *App) Resume(session *store.Session) (*Run, error) {
	job, err := a.ResumeJob(session, &Gate{}, 0)
	if err != nil {
		return nil, err
	}
	return a.Start(job)
}

// Rerun plays a session's files again, as they are now, with the choices that it was run with. No scripts means all of them.
func (a *App) Rerun(ctx context.Context, from *store.Session, scripts []string) (*Run, error) {
	return a.rerun(ctx, from, scripts, len(scripts) > 0)
}

// RerunSuite is Rerun for all the scripts in the files, whichever of them the session played.
func (a *App) RerunSuite(ctx context.Context, from *store.Session) (*Run, error) {
	return a.rerun(ctx, from, nil, true)
}

// rerun chooses the scripts anew, or keeps the session's filters.
func (a *App) rerun(ctx context.Context, from *store.Session, scripts []string, anew bool) (*Run, error) {
	stored, err := a.TrustedSuite(from)
	if err != nil {
		return nil, err
	}
	header, err := from.Header()
	if err != nil {
		return nil, err
	}
	paths, choices, err := filesOf(&stored)
	if err != nil {
		return nil, err
	}
	if anew && stored.Exploration == nil {
		choices.OnlyScripts, choices.Tags, choices.Shard = scripts, nil, Shard{}
	}
	loaded, err := a.LoadSuite(ctx, paths, choices)
	if err != nil {
		return nil, err
	}
	if stored.Exploration != nil {
		loaded = withExplored(loaded, &stored, scripts)
	}
	if playsSomeScripts(&loaded) {
		loaded.Lent = stored.Lent
		a.lendProof(&loaded, from, a.lastWholeRun(&loaded))
	}
	return a.Start(a.newJob(loaded, &Gate{}, eval.Header{From: []string{header.ID}, Rerun: true}))
}
