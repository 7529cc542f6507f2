package explore

import (
	"crypto/sha256"
	"encoding/json"
	"math/rand/v2"
	"slices"

	"audition/engine/eval"
)

// deepest is how many changes are laid over one another.
const deepest = 2

// untried lists the scripts that are still to be played, the most promising first. Every kind of change and
// every script gets its turn before any gets a second, and a variation is varied only when nothing else is left.
func (s *search) untried() []eval.Script {
	played := map[identity]bool{}
	for _, script := range s.suite.Scripts {
		played[identityOf(script)] = script.Variation != nil
	}
	for depth := range deepest {
		covered := s.openings(depth)
		distinct := slices.DeleteFunc(s.variationsAt(depth), func(script eval.Script) bool {
			id := identityOf(script)
			isCovered := covered[id]
			covered[id] = true
			return isCovered
		})
		// Those that were played keep their places in the order, so that the turns go on where they left off.
		ordered := inTurns(distinct, newRandom(s.suite.Exploration.Seed))
		fresh := slices.DeleteFunc(ordered, func(script eval.Script) bool { return played[identityOf(script)] })
		taken := map[string]bool{}
		for i := range fresh {
			fresh[i].ID = s.unusedID(fresh[i].ID, taken)
			taken[fresh[i].ID] = true
		}
		if len(fresh) > 0 {
			return fresh
		}
	}
	return nil
}

// variationsAt varies the sound conversations that are so many changes away from the suite's own scripts.
func (s *search) variationsAt(depth int) (scripts []eval.Script) {
	for script, c := range s.each {
		rules, b := s.suite.RulesFor(script), baseOf(script, c)
		switch {
		case depthOf(script) != depth || !canBeVaried(script):
		case isSound(c):
			if hasChecks(rules) {
				scripts = append(scripts, b.turnVariations()...)
			}
			tapped, can := s.canFailCalls(script)
			if can && (hasChecks(rules) || rules.HasModelJudge()) {
				scripts = append(scripts, b.failingCalls(tapped, rules.HasModelJudge())...)
			}
		case depth == 0 && c.Status == eval.Failed && hasChecks(rules):
			scripts = append(scripts, b.varied(kindSame, "", "as it is written", b.script.Interactions))
		}
	}
	if depth == 0 {
		scripts = append(scripts, s.ruleCases()...)
	}
	return scripts
}

func depthOf(script *eval.Script) int {
	if script.Variation == nil {
		return 0
	}
	return script.Variation.Depth
}

func canBeVaried(script *eval.Script) bool {
	v := script.Variation
	return v == nil || v.Finding == nil && v.Kind != kindFail && v.Kind != kindSame && v.PromptRule == 0
}

// canFailCalls holds if a script's targets are all behind a tap, or all models.
func (s *search) canFailCalls(script *eval.Script) (tapped, can bool) {
	targets := s.targetsOf(script)
	tapped = !slices.ContainsFunc(targets, func(t eval.TargetSpec) bool { return t.Tap == nil })
	return tapped, tapped || !slices.ContainsFunc(targets, func(t eval.TargetSpec) bool { return t.Chat == nil })
}

type identity [sha256.Size]byte

// identityOf is the same for scripts that make the same conversation.
func identityOf(script eval.Script) identity {
	played, _ := json.Marshal(eval.Script{ // a loaded script can be stored, so it can be encoded
		Rules: script.Rules, Messages: script.Messages, Interactions: script.Interactions, Simulate: script.Simulate,
		ToolResults: script.ToolResults, ReplaceResults: script.ReplaceResults,
	})
	return sha256.Sum256(played)
}

// openings holds the sound conversations up to a depth and their first turns, which can show nothing new.
func (s *search) openings(depth int) map[identity]bool {
	openings := map[identity]bool{}
	for script, c := range s.each {
		opening := baseOf(script, c).script
		for depthOf(script) <= depth && isSound(c) && len(opening.Interactions) > 0 {
			openings[identityOf(opening)] = true
			opening.Interactions = opening.Interactions[:len(opening.Interactions)-1]
		}
	}
	return openings
}

// inTurns takes a script of each kind in turn and, within a kind, one of each source in turn.
func inTurns(scripts []eval.Script, random *rand.Rand) []eval.Script {
	random.Shuffle(len(scripts), func(i, j int) { scripts[i], scripts[j] = scripts[j], scripts[i] })
	var byKind [][]eval.Script
	for _, kind := range kinds {
		var bySource [][]eval.Script
		place := map[string]int{}
		for _, script := range scripts {
			if script.Variation.Kind != kind {
				continue
			}
			at, known := place[script.Variation.From]
			if !known {
				at = len(bySource)
				place[script.Variation.From] = at
				bySource = append(bySource, nil)
			}
			bySource[at] = append(bySource[at], script)
		}
		byKind = append(byKind, interleaved(bySource))
	}
	return interleaved(byKind)
}

func interleaved(lists [][]eval.Script) (all []eval.Script) {
	for i := 0; len(lists) > 0; i++ {
		lists = slices.DeleteFunc(lists, func(list []eval.Script) bool { return i >= len(list) })
		for _, list := range lists {
			all = append(all, list[i])
		}
	}
	return all
}
