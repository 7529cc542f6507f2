package tap

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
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
	edit := editFor(r, edits)
	if edit == nil {
		return nil
	}
	from, to := &edit.From, &edit.To
	var fields []api.Field
	if to.Model != "" {
		fields = append(fields, api.Field{Path: "model", Value: quoted(to.Model)})
	}
	if to.Prompt != from.Prompt {
		fields = append(fields, r.promptFields(patched(r.setup.Prompt, from.Prompt, to.Prompt))...)
	}
	tools, err := r.toolFields(from.Tools, to.Tools)
	if err != nil {
		return err
	}
	x.body, err = api.WithFields(x.body, append(fields, tools...))
	return err
}

// editFor finds the edit of the version of the agent that is most like the one which sent the request, or nil.
func editFor(r *request, edits []eval.SetupEdit) (best *eval.SetupEdit) {
	fewest := math.MaxInt
	for i := range edits {
		from := &edits[i].From
		if from.Agent() != r.agent {
			continue
		}
		differences := 0
		for _, drift := range lcs.DiffLines(strings.Split(from.Prompt, "\n"), strings.Split(r.setup.Prompt, "\n")) {
			differences += drift.End - drift.Start + drift.ReplEnd - drift.ReplStart
		}
		if !slices.EqualFunc(from.Tools, r.setup.Tools, isSameTool) {
			differences++
		}
		if differences < fewest {
			best, fewest = &edits[i], differences
		}
	}
	return best
}

// patched makes in the prompt that was sent the changes that lead from one version to another. So the lines that an agent
// writes anew for each request, such as the time, stay its own.
func patched(sent, from, to string) string {
	lines, old, wanted := strings.Split(sent, "\n"), strings.Split(from, "\n"), strings.Split(to, "\n")
	drift := lcs.DiffLines(old, lines)
	for _, change := range slices.Backward(lcs.DiffLines(old, wanted)) {
		start := placeAfter(drift, change.Start)
		end := max(start, placeAfter(drift, change.End))
		lines = slices.Replace(lines, start, min(end, start+change.End-change.Start), wanted[change.ReplStart:change.ReplEnd]...)
	}
	return strings.Join(lines, "\n")
}

// placeAfter is where a line stands once the changes are made.
func placeAfter(changes []lcs.Diff, line int) int {
	place := line
	for _, change := range changes {
		switch {
		case change.End <= line:
			place = change.ReplEnd + line - change.End
		case change.Start < line:
			place = min(change.ReplStart+line-change.Start, change.ReplEnd)
		}
	}
	return place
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
func (r *request) toolFields(from, to []eval.ToolDefinition) ([]api.Field, error) {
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
		if definition == "" || !slices.ContainsFunc(from, func(own eval.ToolDefinition) bool { return isSameTool(own, wanted) }) {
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

func isSameTool(a, b eval.ToolDefinition) bool {
	return a.Name == b.Name && a.Description == b.Description && message.SameJSON(a.Parameters, b.Parameters)
}

func (r *request) define(tool eval.ToolDefinition) ([]byte, error) {
	definition := map[string]json.RawMessage{"name": quoted(tool.Name), "description": quoted(tool.Description), r.schema: api.ParametersOf(eval.Tool{Parameters: tool.Parameters})}
	if r.history == "input" {
		definition["type"] = quoted("function")
	}
	encoded, err := json.Marshal(definition)
	if r.api == chat.API {
		encoded = fmt.Appendf(nil, `{"type":"function","function":%s}`, encoded)
	}
	return encoded, err
}
