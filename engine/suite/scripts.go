package suite

import (
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

var (
	scriptsFileKeys = []string{"scripts", "id", "description", "details", "$schema"}
	scriptKeys      = []string{
		"id", "interactions", "description", "tags", "checks", "conversation_checks", "messages", "simulate",
		"details", "domain_context", "variable_request_schema", "uuid_field",
	}
	turnKeys = []string{
		"user_message", "reference_reply", "reference_metadata", "guardrail_flag", "interaction_type", "id", "checks",
		"request_payload", "user_message_path", "reference_contexts", "contexts", "label",
		"agent_reply", "generated_reply", "generated_metadata", "generated_guardrail_flag", "tool_calls",
	}
	simulateKeys = []string{"goal", "persona", "max_turns", "success"}
)

// scriptsFromOption reads what --scripts names.
func (l *loader) scriptsFromOption(policy keyPolicy) []eval.Script {
	return l.scriptsAt(".", l.options.Scripts, l.options.Scripts, eval.Position{File: "--scripts"}, policy)
}

// scriptsAt reads a path, glob, folder or URL. Typed is ref before its variables were filled in.
func (l *loader) scriptsAt(dir, ref, typed string, from eval.Position, policy keyPolicy) []eval.Script {
	if isURL(ref) {
		if f := l.fetch(ref, typed, from); f != nil {
			return f.scriptsOfAnyFormat(policy)
		}
		return nil
	}
	var scripts []eval.Script
	paths := l.expandPath(dir, ref, from)
	for _, path := range paths {
		if path == from.File && len(paths) > 1 {
			continue
		}
		if f := l.open(path, from); f != nil && scripts == nil {
			scripts = f.scriptsOfAnyFormat(policy)
		} else if f != nil {
			scripts = append(scripts, f.scriptsOfAnyFormat(policy)...)
		}
	}
	return scripts
}

// scriptsOfAnyFormat reads a file of scripts, evals or rows.
func (f *source) scriptsOfAnyFormat(policy keyPolicy) []eval.Script {
	switch format := formatOf(f.root); {
	case format == formatEvals:
		return f.evals()
	case format == formatRows:
		return f.rowScripts(f.rowList())
	case format == formatBatch:
		return f.scriptsIn(f.root.Get("test_batch"), "/test_batch")
	case format == formatScripts || (format == formatSuite && !f.root.Has("targets") && f.root.Has("scripts")):
		f.unknownKeys = policy
		return f.scriptsIn(f.root, "")
	case format == formatUnknown:
		f.failUnknownFormat()
	case f.remote:
		f.failAt(f.root, "a URL can give scripts or rows, but not settings; save the file, read it, and give its path")
	default:
		f.failAt(f.root, "holds settings, where scripts were expected; name a file that has only scripts or rows")
	}
	return nil
}

// scriptsIn reads {scripts: [...]}, a list of scripts, or one script.
func (f *source) scriptsIn(n *doc.Node, pointer string) []eval.Script {
	if n.Has("scripts") {
		f.mapping(n, scriptsFileKeys)
		n, pointer = n.Field("scripts"), pointer+"/scripts"
	}
	return f.scriptList(n, pointer, false)
}

// scriptList reads scripts and, in a suite, the paths and URLs of more.
func (f *source) scriptList(n *doc.Node, pointer string, followPaths bool) []eval.Script {
	if n.Blank() {
		f.failAt(n, "there are no scripts here, so nothing would be checked; add at least one")
		return nil
	}
	items := n.Items()
	scripts := make([]eval.Script, 0, len(items))
	for i, item := range items {
		switch {
		case item.Kind == doc.String && followPaths:
			found := f.scriptsAt(f.dir(), f.expand(item, item.Text), item.Text, f.at(item), f.unknownKeys)
			if len(items) == 1 {
				return found
			}
			scripts = append(scripts, found...)
		case n.Kind == doc.List:
			scripts = append(scripts, f.script(item, pointer+"/"+strconv.Itoa(i)))
		default:
			scripts = append(scripts, f.script(item, pointer))
		}
	}
	return scripts
}

func (f *source) script(n *doc.Node, pointer string) eval.Script {
	script := eval.Script{Source: eval.Source{Position: f.at(n), Pointer: pointer, Digest: f.digest}}
	if !f.mapping(n, scriptKeys) {
		return script
	}
	script.ID = strings.TrimSpace(f.text(n.Get("id")))
	script.Description = f.text(n.Get("description"))
	script.Tags = f.texts(n.Get("tags"))
	script.Details = f.object(n.Get("details"))
	script.DomainContext = f.text(n.Get("domain_context"))
	script.Messages = f.messages(n.Get("messages"))
	script.Simulate = f.simulation(n.Get("simulate"))
	script.Checks = f.checks(n.Get("checks"), inScript)
	script.ConversationChecks = f.checks(n.Get("conversation_checks"), inScript)
	script.VariableRequestSchema = f.flag(n.Get("variable_request_schema"))
	script.UUIDField = f.text(n.Get("uuid_field"))

	turns := n.Get("interactions")
	if turns.Blank() && n.Get("simulate") == nil {
		f.failAt(n, "this script has no turns; add interactions: [{user_message: ...}]")
	}
	items := turns.Items()
	script.Interactions = slices.Grow(script.Interactions, len(items))
	for _, item := range items {
		turn := f.turn(item)
		if script.VariableRequestSchema && turn.UserMessagePath == "" {
			f.warnAt(item, "this turn has no user_message_path, so its request_payload is sent without the message")
		}
		script.Interactions = append(script.Interactions, turn)
	}
	return script
}

func (f *source) simulation(n *doc.Node) *eval.Simulation {
	if !f.mapping(n, simulateKeys) {
		return nil
	}
	return &eval.Simulation{
		Persona:  f.text(n.Get("persona")),
		Goal:     f.text(f.require(n, "goal", "Book a table for two")),
		MaxTurns: f.positive(n.Get("max_turns")),
		Success:  f.texts(n.Get("success")),
	}
}

func (f *source) turn(n *doc.Node) eval.Interaction {
	if !f.mapping(n, turnKeys) {
		return eval.Interaction{}
	}
	if n.Get("user_message") == nil {
		f.require(n, "user_message", `"Hello"`)
	}
	turn := eval.Interaction{
		ID:                f.text(n.Get("id")),
		Type:              f.text(n.Get("interaction_type")),
		UserMessage:       f.text(n.Get("user_message")),
		ReferenceReply:    optionalText(n.Get("reference_reply")),
		ReferenceMetadata: f.object(n.Get("reference_metadata")),
		ReferenceContexts: f.contextIDs(n.Get("reference_contexts")),
		GuardrailFlag:     scriptedFlag(n.Get("guardrail_flag")),
		Contexts:          f.contexts(n.Get("contexts")),
		Checks:            f.checks(n.Get("checks"), inScript),
		RequestPayload:    f.object(n.Get("request_payload")),
		UserMessagePath:   f.text(n.Get("user_message_path")),
		Label:             f.share(n.Get("label")),
	}
	if reply := n.Get("agent_reply", "generated_reply"); reply != nil || n.Get("tool_calls") != nil {
		turn.Recorded = &eval.Reply{
			Text:      reply.Flat(),
			Metadata:  f.object(n.Get("generated_metadata")),
			ToolCalls: f.toolCalls(n.Get("tool_calls")),
			Contexts:  turn.Contexts,
		}
		if flag := n.Get("generated_guardrail_flag"); flag != nil {
			turn.Recorded.Guardrail = new(scriptedFlag(flag))
		}
	}
	return turn
}

// optionalText gives a list or a mapping as JSON, for replies that are documents.
func optionalText(n *doc.Node) *string {
	if n == nil {
		return nil
	}
	return new(n.Flat())
}

// scriptedFlag is lenient, as LevelApp allows any type: other text, such as a reason, means true.
func scriptedFlag(n *doc.Node) bool {
	if n.Blank() {
		return false
	}
	value, known := parseFlag(n.Text)
	return value || (!known && !strings.EqualFold(n.Text, "none"))
}
