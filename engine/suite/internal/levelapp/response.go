package levelapp

import (
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/native"
	"audition/internal/suggest"
)

var responseMappingKeys = []string{"field_path", "extract_as", "default"}

// extraction is one entry of a LevelApp response mapping.
type extraction struct {
	at       *doc.Node
	path     string
	name     string
	fallback *doc.Node
}

// replyPart gives our name for what LevelApp extracts, or "".
func replyPart(name string) string {
	switch name {
	case "agent_reply", "guardrail_flag", "tool_calls":
		return name
	case "generated_metadata", "metadata":
		return "generated_metadata"
	case "contexts", "context", "documents", "retrieved_documents":
		return "contexts"
	default:
		return ""
	}
}

func (f file) endpointResponse(endpoint *doc.Node) eval.ResponseSpec {
	var response eval.ResponseSpec
	paths := map[string]*string{
		"agent_reply": &response.AgentReply, "generated_metadata": &response.GeneratedMetadata,
		"guardrail_flag": &response.GuardrailFlag, "tool_calls": &response.ToolCalls, "contexts": &response.Contexts,
	}
	extractions := f.extractions(endpoint)
	f.correctDoubleMapping(extractions)
	for _, e := range extractions {
		switch part := replyPart(e.name); {
		case part == "":
			f.WarnAt(e.at, "%q is extracted but not used; %s", e.name, suggest.Advice(e.name, native.ReplyParts))
		case *paths[part] != "":
			f.WarnAt(e.at, "%s is mapped twice; the first path, %s, is used", part, *paths[part])
		default:
			*paths[part] = e.path
			setDefault(&response, part, e.fallback)
		}
	}
	if len(extractions) > 0 && response.AgentReply == "" {
		f.FailAt(extractions[0].at, "nothing is extracted as agent_reply; map the reply's text to it")
	}
	return response
}

// setDefault lets a bot leave out the flag, as LevelApp does. Any other part has only the default that the file gives it.
func setDefault(response *eval.ResponseSpec, part string, fallback *doc.Node) {
	value := fallback.Value()
	switch {
	case fallback == nil && part == "guardrail_flag":
		value = false
	case fallback == nil:
		return
	}
	if response.Defaults == nil {
		response.Defaults = eval.Object{}
	}
	response.Defaults[part] = value
}

func (f file) extractions(endpoint *doc.Node) []extraction {
	var found []extraction
	for _, n := range endpoint.Get("response_mapping").Items() {
		if f.Mapping(n, responseMappingKeys) {
			found = append(found, extraction{
				at: n, path: f.Text(f.Require(n, "field_path", "reply.text")),
				name: f.Text(f.Require(n, "extract_as", "agent_reply")), fallback: n.Get("default"),
			})
		}
	}
	for _, n := range f.Fields(endpoint.Get("default_response_payload_template")) {
		path, opened := strings.CutPrefix(strings.TrimSpace(n.Text), "${")
		path, closed := strings.CutSuffix(path, "}")
		switch {
		case opened && closed && path != "" && !strings.Contains(path, "${"):
			found = append(found, extraction{at: n, path: path, name: n.Key})
		case replyPart(n.Key) != "":
			f.Expected(n, `the response's key, as in "${reply}"`)
		}
	}
	return found
}

// correctDoubleMapping reads the example in LevelApp's README as it was meant. It
// extracts two paths as agent_reply, with the later names shifted by one.
func (f file) correctDoubleMapping(extractions []extraction) {
	replies := 0
	for i := range extractions {
		e := &extractions[i]
		if e.name == "agent_reply" {
			replies++
		}
		meant := replyPart(e.path[strings.LastIndex(e.path, ".")+1:])
		if replies > 1 && meant != "" && meant != replyPart(e.name) {
			f.WarnAt(e.at, "agent_reply is mapped twice, so %s is read as %s, not %s; correct extract_as", e.path, meant, e.name)
			e.name = meant
		}
	}
}
