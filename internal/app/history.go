package app

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/store"
)

// History is each script across the runs of one name.
type History struct {
	Name string `json:"name"`
	// Sessions has the oldest first.
	Sessions []HistoryRun     `json:"sessions"`
	Scripts  []*ScriptHistory `json:"scripts"`
	// LeftOut counts the other sessions of that name, such as those that played only some scripts.
	LeftOut int `json:"left_out"`
}

// HistoryRun is one session of a History.
type HistoryRun struct {
	ID string `json:"id"`
	// Commit is nil for a run outside a git repository.
	Commit    *string   `json:"commit"`
	Dirty     bool      `json:"dirty"`
	StartedAt time.Time `json:"started_at"`

	Stored *store.Session `json:"-"`
}

// History reads the summaries of a name's sessions, and no transcript. An empty name means that of the latest run.
func (a *App) History(name string) (*History, error) {
	listings, err := a.store.List()
	if err != nil {
		return nil, err
	}
	name, err = a.historyName(listings, name)
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(listings, func(l store.Listing) bool { return l.Err != nil || l.Name != name })
	runs := wholeRuns(named)
	if len(runs) == 0 {
		return nil, fmt.Errorf("no session named %q has finished a run of its suite; `audition run` makes one", name)
	}
	h := &History{Name: name, Scripts: []*ScriptHistory{}}
	h.read(runs, func(l *store.Listing, err error) { a.notice("warning: session %s is left out: %v", l.ID, err) })
	h.LeftOut = len(named) - len(h.Sessions)
	for _, script := range h.Scripts {
		script.conclude(h.Sessions)
	}
	a.explainFailures(h)
	return h, nil
}

func (a *App) historyName(listings []store.Listing, ref string) (string, error) {
	for i := range listings {
		l := &listings[i]
		if l.Err == nil && (l.Name == ref || (ref == "" && l.IsRun())) {
			return l.Name, nil
		}
	}
	stored, err := a.store.Find(cmp.Or(ref, "latest"))
	if err != nil {
		return "", err
	}
	header, err := stored.Header()
	return header.Name, err
}

// wholeRuns picks, oldest first, the runs that played the whole suite. Where there is none, those serve that
// played the same part as the newest. A rescore has the replies of its source, and so takes that one's place.
func wholeRuns(newestFirst []store.Listing) []*store.Listing {
	ended := slices.DeleteFunc(slices.Clone(newestFirst), func(l store.Listing) bool {
		return !l.IsRun() || l.Status == eval.Running || l.IsPartialRerun()
	})
	var filter []string
	if len(ended) > 0 && !slices.ContainsFunc(ended, func(l store.Listing) bool { return len(l.Filter) == 0 }) {
		filter = ended[0].Filter
	}
	var runs []*store.Listing
	places := make(map[string]int)
	known := make(map[string]bool)
	for i := range newestFirst {
		known[newestFirst[i].ID] = newestFirst[i].Shard == ""
	}
	for i := len(ended) - 1; i >= 0; i-- {
		l := &ended[i]
		rescored := len(l.From) == 1 && !l.Rerun && known[l.From[0]]
		switch {
		case !slices.Equal(l.Filter, filter):
		case !rescored:
			places[l.ID] = len(runs)
			runs = append(runs, l)
		case l.Status == eval.Completed:
			place, shown := places[l.From[0]]
			if shown && l.Summary.Total >= runs[place].Summary.Total {
				places[l.ID] = place
				runs[place] = l
			}
		}
	}
	return runs
}

// read takes a few sessions at a time, so that all processors work and little is held.
func (h *History) read(runs []*store.Listing, unreadable func(*store.Listing, error)) {
	byKey := make(map[eval.ScriptOnTarget]*ScriptHistory)
	for some := range slices.Chunk(runs, 4*runtime.GOMAXPROCS(0)) {
		read := make([]*briefs, len(some))
		errs := make([]error, len(some))
		var group errgroup.Group
		for i, l := range some {
			group.Go(func() error {
				read[i], errs[i] = readBriefs(l.Session())
				return nil
			})
		}
		_ = group.Wait() // each error is in errs
		for i, l := range some {
			if errs[i] != nil {
				unreadable(l, errs[i])
				continue
			}
			h.add(l, read[i], byKey, len(runs))
		}
	}
	for _, script := range h.Scripts {
		script.Statuses = script.Statuses[:len(h.Sessions)]
	}
}

func (h *History) add(l *store.Listing, b *briefs, byKey map[eval.ScriptOnTarget]*ScriptHistory, mostRuns int) {
	place := len(h.Sessions)
	run := HistoryRun{ID: l.ID, Dirty: l.Dirty, StartedAt: l.StartedAt, Stored: l.Session()}
	if l.Commit != "" {
		run.Commit = &l.Commit
	}
	h.Sessions = append(h.Sessions, run)
	for _, key := range b.order {
		script := byKey[key]
		if script == nil {
			script = &ScriptHistory{ScriptOnTarget: key, Statuses: make([]RunStatus, mostRuns)}
			byKey[key] = script
			h.Scripts = append(h.Scripts, script)
		}
		script.Statuses[place] = runStatusOf(b.byScript[key])
	}
}

// explainFailures finds what changed in the prompt or the model where scripts began to fail. It looks once for each run and target.
func (a *App) explainFailures(h *History) {
	type point struct {
		before, after int
		target        string
	}
	found := make(map[point][]eval.Difference)
	for _, script := range h.Scripts {
		if script.FailingSince == nil || script.Before < 0 {
			continue
		}
		at := point{script.Before, script.Since, script.Target}
		changes, known := found[at]
		if !known {
			var err error
			changes, err = SetupChanges(Side{h.Sessions[at.before].Stored, at.target}, Side{h.Sessions[at.after].Stored, at.target}, script.Script)
			if err != nil {
				a.notice("warning: what changed in session %s cannot be read: %v", *script.FailingSince, err)
			}
			found[at] = changes
		}
		script.Changes = changes
	}
}

// Pressing lists the scripts with the failing ones first, the most recent failure at the top, and then the flaky ones.
func (h *History) Pressing() []*ScriptHistory {
	urgency := func(s *ScriptHistory) int {
		switch {
		case s.FailingSince != nil && !s.Flaky:
			return 2 + s.Since
		case s.Flaky:
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(h.Scripts), func(a, b *ScriptHistory) int { return urgency(b) - urgency(a) })
}

// Headline counts the runs, and the scripts that need attention.
func (h *History) Headline() string {
	failing, flaky := 0, 0
	for _, script := range h.Scripts {
		if script.Flaky {
			flaky++
		} else if script.FailingSince != nil {
			failing++
		}
	}
	return fmt.Sprintf("%s, %s: %d failing, %d flaky", plain.Count(len(h.Sessions), "run"), plain.Count(len(h.Scripts), "script"), failing, flaky)
}

// SeveralTargets reports whether a script's name needs its target beside it.
func (h *History) SeveralTargets() bool {
	return slices.ContainsFunc(h.Scripts, func(s *ScriptHistory) bool { return s.Target != h.Scripts[0].Target })
}

// String names the run, with its time and its commit, on one harmless line.
func (r HistoryRun) String() string {
	const shortCommit = 7
	text := r.ID + " (" + r.StartedAt.Local().Format("Jan 2 15:04")
	if r.Commit != nil {
		text += ", commit " + (*r.Commit)[:min(len(*r.Commit), shortCommit)]
	}
	if r.Dirty {
		text += " with uncommitted changes"
	}
	return plain.Line(text + ")")
}
