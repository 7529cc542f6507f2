// Package compare pairs the scripts of two sessions, and tells what the bot changed from what was edited.
package compare

import (
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/gate"
	"audition/internal/attempts"
)

// Pairing is one script on two paired targets. One side is nil for an added or removed script.
type Pairing struct {
	Before, After *attempts.Set
	Edits         *Edits
	// Evidence is about the script as a whole, as far as it can be compared.
	Evidence gate.Evidence
	Finding  gate.Finding
	// OlderOffline means that another version of the offline judge scored the earlier side, even if only copies of references.
	OlderOffline bool
	// CallsChanged is set by Shed.
	CallsChanged bool
	// broken is the part that regressed, in a script that was failing already.
	broken *part

	// FindUnexcused sets the rest. NewFailure means that the later side fails, beyond chance, in a way that the
	// earlier has no like result for. Unexcused lists the checks that do, and those that are no longer measured.
	NewFailure bool
	Unexcused  []CheckChange
}

// noEdits is shared by the many pairings that have none. It is never written.
var noEdits = &Edits{}

// Paired reports whether both sides played the script.
func (m *Pairing) Paired() bool { return m.Before != nil && m.After != nil }

// PairSessions pairs targets by name, or as the only one of each session.
func PairSessions(a, b *eval.Session) []*Pairing {
	before, after := attempts.Targets(a), attempts.Targets(b)
	if len(before) == 1 && len(after) == 1 {
		return PairTargets(a, b, map[string]string{after[0]: before[0]}, nil)
	}
	partners := make(map[string]string)
	for _, name := range after {
		partners[name] = name
	}
	return PairTargets(a, b, partners, before)
}

// PairTargets pairs the scripts of two sessions. partners gives, for each target of
// b that takes part, its partner in a; leaving lists a's targets that have none.
func PairTargets(a, b *eval.Session, partners map[string]string, leaving []string) []*Pairing {
	earlier := attempts.ByScript(a)
	unmatched := make(map[attempts.Key]*attempts.Set, len(earlier))
	for _, p := range earlier {
		unmatched[attempts.Key{Script: p.Script, Target: p.Target}] = p
	}
	scripts := attempts.ScriptsByID(b)
	editsOf := editFinder(a, b, scripts)
	var pairings []*Pairing
	for _, p := range attempts.ByScript(b) {
		partner, takesPart := partners[p.Target]
		if !takesPart {
			continue
		}
		key := attempts.Key{Script: p.Script, Target: partner}
		m := &Pairing{Before: unmatched[key], After: p, Edits: noEdits}
		if m.Paired() {
			edits := editsOf(p.Script)
			if m.OlderOffline, edits.OfflineRules = otherOfflineRules(m.Before, m.After); edits.OfflineRules {
				edits.Judges = true
			}
			if !edits.none() {
				m.Edits = new(edits)
			}
			m.Evidence = m.evidenceFor(m.comparable(m.Before.All(), m.After.All()))
			if script := scripts[p.Script]; script != nil {
				m.findVanished(script, b.Suite.RulesFor(script))
			}
		}
		delete(unmatched, key)
		pairings = append(pairings, m)
	}
	for _, partner := range partners {
		leaving = append(leaving, partner)
	}
	for _, p := range earlier {
		if unmatched[attempts.Key{Script: p.Script, Target: p.Target}] != nil && slices.Contains(leaving, p.Target) {
			pairings = append(pairings, &Pairing{Before: p, Edits: noEdits})
		}
	}
	return pairings
}

// editFinder compares each pair of rule sets only once.
func editFinder(a, b *eval.Session, scriptsB map[string]*eval.Script) func(script string) Edits {
	scriptsA := attempts.ScriptsByID(a)
	byRules := make(map[[2]int]Edits)
	return func(id string) Edits {
		before, after := scriptsA[id], scriptsB[id]
		if before == nil || after == nil {
			return Edits{}
		}
		key := [2]int{before.Rules, after.Rules}
		if _, seen := byRules[key]; !seen {
			byRules[key] = ruleEdits(a.Suite.RulesFor(before), b.Suite.RulesFor(after))
		}
		return byRules[key].withScript(before, after)
	}
}
