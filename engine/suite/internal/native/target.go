package native

import (
	"cmp"
	"slices"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

// targetKind is a kind of target. Its keys are read in a file of its own.
type targetKind struct {
	// name is its name in docs/suite.schema.json.
	name string
	// markers are the keys by which a mapping is known to be of this kind.
	markers []string
	keys    []string
	read    func(File, *doc.Node) eval.TargetSpec
}

// targetKinds are tried in order.
var targetKinds = []targetKind{
	{"httpTarget", []string{"url", "start"}, namesOf(httpKeys), File.httpTarget},
	{"pythonTarget", []string{"python"}, namesOf(pythonKeys), File.pythonTarget},
	{"modelTarget", []string{"model", "provider"}, slices.Concat(namesOf(modelKeys), namesOf(chatKeys), []string{"state"}), File.modelTarget},
	{"commandTarget", []string{"command"}, namesOf(commandKeys), File.commandTarget},
	{"recordedTarget", []string{"recorded"}, []string{"name", "recorded", "tools"}, File.recordedTarget},
}

const noKindOfTarget = "a target needs one of python, url, model, command or recorded: true"

func (f File) targets(n *doc.Node) []*eval.TargetSpec {
	var targets []*eval.TargetSpec
	for _, item := range n.Items() {
		if item.Kind == doc.String && read.IsInputName(item.Text) {
			targets = append(targets, f.candidateFiles(item)...)
			continue
		}
		if item.Has("matrix") {
			targets = append(targets, f.matrix(item)...)
			continue
		}
		target := f.target(item)
		target.Source = f.At(item)
		targets = append(targets, &target)
	}
	return targets
}

// candidateFiles reads the candidates that a suite names among its targets.
func (f File) candidateFiles(n *doc.Node) []*eval.TargetSpec {
	var targets []*eval.TargetSpec
	for _, path := range f.ExpandPath(f.Dir(), n.Text, f.At(n)) {
		if file := f.Open(path, f.At(n)); file != nil {
			targets = append(targets, file.AsTargets()...)
		}
	}
	return targets
}

func (f File) target(n *doc.Node) eval.TargetSpec {
	if n.Kind == doc.String && !read.IsURL(n.Text) {
		model := f.RemoteModel(n)
		return eval.TargetSpec{Name: model.Name, Chat: &eval.ChatSpec{Model: *model}}
	}
	var known []string
	for _, kind := range targetKinds {
		if n.Has(kind.markers...) {
			f.Mapping(n, kind.keys)
			target := kind.read(f, n)
			target.Name = cmp.Or(f.Text(n.Get("name")), target.Name)
			target.State = f.stateRequest(n.Get("state"))
			target.Tap = f.tap(n)
			if target.Chat == nil {
				target.Tools, target.ResultKeys = f.listedTools(n.Get("tools"))
			}
			return target
		}
		known = append(known, kind.keys...)
	}
	if n.Kind == doc.Map {
		f.Mapping(n, known)
	}
	f.FailAt(n, noKindOfTarget)
	return eval.TargetSpec{Name: f.Text(n.Get("name"))}
}

func (f File) recordedTarget(n *doc.Node) eval.TargetSpec {
	if !f.Flag(n.Get("recorded")) {
		f.FailAt(n, noKindOfTarget)
		return eval.TargetSpec{}
	}
	return eval.TargetSpec{Name: "recorded", Recorded: true}
}

var listedToolKeys = []string{"name", "arguments", "result"}

// listedTools reads the tools that a bot has: names, or mappings that also name the arguments and the keys of results.
// Both are nil without a list.
func (f File) listedTools(n *doc.Node) (tools eval.OfferedTools, resultKeys map[string][]string) {
	if n == nil {
		return nil, nil
	}
	tools = eval.OfferedTools{}
	for _, item := range n.Items() {
		if !item.Is(doc.Map) {
			for _, name := range namesIn(f.Text(item)) {
				tools.Add(name, nil)
			}
			continue
		}
		f.Mapping(item, listedToolKeys)
		var arguments []string
		if listed := item.Get("arguments"); listed != nil {
			arguments = append([]string{}, slices.Sorted(slices.Values(f.Texts(listed)))...)
		}
		name := f.Text(f.Require(item, "name", "issue_refund"))
		tools.Add(name, arguments)
		for _, key := range f.Texts(item.Get("result")) {
			if resultKeys == nil {
				resultKeys = map[string][]string{}
			}
			resultKeys[name] = append(resultKeys[name], key)
		}
	}
	return tools, resultKeys
}
