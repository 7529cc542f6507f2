package native

import (
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
	"audition/internal/suggest"
)

// ScriptsFormat is {scripts: [...]}, a list of scripts, or one script.
var ScriptsFormat = &read.Format{
	IsFile:  isScriptsFile,
	IsEntry: func(n *doc.Node) bool { return n.Has("interactions", "simulate") },
	Scripts: readScripts,
}

func readScripts(f *read.File, policy read.KeyPolicy) []eval.Script {
	f.UnknownKeys = policy
	return File{f}.ScriptsIn(f.Root, "")
}

var (
	scriptsFileKeys = []string{"scripts", "id", "description", "details", "$schema"}
	simulateKeys    = []string{"goal", "persona", "facts", "max_turns", "success"}
	scriptKeyNames  = namesOf(scriptKeys)
)

var scriptKeys = []key[eval.Script]{
	{"id", func(f File, n *doc.Node, s *eval.Script) { s.ID = strings.TrimSpace(f.Text(n)) }},
	{"interactions", nil},
	{"cases", nil},
	{"description", func(f File, n *doc.Node, s *eval.Script) { s.Description = f.Text(n) }},
	{"tags", func(f File, n *doc.Node, s *eval.Script) { s.Tags = f.Texts(n) }},
	{"checks", func(f File, n *doc.Node, s *eval.Script) { s.Checks = f.Checks(n, InScript) }},
	{"conversation_checks", func(f File, n *doc.Node, s *eval.Script) { s.ConversationChecks = f.Checks(n, InScript) }},
	{"messages", func(f File, n *doc.Node, s *eval.Script) { s.Messages = f.Messages(n) }},
	{"tool_results", func(f File, n *doc.Node, s *eval.Script) { s.ToolResults = f.resultsByTool(n) }},
	{"replace_results", func(f File, n *doc.Node, s *eval.Script) { s.ReplaceResults = f.resultsByTool(n) }},
	{"simulate", func(f File, n *doc.Node, s *eval.Script) { s.Simulate = f.simulation(n) }},
	{"details", func(f File, n *doc.Node, s *eval.Script) { s.Details = f.Object(n) }},
	{"domain_context", func(f File, n *doc.Node, s *eval.Script) { s.DomainContext = f.Text(n) }},
	{"variable_request_schema", func(f File, n *doc.Node, s *eval.Script) { s.VariableRequestSchema = f.Flag(n) }},
	{"uuid_field", func(f File, n *doc.Node, s *eval.Script) { s.UUIDField = f.Text(n) }},
}

// isScriptsFile tells a file of scripts from a suite that lists its scripts inline.
func isScriptsFile(root *doc.Node) bool {
	scripts := root.Field("scripts")
	if !scripts.Is(doc.List) || slices.ContainsFunc(scripts.Kids, func(kid doc.Node) bool { return kid.Kind == doc.String }) {
		return false
	}
	return !slices.ContainsFunc(root.Kids, func(kid doc.Node) bool {
		return !slices.Contains(scriptsFileKeys, kid.Key) && suggest.Typo(kid.Key, suiteKeys) != ""
	})
}

// ScriptsIn reads {scripts: [...]}, a list of scripts, or one script.
func (f File) ScriptsIn(n *doc.Node, pointer string) []eval.Script {
	if n.Has("scripts") {
		f.Mapping(n, scriptsFileKeys)
		n, pointer = n.Field("scripts"), pointer+"/scripts"
	}
	return f.scriptList(n, pointer, false)
}

// scriptList reads scripts and, in a suite, the paths and URLs of more.
func (f File) scriptList(n *doc.Node, pointer string, followPaths bool) []eval.Script {
	if n.Blank() {
		f.FailAt(n, "there are no scripts here, so nothing would be checked; add at least one")
		return nil
	}
	if !f.casesFit(n) {
		return nil
	}
	items := n.Items()
	scripts := make([]eval.Script, 0, len(items))
	for i, item := range items {
		switch {
		case item.Kind == doc.String && followPaths:
			found := f.ScriptsAt(f.Dir(), f.Expand(item, item.Text), item.Text, f.At(item), f.UnknownKeys)
			if len(items) == 1 {
				return found
			}
			scripts = append(scripts, found...)
		case item.Has("cases"):
			scripts = append(scripts, f.caseScripts(item, pointer)...)
		case n.Kind == doc.List:
			scripts = append(scripts, f.script(item, pointer+"/"+strconv.Itoa(i)))
		default:
			scripts = append(scripts, f.script(item, pointer))
		}
	}
	return scripts
}

func (f File) script(n *doc.Node, pointer string) eval.Script {
	script := eval.Script{Source: eval.Source{Position: f.At(n), Pointer: pointer, Digest: f.Digest}}
	if !f.Mapping(n, scriptKeyNames) {
		return script
	}
	readKeys(f, n, scriptKeys, &script)

	turns := n.Get("interactions")
	if turns.Blank() && n.Get("simulate") == nil {
		f.FailAt(n, "this script has no turns; add interactions: [{user_message: ...}]")
	}
	items := turns.Items()
	script.Interactions = slices.Grow(script.Interactions, len(items))[:len(items)]
	for i, item := range items {
		turn := &script.Interactions[i]
		f.turn(item, turn)
		if script.VariableRequestSchema && turn.UserMessagePath == "" {
			f.WarnAt(item, "this turn has no user_message_path, so its request_payload is sent without the message")
		} else if !script.VariableRequestSchema {
			f.warnWithout(item, "variable_request_schema: true", "user_message_path")
		}
	}
	if !script.VariableRequestSchema {
		f.warnWithout(n, "variable_request_schema: true", "uuid_field")
	}
	return script
}

func (f File) simulation(n *doc.Node) *eval.Simulation {
	if !f.Mapping(n, simulateKeys) {
		return nil
	}
	return &eval.Simulation{
		Persona:  f.Text(n.Get("persona")),
		Goal:     f.Text(f.Require(n, "goal", "Book a table for two")),
		Facts:    f.Texts(n.Get("facts")),
		MaxTurns: f.Positive(n.Get("max_turns")),
		Success:  f.Texts(n.Get("success")),
	}
}
