package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/jsonpath"
	"audition/engine/internal/message"
	"audition/engine/internal/metric"
	"audition/internal/suggest"
)

const (
	rootResponse  = "response"
	rootInput     = "input"
	rootIdeal     = "ideal_response"
	rootToolCalls = "tool_calls"
	rootGenerated = "generated_metadata"
	rootContexts  = "contexts"
)

var (
	roots           = []string{rootResponse, rootInput, rootIdeal, "metadata", rootGenerated, rootToolCalls, rootContexts}
	rootObservables = map[string]eval.Observable{
		rootGenerated: eval.ObserveMetadata, rootToolCalls: eval.ObserveToolCalls, rootContexts: eval.ObserveContexts,
	}
	lambdaParameter = regexp.MustCompile(`^\s*lambda\s+(\w+)`)
	rootInLambda    = regexp.MustCompile(`(\w+)(?:\.get\(['"]|\[['"]|\.)(\w+)`)
	lambdaPath      = regexp.MustCompile(`^\s*lambda\b`)
)

// dataPath picks a value from a sample: by a root and steps, by a Python lambda, or, with neither, the whole record.
type dataPath struct {
	written string
	path    *jsonpath.Path
	// steps are the path's keys up to its first wildcard or filter.
	steps  []string
	lambda bool
}

func parseDataPath(written string) (dataPath, error) {
	if lambdaPath.MatchString(written) {
		return dataPath{written: written, lambda: true}, nil
	}
	path, err := jsonpath.Parse(written)
	if err != nil {
		return dataPath{}, fmt.Errorf("data_path %w", err)
	}
	steps := path.Keys()
	switch {
	case len(steps) == 0 && path.Plural():
		err = fmt.Errorf("data_path %q must start with a name; choose from %s", written, strings.Join(roots, ", "))
	case len(steps) > 0 && !slices.Contains(roots, steps[0]):
		err = fmt.Errorf("data_path %q starts with an unknown name; %s", written, suggest.Advice(steps[0], roots))
	}
	return dataPath{written: written, path: path, steps: steps}, err
}

// observables lists what a target must see for the path to mean anything.
func (p dataPath) observables() []eval.Observable {
	switch {
	case p.lambda:
		return observablesIn(p.written)
	case len(p.steps) > 0 && rootObservables[p.steps[0]] != "":
		return []eval.Observable{rootObservables[p.steps[0]]}
	}
	return nil
}

// observablesIn finds the roots that a lambda reads from the whole record.
func observablesIn(lambda string) (needs []eval.Observable) {
	parameter := lambdaParameter.FindStringSubmatch(lambda)
	for _, use := range rootInLambda.FindAllStringSubmatch(lambda, -1) {
		if what := rootObservables[use[2]]; what != "" && parameter != nil && use[1] == parameter[1] {
			needs = append(needs, what)
		}
	}
	return needs
}

// looksAt reports whether the path to what a check looks at fits.
func looksAt(spec eval.CheckSpec, fits func(dataPath) bool) bool {
	written := []string{*cmp.Or(spec.DataPath, new(""))}
	for _, name := range actualNames {
		written = append(written, spec.DataPaths[name])
	}
	return slices.ContainsFunc(written, func(written string) bool {
		path, _ := parseDataPath(written) // Validate reports a bad path.
		return fits(path)
	})
}

func (p dataPath) picksAllCalls() bool { return p.is(rootToolCalls) }

// picksTexts reports whether the path gathers values in which a part may be meant, as it is not in a tool's name.
func (p dataPath) picksTexts() bool {
	return len(p.steps) > 0 && p.path.Plural() && (p.steps[0] != rootToolCalls || p.readsArguments() || !strings.Contains(p.written, "name"))
}

// is reports whether the path is a root and nothing more.
func (p dataPath) is(root string) bool {
	return len(p.steps) == 1 && p.steps[0] == root && !p.path.Plural()
}

func (p dataPath) readsArguments() bool {
	return len(p.steps) > 0 && p.steps[0] == rootToolCalls && strings.Contains(p.written, "arguments")
}

func hasLambdaPath(spec eval.CheckSpec) bool {
	for _, path := range spec.DataPaths {
		if lambdaPath.MatchString(path) {
			return true
		}
	}
	return spec.DataPath != nil && lambdaPath.MatchString(*spec.DataPath)
}

// follow gives nil where the path leads nowhere.
func (p dataPath) follow(sample *eval.Sample) any {
	if len(p.steps) == 0 {
		return record(sample)
	}
	value := root(sample, p.steps[0])
	if p.steps[0] == rootResponse && len(p.steps) > 1 && len(sample.Reply.ToolCalls) > 0 && !json.Valid([]byte(sample.Reply.Text)) {
		value = root(sample, rootToolCalls) // Prose has no parts, but the calls beside it do.
		if _, err := strconv.Atoi(p.steps[1]); err != nil {
			value = child(value, "0") // sik-llm-eval keeps one call, and names its parts without an index.
		}
	}
	for _, step := range p.steps[1:] {
		value = child(value, step)
	}
	if p.path.Plural() {
		return p.several(value)
	}
	return metric.AsJSON(value)
}

// several lists what the path's wildcards and filters find in the value that its keys lead to.
func (p dataPath) several(value any) any {
	value, _ = asDocument(value) // Text that is no JSON has no parts.
	for _, key := range slices.Backward(p.steps) {
		value = map[string]any{key: value}
	}
	found, _ := metric.Decode([]byte(p.path.Find(gjson.Parse(metric.TextOf(value))).Raw)) // nil if it leads nowhere
	return found
}

func child(value any, step string) any {
	if text, ok := value.(string); ok {
		value, _ = decodeReply(text) // Text that is no JSON has no parts.
	}
	switch v := metric.AsJSON(value).(type) {
	case map[string]any:
		return v[step]
	case []any:
		index, err := strconv.Atoi(step)
		if index < 0 {
			index += len(v)
		}
		if err == nil && index >= 0 && index < len(v) {
			return v[index]
		}
	}
	return nil
}

func record(sample *eval.Sample) map[string]any {
	all := make(map[string]any, len(roots))
	for _, name := range roots {
		all[name] = root(sample, name)
	}
	return all
}

func root(sample *eval.Sample, name string) any {
	switch name {
	case rootResponse:
		if sample.Reply.Text == "" && len(sample.Reply.ToolCalls) > 0 {
			return root(sample, rootToolCalls)
		}
		return sample.Reply.Text
	case rootInput:
		return append(eval.ChatMessages(sample.History), eval.ChatMessage{Role: eval.RoleUser, Content: sample.Turn.UserMessage})
	case rootIdeal:
		return ideal(sample)
	case rootGenerated:
		return orEmpty(sample.Reply.Metadata)
	case rootToolCalls:
		calls := []any{}
		for _, call := range toolCalls(sample) {
			calls = append(calls, callValue(call))
		}
		return calls
	case rootContexts:
		return append([]eval.Context{}, sample.Contexts()...)
	}
	return metadataRoot(sample)
}

// callValue is a call as a path or a lambda sees it.
func callValue(call eval.ToolCall) map[string]any {
	value := map[string]any{"type": "function", "name": call.Name, "arguments": arguments(call.Arguments)}
	if words, failed := message.Failure(&call); failed {
		value["error"] = words
	}
	if len(call.Result) > 0 && call.Error == "" {
		value["result"] = resultForPaths(&call)
	}
	return value
}

// resultForPaths reads a result that spells an object or a list as that value. Any other stays as it came.
func resultForPaths(call *eval.ToolCall) any {
	switch value := outcomeOf(call).(type) {
	case map[string]any, []any:
		return value
	}
	value, _ := metric.Decode(call.Result) // A result is always JSON.
	return value
}

// metadataRoot is the script's details, over the figures of a model's call. sik-llm-eval has those
// at the top or under response_metadata, as its evals are run alone or by its harness.
func metadataRoot(sample *eval.Sample) map[string]any {
	all := map[string]any{}
	if sample.Reply.Usage.Calls > 0 {
		figures := callFigures(&sample.Reply)
		maps.Copy(all, figures)
		all["response_metadata"] = figures
	}
	maps.Copy(all, details(sample))
	return all
}

func callFigures(reply *eval.Reply) map[string]any {
	kind, usage := "completion", reply.Usage
	if len(reply.ToolCalls) > 0 {
		kind = "tools"
	}
	figures := map[string]any{
		"type": kind, "total_cost": usage.Cost,
		"output_characters": utf8.RuneCountInString(reply.Text), "duration_seconds": float64(reply.Latency) / 1000,
	}
	// Tokens that nobody counted are not 0.
	if total := usage.InputTokens + usage.OutputTokens; total > 0 {
		figures["input_tokens"] = usage.InputTokens
		figures["output_tokens"] = usage.OutputTokens
		figures["total_tokens"] = total
	}
	return figures
}

func details(sample *eval.Sample) eval.Object {
	if sample.Script == nil {
		return nil
	}
	return sample.Script.Details
}

func orEmpty(object eval.Object) map[string]any {
	if object == nil {
		return map[string]any{}
	}
	return object
}

// ideal is the script's ideal response if that is more than one text, else the reference reply, else nil.
func ideal(sample *eval.Sample) any {
	if value := details(sample)[rootIdeal]; value != nil {
		return metric.AsJSON(value)
	}
	if sample.Turn.ReferenceReply != nil {
		return *sample.Turn.ReferenceReply
	}
	return nil
}

// arguments reads a call's arguments, which some services send as JSON within a string.
func arguments(raw json.RawMessage) any {
	if len(raw) == 0 {
		return map[string]any{}
	}
	value, err := metric.Decode(raw)
	if err != nil {
		return string(raw)
	}
	if text, ok := value.(string); ok {
		if inner, err := metric.Decode(message.Parsed(text)); err == nil {
			return inner
		}
	}
	return value
}
