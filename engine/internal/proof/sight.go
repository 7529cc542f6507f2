// Package proof holds verdicts back until a run has shown that they could have gone the other way.
//
// A check lists the premises of its verdict. A Ledger gathers what each target shows, and settles
// a conversation by it. Settling can be undone and done again, so a run, a resume, a rescore and
// a merge all come to the same verdicts, whatever the order of the conversations.
package proof

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/metric"
)

// maxDepth bounds the dotted paths that are kept of arguments, results, state and metadata.
const maxDepth = 8

var mappedParts = []eval.Observable{eval.ObserveReply, eval.ObserveToolCalls, eval.ObserveContexts, eval.ObserveGuardrail, eval.ObserveMetadata}

type set[T comparable] map[T]bool

// sight is what one target has shown so far.
type sight struct {
	target *eval.TargetSpec
	// tools gives the known arguments of each tool. They are nil until a schema or a call shows them.
	tools map[string]set[string]
	// results gives the keys that the results of a tool had. It has an entry, at first nil, only for the tools whose results a check names.
	results map[string]set[string]
	parts   set[eval.Observable]
	// captures are the settings of the values that a bot's responses should give.
	captures []string
	// keys is nil where no reference expects a key to be absent.
	keys set[string]
	// facts counts what has been learnt, so that callers can tell when to look again.
	facts int
}

func newSight(target *eval.TargetSpec, withKeys bool) *sight {
	s := &sight{target: target, tools: map[string]set[string]{}, results: map[string]set[string]{}, parts: set[eval.Observable]{}}
	if target.HTTP != nil {
		for _, request := range target.HTTP.Requests() {
			for name := range request.Capture {
				s.captures = append(s.captures, eval.CapturePrefix+name)
			}
		}
	}
	if withKeys {
		s.keys = set[string]{}
	}
	return s
}

func learn[T comparable](s *sight, known set[T], fact T) {
	if !known[fact] {
		known[fact] = true
		s.facts++
	}
}

// addTool notes a tool. Arguments are nil where they are unknown.
func (s *sight) addTool(name string, arguments []string) {
	known, seen := s.tools[name]
	if known == nil && arguments != nil {
		known, seen = set[string]{}, false
	}
	if !seen {
		s.tools[name] = known
		s.facts++
	}
	for _, argument := range arguments {
		learn(s, known, argument)
	}
}

// addResult notes the keys of a tool's result, if any verdict may rest on them.
func (s *sight) addResult(tool string, keys []string) {
	known, needed := s.results[tool]
	if !needed || len(keys) == 0 {
		return
	}
	if known == nil {
		known = set[string]{}
		s.results[tool] = known
	}
	for _, key := range keys {
		learn(s, known, key)
	}
}

func (s *sight) observeResult(call *eval.ToolCall) {
	if _, needed := s.results[call.Name]; needed {
		s.addResult(call.Name, appendPaths(nil, "", gjson.ParseBytes(message.Value(call)), 1, itself))
	}
}

func (s *sight) add(seen eval.Sight) {
	for name, keys := range seen.Results {
		s.addResult(name, keys)
	}
	for name, arguments := range seen.Tools {
		s.addTool(name, arguments)
	}
	for _, part := range seen.Parts {
		learn(s, s.parts, part)
	}
	if s.keys != nil {
		for _, key := range seen.Keys {
			learn(s, s.keys, key)
		}
	}
}

func (s *sight) stored() eval.Sight {
	seen := eval.Sight{Tools: eval.OfferedTools{}, Parts: slices.Sorted(maps.Keys(s.parts)), Keys: slices.Sorted(maps.Keys(s.keys))}
	for name, arguments := range s.tools {
		seen.Tools[name] = nil
		if arguments != nil {
			seen.Tools[name] = append([]string{}, slices.Sorted(maps.Keys(arguments))...)
		}
	}
	seen.Results = map[string][]string{}
	for name, keys := range s.results {
		seen.Results[name] = slices.Sorted(maps.Keys(keys))
	}
	return seen
}

// observe learns from a turn. One that broke off still shows the calls that it made.
func (s *sight) observe(turn *eval.Turn) {
	s.add(eval.Sight{Tools: turn.Offered})
	for i := range turn.ToolCalls {
		s.addTool(turn.ToolCalls[i].Name, argumentPaths(&turn.ToolCalls[i]))
		s.observeResult(&turn.ToolCalls[i])
	}
	if !turn.Answered {
		return
	}
	if _, bypassed := turn.Unseen[eval.ObserveModelCalls]; s.target.Tap != nil && !bypassed {
		learn(s, s.parts, eval.ObserveModelCalls)
	}
	for _, part := range mappedParts {
		if !s.parts[part] && s.shows(&turn.Reply, part) {
			learn(s, s.parts, part)
		}
	}
	for _, setting := range s.captures {
		if _, absent := turn.Absent[setting]; !absent {
			learn(s, s.parts, eval.Observable(setting))
		}
	}
	if s.keys != nil {
		s.addKeys(string(eval.ObserveState), turn.State, 1)
		s.addKeys(string(eval.ObserveMetadata), turn.Metadata, 1)
	}
}

// shows reports whether a reply had a part, even an empty one.
func (s *sight) shows(reply *eval.Reply, part eval.Observable) bool {
	if _, unseen := reply.Unseen[part]; unseen {
		return false
	}
	if s.target.Recorded && part != eval.ObserveToolCalls {
		return reply.Has(part)
	}
	switch reply.AbsentSetting(part) {
	case "":
		return true
	case string(eval.ObserveToolCalls): // a program or a log that shows its calls in another way
		return len(reply.ToolCalls)+len(reply.Offered) > 0
	}
	return false
}

func (s *sight) addKeys(path string, object map[string]any, depth int) {
	for key, value := range object {
		learn(s, s.keys, path+"."+key)
		if inner, isObject := metric.AsJSON(value).(map[string]any); isObject && depth < maxDepth {
			s.addKeys(path+"."+key, inner, depth+1)
		}
	}
}

// argumentPaths is nil where the call does not show its arguments as an object.
func argumentPaths(call *eval.ToolCall) []string {
	arguments := gjson.ParseBytes(call.Arguments)
	if arguments.Type == gjson.String {
		arguments = gjson.ParseBytes(message.Parsed(arguments.Str))
	}
	if !arguments.IsObject() {
		return nil
	}
	return appendPaths([]string{}, "", arguments, 1, itself)
}

func itself(value gjson.Result) gjson.Result { return value }

// schemaPaths lists the properties that a tool's JSON Schema names.
func schemaPaths(tool *eval.Tool) []string {
	properties := func(schema gjson.Result) gjson.Result {
		if items := schema.Get("items"); items.IsObject() {
			schema = items
		}
		return schema.Get("properties")
	}
	schema := gjson.ParseBytes(tool.Parameters)
	if !properties(schema).IsObject() {
		return nil
	}
	return appendPaths([]string{}, "", schema, 1, properties)
}

// appendPaths lists the dotted paths within a value. fields gives the object that holds a value's fields.
func appendPaths(paths []string, prefix string, value gjson.Result, depth int, fields func(gjson.Result) gjson.Result) []string {
	object := fields(value)
	if object.IsArray() && depth <= maxDepth { // a list adds no step to a path
		for _, item := range object.ForEach {
			paths = appendPaths(paths, prefix, item, depth+1, fields)
		}
	}
	if !object.IsObject() || depth > maxDepth {
		return paths
	}
	object.ForEach(func(key, inner gjson.Result) bool {
		// A key is a slice of all the arguments, which must not be kept with it.
		path := strings.Clone(prefix + key.Str)
		paths = appendPaths(append(paths, path), path+".", inner, depth+1, fields)
		return true
	})
	return paths
}

// standing is how far a premise is proven.
type standing int

const (
	unproven standing = iota
	// unrefuted is for a key among arguments or results that nothing has shown. It counts as proven unless a later call shows them.
	unrefuted
	proven
)

func provenIf(shown bool) standing {
	if shown {
		return proven
	}
	return unproven
}

func (s *sight) standingOf(p eval.Premise) standing {
	switch {
	case p.Setting != "", p.Part == eval.ObserveModelCalls:
		return provenIf(s.parts[p.Part])
	case p.InResult:
		return standingOfArgument(s.results[p.Tool], p.Key)
	case p.Tool != "" && p.Key != "":
		return standingOfArgument(s.tools[p.Tool], p.Key)
	case p.Tool != "":
		_, known := s.tools[p.Tool]
		return provenIf(known)
	case p.Key != "":
		return provenIf(s.keys[string(p.Part)+"."+p.Key])
	case p.SomeTool:
		return provenIf(len(s.tools) > 0)
	}
	return provenIf(len(s.tools) > 0 || reportsCallsItself(s.target))
}

// standingOfArgument refutes a name only where the real ones beside it are known.
func standingOfArgument(known set[string], path string) standing {
	switch parent := parentOf(path); {
	case known[path]:
		return proven
	case known == nil:
		return unrefuted
	case parent == "" || len(childrenOf(known, parent)) > 0:
		return unproven
	default:
		return min(unrefuted, standingOfArgument(known, parent))
	}
}

func parentOf(path string) string {
	return path[:max(strings.LastIndexByte(path, '.'), 0)]
}

// childrenOf lists the paths directly below another, or the top ones for "".
func childrenOf(paths set[string], parent string) (children []string) {
	for path := range paths {
		if parentOf(path) == parent {
			children = append(children, path)
		}
	}
	slices.Sort(children)
	return children
}
