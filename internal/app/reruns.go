package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/files"
	"audition/store"
)

// Pairing is a script with a target, over all attempts.
type Pairing struct{ Script, Target string }

// Verdicts says how each pairing came out. Only one whose attempts have all passed has passed.
type Verdicts map[Pairing]eval.Status

func verdictsOf(session *store.Session) (Verdicts, error) {
	outcomes, _, err := session.Outcomes(0)
	if err != nil {
		return nil, err
	}
	outline, err := session.Outline()
	if err != nil {
		return nil, err
	}
	if outline.Scripts, err = scriptsInBrief(session); err != nil {
		return nil, err
	}
	played := make(map[eval.Key]eval.Status, len(outcomes))
	for i := range outcomes {
		played[outcomes[i].Key] = outcomes[i].Status
	}
	worstLast := []eval.Status{"", eval.Passed, eval.Pending, eval.Errored, eval.Failed}
	verdicts := Verdicts{}
	for key := range outline.Plan() {
		pairing, status := Pairing{key.Script, key.Target}, played[key]
		if slices.Index(worstLast, status) < 1 {
			status = eval.Pending
		}
		if slices.Index(worstLast, status) > slices.Index(worstLast, verdicts[pairing]) {
			verdicts[pairing] = status
		}
	}
	return verdicts, nil
}

func scriptsInBrief(session *store.Session) ([]eval.Script, error) {
	index, err := session.Index()
	scripts := make([]eval.Script, len(index))
	for i := range index {
		scripts[i] = eval.Script{ID: index[i].ID, Rules: index[i].Rules}
	}
	return scripts, err
}

// Reruns gives the latest verdict on each pairing that was played again since a session, also in a rerun of a rerun.
func (a *App) Reruns(session *store.Session) (Verdicts, error) {
	header, err := session.Header()
	if err != nil {
		return nil, err
	}
	listings, err := a.store.List()
	if err != nil {
		return nil, err
	}
	family, latest := map[string]bool{header.ID: true}, Verdicts{}
	for _, listing := range slices.Backward(listings) {
		if listing.Err != nil || !listing.Rerun || len(listing.From) == 0 || !family[listing.From[0]] {
			continue
		}
		family[listing.ID] = true
		verdicts, err := a.verdictsIn(listing.Path)
		if err != nil {
			return nil, err
		}
		for pairing, status := range verdicts {
			if status != eval.Pending || listing.Status == eval.Running {
				latest[pairing] = status
			}
		}
	}
	return latest, nil
}

func (a *App) verdictsIn(ref string) (Verdicts, error) {
	session, err := a.store.Find(ref)
	if err != nil {
		return nil, err
	}
	return verdictsOf(session)
}

// Fate says in a word or two what has become of some failures. The text is empty if none was played again.
func (v Verdicts) Fate(faults []eval.Key) (status eval.Status, text string) {
	counts, seen := map[eval.Status]int{}, map[Pairing]bool{}
	for _, key := range faults {
		if pairing := (Pairing{key.Script, key.Target}); !seen[pairing] {
			seen[pairing] = true
			counts[v[pairing]]++
		}
	}
	switch fixed := counts[eval.Passed]; {
	case counts[""] == len(seen):
		return "", ""
	case counts[eval.Pending] > 0:
		return eval.Pending, "rerunning"
	case fixed == len(seen):
		return eval.Passed, "fixed"
	case fixed > 0:
		return eval.Errored, fmt.Sprintf("%d of %d fixed", fixed, len(seen))
	case counts[eval.Failed] > 0:
		return eval.Failed, "still failing"
	}
	return eval.Errored, "not measured"
}

// Change is what became of the pairings that two sessions share.
type Change struct{ Fixed, Broke, StillFailing, Unmeasured []Pairing }

// ChangeSince holds a session against an earlier one, named as for Store.Find.
func (a *App) ChangeSince(earlier string, session *store.Session) (change Change, err error) {
	before, err := a.verdictsIn(earlier)
	if err != nil {
		return change, err
	}
	after, err := verdictsOf(session)
	for pairing, now := range after {
		switch was := before[pairing]; {
		case was == "" || was == eval.Pending:
		case now == eval.Errored:
			change.Unmeasured = append(change.Unmeasured, pairing)
		case now == eval.Passed && was != eval.Passed:
			change.Fixed = append(change.Fixed, pairing)
		case now == eval.Failed && was == eval.Passed:
			change.Broke = append(change.Broke, pairing)
		case now == eval.Failed:
			change.StillFailing = append(change.StillFailing, pairing)
		}
	}
	return change, err
}

// String names what broke and what was fixed, and counts the rest. The names are from outside.
func (c Change) String() string {
	var parts []string
	for i, pairings := range [][]Pairing{c.Broke, c.Fixed, c.StillFailing, c.Unmeasured} {
		if len(pairings) == 0 {
			continue
		}
		part := fmt.Sprintf("%d %s", len(pairings), [...]string{"broke", "fixed", "still failing", "not measured"}[i])
		if i < 2 {
			part += " (" + firstNames(pairings) + ")"
		}
		parts = append(parts, part)
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing fixed, nothing broken")
}

func firstNames(pairings []Pairing) string {
	const most = 2
	names := make([]string, len(pairings))
	for i, p := range pairings {
		names[i] = p.Script + " on " + p.Target
	}
	if slices.Sort(names); len(names) > most {
		names = append(names[:most], "…")
	}
	return strings.Join(names, ", ")
}

// HasSuite reports whether this folder has a suite that runs without being named.
func HasSuite() bool {
	var named string
	if env, err := files.EnvFor("."); err == nil {
		named, _ = env.Lookup("WORKFLOW_CONFIG_PATH")
	}
	return slices.ContainsFunc([]string{StarterFile, "audition.yml", named}, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// RunSuite starts that suite, with no choices and no gate.
func (a *App) RunSuite(ctx context.Context) (*Run, error) {
	job, err := a.RunJob(ctx, nil, &Choices{}, &Gate{})
	if err != nil {
		return nil, err
	}
	return a.Start(job)
}
