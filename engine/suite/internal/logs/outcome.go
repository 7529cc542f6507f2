package logs

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/effect"
	"audition/engine/internal/message"
)

// Outcomes says what of a logged conversation another agent must do alike: its acting calls, without their free text.
type Outcomes struct {
	// Reads are the tools that only read or think, in order of their names.
	Reads []string
	// schemas are the parameters of the tools that the logs define.
	schemas map[string]gjson.Result
	// uses counts the conversations in which a tool's argument had a text.
	uses map[argumentText]int
}

type argumentText struct{ tool, key, text string }

// OutcomesOf learns the tools of the conversations. Others are the names of further tools that the logs have.
// The user's reads and acts win over hints and names.
func OutcomesOf(conversations []Conversation, others, reads, acts []string) *Outcomes {
	o := &Outcomes{schemas: map[string]gjson.Result{}, uses: map[argumentText]int{}}
	tools := map[string]eval.Tool{}
	for _, name := range slices.Concat(others, reads) {
		tools[name] = eval.Tool{Name: name}
	}
	for i := range conversations {
		texts := map[argumentText]bool{}
		for _, call := range callsOf(&conversations[i].Script) {
			tools[call.Name] = eval.Tool{Name: call.Name, ReadOnly: tools[call.Name].ReadOnly}
			for key, value := range message.FieldsOf(gjson.ParseBytes(call.Arguments)) {
				texts[argumentText{call.Name, key, value.Str}] = true
			}
		}
		for text := range texts {
			o.uses[text]++
		}
		for _, tool := range conversations[i].Tools {
			tools[tool.Name], o.schemas[tool.Name] = tool, gjson.ParseBytes(tool.Parameters)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if slices.Contains(reads, name) || effect.Reads(tools[name]) && !slices.Contains(acts, name) {
			o.Reads = append(o.Reads, name)
		}
	}
	return o
}

func callsOf(script *eval.Script) (calls []eval.ToolCall) {
	for _, turn := range script.Interactions {
		if turn.Recorded != nil {
			calls = append(calls, turn.Recorded.ToolCalls...)
		}
	}
	return calls
}

// ShowsCalls reports whether the log shows the calls of every turn, without which there is no outcome to test.
func ShowsCalls(script *eval.Script) bool {
	return !slices.ContainsFunc(script.Interactions, func(turn eval.Interaction) bool {
		return turn.Recorded == nil || turn.Recorded.Unseen[eval.ObserveToolCalls] != ""
	})
}

// check expects the acting calls that did not fail, in any order.
func (o *Outcomes) check(calls []eval.ToolCall) eval.CheckSpec {
	expected := []eval.ExpectedCall{}
	for _, call := range calls {
		neverRan := call.Arguments != nil && !gjson.ParseBytes(call.Arguments).IsObject()
		if o.acts(call.Name) && !neverRan && !message.Failed(&call) {
			expected = append(expected, eval.ExpectedCall{Tool: call.Name, Arguments: o.pinned(&call)})
		}
	}
	return eval.CheckSpec{Type: "trajectory", Name: eval.ScoreOutcome, Match: "any_order", IgnoreFailed: true, Except: o.Reads, Calls: &expected}
}

func (o *Outcomes) acts(tool string) bool { return !slices.Contains(o.Reads, tool) }

// remarkKeys are arguments in which a model says why it calls, and which decide no result.
var remarkKeys = []string{"summary", "reason", "reasoning", "note", "comment", "explanation", "justification", "rationale", "thought"}

// when is what a call must have to get the logged result. A lookup needs its free text too, as a query decides the result.
func (o *Outcomes) when(call *eval.ToolCall) json.RawMessage {
	needed := o.pinned(call)
	if !o.acts(call.Name) {
		var all eval.Object
		_ = json.Unmarshal([]byte(call.ArgumentsText()), &all) // known to be an object
		maps.DeleteFunc(all, func(key string, _ any) bool { return slices.Contains(remarkKeys, key) && needed[key] == nil })
		needed = all
	}
	if len(needed) == 0 || effect.Thinks(call.Name) {
		return json.RawMessage("{}")
	}
	written, _ := json.Marshal(needed) // It was read from JSON.
	return written
}

// pinned is a call's arguments without free text and nulls.
func (o *Outcomes) pinned(call *eval.ToolCall) eval.Object {
	var arguments eval.Object
	if json.Unmarshal(call.Arguments, &arguments) != nil {
		return nil
	}
	o.pin(call.Name, "", map[string]any(arguments), o.schemas[call.Name])
	return arguments
}

// pin takes free text out of a value, and reports whether the value is to be kept.
func (o *Outcomes) pin(tool, key string, value any, schema gjson.Result) bool {
	switch value := value.(type) {
	case nil:
		return false
	case string:
		return !o.isFreeText(argumentText{tool, key, value}, schema)
	case []any:
		kept := true
		for _, item := range value {
			_, isObject := item.(map[string]any)
			kept = (o.pin(tool, key, item, schema.Get("items")) || isObject || item == nil) && kept
		}
		return kept
	case map[string]any:
		wasEmpty := len(value) == 0
		properties := message.FieldsOf(schema.Get("properties"))
		maps.DeleteFunc(value, func(name string, field any) bool { return !o.pin(tool, name, field, properties[name]) })
		return wasEmpty || len(value) > 0
	}
	return true
}

var (
	// proseKey and exactKey match the last word of an argument's name.
	proseKey = regexp.MustCompile(`(?i:^|_|-|\b)(?i:` + proseWords + `)s?$|\p{Ll}(?:Summary|Reason|Note|Comment|Message|Body|Description|Text|Subject|Title|Content)s?$`)
	exactKey = regexp.MustCompile(`(?i)(?:address\d?|street|name|path|id|date|time)$`)
	// token is a value that a program made or that names something, such as ORD-42, 2024-05-01 or no_longer_needed.
	token = regexp.MustCompile(`^\S*[\d_@]\S*$|^\p{Lu}+$`)
)

const proseWords = `summary|reason|note|comment|message|msg|body|description|text|subject|title|content|query|question|prompt|thought|` +
	`explanation|justification|rationale|reasoning|feedback|detail|instruction|memo|remark|request|issue|context|input`

// choiceUses is the number of conversations in which the same words make a choice of what might be free text.
const choiceUses = 3

// isFreeText tells words that another model would put otherwise from ids, amounts, dates and choices.
func (o *Outcomes) isFreeText(a argumentText, schema gjson.Result) bool {
	words := len(strings.Fields(a.text))
	switch {
	case strings.Contains(schema.Raw, `"enum"`), schema.Get("const").Exists(), schema.Get("format").Exists(), token.MatchString(a.text):
		return false
	case proseKey.MatchString(a.key):
		// Without a schema, only its use shows that a reason is one of a few.
		return schema.Exists() || words > 4 || o.uses[a] < choiceUses
	case exactKey.MatchString(a.key):
		return false
	}
	return words > 4
}
