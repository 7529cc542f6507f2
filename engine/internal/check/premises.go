package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

// observing keeps a check from giving a verdict on what was not seen. It errors a turn that says so itself,
// and lists the premises of any other verdict, which package proof holds against the whole run.
type observing struct {
	check eval.Check
	spec  eval.CheckSpec
	needs []eval.Observable
	rules eval.Rules
	// env is that of the check's surroundings, before its own negate.
	env Env
}

func (o observing) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	for _, what := range o.needs {
		fault, blind := unseen(&sample, what)
		if !blind {
			continue
		}
		if breaches := o.breachesSeen(ctx, sample); len(breaches) > 0 {
			return breaches, nil
		}
		fault.Name = o.spec.ScoreName()
		return []eval.Score{fault}, nil
	}
	scores, err := o.check.Score(ctx, sample)
	scores = slices.Clone(scores)
	for i := range scores {
		scores[i].Premises = o.premisesOf(&scores[i], &sample)
		if scores[i].Status == eval.Failed {
			scores[i].Premises = append(scores[i].Premises, o.resultKeyPremises(ctx, sample)...)
		}
	}
	return scores, err
}

// breachesSeen gives the failures that the calls which were seen bring about, whatever the unseen ones were.
func (o observing) breachesSeen(ctx context.Context, sample eval.Sample) []eval.Score {
	if o.env.negated {
		return nil
	}
	k, _ := kindNamed(o.spec.Type)
	isExact := k.Name == typeTrajectory && cmp.Or(o.spec.Match, matchExact) == matchExact
	// An unseen call could stand before those that were seen, and put them in order.
	orderCounts := isExact || (o.spec.After != "" && !o.spec.Negate)
	turns := slices.Clone(sample.Transcript)
	for i := range turns {
		if _, blind := turns[i].Unseen[eval.ObserveToolCalls]; blind && orderCounts {
			turns = turns[:i]
			break
		}
		turns[i].Unseen = nil
	}
	if !k.onPartialCalls || (orderCounts && len(turns) == 0) {
		return nil
	}
	sample.Transcript, sample.Reply.Unseen = turns, nil
	return AlreadyBroken(ctx, []eval.CheckSpec{o.spec}, o.rules, o.env, sample)
}

// unseen gives the errored score, as yet without a name, of a sample that lacks sight of something.
// Checks on a whole conversation read the calls of every turn, and all else of the last.
func unseen(sample *eval.Sample, what eval.Observable) (eval.Score, bool) {
	if what == eval.ObserveToolCalls {
		for i := range sample.Transcript {
			if why, blind := sample.Transcript[i].Unseen[what]; blind {
				return errored(causeUnseen, fmt.Sprintf("could not see the %s of turn %d: %s", what, i+1, why)), true
			}
		}
	}
	if why, blind := sample.Reply.Unseen[what]; blind {
		return errored(causeUnseen, fmt.Sprintf("could not see the %s: %s", what, why)), true
	}
	return eval.Score{}, false
}

func (o observing) premisesOf(score *eval.Score, sample *eval.Sample) (premises []eval.Premise) {
	lacksContexts := score.Status == eval.Skipped && slices.Contains(o.needs, eval.ObserveContexts) && !Needs(o.spec).Reference
	if score.Status != eval.Passed && score.Status != eval.Failed && !lacksContexts {
		return nil
	}
	// holds means that the verdict is, or helps to make, a pass.
	holds := (score.Status == eval.Passed) != o.env.negated
	madeCalls := len(toolCalls(sample)) > 0
	isBreach := !holds && madeCalls && (o.env.negated || o.spec.IsBan())
	for _, what := range o.needs {
		if what != eval.ObserveToolCalls || !isBreach {
			premises = append(premises, pathPremises(sample, what)...)
		}
	}
	if !holds || !slices.Contains(o.needs, eval.ObserveToolCalls) || Needs(o.spec).Judge || o.spec.Judge != nil {
		return premises
	}
	banned := bannedBy(o.spec, o.env.negated)
	if len(banned) == 0 && !madeCalls {
		searchesCalls := o.spec.DataPath != nil || o.spec.DataPaths != nil
		isBan := o.env.negated || o.spec.IsBan()
		premises = append(premises, eval.Premise{Part: eval.ObserveToolCalls, SomeTool: isBan && searchesCalls})
	}
	for _, call := range banned {
		premises = append(premises, callPremises(call, sample)...)
	}
	return premises
}

// pathPremises has the premise that a part is ever there, if the sample did not have it at all.
func pathPremises(sample *eval.Sample, what eval.Observable) []eval.Premise {
	if what == eval.ObserveContexts && len(sample.Contexts()) > 0 {
		return nil
	}
	setting := sample.Reply.AbsentSetting(what)
	if what == eval.ObserveToolCalls {
		for i := range sample.Transcript {
			setting = sample.Transcript[i].AbsentSetting(what)
			if setting == "" {
				break
			}
		}
	}
	if setting == "" {
		return nil
	}
	return []eval.Premise{{Part: what, Setting: setting}}
}

// callPremises has the premises that a banned call could be made, as far as the sample's own calls do not show that.
func callPremises(banned eval.ExpectedCall, sample *eval.Sample) (premises []eval.Premise) {
	calls := slices.DeleteFunc(madeCalls(sample), func(call *madeCall) bool { return call.Name != banned.Tool })
	if len(calls) == 0 {
		premises = append(premises, eval.Premise{Part: eval.ObserveToolCalls, Tool: banned.Tool})
	}
	for _, path := range valuePaths("", map[string]any(banned.Arguments)) {
		hasIt := func(call *madeCall) bool {
			given, _ := call.arguments()
			return hasPath(given, path)
		}
		if !slices.ContainsFunc(calls, hasIt) {
			premises = append(premises, eval.Premise{Part: eval.ObserveToolCalls, Tool: banned.Tool, Key: path})
		}
	}
	if banned.Result == nil {
		return premises
	}
	for _, path := range valuePaths("", valueIn(banned.Result)) {
		if !slices.ContainsFunc(calls, func(call *madeCall) bool { return hasPath(call.outcome(), path) }) {
			premises = append(premises, eval.Premise{Part: eval.ObserveToolCalls, Tool: banned.Tool, Key: path, InResult: true})
		}
	}
	return premises
}

// valuePaths lists the dotted paths of the values within another, apart from nulls. A list adds no step to a path.
func valuePaths(path string, value any) (paths []string) {
	switch value := metric.AsJSON(value).(type) {
	case nil:
		return nil
	case map[string]any:
		for _, key := range metric.SortedKeys(value) {
			paths = append(paths, valuePaths(strings.TrimPrefix(path+".", ".")+key, value[key])...)
		}
	case []any:
		for _, item := range value {
			paths = append(paths, valuePaths(path, item)...)
		}
		paths = slices.Compact(paths)
	}
	if len(paths) == 0 && path != "" {
		return []string{path}
	}
	return paths
}

// hasPath reports whether a value has something at a path as valuePaths writes it.
func hasPath(value any, path string) bool {
	switch value := metric.AsJSON(value).(type) {
	case map[string]any:
		first, rest, dotted := strings.Cut(path, ".")
		return value[path] != nil || (dotted && hasPath(value[first], rest))
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return hasPath(item, path) })
	}
	return false
}

// BannedCalls lists the calls by whose absence a check can pass, at any depth of an all.
func BannedCalls(spec eval.CheckSpec) []eval.ExpectedCall { return bannedBy(spec, false) }

// bannedBy is BannedCalls for a check that an all around it may negate.
func bannedBy(spec eval.CheckSpec, negated bool) (calls []eval.ExpectedCall) {
	negated = negated != spec.Negate
	for _, part := range spec.Checks {
		calls = append(calls, bannedBy(partOf(spec, part), negated)...)
	}
	switch {
	case len(spec.Checks) > 0:
		return calls
	case negated:
		return NamedCalls(spec)
	case spec.Tool != "" && leastCalls(spec) == 0:
		return []eval.ExpectedCall{{Tool: spec.Tool, Arguments: spec.Arguments, Result: spec.Result}}
	case allowsOthers(spec.Match):
		return nil
	}
	return callsOf(slices.Concat(spec.Only, toolsInPaths(spec)))
}

// NamedCalls lists every call that a check speaks of, at any depth of an all. The tools under except are not among them.
func NamedCalls(spec eval.CheckSpec) (calls []eval.ExpectedCall) {
	for _, part := range spec.Checks {
		calls = append(calls, NamedCalls(partOf(spec, part))...)
	}
	if spec.Tool != "" {
		calls = append(calls, eval.ExpectedCall{Tool: spec.Tool, Arguments: spec.Arguments, Result: spec.Result})
	}
	if spec.After != "" {
		before := cmp.Or(spec.AfterCall, &eval.Precondition{})
		calls = append(calls, eval.ExpectedCall{Tool: spec.After, Arguments: before.Arguments, Result: before.Result})
	}
	if spec.Calls != nil {
		calls = append(calls, slices.DeleteFunc(slices.Clone(*spec.Calls), func(call eval.ExpectedCall) bool { return !counts(spec, call.Tool) })...)
	}
	return append(calls, callsOf(slices.Concat(spec.Tools, spec.Only, toolsInPaths(spec)))...)
}

func callsOf(tools []string) []eval.ExpectedCall {
	calls := make([]eval.ExpectedCall, len(tools))
	for i, tool := range tools {
		calls[i].Tool = tool
	}
	return calls
}

var (
	nameInFilter = regexp.MustCompile(`^tool_calls\[\?.*?@\.name\s*==\s*['"]([^'"]+)['"]`)
	wholeName    = regexp.MustCompile(`^\^[\w-]+\$$`)
	pathToNames  = regexp.MustCompile(`^tool_calls(\[\*\]|\.\*)\.name$`)
)

// toolsInPaths finds the tool that a data_path picks by its name, or that contains or a pattern looks for among the names.
func toolsInPaths(spec eval.CheckSpec) (tools []string) {
	if len(spec.Checks) > 0 || (spec.DataPath == nil && spec.DataPaths == nil) {
		return nil
	}
	paths := append(slices.Sorted(maps.Values(spec.DataPaths)), *cmp.Or(spec.DataPath, new("")))
	value, _ := valueOf(spec) // Validate reports a bad value.
	name, isName := value.(string)
	canonical, _ := Canonical(spec.Type)
	for _, path := range paths {
		if match := nameInFilter.FindStringSubmatch(path); match != nil {
			tools = append(tools, match[1])
		} else if canonical == "contains" && isName && !spec.IgnoreCase && pathToNames.MatchString(path) {
			tools = append(tools, name)
		} else if wholeName.MatchString(spec.Pattern) && !spec.IgnoreCase && pathToNames.MatchString(path) {
			tools = append(tools, strings.Trim(spec.Pattern, "^$"))
		}
	}
	return tools
}

// AllSpecs lists the checks that are put to a script's conversations: the suite's, its own, and its turns' references to calls.
func AllSpecs(rules eval.Rules, script *eval.Script) []eval.CheckSpec {
	specs := slices.Concat(rules.Checks, rules.ConversationChecks, script.Checks, script.ConversationChecks)
	for i := range script.Interactions {
		specs = append(specs, script.Interactions[i].Checks...)
		specs = append(specs, ReferenceSpecs(&script.Interactions[i])...)
	}
	return specs
}
