package levelapp

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

var (
	templateEndpointKeys = []string{
		"url_path", "api_key", "bearer_token", "model_id", "default_request_payload_template", "default_response_payload_template",
	}
	endpointKeys = slices.Concat([]string{
		"name", "base_url", "path", "method", "headers", "request_schema", "response_mapping", "timeout", "retry_count", "retry_backoff",
		"connect_timeout", "read_timeout", "write_timeout", "pool_timeout", "max_parallel_requests", "max_connections",
		"max_keepalive_connections", "retry_backoff_base", "retry_backoff_max", "variables",
	}, templateEndpointKeys)
	headerKeys       = []string{"name", "value", "secure"}
	requestFieldKeys = []string{"field_path", "value", "value_type", "required"}
)

// LevelApp's timeouts.
const (
	schemaTimeout   = eval.Duration(30 * time.Second)
	templateTimeout = eval.Duration(180 * time.Second)
	batchTimeout    = eval.Duration(900 * time.Second)
)

// endpoint reads either generation of a LevelApp endpoint.
func (f file) endpoint(n *doc.Node) *eval.TargetSpec {
	target := &eval.TargetSpec{Source: f.At(n)}
	if !f.Mapping(n, endpointKeys) {
		return target
	}
	spec := &eval.HTTPSpec{
		URL:          f.endpointURL(f.Require(n, "base_url", "http://127.0.0.1:8000"), n.Get("path", "url_path")),
		Method:       f.HTTPMethod(n.Get("method")),
		Timeout:      f.Duration(n.Get("read_timeout", "timeout")),
		RetryBackoff: f.Duration(n.Get("retry_backoff")),
		MaxParallel:  read.LowerBound(f.Positive(n.Get("max_parallel_requests")), f.Positive(n.Get("max_connections"))),
	}
	if tries := f.Count(n.Get("retry_count"), 0); tries != nil {
		spec.Retries = new(max(*tries-1, 0))
	}
	f.shorthandHeaders(n, spec)
	f.endpointHeaders(n.Get("headers"), spec)
	if n.Has(templateEndpointKeys...) && !n.Has("request_schema") {
		spec.Timeout = cmp.Or(spec.Timeout, templateTimeout)
		spec.Body, spec.MergePayload = f.requestTemplate(n.Get("default_request_payload_template")), true
	} else {
		spec.Timeout = cmp.Or(spec.Timeout, schemaTimeout)
		spec.Body = f.requestSchema(n.Get("request_schema"))
	}
	spec.Response = f.endpointResponse(n)
	target.Name, target.HTTP = cmp.Or(f.Text(n.Get("name")), read.HostOf(spec.URL), "bot"), spec
	return target
}

func (f file) endpointURL(base, path *doc.Node) string {
	if base == nil {
		return ""
	}
	address := f.ExtractQueryKeys(base, f.ExtractPassword(base, placeholder.Quote))
	if text := f.Text(path); text != "" {
		address = strings.TrimRight(address, "/") + "/" + f.ExtractQueryKeys(path, placeholder.Quote(strings.TrimLeft(text, "/")))
	}
	f.RequireHTTP(base, address)
	return address
}

func (f file) shorthandHeaders(n *doc.Node, spec *eval.HTTPSpec) {
	credential := func(value *doc.Node) string {
		if strings.HasPrefix(value.Text, "${") && placeholder.IsTemplate(value.Text) {
			return f.Template(value)
		}
		return f.ExtractCredential(value, value.Key)
	}
	if key := n.Get("api_key"); !key.Blank() {
		f.SetHeader(spec, key, "x-api-key", credential(key))
	}
	if token := n.Get("bearer_token"); !token.Blank() {
		f.SetHeader(spec, token, "Authorization", "Bearer "+strings.TrimPrefix(credential(token), "Bearer "))
	}
	if model := n.Get("model_id"); !model.Blank() {
		f.SetHeader(spec, model, "x-model-id", placeholder.Quote(f.Text(model)))
	}
}

func (f file) endpointHeaders(list *doc.Node, spec *eval.HTTPSpec) {
	for _, n := range list.Items() {
		if !f.Mapping(n, headerKeys) || f.Require(n, "name", "x-api-key") == nil {
			continue
		}
		name, value := f.Text(n.Get("name")), n.Get("value")
		switch {
		case f.Flag(n.Get("secure")):
			variable := f.VariableName(f.Require(n, "value", "API_KEY"))
			if _, set := f.Lookup(variable); !set && variable != "" {
				f.WarnAt(value, "the header %s is left out, as the variable that it names is not set; set it in the environment or in .env", name)
			}
			f.SetHeader(spec, n, name, "${"+variable+"?}")
		case read.IsCredentialHeader(name):
			f.SetHeader(spec, n, name, f.ExtractCredential(value, name))
		default:
			f.SetHeader(spec, n, name, placeholder.Quote(f.Text(value)))
		}
	}
}

// requestSchema builds a body template from fields with dotted paths.
func (f file) requestSchema(list *doc.Node) []byte {
	body := &doc.Node{Kind: doc.Map}
	for _, n := range list.Items() {
		if !f.Mapping(n, requestFieldKeys) {
			continue
		}
		path := f.Require(n, "field_path", "message.text")
		if value := f.requestValue(n); path != nil && !setField(body, strings.Split(f.Text(path), "."), value) {
			f.FailAt(path, "field_path %q clashes with an earlier field; give each field its own path", path.Text)
		}
	}
	return body.JSON()
}

func setField(parent *doc.Node, path []string, value doc.Node) bool {
	for _, key := range path[:len(path)-1] {
		if !parent.Has(key) {
			parent.Kids = append(parent.Kids, doc.Node{Kind: doc.Map, Key: key})
		}
		if parent = parent.Field(key); parent.Kind != doc.Map {
			return false
		}
	}
	value.Key = path[len(path)-1]
	if parent.Has(value.Key) {
		return false
	}
	parent.Kids = append(parent.Kids, value)
	return true
}

func (f file) requestValue(field *doc.Node) doc.Node {
	value := field.Get("value")
	required := field.Get("required") == nil || f.Flag(field.Get("required"))
	if value == nil {
		if required {
			f.Require(field, "value", "user_message")
		}
		return doc.Node{}
	}
	var template string
	switch kind := f.Choice(field.Get("value_type"), "static", "dynamic", "env"); {
	case kind == "dynamic" && required:
		template = "{{" + dynamicName(f.Text(value)) + "!}}"
	case kind == "dynamic":
		template = "{{" + dynamicName(f.Text(value)) + "?}}"
	case kind == "env" && required:
		template = "${" + f.VariableName(value) + "}"
	case kind == "env":
		template = "${" + f.VariableName(value) + "?}"
	case f.ExtractFieldSecret(value, field.Get("field_path").Flat()):
		return *value
	default:
		value.EachString(func(n *doc.Node) { n.Text = placeholder.Quote(n.Text) })
		return *value
	}
	f.RequireVariables(value, template)
	return doc.Node{Kind: doc.String, Text: template}
}

// dynamicName also takes the name that LevelApp's README gives the user's message.
func dynamicName(name string) string {
	if name == "message_text" {
		return "user_message"
	}
	return name
}

var dollarName = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)\}`)

// requestTemplate turns ${name} into a placeholder or, if it is in capitals, a variable.
func (f file) requestTemplate(body *doc.Node) []byte {
	if body == nil {
		return []byte("{}")
	}
	body.EachString(func(n *doc.Node) {
		if f.ExtractFieldSecret(n, n.Key) {
			return
		}
		var template strings.Builder
		done := 0
		for _, span := range dollarName.FindAllStringSubmatchIndex(n.Text, -1) {
			template.WriteString(placeholder.Quote(n.Text[done:span[0]]))
			if name := n.Text[span[2]:span[3]]; name == strings.ToUpper(name) {
				template.WriteString("${" + name + "}")
			} else {
				template.WriteString("{{" + dynamicName(name) + "}}")
			}
			done = span[1]
		}
		n.Text = template.String() + placeholder.Quote(n.Text[done:])
		f.RequireVariables(n, n.Text)
	})
	return body.JSON()
}
