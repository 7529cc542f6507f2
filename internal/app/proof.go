package app

import (
	"slices"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/store"
)

// playsSomeScripts reports whether a suite's flags leave out scripts. Leaving out a target takes no proof from another.
func playsSomeScripts(suite *eval.Suite) bool {
	return suite.Shard != nil || slices.ContainsFunc(store.FilterOf(suite.Origin.Flags), func(flag string) bool {
		return !strings.HasPrefix(flag, "--target=")
	})
}

// lendIfNarrowed lends a run of only some scripts the proof of its baseline and of the last whole run.
// A whole run gets none, so that a ban on a renamed tool cannot live on.
func (a *App) lendIfNarrowed(suite *eval.Suite, gate *Gate) {
	if playsSomeScripts(suite) {
		a.lendProof(suite, gate.baseline, a.lastWholeRun(suite))
	}
}

// lendProof adds to a suite what its targets showed in these sessions, any of which may be nil.
func (a *App) lendProof(suite *eval.Suite, lenders ...*store.Session) {
	loan := engine.NewProofLoan(suite)
	if loan == nil {
		return
	}
	read := map[string]bool{}
	for _, lender := range lenders {
		if lender == nil || read[lender.Path()] {
			continue
		}
		read[lender.Path()] = true
		// A session that cannot be read proves nothing, and a check without proof says so itself.
		_ = lender.Batches(false, loan.Take)
	}
	loan.Lend()
}

// lastWholeRun finds the newest finished session of a suite's name that played all its scripts, or nil.
func (a *App) lastWholeRun(suite *eval.Suite) *store.Session {
	listings, _ := a.store.List() // without a list there is no such run
	for _, l := range listings {
		named := l.Name == suite.Name || l.Name == suite.Origin.Name
		if l.Err != nil || !named || l.Status != eval.Completed || l.Shard != "" || len(l.Filter) > 0 {
			continue
		}
		if session, err := a.store.Find(l.Path); err == nil {
			return session
		}
	}
	return nil
}

// withToolLists gives the targets that were played the lists of tools that they have now, so that a rescore can take that proof.
func withToolLists(played, current []eval.TargetSpec) []eval.TargetSpec {
	played = slices.Clone(played)
	for i := range played {
		for _, target := range current {
			if target.Name == played[i].Name {
				played[i].Tools = target.Tools
			}
		}
	}
	return played
}
