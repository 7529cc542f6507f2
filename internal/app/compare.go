package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/gate"
	"audition/store"
)

// Side is a session to compare and, if one was chosen, a target of it. Both sides have a target, or neither.
type Side struct {
	Stored *store.Session
	Target string
}

// TargetNames lists the targets of the side's session.
func (s Side) TargetNames() []string { return targetNames(s.Stored) }

// Comparison is what changed from one side to the other.
type Comparison struct {
	Result        gate.Comparison
	Before, After Side
	// Inconclusive says why the result proves nothing, or is nil.
	Inconclusive error
}

// Outcome is nil if the bot did not get worse, and everything could be compared.
func (c *Comparison) Outcome() error { return c.outcomeOf(c.Result.Status()) }

func (c *Comparison) outcomeOf(status eval.Status) error {
	if status == eval.Errored && c.Inconclusive != nil {
		return CouldNotMeasure(c.Inconclusive)
	}
	return StatusOutcome(status)
}

// Compare says what changed from before to after. Sides that have nothing in common give both
// an error and a comparison whose headline says so; one that cannot be read gives only an error.
func Compare(before, after Side, reading *Reading) (c *Comparison, err error) {
	comparer := gate.Comparer{Before: before.Target, After: after.Target}
	if err := reading.pairParts(before.Stored, after.Stored, comparer.Add); err != nil {
		return nil, err
	}
	c = &Comparison{Before: before, After: after}
	c.Result, err = comparer.Result()
	if errors.Is(err, gate.ErrInconclusive) {
		c.Inconclusive, err = err, nil
	}
	if err := c.addSetupChanges(); err != nil {
		return nil, err
	}
	return c, err
}

// DefaultSides chooses for one session alone: its first two targets, else its baseline, else the previous session of its name.
func (a *App) DefaultSides(stored *store.Session) (before, after Side, err error) {
	header, err := stored.Header()
	if err != nil {
		return before, after, err
	}
	if targets := targetNames(stored); len(targets) > 1 {
		return Side{Stored: stored, Target: targets[0]}, Side{Stored: stored, Target: targets[1]}, nil
	}
	if header.Baseline != "" {
		before.Stored, _ = a.store.Find(header.Baseline) // it may be gone
	}
	if before.Stored == nil {
		before.Stored, err = a.previous(&header)
	}
	if before.Stored == nil {
		err = cmp.Or(err, errors.New("this session has one target, and no earlier session has its name; run the suite again, or mark two sessions in the list of sessions"))
	}
	return before, Side{Stored: stored}, err
}

// EarlierSessions lists, newest first, a session's baseline, the sessions it was made from, and earlier ones of its name.
func (a *App) EarlierSessions(of *eval.Header) ([]store.Listing, error) {
	listings, err := a.store.List()
	return slices.DeleteFunc(listings, func(l store.Listing) bool {
		return l.Err != nil || (l.ID != of.Baseline && !slices.Contains(of.From, l.ID) && !precedes(&l.Header, of))
	}), err
}

func precedes(earlier, later *eval.Header) bool {
	return earlier.Name == later.Name && earlier.StartedAt.Before(later.StartedAt)
}

// previous is the last earlier session of the same name that is no rerun of only some scripts, or nil.
func (a *App) previous(of *eval.Header) (*store.Session, error) {
	listings, err := a.EarlierSessions(of)
	for _, l := range listings {
		if partial := len(l.From) > 0 && l.Summary.Total < of.Summary.Total; l.IsRun() && !partial && precedes(&l.Header, of) {
			return a.store.Find(l.Path)
		}
	}
	return nil, err
}

// FindSides reads up to two references, each a session, SESSION:TARGET or a target of the latest session, and no or two targets.
func (a *App) FindSides(refs, targets []string) (before, after Side, err error) {
	if len(targets) != 0 && len(targets) != 2 {
		return before, after, errors.New("--targets takes two names, such as v1,v2")
	}
	if len(refs) == 2 && len(targets) == 0 && a.areLatestTargets(refs) {
		refs, targets = nil, refs
	}
	switch len(refs) {
	case 0:
		return a.twoTargetsOf("latest", targets)
	case 1:
		return a.twoTargetsOf(refs[0], targets)
	}
	before, err = a.findSide(refs[0])
	if err != nil {
		return before, after, err
	}
	after, err = a.findSide(refs[1])
	if err != nil {
		return before, after, err
	}
	if len(targets) == 2 {
		before.Target, after.Target = targets[0], targets[1]
	}
	before.matchTarget(after.Target)
	after.matchTarget(before.Target)
	return before, after, nil
}

// areLatestTargets reports whether refs mean targets of the latest session.
// A target wins over the start of a session's id, which a short name can be by chance, but not over a session's name.
func (a *App) areLatestTargets(refs []string) bool {
	latest, err := a.store.Find("latest")
	if err != nil || slices.ContainsFunc(refs, func(ref string) bool { return !slices.Contains(targetNames(latest), ref) }) {
		return false
	}
	listings, _ := a.store.List()
	return slices.ContainsFunc(refs, func(ref string) bool {
		return !slices.ContainsFunc(listings, func(l store.Listing) bool { return l.Name == ref })
	})
}

func (a *App) twoTargetsOf(ref string, targets []string) (before, after Side, err error) {
	stored, err := a.store.Find(ref)
	if err != nil {
		return before, after, err
	}
	if len(targets) == 0 {
		if _, err := stored.Header(); err != nil {
			return before, after, err
		}
		targets = targetNames(stored)
		if len(targets) != 2 {
			return before, after, fmt.Errorf("name two sessions, or two targets with --targets A,B; %s has %s", ref, strings.Join(targets, ", "))
		}
	}
	return Side{Stored: stored, Target: targets[0]}, Side{Stored: stored, Target: targets[1]}, nil
}

// findSide reads S or S:TARGET. Either part may hold a colon of its own.
func (a *App) findSide(ref string) (Side, error) {
	stored, err := a.store.Find(ref)
	for i := range ref {
		if ref[i] != ':' || i == 0 || !errors.Is(err, store.ErrNotFound) {
			continue
		}
		if stored, partErr := a.store.Find(ref[:i]); !errors.Is(partErr, store.ErrNotFound) {
			return Side{Stored: stored, Target: ref[i+1:]}, partErr
		}
	}
	return Side{Stored: stored}, err
}

// matchTarget chooses a target if only the other side has one: the session's only target, else the one of the same name.
func (s *Side) matchTarget(other string) {
	if s.Target != "" || other == "" {
		return
	}
	s.Target = other
	if names := targetNames(s.Stored); len(names) == 1 {
		s.Target = names[0]
	}
}

// targetNames is empty for a session that cannot be read, which loading it then reports.
func targetNames(stored *store.Session) []string {
	outline, _ := stored.Outline()
	return namesOf(outline.Targets)
}

func namesOf(targets []eval.TargetSpec) (names []string) {
	for _, target := range targets {
		names = append(names, target.Name)
	}
	return names
}
