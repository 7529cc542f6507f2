package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

const causeNotJSON = "not JSON"

// decodeReply reads a text that is JSON, or whose only code block is.
func decodeReply(text string) (any, error) {
	value, err := metric.Decode([]byte(text))
	if err != nil {
		if blocks := codeBlocks(text, "json"); len(blocks) == 1 {
			return metric.Decode([]byte(blocks[0].code))
		}
	}
	return value, err
}

// strictJSON reads the checked value as a program would: a code fence around it is a fault.
func strictJSON(q *question) (any, *eval.Score) {
	text, isText := q.actual.(string)
	if !isText {
		return q.actual, nil
	}
	value, err := metric.Decode([]byte(text))
	if err == nil {
		return value, nil
	}
	if _, fenced := decodeReply(text); fenced == nil {
		return nil, new(failed(causeNotJSON, "not JSON: the JSON stands in a Markdown code block"))
	}
	return nil, new(failed(causeNotJSON, "not JSON: "+err.Error()))
}

func prepareJSONValid(eval.CheckSpec, *kind) (scorer, error) {
	return func(_ context.Context, q *question) (eval.Score, error) {
		if _, fault := strictJSON(q); fault != nil {
			return *fault, nil
		}
		return passed("valid JSON"), nil
	}, nil
}

// noLoader keeps a schema, which may come from a stranger's script, from reading files or addresses.
type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("other files and addresses are never loaded; copy that schema into $defs")
}

func compileSchema(raw []byte) (*jsonschema.Schema, error) {
	const address = "audition:///schema"
	document, err := metric.Decode(raw)
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

func prepareSchema(spec eval.CheckSpec, _ *kind) (scorer, error) {
	schema, err := compileSchema(spec.Schema)
	if err != nil {
		return nil, fmt.Errorf("schema is not a usable JSON Schema: %s", metric.Brief(err.Error(), 400))
	}
	// A field that data_path picked is a value already, even if it is text.
	picked := spec.DataPath != nil && strings.ContainsAny(*spec.DataPath, ".[")
	return func(_ context.Context, q *question) (eval.Score, error) {
		value, fault := strictJSON(q)
		if picked && (fault != nil || metric.Shape(value) == metric.Shape("")) {
			value, fault = q.actual, nil
		}
		if fault != nil {
			return *fault, nil
		}
		err := schema.Validate(value)
		violation, invalid := errors.AsType[*jsonschema.ValidationError](err)
		if !invalid {
			return passed("fits the schema"), err
		}
		fields := violations(violation.DetailedOutput(), nil)
		slices.SortStableFunc(fields, func(a, b eval.Field) int { return strings.Compare(a.Path, b.Path) })
		score := failed("schema violation", faults(fields))
		score.Fields = fields[:min(len(fields), maxFields)]
		return score, nil
	}, nil
}

func violations(unit *jsonschema.OutputUnit, fields []eval.Field) []eval.Field {
	if unit.Error != nil && len(unit.Errors) == 0 {
		path := strings.ReplaceAll(strings.TrimPrefix(unit.InstanceLocation, "/"), "/", ".")
		return append(fields, eval.Field{Path: path, Status: string(eval.Failed), Reason: metric.Brief(unit.Error.String(), 200)})
	}
	for i := range unit.Errors {
		fields = violations(&unit.Errors[i], fields)
	}
	return fields
}
