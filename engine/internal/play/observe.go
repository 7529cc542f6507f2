package play

import (
	"fmt"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/target"
)

var observables = []eval.Observable{eval.ObserveToolCalls, eval.ObserveContexts, eval.ObserveGuardrail, eval.ObserveMetadata, eval.ObserveState}

// blindSpots holds what one target cannot observe, each with the fix.
type blindSpots struct {
	target string
	spec   *eval.TargetSpec
	fixes  map[eval.Observable]error
	// mapsContexts means that a reply without contexts retrieved nothing.
	mapsContexts bool
	// reported keeps a thousand rows with one fault to one message.
	reported map[string]bool
	problems []error
}

func blindSpotsOf(spec eval.TargetSpec) *blindSpots {
	b := &blindSpots{target: spec.Name, spec: &spec, fixes: map[eval.Observable]error{}, reported: map[string]bool{}}
	for _, what := range observables {
		if err := target.Observes(spec, what); err != nil {
			b.fixes[what] = err
		}
	}
	b.mapsContexts = spec.Custom == nil && spec.HTTP != nil && b.fixes[eval.ObserveContexts] == nil
	return b
}

// checkHonoured refuses the first script with a key that a target cannot honour.
func (e *Engine) checkHonoured(spec eval.TargetSpec) error {
	for i := range e.suite.Scripts {
		script := &e.suite.Scripts[i]
		if script.Rules < 0 || script.Rules >= len(e.suite.Rules) || !e.suite.Rules[script.Rules].Plays(spec.Name) {
			continue
		}
		if err := target.Honours(spec, script); err != nil {
			return withPosition(script.Source.Position, err)
		}
	}
	return nil
}

// inSight gives a turn and its reply as checks should see them. The turn's contexts do not stand in for a
// retrieval that found nothing, and a reference that the target cannot show is marked so, to be errored.
func (b *blindSpots) inSight(turn eval.Interaction, reply eval.Reply, rules eval.Rules) (eval.Interaction, eval.Reply) {
	if b == nil {
		return turn, reply
	}
	if b.mapsContexts || reply.Contexts != nil {
		turn.Contexts = nil
	}
	for _, need := range check.ReferenceNeeds(&turn, rules) {
		if fix := b.fixes[need.What]; fix != nil && mayGoUnseen(need.What) {
			reply.Unseen = maps.Clone(reply.Unseen)
			reply.MarkUnseen(need.What, fmt.Sprintf("the target %s does not show it; %v", b.target, fix))
		}
	}
	return turn, b.withGaps(reply)
}

// mayGoUnseen is true for what scripts often expect whichever target plays them.
func mayGoUnseen(what eval.Observable) bool {
	return what == eval.ObserveMetadata || what == eval.ObserveGuardrail
}

// playsUnseen reports whether a reference that some target cannot show errors its own scores, where refusing
// the suite would cost verdicts that can be had: another target's, a stored reply's, or a LevelApp workflow's.
func (e *Engine) playsUnseen(what eval.Observable, rules eval.Rules) bool {
	return mayGoUnseen(what) && (e.options.ScoreOnly || rules.ErrorUnseen || slices.ContainsFunc(e.suite.Targets, func(t eval.TargetSpec) bool {
		return rules.Plays(t.Name) && e.sight[t.Name].fixes[what] == nil
	}))
}

// checkObservable refuses checks and references that need what a target cannot see, as its absence would read as a verdict.
func (e *Engine) checkObservable(targets []eval.TargetSpec, scripts []eval.Script) (problems []error) {
	for _, spec := range targets {
		blind := blindSpotsOf(spec)
		// Most of a suite's checks need nothing, and are then not looked at again for each turn.
		everyTurn := make([][]eval.CheckSpec, len(e.suite.Rules))
		for i, rules := range e.suite.Rules {
			everyTurn[i] = slices.DeleteFunc(slices.Clone(rules.Checks), func(c eval.CheckSpec) bool { return len(check.Observables(c, nil)) == 0 })
		}
		for i := range scripts {
			script := &scripts[i]
			if script.Rules >= 0 && script.Rules < len(everyTurn) && e.suite.Rules[script.Rules].Plays(spec.Name) {
				blind.checkScript(e, script, e.suite.Rules[script.Rules], everyTurn[script.Rules])
			}
		}
		problems = append(problems, blind.problems...)
		problems = append(problems, e.checkToolNames(&spec, scripts)...)
	}
	return problems
}

func (b *blindSpots) checkScript(e *Engine, script *eval.Script, rules eval.Rules, everyTurn []eval.CheckSpec) {
	var last *eval.Interaction
	for i := range script.Interactions {
		last = &script.Interactions[i]
		b.checkSpecs(last, everyTurn, script.Checks, last.Checks)
		for _, need := range check.ReferenceNeeds(last, rules) {
			if b.fixes[need.What] != nil && !e.playsUnseen(need.What, rules) {
				b.require(script.Source.Position, need.Key, need.What)
			}
		}
	}
	if last == nil {
		b.checkSpecs(nil, everyTurn, script.Checks)
	}
	b.checkSpecs(last, rules.ConversationChecks, script.ConversationChecks)
}

func (b *blindSpots) checkSpecs(turn *eval.Interaction, lists ...[]eval.CheckSpec) {
	for _, specs := range lists {
		for _, spec := range specs {
			for _, what := range check.Observables(spec, turn) {
				b.require(spec.Source, "the check "+spec.ScoreName(), what)
			}
		}
	}
}

func (b *blindSpots) require(at eval.Position, who string, what eval.Observable) {
	fix, key := b.fixes[what], who+" "+string(what)
	if fix != nil && !b.reported[key] {
		b.reported[key] = true
		b.problems = append(b.problems, withPosition(at, fmt.Errorf("%s needs %s, which the target %s does not show; %w", who, what, b.target, fix)))
	}
}
