package app

import (
	"context"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/files"
	"audition/internal/gate"
	"audition/internal/gate/stats"
	"audition/store"
)

// Verdicts says how each script came out on each target. Only one whose attempts have all passed has passed.
type Verdicts map[eval.ScriptOnTarget]eval.Status

// perhapsFixed is the verdict on a script that passed its rerun, but had also passed at times before.
const perhapsFixed eval.Status = "perhaps fixed"

// Reruns gives the latest verdict on each script that was played again since a session, also in a rerun of a rerun.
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
	var original *briefs
	for _, listing := range slices.Backward(listings) {
		if listing.Err != nil || !listing.Rerun || len(listing.From) == 0 || !family[listing.From[0]] {
			continue
		}
		family[listing.ID] = true
		if original == nil {
			original, err = readBriefs(session)
			if err != nil {
				return nil, err
			}
		}
		rerun, err := readBriefs(listing.Session())
		if err != nil {
			return nil, err
		}
		for key, now := range rerun.byScript {
			status := now.Status()
			counts := stats.Pair{Before: original.byScript[key].Trials, After: now.Trials}
			if status == eval.Passed && counts.Before.Mixed() && !gate.IsFix(counts) {
				status = perhapsFixed
			}
			if status != eval.Pending || listing.Status == eval.Running {
				latest[key] = status
			}
		}
	}
	return latest, nil
}

// Fate says in a word or two what has become of some failures. The text is empty if none was played again.
func (v Verdicts) Fate(faults []eval.Key) (status eval.Status, text string) {
	counts, seen := map[eval.Status]int{}, map[eval.ScriptOnTarget]bool{}
	for _, key := range faults {
		if pairing := (eval.ScriptOnTarget{Script: key.Script, Target: key.Target}); !seen[pairing] {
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
	case counts[perhapsFixed] > 0:
		return eval.Errored, "maybe fixed"
	}
	return eval.Errored, "not measured"
}

// ChangeSince says in one harmless line what a session fixed and broke since an earlier one, named as for Store.Find.
func (a *App) ChangeSince(earlier string, session *store.Session) (string, error) {
	before, err := a.store.Find(earlier)
	if err != nil {
		return "", err
	}
	c, err := Compare(Side{Stored: before}, Side{Stored: session}, nil)
	if c == nil {
		return "", err
	}
	return c.Result.Brief(), nil
}

// HasSuite reports whether this folder has a suite that runs without being named.
func HasSuite() bool {
	env, err := files.EnvFor(".")
	if err != nil {
		env = files.NewEnv(nil) // the run reports a bad .env
	}
	return suite.DefaultFile(env.Lookup) != ""
}

// RunSuite starts that suite, with no choices and no gate.
func (a *App) RunSuite(ctx context.Context) (*Run, error) {
	job, err := a.RunJob(ctx, nil, &Choices{}, &Gate{})
	if err != nil {
		return nil, err
	}
	return a.Start(job)
}
