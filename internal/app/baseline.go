package app

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/gate"
	"audition/internal/plain"
	"audition/store"
)

// findBaseline finds the session that an id or a path names. For a name or "latest" it skips the sessions that cannot
// be a baseline, such as one that failed its own gate; otherwise a broken bot would pass on its second try.
// It prefers a whole run, then one with the same filter as flags, and then any.
// flags and ownName are those of the run to be gated. The name may be empty.
func (a *App) findBaseline(ref string, flags []string, ownName string) (*store.Session, error) {
	stored, err := a.store.Find(ref)
	if err != nil {
		return nil, err
	}
	listings, err := a.store.List()
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(slices.Clone(listings), func(l store.Listing) bool { return l.Err != nil || (ref != "latest" && l.Name != ref) })
	if len(named) == 0 || named[0].Path != stored.Path() || named[0].ID == ref {
		return stored, nil
	}

	search := baselineSearch{listings: listings, reasons: map[string]string{}}
	for _, fits := range []func(filter []string) bool{
		func(filter []string) bool { return len(filter) == 0 },
		func(filter []string) bool { return slices.Equal(filter, store.FilterOf(flags)) },
		func([]string) bool { return true },
	} {
		for i, candidate := range named {
			if !fits(candidate.Filter) || search.whyNot(candidate) != "" {
				continue
			}
			if higher := search.sankFrom(candidate); higher != nil {
				a.notice("The baseline %s is session %s: the pass rate has sunk since then, by steps too small to fail a gate.", plain.Line(ref), higher.ID)
				return a.store.Find(higher.Path)
			}
			passedOver := ""
			if i > 0 {
				passedOver = fmt.Sprintf(", passing over %s; the newest, %s, %s", plain.Count(i, "later one"), named[0].ID, search.describe(named[0]))
			}
			a.notice("The baseline %s is session %s%s.", plain.Line(ref), candidate.ID, passedOver)
			return a.store.Find(candidate.Path)
		}
	}
	// The first session of another run's name is as deliberate a choice as its id, and never moves.
	// But where its own baseline is gone, the name may have stood for that one.
	first := named[len(named)-1]
	if ref != "latest" && ref != ownName && first.IsRun() && (first.Baseline == "" || search.listingOf(first.Baseline) != nil) {
		a.notice("The baseline %s is session %s, the first of that name, which %s.", plain.Line(ref), first.ID, search.describe(first))
		return first.Session(), nil
	}
	return nil, fmt.Errorf("no session can stand for %q: the newest, %s, %s. Give its id to use it all the same, or make a whole run without --baseline or --min-pass-rate",
		ref, named[0].ID, search.describe(named[0]))
}

const failedGate = "did not pass its own gate"

// baselineSearch works out which sessions may be a baseline without being named by id.
type baselineSearch struct {
	listings []store.Listing
	reasons  map[string]string
}

func (s *baselineSearch) describe(l store.Listing) string {
	if len(l.Filter) > 0 && !l.Rerun {
		return "played only part of the suite"
	}
	return s.whyNot(l)
}

// whyNot is empty for a session that will do.
func (s *baselineSearch) whyNot(l store.Listing) string {
	if reason, known := s.reasons[l.ID]; known {
		return reason
	}
	reason := ""
	s.reasons[l.ID] = reason // ends a circle of From, which only an edited file could have
	switch {
	case !l.IsRun():
		reason = "did not play a suite's scripts"
	case l.IsPartialRerun():
		reason = "is a rerun of a part of the suite"
	case l.Status != eval.Completed:
		reason = "did not finish"
	case l.Rerun && l.Gate == nil:
		reason = s.rerunFault(l)
	case l.Gate != nil && l.Gate.Status != eval.Passed,
		l.MinPassRate != nil && belowPassRate(l.Summary, *l.MinPassRate):
		reason = failedGate
	case l.Baseline != "":
		reason = s.gateFault(l)
	default:
		reason = s.inheritedFault(l)
	}
	s.reasons[l.ID] = reason
	return reason
}

// gateFault goes by the verdict that a run has kept. An older session has none, and one that was
// rescored or merged could not confirm its suspects, so those are held against their baseline again.
func (s *baselineSearch) gateFault(l store.Listing) string {
	baseline := s.listingOf(l.Baseline)
	switch {
	case l.Gate != nil && (len(l.From) == 0 || baseline == nil):
		return ""
	case l.Summary.Passed == l.Summary.Total && baseline == nil:
		return ""
	case baseline == nil:
		return "has failures or errors, and its own baseline is not here to excuse them"
	}
	c := s.compare(baseline, &l)
	switch {
	case c == nil:
		return "cannot be read"
	case l.Shard != "" && len(c.Targets) == 0 && l.Summary.Passed == l.Summary.Total:
		return ""
	case c.Gate() != eval.Passed:
		return failedGate
	case slices.ContainsFunc(c.Scripts, func(script gate.ScriptChange) bool { return script.Suspect }):
		return "has a script that stopped passing, which it could not confirm"
	}
	return ""
}

// rerunFault holds a rerun of the whole suite to the gate of the run that it stems from, as it has none of its own.
// Otherwise one key would accept the failure which that gate had refused.
func (s *baselineSearch) rerunFault(l store.Listing) string {
	origin := &l
	for steps := 0; origin.Baseline == "" && origin.MinPassRate == nil && len(origin.From) > 0; steps++ {
		origin = s.listingOf(origin.From[0])
		if origin != nil && steps < len(s.listings) {
			continue
		}
		if l.Summary.Passed == l.Summary.Total {
			return ""
		}
		return "has failures or errors, and the session that it reran is not here to excuse them"
	}
	l.Baseline = origin.Baseline
	tooFewPassed := origin.MinPassRate != nil && belowPassRate(l.Summary, *origin.MinPassRate)
	if tooFewPassed || (l.Baseline != "" && s.gateFault(l) != "") {
		return "does not pass the gate of the session that it reran"
	}
	return ""
}

// sankFrom finds an earlier baseline from which a run's pass rate has fallen by more than chance, although
// each run in between passed its gate. It tries the best of them, and gives nil if there is no such fall.
func (s *baselineSearch) sankFrom(l store.Listing) *store.Listing {
	best, runs := &l, 0
	for at := &l; at.Gate != nil && at.Gate.Status == eval.Passed && runs < len(s.listings); runs++ {
		at = s.listingOf(at.Baseline)
		if at == nil || !slices.Equal(at.Filter, l.Filter) {
			break
		}
		if passRate(at.Summary) > passRate(best.Summary) {
			best = at
		}
	}
	if best.ID == l.ID || best.ID == l.Baseline {
		return nil
	}
	if c := s.compare(best, &l); c == nil || !c.SankFromBestOf(runs) {
		return nil
	}
	return best
}

func passRate(s eval.Summary) float64 { return float64(s.Passed) / float64(max(s.Passed+s.Failed, 1)) }

func (s *baselineSearch) listingOf(id string) *store.Listing {
	at := slices.IndexFunc(s.listings, func(l store.Listing) bool { return l.Err == nil && l.ID == id })
	if at < 0 {
		return nil
	}
	return &s.listings[at]
}

// compare is nil if either session cannot be read.
func (s *baselineSearch) compare(before, after *store.Listing) *gate.Comparison {
	c, _ := Compare(Side{Stored: before.Session()}, Side{Stored: after.Session()}, nil)
	if c == nil {
		return nil
	}
	return &c.Result
}

// inheritedFault keeps a rescore or a merge from making a baseline of what was none.
func (s *baselineSearch) inheritedFault(l store.Listing) string {
	for _, source := range s.listings {
		if source.Err != nil || !slices.Contains(l.From, source.ID) {
			continue
		}
		if source.Shard == "" && (!slices.Equal(source.Filter, l.Filter) || l.Summary.Total < source.Summary.Total) {
			return "holds only part of the suite"
		}
		if reason := s.whyNot(source); reason != "" {
			return "comes from one that " + reason
		}
	}
	return ""
}
