package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/llm/api"
)

const (
	fieldMaxTokens           = "max_tokens"
	fieldMaxCompletionTokens = "max_completion_tokens"
)

var temperatureZero = api.Extra{
	Field:  api.Field{Path: "temperature", Value: []byte("0")},
	Wanted: func(p *api.Prompt) bool { return p.Deterministic },
}

// budgetPaths are where providers take a number of tokens for thinking, which count towards the limit.
var budgetPaths = []string{"thinking.budget_tokens", "reasoning.max_tokens", "thinking_budget", "extra_body.google.thinking_config.thinking_budget"}

// parameters are the user's own fields, encoded once for one API.
type parameters struct {
	fields []api.Field
	// limit is the user's token limit, under limitField. With ownLimit, nil means that they want none.
	limit          []byte
	limitField     string
	ownLimit       bool
	thinkingBudget int
	stream         bool
}

func (c *Client) parametersFor(modelAPI *api.API) (p parameters, err error) {
	for _, name := range slices.Sorted(maps.Keys(c.model.Parameters)) {
		value := c.model.Parameters[name]
		path := gjson.Escape(cmp.Or(c.provider.renames[name], name))
		if modelAPI.Parameter != nil {
			path, value = modelAPI.Parameter(path, value)
		}
		var encoded []byte
		if value != nil {
			encoded, err = json.Marshal(value)
			if err != nil {
				return p, fmt.Errorf("the parameter %s is not JSON: %w", name, err)
			}
		}
		switch path {
		case "stream":
			p.stream = value == true
		case "tools":
			// They are added to the target's own tools, which a ban may be about.
			for _, tool := range gjson.ParseBytes(encoded).Array() {
				p.fields = append(p.fields, api.Field{Path: "tools.-1", Value: []byte(tool.Raw)})
			}
		case fieldMaxTokens, fieldMaxCompletionTokens, modelAPI.LimitField:
			p.ownLimit = true
			if encoded != nil {
				p.limit, p.limitField = encoded, path
			}
		default:
			p.fields = append(p.fields, api.Field{Path: path, Value: encoded})
		}
	}
	// An object is set before the fields within it.
	slices.SortStableFunc(p.fields, func(a, b api.Field) int { return strings.Compare(a.Path, b.Path) })
	for _, path := range budgetPaths {
		budget, _ := p.find(path)
		p.thinkingBudget = max(p.thinkingBudget, int(budget.Int()))
	}
	return p, nil
}

// find reports whether the user has settled a field, also by null, so that Audition adds nothing there.
func (p *parameters) find(path string) (value gjson.Result, given bool) {
	for _, field := range p.fields {
		if field.Path == path {
			return gjson.ParseBytes(field.Value), true
		}
		if rest, within := strings.CutPrefix(path, field.Path+"."); within {
			value = gjson.GetBytes(field.Value, rest)
			if value.Exists() || field.Value == nil {
				return value, true
			}
		}
	}
	return gjson.Result{}, false
}

func (p *parameters) has(path string) bool {
	_, given := p.find(path)
	return given
}

// fields lists what goes into a request beside its messages and tools.
func (d *dialect) fields(request *Request, prompt *api.Prompt) []api.Field {
	fields := make([]api.Field, 0, len(d.parameters.fields)+4)
	for _, field := range d.parameters.fields {
		if forcesCall := field.Path == "tool_choice" || field.Path == "function_call"; !forcesCall || !request.AfterTools {
			fields = append(fields, field)
		}
	}
	for _, extra := range d.extras {
		if extra.Wanted(prompt) {
			fields = append(fields, extra.Field)
		}
	}
	if limit := d.limit(request); limit != nil {
		fields = append(fields, api.Field{Path: d.limitField, Value: limit})
	}
	if d.addsFormat(request) {
		fields = append(fields, api.Field{Path: d.api.FormatField, Value: d.formats[0](request.Schema)})
	}
	return fields
}

func (d *dialect) addsFormat(request *Request) bool {
	return len(request.Schema) > 0 && len(d.formats) > 0
}

func (d *dialect) limit(request *Request) []byte {
	if d.parameters.ownLimit {
		return d.parameters.limit
	}
	tokens := cmp.Or(request.MaxTokens, d.api.DefaultLimit)
	if tokens == 0 || d.noLimit {
		return nil
	}
	return strconv.AppendInt(nil, int64(tokens+d.parameters.thinkingBudget), 10)
}
