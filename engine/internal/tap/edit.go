package tap

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/chat"
	"audition/engine/internal/message"
)

// editSetup gives a request another prompt, tools or model, if an edit is for the agent that sends it.
func editSetup(x *exchange, edits []eval.SetupEdit) (err error) {
	if len(edits) == 0 {
		return nil
	}
	r := readRequest(x.api, x.body)
	if r == nil {
		return nil
	}
	at := slices.IndexFunc(edits, func(edit eval.SetupEdit) bool { return edit.From.ID == r.setup.ID })
	if at < 0 {
		at = slices.IndexFunc(edits, func(edit eval.SetupEdit) bool { return agentOf(&edit.From) == r.agent() })
	}
	if at < 0 {
		return nil
	}
	from, to := &edits[at].From, &edits[at].To
	var fields []api.Field
	if to.Model != from.Model {
		fields = append(fields, api.Field{Path: "model", Value: quoted(to.Model)})
	}
	if to.Prompt != from.Prompt {
		fields = append(fields, r.promptFields(withOwnLines(to.Prompt, from.Prompt, r.setup.Prompt))...)
	}
	tools, err := r.toolFields(from.Tools, to.Tools)
	if err != nil {
		return err
	}
	x.body, err = api.WithFields(x.body, append(fields, tools...))
	return err
}

// withOwnLines keeps, in the prompt that is wanted, the lines that the agent writes anew for each request, such as the date.
func withOwnLines(wanted, expected, sent string) string {
	lines, old, current := strings.Split(wanted, "\n"), strings.Split(expected, "\n"), strings.Split(sent, "\n")
	if len(old) != len(current) {
		return wanted
	}
	for i := range lines {
		if at := slices.Index(old, lines[i]); at >= 0 {
			lines[i] = current[at]
		}
	}
	return strings.Join(lines, "\n")
}

// promptFields put a whole prompt in the place of the first part of the request's own, and remove the other parts.
func (r *request) promptFields(prompt string) (fields []api.Field) {
	var value []byte
	if strings.TrimSpace(prompt) != "" {
		value = quoted(prompt)
	}
	surplus := r.promptItems
	switch {
	case r.prompt != "" && (r.fields.Get(r.prompt).Exists() || len(surplus) == 0):
		fields = append(fields, api.Field{Path: r.prompt, Value: value})
	case value == nil:
	case len(surplus) > 0:
		fields = append(fields, api.Field{Path: fmt.Sprintf("%s.%d.content", r.history, surplus[0]), Value: value})
		surplus = surplus[1:]
	default:
		rest := strings.TrimPrefix(r.fields[r.history].Raw, "[")
		fields = append(fields, api.Field{Path: r.history, Value: fmt.Appendf(nil, `[{"role":"system","content":%s},%s`, value, rest)})
	}
	for _, item := range slices.Backward(surplus) {
		fields = append(fields, api.Field{Path: fmt.Sprintf("%s.%d", r.history, item)})
	}
	return fields
}

// toolFields give a request other tools. Those that stay the same, and those that were not read, stay as they are written.
func (r *request) toolFields(from, to []eval.Tool) ([]api.Field, error) {
	if slices.EqualFunc(from, to, isSameTool) {
		return nil, nil
	}
	var list []string
	written := map[string]string{}
	for _, item := range r.fields["tools"].Array() {
		if read := message.Tools(gjson.Parse("[" + item.Raw + "]")); len(read) == 1 {
			written[read[0].Name] = item.Raw
		} else {
			list = append(list, item.Raw)
		}
	}
	for _, wanted := range to {
		definition := written[wanted.Name]
		if definition == "" || !slices.ContainsFunc(from, func(own eval.Tool) bool { return isSameTool(own, wanted) }) {
			encoded, err := r.define(wanted)
			if err != nil {
				return nil, err
			}
			definition = string(encoded)
		}
		list = append(list, definition)
	}
	if len(list) == 0 {
		return []api.Field{{Path: "tools"}, {Path: "tool_choice"}, {Path: "parallel_tool_calls"}}, nil
	}
	return []api.Field{{Path: "tools", Value: []byte("[" + strings.Join(list, ",") + "]")}}, nil
}

func isSameTool(a, b eval.Tool) bool {
	return a.Name == b.Name && a.Description == b.Description && message.SameJSON(a.Parameters, b.Parameters)
}

func (r *request) define(tool eval.Tool) ([]byte, error) {
	definition := map[string]json.RawMessage{"name": quoted(tool.Name), "description": quoted(tool.Description), r.schema: api.ParametersOf(tool)}
	if r.history == "input" {
		definition["type"] = quoted("function")
	}
	encoded, err := json.Marshal(definition)
	if r.protocol == chat.API {
		encoded = fmt.Appendf(nil, `{"type":"function","function":%s}`, encoded)
	}
	return encoded, err
}
