package gate

import (
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// pair is the attempts at one script on two paired targets. One side is nil for an added or a removed script.
type pair struct {
	before, after *attempts.Set
	// earlierTarget is the target of the earlier side, also for an added script.
	earlierTarget string
	edits         *edits
	// script and rules are the later side's. The script may be nil.
	script *eval.Script
	rules  *eval.Rules
}

// noEdits is shared by the many pairs that have none. It is never written.
var noEdits = &edits{}

// Partners gives, for each target of b, the target of a that it is compared with:
// the one of the same name or, if each session has only one, that one.
func Partners(a, b *eval.Session) map[string]string {
	before, after := attempts.Targets(a), attempts.Targets(b)
	if len(before) == 1 && len(after) == 1 {
		return map[string]string{after[0]: before[0]}
	}
	partners := make(map[string]string)
	for _, name := range slices.Concat(before, after) {
		partners[name] = name
	}
	return partners
}

// pairUp pairs the scripts of two sessions, in b's order. Those that only a has come last.
func pairUp(a, b *eval.Session, partners map[string]string) []*pair {
	earlier := attempts.ByScript(a)
	unpaired := make(map[eval.ScriptOnTarget]*attempts.Set, len(earlier))
	for _, before := range earlier {
		unpaired[before.Key()] = before
	}
	scripts := b.Suite.ScriptsByID()
	editsOf := editFinder(a, b)

	rules := make(map[int]*eval.Rules)
	rulesOf := func(script *eval.Script) *eval.Rules {
		if rules[script.Rules] == nil {
			rules[script.Rules] = new(b.Suite.RulesFor(script))
		}
		return rules[script.Rules]
	}

	var pairs []*pair
	for _, after := range attempts.ByScript(b) {
		partner, takesPart := partners[after.Target]
		if !takesPart {
			continue
		}
		key := eval.ScriptOnTarget{Script: after.Script, Target: partner}
		p := &pair{before: unpaired[key], after: after, earlierTarget: partner, edits: noEdits, script: scripts[after.Script]}
		if p.script != nil {
			p.rules = rulesOf(p.script)
		}
		if p.before != nil {
			found := editsOf(p.script)
			found.addOfflineVersions(p.before, p.after)
			if found.any() || found.otherOffline {
				p.edits = new(found)
			}
		}
		delete(unpaired, key)
		pairs = append(pairs, p)
	}

	partnered := make(map[string]bool)
	for _, partner := range partners {
		partnered[partner] = true
	}
	for _, before := range earlier {
		if unpaired[before.Key()] != nil && partnered[before.Target] {
			pairs = append(pairs, &pair{before: before, earlierTarget: before.Target, edits: noEdits})
		}
	}
	return pairs
}

// editFinder returns a function that compares a script of b with its earlier version. It compares two sets of rules only once.
func editFinder(a, b *eval.Session) func(after *eval.Script) edits {
	earlier := a.Suite.ScriptsByID()
	byRules := make(map[[2]int]edits)
	return func(after *eval.Script) edits {
		if after == nil || earlier[after.ID] == nil {
			return edits{}
		}
		before := earlier[after.ID]
		key := [2]int{before.Rules, after.Rules}
		if _, seen := byRules[key]; !seen {
			byRules[key] = ruleEdits(a.Suite.RulesFor(before), b.Suite.RulesFor(after))
		}
		return byRules[key].withScript(before, after)
	}
}
