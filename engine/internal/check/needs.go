package check

import (
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

// Requirements is what a suite or a run must provide for a check.
type Requirements struct {
	Judge, Embedder, Code bool
	// Reference means that a turn without a reference is skipped.
	Reference bool
}

// Needs says what a check requires.
func Needs(spec eval.CheckSpec) Requirements {
	k, ok := kindNamed(spec.Type)
	if !ok || spec.Custom != nil {
		return Requirements{}
	}
	rules, _ := metric.NewRules(spec.Metrics) // Validate reports a bad metric.
	needs := Requirements{
		Judge:     k.Kind == eval.KindJudged && spec.Judge == nil,
		Embedder:  k.embeds || rules.Embeds(),
		Code:      k.Kind == eval.KindCode || hasLambdaPath(spec),
		Reference: (k.RequiresExpected || spec.RequiresExpected) && !hasOwnReference(spec),
	}
	for i, part := range spec.Checks {
		more := Needs(partOf(spec, part))
		allSkip := more.Reference && (i == 0 || needs.Reference)
		needs = Requirements{needs.Judge || more.Judge, needs.Embedder || more.Embedder, needs.Code || more.Code, allSkip}
	}
	return needs
}

func hasOwnReference(spec eval.CheckSpec) bool {
	return spec.Value != nil || spec.ValueTemplate != "" ||
		slices.ContainsFunc(expectedNames, func(name string) bool { return spec.DataPaths[name] != "" })
}

// Slow reports whether a check calls a model or a program. One written in Go may.
func Slow(spec eval.CheckSpec) bool {
	needs := Needs(spec)
	return needs.Judge || needs.Embedder || needs.Code || spec.Judge != nil || spec.Custom != nil || slices.ContainsFunc(spec.Checks, Slow)
}

// Leaves lists the checks that do a spec's work: itself, or the parts of an all at any depth.
func Leaves(spec eval.CheckSpec) []eval.CheckSpec {
	if len(spec.Checks) == 0 {
		return []eval.CheckSpec{spec}
	}
	var leaves []eval.CheckSpec
	for _, part := range spec.Checks {
		leaves = append(leaves, Leaves(partOf(spec, part))...)
	}
	return leaves
}

// Observables lists what a target must be able to see for a check on a turn. Contexts that the turn
// gives need no target. The turn may be nil.
func Observables(spec eval.CheckSpec, turn *eval.Interaction) []eval.Observable {
	var needs []eval.Observable
	for _, leaf := range Leaves(spec) {
		needs = append(needs, ownObservables(leaf)...)
	}
	if turn != nil && len(turn.Contexts) > 0 {
		needs = slices.DeleteFunc(needs, func(what eval.Observable) bool { return what == eval.ObserveContexts })
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

// ownObservables leaves out the parts of an all, each of which answers for itself.
func ownObservables(spec eval.CheckSpec) []eval.Observable {
	k, ok := kindNamed(spec.Type)
	if !ok || spec.Custom != nil || k.Name == typeAll {
		return nil
	}
	var needs []eval.Observable
	if k.observes != "" {
		needs = append(needs, k.observes)
	}
	paths, _ := parsePaths(spec, k) // Validate reports a bad path.
	for _, path := range paths {
		needs = append(needs, path.observables()...)
	}
	if spec.DataPath != nil && *spec.DataPath == "" {
		needs = append(needs, observablesIn(spec.Lambda)...)
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

// ReferenceNeed is a key of a turn, and what a target must be able to see for it to be scored.
type ReferenceNeed struct {
	Key  string
	What eval.Observable
}

// ReferenceNeeds lists what a turn's references need.
func ReferenceNeeds(turn *eval.Interaction, rules eval.Rules) []ReferenceNeed {
	var needs []ReferenceNeed
	if len(turn.ReferenceMetadata) > 0 && !rules.SkipMetadata {
		needs = append(needs, ReferenceNeed{"reference_metadata", eval.ObserveMetadata})
	}
	if turn.GuardrailFlag {
		needs = append(needs, ReferenceNeed{"guardrail_flag", eval.ObserveGuardrail})
	}
	if turn.ReferenceToolCalls != nil {
		needs = append(needs, ReferenceNeed{"reference_tool_calls", eval.ObserveToolCalls})
	}
	if len(turn.ReferenceState) > 0 {
		needs = append(needs, ReferenceNeed{"reference_state", eval.ObserveState})
	}
	return needs
}

// ReadsResults reports whether the verdict of a check on calls may hang on the text of their results.
func ReadsResults(spec eval.CheckSpec) bool {
	expectsResult := func(call eval.ExpectedCall) bool { return call.Result != nil }
	if spec.Calls != nil && slices.ContainsFunc(*spec.Calls, expectsResult) {
		return true
	}
	return spec.Result != nil || spec.AfterCall != nil
}

// ReadsText reports whether a check's verdict may hang on the reply's text.
func ReadsText(spec eval.CheckSpec) bool {
	return slices.ContainsFunc(Leaves(spec), func(leaf eval.CheckSpec) bool {
		name, _ := Canonical(leaf.Type)
		return name != "max_latency" && (len(ownObservables(leaf)) == 0 || Needs(leaf).Judge || leaf.Judge != nil)
	})
}
