package suite

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"audition/engine/internal/target"
	"audition/engine/suite/internal/lex"
	"audition/engine/suite/internal/logs"
	"audition/engine/suite/internal/native"
	"audition/engine/suite/internal/read"
	"audition/engine/suite/internal/rows"
	"audition/engine/suite/internal/sik"
)

const schemaPath = "../../docs/suite.schema.json"

func TestSchemaHasTheLoadersKeys(t *testing.T) {
	type object struct {
		Properties map[string]json.RawMessage
		Defs       map[string]object `json:"$defs"`
	}
	var schema object
	data, err := os.ReadFile(schemaPath)
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	got := map[string][]string{"suite": slices.Sorted(maps.Keys(schema.Properties))}
	for name, definition := range schema.Defs {
		if definition.Properties != nil {
			got[name] = slices.Sorted(maps.Keys(definition.Properties))
		}
	}
	want := native.KeyNames()
	for name, keys := range want {
		want[name] = slices.Sorted(slices.Values(keys))
	}
	wantSame(t, "keys", got, want)
}

// schemaValidator returns a test of a file against the schema.
func schemaValidator(t *testing.T) func(path string) error {
	schema, err := jsonschema.NewCompiler().Compile(read.AbsolutePath(schemaPath))
	if err != nil {
		t.Fatal(err)
	}
	return func(path string) error {
		data, err := LoadJSON(path)
		if err != nil {
			return err
		}
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			return err
		}
		return schema.Validate(value)
	}
}

func TestSchemaAndLoaderAgree(t *testing.T) {
	validate := schemaValidator(t)
	for text, valid := range map[string]bool{
		fullSuite: true,
		oneScript + "targets: openai/a\njudges: offline\nchecks: json_valid":                                     true,
		oneScript + "targets: [{url: 'http://a?q={{user_message}}', method: get, timeout: 1.5, response: text}]": true,
		oneScript + "targets: [{name: a}]":                                                                       false,
		oneScript + "targets: [{url: 'http://a', model: b}]":                                                     false,
		oneScript + "targets: [{url: 'http://a', method: SEE}]":                                                  false,
		oneScript + "targets: [{url: 'http://a', timeout: x}]":                                                   false,
		oneScript + botTarget + "threshold: 2":                                                                   false,
		oneScript + botTarget + "attempts: 0":                                                                    false,
		oneScript + botTarget + "checks: [{value: a}]":                                                           false,
		botTarget + "scripts: []":                                                                                false,
		botTarget + "scripts: [{interactions: [{id: a}]}]":                                                       false,
	} {
		folder{"s.yaml": text}.enter(t)
		_, _, loaded := tryLoad(t, Options{Env: variables("PORT=1", "CLINIC_KEY=k", "ATTEMPTS=1")}, "s.yaml")
		if checked := validate("s.yaml"); (loaded == nil) != valid || (checked == nil) != valid {
			t.Errorf("%s\nwant valid=%v; loader: %v; schema: %v", text, valid, loaded, checked)
		}
	}
}

func TestEveryExampleFileLoadsAndFitsTheSchema(t *testing.T) {
	validate := schemaValidator(t)
	t.Chdir("../../examples")
	// Each file is tried with what the examples' own instructions put beside it.
	beside := map[*read.Format][]string{
		sik.EvalsFormat: {"sik-llm-eval/candidates"}, sik.CandidatesFormat: {"sik-llm-eval/evals"}, lex.EvaluatorFormat: {"lex-eval/rows.csv"},
	}
	o := Options{Judges: []string{"openai/judge"}, Env: variables("AUDITION_DEMO_URL=http://127.0.0.1:8000", "MOCK_URL=http://127.0.0.1:8787/v1")}
	var files []string
	seen := map[string]bool{}
	err := filepath.WalkDir(".", func(path string, _ os.DirEntry, err error) error {
		if path == filepath.Join("agents", "servers") {
			return filepath.SkipDir // Its JSON files are the frameworks' own.
		}
		if err != nil || !read.IsInputName(path) {
			return err
		}
		files = append(files, path)
		format := read.Unknown
		if f := newLoader(t.Context(), o).openOrFetch(path); f != nil {
			format = f.Format()
		}
		if format == read.Unknown || format == native.ScriptsFormat || format == logs.Format {
			return nil // Another example must name it.
		}
		if format == rows.Format {
			seen[read.AbsolutePath(path)] = true
			_, _, err := LoadRows(path, Options{})
			return err
		}
		s, warnings := mustLoad(t, o, append([]string{path}, beside[format]...)...)
		wantSame(t, path+" warnings", warnings, "")
		for _, file := range s.Origin.Files {
			seen[file] = true
		}
		if format == native.SuiteFormat {
			return validate(path)
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("%d files: %v", len(files), err)
	}
	for _, path := range files {
		if !seen[read.AbsolutePath(path)] {
			mustLoad(t, o, path)
		}
	}
}

func TestSchemaHasTheProtocols(t *testing.T) {
	data, err := os.ReadFile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, name := range gjson.GetBytes(data, "$defs.httpTarget.properties.protocol.anyOf.0.enum").Array() {
		listed = append(listed, name.Str)
	}
	wantSame(t, "protocols in "+schemaPath, slices.Sorted(slices.Values(listed)), target.Protocols())
}
