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
	"github.com/tidwall/sjson"
)

const (
	fieldTemperature    = "temperature"
	fieldResponseFormat = "response_format"
	fieldOutputConfig   = "output_config"
	fieldStreamOptions  = "stream_options"

	// anthropicMaxTokens stands in where nothing sets the cap that Anthropic requires.
	anthropicMaxTokens = 4096
)

// field is a value to set in a request's body. With no value, the field is removed.
type field struct {
	path  string
	value []byte
}

// parameters are the user's own fields, encoded once.
type parameters struct {
	fields []field
	// given holds the names set, also to null. Audition adds nothing by those names.
	given map[string]bool
	// limit is the user's token cap, under whichever name.
	limit  []byte
	stream bool
}

func (c *Client) setParameters() error {
	p, d := parameters{given: map[string]bool{}}, &dialect{limitField: c.provider.limitField}
	if c.model.BaseURL != "" && c.model.Provider == providerOpenAI {
		d.limitField = fieldMaxTokens // compatible servers may ignore the newer name without a word
	}
	for _, name := range slices.Sorted(maps.Keys(c.model.Parameters)) {
		value := c.model.Parameters[name]
		name = cmp.Or(c.provider.renames[name], name)
		encoded, err := encodeParameter(name, value)
		if err != nil {
			return err
		}
		switch p.given[name] = true; {
		case name == "stream":
			p.stream = value == true
		case name != fieldMaxTokens && name != fieldMaxCompletionTokens:
			p.fields = append(p.fields, field{gjson.Escape(name), encoded})
		case encoded != nil:
			p.limit, d.limitField = encoded, name
		}
	}
	// Other settings in Anthropic's output_config leave room for a schema.
	if config, isObject := c.model.Parameters[fieldOutputConfig].(map[string]any); isObject {
		_, p.given[fieldOutputConfig] = config["format"]
	}
	name, err := encodeParameter("model", c.model.Model)
	c.parameters, c.modelField = p, field{"model", name}
	c.dialect.Store(d)
	return err
}

func encodeParameter(name string, value any) ([]byte, error) {
	if value == nil {
		return nil, nil
	}
	if text, single := value.(string); single && name == "stop_sequences" {
		value = []string{text}
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("the parameter %s is not JSON: %w", name, err)
	}
	return encoded, nil
}

// fields lists what goes into a chat request beside its messages and tools.
func (c *Client) fields(request *Request, d *dialect) []field {
	fields := append(make([]field, 0, len(c.parameters.fields)+4), c.parameters.fields...)
	if c.addsTemperature(request, d) {
		fields = append(fields, field{fieldTemperature, []byte("0")})
	}
	if c.addsStreamOptions(request, d) {
		fields = append(fields, field{fieldStreamOptions, []byte(`{"include_usage":true}`)})
	}
	if limit := c.limit(request, d); limit != nil {
		fields = append(fields, field{d.limitField, limit})
	}
	if c.addsFormat(request, d) {
		fields = append(fields, c.format(request.Schema, d))
	}
	return fields
}

func (c *Client) addsTemperature(request *Request, d *dialect) bool {
	return request.Deterministic && !d.noTemperature && !c.parameters.given[fieldTemperature]
}

func (c *Client) addsStreamOptions(request *Request, d *dialect) bool {
	return request.Stream && !c.provider.countsStreams && !d.noStreamOptions && !c.parameters.given[fieldStreamOptions]
}

func (c *Client) addsFormat(request *Request, d *dialect) bool {
	given := c.parameters.given
	return len(request.Schema) > 0 && d.format != noFormat && !given[fieldResponseFormat] && !given[fieldOutputConfig]
}

func (c *Client) limit(request *Request, d *dialect) []byte {
	tokens := request.MaxTokens
	if c.model.Provider == providerAnthropic {
		tokens = cmp.Or(tokens, anthropicMaxTokens)
	}
	if c.HasOwnLimit() {
		return c.parameters.limit
	}
	if tokens == 0 || d.noLimit {
		return nil
	}
	return strconv.AppendInt(nil, int64(tokens), 10)
}

func (c *Client) format(schema json.RawMessage, d *dialect) field {
	if c.model.Provider == providerAnthropic {
		return field{fieldOutputConfig + ".format", slices.Concat([]byte(`{"type":"json_schema","schema":`), schema, []byte("}"))}
	}
	if d.format == anyJSON {
		return field{fieldResponseFormat, []byte(`{"type":"json_object"}`)}
	}
	// OpenAI enforces only closed schemas, and refuses to be strict about others.
	strict := strconv.FormatBool(gjson.GetBytes(schema, "additionalProperties").Type == gjson.False)
	opening := `{"type":"json_schema","json_schema":{"name":"answer","strict":` + strict + `,"schema":`
	return field{fieldResponseFormat, slices.Concat([]byte(opening), schema, []byte("}}"))}
}

func withFields(body []byte, fields []field) (_ []byte, err error) {
	for _, f := range fields {
		switch {
		case f.value == nil:
			body, err = sjson.DeleteBytes(body, f.path)
		case isNewMember(body, f.path):
			body = fmt.Appendf(body[:len(body)-1], `,"%s":%s}`, f.path, f.value)
		default:
			body, err = sjson.SetRawBytes(body, f.path, f.value)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot set %s: %w", f.path, err)
		}
	}
	return body, nil
}

// isNewMember finds the usual case, in which a field can be appended; sjson would copy the whole body twice for each.
func isNewMember(body []byte, path string) bool {
	return strings.Trim(path, "abcdefghijklmnopqrstuvwxyz_") == "" && len(body) > len("{}") && body[len(body)-1] == '}' &&
		!gjson.GetBytes(body, path).Exists()
}
