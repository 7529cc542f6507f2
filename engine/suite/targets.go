package suite

import (
	"cmp"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"
	"golang.org/x/net/http/httpguts"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/doc"
)

var (
	httpTargetKeys = []string{
		"name", "url", "method", "headers", "body", "merge_payload", "response", "capture", "stream",
		"timeout", "retries", "retry_backoff", "max_parallel",
	}
	chatTargetKeys     = slices.Concat(modelKeys, []string{"system", "tools", "tool_choice", "stream"})
	commandTargetKeys  = []string{"name", "command", "dir", "timeout"}
	recordedTargetKeys = []string{"name", "recorded"}
	responseKeys       = []string{"agent_reply", "generated_metadata", "guardrail_flag", "tool_calls", "contexts", "defaults"}
	toolKeys           = []string{"name", "description", "parameters"}

	variableNamePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

func (f *source) targets(n *doc.Node) []*eval.TargetSpec {
	var targets []*eval.TargetSpec
	for _, item := range n.Items() {
		if item.Kind == doc.String && isInputName(item.Text) {
			targets = append(targets, f.candidateFiles(item)...)
			continue
		}
		target := f.target(item)
		target.Source = f.at(item)
		targets = append(targets, &target)
	}
	return targets
}

func (f *source) target(n *doc.Node) eval.TargetSpec {
	if n.Kind == doc.String && !isURL(n.Text) {
		model := f.remoteModel(n)
		return eval.TargetSpec{Name: model.Name, Chat: &eval.ChatSpec{Model: *model}}
	}
	name := f.text(n.Get("name"))
	switch {
	case n.Has("url") && f.mapping(n, httpTargetKeys):
		spec := f.httpTarget(n)
		return eval.TargetSpec{Name: cmp.Or(name, hostOf(spec.URL), "bot"), HTTP: spec}
	case n.Has("model", "provider") && f.mapping(n, chatTargetKeys):
		spec := f.chatTarget(n)
		return eval.TargetSpec{Name: spec.Model.Name, Chat: spec}
	case n.Has("command") && f.mapping(n, commandTargetKeys):
		return eval.TargetSpec{Name: cmp.Or(name, "command"), Command: f.command(n, inSuite)}
	case f.flag(n.Get("recorded")) && f.mapping(n, recordedTargetKeys):
		return eval.TargetSpec{Name: cmp.Or(name, "recorded"), Recorded: true}
	}
	if n.Kind == doc.Map {
		f.mapping(n, slices.Concat(httpTargetKeys, chatTargetKeys, commandTargetKeys, recordedTargetKeys))
	}
	f.failAt(n, "a target needs one of url, model, command or recorded: true")
	return eval.TargetSpec{Name: name}
}

func (f *source) httpTarget(n *doc.Node) *eval.HTTPSpec {
	n.Get("body").EachString(func(text *doc.Node) {
		if !f.liftField(text, text.Key) {
			f.template(text)
		}
	})
	spec := &eval.HTTPSpec{
		URL:          f.httpAddress(f.require(n, "url", "http://127.0.0.1:8000/chat")),
		Method:       f.httpMethod(n.Get("method")),
		Body:         n.Get("body").JSON(),
		MergePayload: f.flag(n.Get("merge_payload")),
		Response:     f.responsePaths(n.Get("response")),
		Capture:      f.textMap(n.Get("capture")),
		Timeout:      f.duration(n.Get("timeout")),
		Retries:      f.count(n.Get("retries"), 0),
		RetryBackoff: f.duration(n.Get("retry_backoff")),
		MaxParallel:  f.positive(n.Get("max_parallel")),
	}
	if stream := n.Get("stream"); !stream.Is(doc.Bool) || f.flag(stream) {
		spec.Stream = f.choice(stream, "sse", "ndjson")
	}
	for _, header := range f.fields(n.Get("headers")) {
		if value := f.text(header); isCredentialHeader(header.Key) && !isTemplate(value) {
			f.setHeader(spec, header, header.Key, f.liftCredential(header, header.Key))
		} else {
			f.setHeader(spec, header, header.Key, f.template(header))
		}
	}
	if !n.Has("body") && spec.Method != http.MethodGet && !strings.Contains(spec.URL, "{{user_message") {
		spec.Body = []byte(`{"message":"{{user_message}}"}`)
	}
	return spec
}

func (f *source) httpMethod(n *doc.Node) string {
	return cmp.Or(f.choice(n, http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete), http.MethodPost)
}

func (f *source) httpAddress(n *doc.Node) string {
	if n == nil {
		return ""
	}
	template := f.liftQuery(n, f.address(n))
	f.requireHTTP(n, template)
	return template
}

var placeholderPattern = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// requireHTTP reports an address that cannot be called, without showing it.
func (f *source) requireHTTP(n *doc.Node, template string) {
	address, err := placeholder.Expand(template, f.env.lookup)
	if err != nil {
		return // The variable that is not set has been reported.
	}
	if _, err := placeholder.CompileURL(template, f.env.lookup); err != nil {
		f.failAt(n, "%v", err)
	} else if hostOf(placeholderPattern.ReplaceAllString(address, "0")) == "" {
		f.failAt(n, "%s is not a valid address; write it like http://127.0.0.1:8000/chat", n.Key)
	}
}

func (f *source) setHeader(spec *eval.HTTPSpec, n *doc.Node, name, template string) {
	if !httpguts.ValidHeaderFieldName(name) {
		f.failAt(n, "%q cannot be the name of a header; use letters, digits and hyphens", name)
	}
	if spec.Headers == nil {
		spec.Headers = map[string]string{}
	}
	spec.Headers[name] = template
}

func (f *source) responsePaths(n *doc.Node) eval.ResponseSpec {
	if n.Is(doc.String) {
		return eval.ResponseSpec{AgentReply: n.Text}
	}
	if !f.mapping(n, responseKeys) {
		return eval.ResponseSpec{}
	}
	f.mapping(n.Get("defaults"), responseKeys[:len(responseKeys)-1])
	return eval.ResponseSpec{
		AgentReply:        f.text(n.Get("agent_reply")),
		GeneratedMetadata: f.text(n.Get("generated_metadata")),
		GuardrailFlag:     f.text(n.Get("guardrail_flag")),
		ToolCalls:         f.text(n.Get("tool_calls")),
		Contexts:          f.text(n.Get("contexts")),
		Defaults:          f.object(n.Get("defaults")),
	}
}

func (f *source) chatTarget(n *doc.Node) *eval.ChatSpec {
	spec := &eval.ChatSpec{
		Model:  f.modelFields(n),
		System: f.template(n.Get("system")),
		Stream: f.flag(n.Get("stream")),
	}
	f.refuseOffline(n, spec.Model)
	f.offerTools(n, spec)
	return spec
}

// offerTools reads tools, whose parameters are a JSON Schema or sik-llm-eval's list, and tool_choice.
func (f *source) offerTools(n *doc.Node, spec *eval.ChatSpec) {
	choices := []string{"auto", "required", "none"}
	for _, item := range n.Get("tools").Items() {
		if function := item.Get("function"); function != nil {
			item = function
		}
		if !f.mapping(item, toolKeys) {
			continue
		}
		tool := eval.Tool{Name: f.text(f.require(item, "name", "get_weather")), Description: f.text(item.Get("description"))}
		if parameters := item.Get("parameters"); parameters.Is(doc.Map) {
			tool.Parameters = parameters.JSON()
		} else {
			tool.Parameters = f.parameterSchema(parameters)
		}
		spec.Tools, choices = append(spec.Tools, tool), append(choices, tool.Name)
	}
	if spec.ToolChoice = f.choice(n.Get("tool_choice"), append(choices, "any")...); spec.ToolChoice == "any" {
		spec.ToolChoice = "required"
	}
}

// command reads the keys command, dir and timeout. A line is split as a shell would, but no shell runs it.
func (f *source) command(parent *doc.Node, place checkPlace) *eval.CommandSpec {
	n := f.require(parent, "command", "[python3, bot.py]")
	spec := &eval.CommandSpec{
		Args:    f.texts(n),
		Dir:     joinPath(f.dir(), filepath.Clean(f.text(parent.Get("dir")))),
		Timeout: f.duration(parent.Get("timeout")),
	}
	if n.Is(doc.String) {
		var err error
		if spec.Args, err = shlex.Split(n.Text); err != nil || len(spec.Args) == 0 {
			f.failAt(n, "the command cannot be split into words; write it as a list, such as [python3, bot.py]")
		}
	}
	for i, arg := range spec.Args {
		if place == inScript {
			spec.Args[i] = placeholder.Quote(arg)
		} else {
			f.requireVariables(n, arg)
		}
	}
	return spec
}
