package splice

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func parsed(t *testing.T, text string) *Document {
	t.Helper()
	d, err := Parse("file.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return d
}

// apply sets the key at the end of path, or appends where that is "-".
func apply(d *Document, path, value string) (*Document, error) {
	steps := strings.Split(path, "/")
	last := len(steps) - 1
	if steps[last] == "-" {
		return d.Append(steps[:last], json.RawMessage(value))
	}
	return d.Set(steps[:last], steps[last], json.RawMessage(value))
}

func TestOnlyTheValueChanges(t *testing.T) {
	for _, c := range []struct{ name, before, path, value, after string }{
		{"comment and alignment", "# top\na:   old  # why\n\nb: 1\n", "a", `"new"`, "# top\na:   new  # why\n\nb: 1\n"},
		{"double quotes", `a: "o\"ld"`, "a", `"new"`, `a: "new"`},
		{"single quotes", "a: 'it''s'\n", "a", `"that's"`, "a: 'that''s'\n"},
		{"text that looks like something else", "a: x\n", "a", `"10:30"`, "a: \"10:30\"\n"},
		{"text over lines", "a: one\n  two\nb: 1\n", "a", `"x"`, "a: x\nb: 1\n"},
		{"block with a comment", "a: > # why\n  one\n\n  two\n\nb: 1\n", "a", `"x\ny"`, "a: |- # why\n  x\n  y\n\nb: 1\n"},
		{"lines before a comment", "a: x # why\n", "a", `"x\ny"`, "a: \"x\\ny\" # why\n"},
		{"lines before an indented comment", "a: x\n    # why\n", "a", `"x\ny"`, "a: \"x\\ny\"\n    # why\n"},
		{"no value yet", "a: # why\nb: 1\n", "a", `"x"`, "a: x # why\nb: 1\n"},
		{"mark and CRLF", "\ufeffa: é\r\nb: 1\r\n", "a", `"x\ny\n"`, "\ufeffa: |\r\n  x\r\n  y\r\nb: 1\r\n"},
		{"flow after wide text", "- {é: 予約, a: old} # c\n", "0/a", `"x, y"`, "- {é: 予約, a: \"x, y\"} # c\n"},
		{"alias", "a: &x one\nb: *x\n", "b", `"two"`, "a: &x one\nb: two\n"},
		{"merged key", "a: &x {k: 1}\nb:\n  <<: *x\n", "b/k", `2`, "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n"},
		{"new key", "- a: 1 # c\n- a: 2", "0/b", `"x"`, "- a: 1 # c\n  b: x\n- a: 2"},
		{"new key after kept lines", "a: |+\n  x\n\n", "b", `1`, "a: |+\n  x\n\nb: 1\n"},
		{"mapping by entry", "m:\n    z: 1 # z\n    gone: 2 # g\n    a: 3\nn: 1\n", "m", `{"a":3,"new":{"k":[1]},"z":9100000000000000001}`,
			"m:\n    z: 9100000000000000001 # z\n    a: 3\n    new:\n        k:\n            - 1\nn: 1\n"},
		{"flow mapping by entry", "m: {b: 1, gone: 2, a: 3, last: 4}\n", "m", `{"a":3,"b":2}`, "m: {b: 2, a: 3}\n"},
		{"emptied mapping", "m: # why\n  a: 1\nn: 1\n", "m", `{}`, "m: {} # why\nn: 1\n"},
		{"filled mapping", "m: {}\n", "m", `{"a":"no"}`, "m:\n  a: \"no\"\n"},
		{"item", "s:\n- a: 1\n\n- a: 2\n  # a: 3\n# end\n", "s/-", `{"a":4,"l":["x"]}`, "s:\n- a: 1\n\n- a: 2\n  # a: 3\n\n- a: 4\n  l:\n  - x\n# end\n"},
		{"first item", "s: []\nt: 1\n", "s/-", `{"a":1}`, "s:\n  - a: 1\nt: 1\n"},
		{"flow item", "s: [\n  {a: 1}, # c\n]\n", "s/-", `{"a":2}`, "s: [\n  {a: 1}, # c\n  {a: 2},\n]\n"},
		{"JSON", "{\n\t\"a\": \"\\ud83d\\ude00\",\n\t\"m\": {}\n}", "m", `{"k":"\u003cb\u003e"}`, "{\n\t\"a\": \"\\ud83d\\ude00\",\n\t\"m\": {\n\t\t\"k\": \"<b>\"\n\t}\n}"},
		{"JSON on one line", `{"a":1,"m":{"x":1}}`, "m/y", `[1,2]`, `{"a":1,"m":{"x":1, "y": [1, 2]}}`},
		{"JSON's last entry", "{\"m\": {\r\n  \"a\": 1,\r\n  \"b\": 2\r\n}}", "m", `{"a":1}`, "{\"m\": {\r\n  \"a\": 1\r\n}}"},
		{"JSON item", "[\n  {\n    \"a\": 1\n  }\n]\n", "-", `{"a":2}`, "[\n  {\n    \"a\": 1\n  },\n  {\n    \"a\": 2\n  }\n]\n"},
		{"second document", "a: 1\n---\na: 2\n", "1/a", `3`, "a: 1\n---\na: 3\n"},
		{"another document", "a: 1\n---\na: 2\n", "-", `{"a":3}`, "a: 1\n---\na: 2\n---\na: 3\n"},
		{"JSON's first item", "[]\n", "-", `1`, "[\n  1\n]\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, err := apply(parsed(t, c.before), c.path, c.value)
			if err != nil {
				t.Fatal(err)
			}
			if got := string(d.Bytes()); got != c.after {
				t.Errorf("got\n%q, want\n%q", got, c.after)
			}
		})
	}
}

func TestJSONLinesGainALine(t *testing.T) {
	d, err := Parse("file.jsonl", []byte("{\"a\": 1}\n{\"a\": 2}\n"))
	if err == nil {
		d, err = apply(d, "-", `{"a":[3]}`)
	}
	if err != nil || d.text != "{\"a\": 1}\n{\"a\": 2}\n{\"a\": [3]}\n" {
		t.Errorf("got %v, %v", d, err)
	}
}

func TestSharedValuesAreRefused(t *testing.T) {
	for _, c := range []struct{ before, path string }{
		{"a: &x one\nb: *x\n", "a"},
		{"a: &x {k: 1}\nb: *x\n", "a/k"},
		{"a: &x {k: 1}\nb: *x\n", "b/k"},
		{"a: &x {k: 1}\nb: {<<: *x}\n", "a/new"},
		{"a: &x [1]\nb: *x\n", "a/-"},
		{"a: &x [1]\nb: *x\n", "b/-"},
		{"a: &x 1\nb: &x 3\nc: *x\n", "b"},
	} {
		if _, err := apply(parsed(t, c.before), c.path, "2"); !errors.Is(err, ErrShared) {
			t.Errorf("%s in %q: got %v", c.path, c.before, err)
		}
	}
}

func TestUnreadableDocumentsAreRefused(t *testing.T) {
	for _, text := range []string{"a: [", "\xff\xfea\x00", "a: &x [*x]", "a: 1\na: 2"} {
		if _, err := Parse("file.yaml", []byte(text)); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func randomText(r *rand.Rand) string {
	pieces := []string{"ok", "two words", " ", "\n", "\n\n", "\r", "\t", ": ", " #", "- ", "'", `"`, `\`, "{", "]", ",", "*a", "&a", "!", "|", "?",
		"null", "no", "1e3", "2024-01-02", "<<", "---", "予約", "👩🏽‍🔬", "\u0085", "\u2028", "\u00a0", "\ufeff", "\x1b", "\x7f", "${A}"}
	var text strings.Builder
	for range r.IntN(5) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func randomValue(r *rand.Rand, depth int) any {
	switch r.IntN(4 + min(depth, 1)*3) {
	case 0:
		return []any{nil, true, false, r.IntN(100) - 50}[r.IntN(4)]
	case 4:
		list := make([]any, r.IntN(3))
		for i := range list {
			list[i] = randomValue(r, depth-1)
		}
		return list
	case 5, 6:
		object := map[string]any{}
		for range r.IntN(4) {
			object[[]string{"a", "b", randomText(r)}[r.IntN(3)]] = randomValue(r, depth-1)
		}
		return object
	}
	return randomText(r)
}

// asJSON reads a document with the libraries alone, as a second opinion.
func asJSON(t *testing.T, d *Document) (value any) {
	t.Helper()
	text := []byte(d.text)
	if !d.isJSON {
		if err := yaml.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		text, _ = json.Marshal(value)
	}
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestAnyValueReplacesAnyOtherAndSparesItsSurroundings(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, frame := range [][2]string{
		{"# head\nturns:\n  - say: hi # greeting\n    v:", "\n\n    # note\n    z: &z 1\ntail: *z\n"},
		{"\ufeffturns:\r\n-   say: é\r\n    v:", "\r\n    z: 1"},
		{"turns: [{say: hi, v: ", ", z: 1}] # flow\n"},
		{"{\n \"turns\": [\n  {\n   \"v\": ", ",\n   \"z\": 1\n  }\n ]\n}\n"},
	} {
		d := parsed(t, frame[0]+" 0"+frame[1])
		for range 600 {
			value, _ := json.Marshal(randomValue(r, 3))
			next, err := apply(d, "turns/0/v", string(value))
			if err != nil {
				t.Fatalf("%v: %s into\n%s", err, value, d.text)
			}
			var decoded any
			_ = json.Unmarshal(value, &decoded)
			if want := changed(asJSON(t, d), []string{"turns", "0", "v"}, decoded); !reflect.DeepEqual(asJSON(t, next), want) {
				t.Fatalf("%s became\n%s", value, next.text)
			}
			if text := string(next.Bytes()); !strings.HasPrefix(text, frame[0]) || !strings.HasSuffix(text, frame[1]) {
				t.Fatalf("%s disturbed its surroundings:\n%s", value, text)
			}
			d = next
		}
	}
}

func TestAnyItemCanBeAppended(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for round := range 300 {
		items := []any{randomValue(r, 3), randomValue(r, 3)}
		first, _ := json.Marshal(items[0])
		second, _ := json.Marshal(items[1])
		d, err := apply(parsed(t, []string{"list:\n", "{\n  \"list\": []\n}", `{"list":[]}`}[round%3]), "list/-", string(first))
		if err == nil {
			d, err = apply(d, "list/-", string(second))
		}
		if err != nil {
			t.Fatalf("%v: %s after %s", err, second, first)
		}
		got, _ := json.Marshal(asJSON(t, d))
		if want, _ := json.Marshal(map[string]any{"list": items}); string(got) != string(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func FuzzSetNeverPanics(f *testing.F) {
	f.Add("a: &x !!str |+\n  t\n\nb: [k: 1, {? c}, *x]\n")
	f.Add(`{"a": {"k": 1, "k": 2}, "b": []}`)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse("file.yaml", []byte(text))
		if err != nil {
			return
		}
		for _, path := range []string{"a", "a/k", "b/-", "-"} {
			if next, err := apply(d, path, `{"n":"x\ny"}`); err == nil && next.At().Blank() {
				t.Errorf("%s emptied the document", path)
			}
		}
	})
}
