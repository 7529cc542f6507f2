package app

import (
	"cmp"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/store"
)

// Outline reads a session's header and its suite without the scripts.
func Outline(stored *store.Session) (*eval.Session, error) {
	header, err := stored.Header()
	if err != nil {
		return nil, err
	}
	outline, err := stored.Outline()
	return &eval.Session{Header: header, Suite: outline}, err
}

// baselineFaults finds the baseline that the user names, else the one that the session was run against, and reads its failures. There may be none.
func (a *App) baselineFaults(session *eval.Session, named string, reading *Reading) (baseline *store.Session, faults *eval.Session, err error) {
	ref := cmp.Or(named, session.Baseline)
	if ref == "" {
		return nil, nil, nil
	}
	baseline, err = a.findBaseline(ref, session.Suite.Origin.Flags, "")
	if err == nil {
		faults, _, err = reading.readFaults(baseline)
	}
	switch {
	case err == nil:
		return baseline, faults, nil
	case named != "":
		return nil, nil, fmt.Errorf("--baseline: %w", err)
	}
	a.notice("warning: the comparison is left out, as the baseline %s cannot be read here; name its file with --baseline", ref)
	return nil, nil, nil
}

// Delete removes sessions, damaged ones too, and returns the files that they were in.
func (a *App) Delete(refs []string) ([]string, error) {
	// All are found first, so that a typo removes nothing and "latest" keeps its meaning.
	var sessions []*store.Session
	paths := []string{}
	for _, ref := range refs {
		session, err := a.store.FindToDelete(ref)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(paths, session.Path()) {
			sessions, paths = append(sessions, session), append(paths, session.Path())
		}
	}
	for _, session := range sessions {
		if err := a.store.Delete(session); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
