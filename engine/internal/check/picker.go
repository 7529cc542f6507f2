package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/metric"
	"audition/engine/internal/sandbox"
	"audition/internal/suggest"
)

// Names in a data_path mapping that stand for the two values compared.
var (
	actualNames   = []string{"actual_response", "actual", "response", "data"}
	expectedNames = []string{"ideal_response", "ideal_responses", "expected"}
)

// picker finds the values that a check compares.
type picker struct {
	kind *kind
	// paths are by argument name; a single data_path is under "".
	paths map[string]dataPath
	value any
	env   Env
	// bans means that the check is negated, so that a value which is not seen would pass.
	bans bool
}

func parsePaths(spec eval.CheckSpec, k *kind) (map[string]dataPath, error) {
	if spec.DataPath == nil && len(spec.DataPaths) == 0 {
		return nil, nil
	}
	known := slices.Concat(actualNames, expectedNames)
	written := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(spec.DataPaths)) {
		if k.Name != typeLambda && k.Name != typeCommand && !slices.Contains(known, name) {
			return nil, fmt.Errorf("a %s check has no argument %q for data_path to fill; %s", k.Name, name, suggest.Advice(name, known))
		}
		written[name] = spec.DataPaths[name]
	}
	if spec.DataPath != nil {
		written[""] = *spec.DataPath
	}
	paths := make(map[string]dataPath, len(written))
	for _, name := range slices.Sorted(maps.Keys(written)) {
		path, err := parseDataPath(written[name])
		if err != nil {
			return nil, err
		}
		paths[name] = path
	}
	return paths, nil
}

func newPicker(spec eval.CheckSpec, k *kind, env Env) (picker, error) {
	paths, err := parsePaths(spec, k)
	if err != nil {
		return picker{}, err
	}
	p := picker{kind: k, paths: paths, env: env, bans: spec.Negate}
	if spec.ValueTemplate == "" {
		p.value, err = valueOf(spec)
		return p, err
	}
	text, err := env.expand(spec.ValueTemplate)
	if err == nil && text == "" {
		err = fmt.Errorf("the value %s is empty; set the variable", spec.ValueTemplate)
	}
	p.value = text
	return p, err
}

// valueOf gives nil for a check without a value.
func valueOf(spec eval.CheckSpec) (any, error) {
	if spec.Value == nil {
		return nil, nil
	}
	value, err := metric.Decode(spec.Value)
	if err != nil {
		return nil, fmt.Errorf("value is not JSON: %w", err)
	}
	return value, nil
}

func (p picker) input(ctx context.Context, sample eval.Sample) (*checkInput, error) {
	in := &checkInput{Sample: sample, env: p.env}
	in.actual, in.expected = p.reply(&in.Sample), p.reference(&in.Sample)
	for name, path := range p.paths {
		value, err := p.pick(ctx, path, &in.Sample)
		switch {
		case err != nil:
			return nil, err
		case name == "":
			in.actual, in.whole = value, len(path.steps) == 0 && !path.lambda
			continue
		case slices.Contains(actualNames, name):
			in.actual = value
		case slices.Contains(expectedNames, name):
			in.expected = value
		}
		if in.named == nil {
			in.named = map[string]any{}
		}
		in.named[name] = value
	}
	if p.paths != nil && p.kind.RequiresExpected && len(toolCalls(&sample)) > 0 {
		expected, _ := asDocument(in.expected) // Other text is not compared key by key.
		in.actual = withoutAddedKeys(in.actual, expected)
	}
	return in, nil
}

func (p picker) reply(sample *eval.Sample) any {
	switch {
	case p.kind.Name == typeLambda:
		return root(sample, rootResponse)
	case p.kind.everyReply && len(sample.Transcript) > 0:
		return everyTurn(sample, func(turn eval.Turn) string { return turn.Text })
	}
	return sample.Reply.Text
}

func everyTurn(sample *eval.Sample, text func(eval.Turn) string) string {
	texts := make([]string, len(sample.Transcript))
	for i, turn := range sample.Transcript {
		texts[i] = text(turn)
	}
	return strings.Join(texts, "\n")
}

func (p picker) reference(sample *eval.Sample) any {
	switch {
	case p.value != nil:
		return p.value
	case byDocumentID(p.kind.Name) && len(sample.Turn.ReferenceContexts) == 0:
		return nil
	case byDocumentID(p.kind.Name):
		return sample.Turn.ReferenceContexts
	case sample.Turn.ReferenceReply != nil && p.kind.Name != typeMaxTokenF1:
		return *sample.Turn.ReferenceReply
	}
	return ideal(sample)
}

func (p picker) pick(ctx context.Context, path dataPath, sample *eval.Sample) (any, error) {
	if !path.lambda {
		switch searchesAll := p.kind.everyReply && len(sample.Transcript) > 0; {
		case searchesAll && path.is(rootResponse):
			return p.reply(sample), nil
		case searchesAll && path.is(rootInput):
			return userText(sample), nil
		case p.kind.Kind != eval.KindCode && path.is(rootInput):
			return sample.Turn.UserMessage, nil
		case path.readsArguments() && p.lacksArguments(path, toolCalls(sample)):
			return nil, errUnreportedArguments
		}
		return path.follow(sample), nil
	}
	outcome, err := callLambda(ctx, p.env, sandbox.Step{Source: path.written, Argument: record(sample), Record: true})
	if err != nil || outcome.Status != sandbox.OK {
		return nil, err // A lambda that raises is a path that leads nowhere.
	}
	return metric.Decode(outcome.Value)
}

var errUnreportedArguments = errors.New("tools were called, and " + unreportedArguments)

// lacksArguments reports whether no call that the path can pick has them or, for a ban over several calls, whether one has none.
func (p picker) lacksArguments(path dataPath, calls []eval.ToolCall) bool {
	if match := nameInFilter.FindStringSubmatch(path.written); match != nil && !strings.Contains(path.written, "||") {
		calls = slices.DeleteFunc(slices.Clone(calls), func(call eval.ToolCall) bool { return call.Name != match[1] })
	}
	hidden := 0
	for _, call := range calls {
		if len(call.Arguments) == 0 {
			hidden++
		}
	}
	return hidden > 0 && (hidden == len(calls) || (p.bans && path.path.Plural()))
}

func (p picker) nothingThere() eval.Score {
	written := p.paths[""].written
	for _, name := range actualNames {
		written += p.paths[name].written
	}
	return failed(causeNull, "there is no value at "+metric.Shown(written))
}
