package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func isColumn(name string) bool { return name == "a" || name == "b" }

func TestValuesKeepTheirSpellingAndOrder(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"x.json", ` {"z": 1.10, "a": "\ud83d\ude00\/<", "n": [null, true, 1E400]}`, `{"z":1.10,"a":"😀/<","n":[null,true,1E400]}`},
		{"x.yaml", "{\n\t\"tab\": \"\\/\"\n}", `{"tab":"/"}`},
		{"x.yaml", "[0123, 0x1F, 1_000, .5, -.5, 5., .inf, no, True, ~, 2025-01-02]", `["0123","0x1F","1_000",0.5,-0.5,"5.",".inf","no",true,null,"2025-01-02"]`},
		{"x.yaml", "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n---\n", `{"a":{"x":1,"y":2},"b":{"y":3,"x":1}}`},
		{"x.yaml", "a: 1\n---\na: 2", `[{"a":1},{"a":2}]`},
		{"x.csv", "a,b\n27\" screen,1\n2,\"x\r\n\"\"y\"\"\"\na,b\n", `[{"a":"27\" screen","b":"1"},{"a":"2","b":"x\n\"y\""}]`},
	} {
		root, err := Parse(c.name, []byte(c.text), isColumn)
		if err != nil || string(root.JSON()) != c.want {
			t.Errorf("%q gave %s, %v; want %s", c.text, root.JSON(), err, c.want)
		}
	}
}

func TestNodesKnowTheirLines(t *testing.T) {
	for name, text := range map[string]string{
		"x.json": "\n[{\"a\": 1},\n\n{\"b\":\n2}]", "x.jsonl": "\n{\"a\": 1}\n\n{\"b\": 2}\n",
		"x.yaml": "\n- a: 1\n\n- b:\n    2", "x.csv": "a,b\n1,\"\n\"\n1,2",
	} {
		root, err := Parse(name, []byte(text), isColumn)
		if err != nil {
			t.Fatal(err)
		}
		if a, b := root.At([]string{"0", "a"}), root.At([]string{"1", "b"}); a.Line != 2 || b.Line != 4 {
			t.Errorf("%s: lines %d and %d, want 2 and 4", name, a.Line, b.Line)
		}
	}
}

func TestRefusalsNameLineAndCause(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for _, c := range []struct {
		name, text string
		line       int
		want       string
	}{
		{"x.json", "{\"a\": 1,\n\"a\": 2}", 2, "given twice"},
		{"x.json", "{\n\"a\": [1,\n]}", 3, "not valid JSON"},
		{"x.json", strings.Repeat("[", 200) + strings.Repeat("]", 200), 1, "nested more than"},
		{"x.json", strings.Repeat("[", 20000), 1, "nested more than"},
		{"x.yaml", "a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), 1, "nested more than"},
		{"x.yaml", "a: &a [*a]", 1, "nested more than"},
		{"x.yaml", laughs, 1, "aliases repeat"},
		{"x.yaml", "a:\n\tb: 1", 2, "not tabs"},
		{"x.yaml", "a: 1\nb: \"\\d\"", 2, "single quotes"},
		{"x.yaml", "a: 1\nb: !help me", 2, "put quotes"},
		{"x.yaml", "# nothing\n", 0, "is empty"},
		{"x.yaml", "a\x00:\x00", 1, "NUL byte"},
		{"x.yaml", "a: 1\nb: Where is order #12?", 2, "ends this text at the #"},
		{"x.yaml", "a:\u00a01\nb: 2", 1, "no-break space"},
		{"x.json", "```json\n{}\n```", 1, "Markdown fence"},
	} {
		_, err := Parse(c.name, []byte(c.text), isColumn)
		var located *Error
		if !errors.As(err, &located) || located.Line != c.line || !strings.Contains(located.Message, c.want) {
			t.Errorf("%.30q gave %#v, want %q on line %d", c.text, err, c.want, c.line)
		}
	}
}

func TestAnOversizedFileIsRefusedUnread(t *testing.T) {
	if _, err := ReadAll(nil, MaxBytes+1); err == nil || !strings.Contains(err.Error(), "128 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a": [1.0, "\u00e9", {}]}`, "{}\n[]", "a: &x [1, .5]\nb: *x", "t\na;b\n\"1\";2\"", "a: !!int x", "a: !!bool x"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"x.json", "x.yaml", "x.csv"} {
			root, err := Parse(name, data, isColumn)
			if err != nil {
				continue
			}
			if !json.Valid(root.JSON()) {
				t.Fatalf("%s gave %s", name, root.JSON())
			}
			// Parsers may differ on half a surrogate pair.
			if name != "x.json" || !json.Valid(data) || bytes.Contains(bytes.ToLower(data), []byte(`\ud`)) {
				continue
			}
			var want any
			decoder := json.NewDecoder(bytes.NewReader(data))
			decoder.UseNumber()
			if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(root.Value(), want) {
				t.Fatalf("got %#v, want %#v (%v)", root.Value(), want, err)
			}
		}
	})
}
