package placeholder

import (
	"encoding/json"
	"errors"
	"flag"
	"net/url"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func environment(name string) (string, bool) {
	value, found := map[string]string{"HOST": "http://bot.test", "KEY": "a+b&c", "TRICK": "{{message}} ${KEY}"}[name]
	return value, found
}

func values(message string) Values {
	return func(name string) (any, bool) {
		value, found := map[string]any{"message": message, "id": json.Number("9100000000000000001"), "session": nil, "list": []any{1, "<"}}[name]
		return value, found
	}
}

func fillJSON(template, message string) (string, error) {
	document, err := CompileJSON(json.RawMessage(template), environment)
	if err != nil {
		return "", err
	}
	filled, err := document.Fill(values(message))
	return string(filled), err
}

func TestJSONKeepsTypesOrderAndNumbers(t *testing.T) {
	got, err := fillJSON(`{"z": "{{id}}", "a": ["{{ session }}", "{{list}}", "#{{id}} {{list}}{{session}}", 1.50, {}], "{{id}}": "${NONE?}", "o": "{{other?}}", "e": ""}`, "")
	want := `{"z":9100000000000000001,"a":[null,[1,"<"],"#9100000000000000001 [1,\"<\"]",1.50,{}],"{{id}}":null,"o":null,"e":""}`
	if got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestInsertedTextIsNeverExpanded(t *testing.T) {
	got, err := fillJSON(`["{{message}}", "${TRICK}"]`, "is {{.Total ok, or ${KEY} at 5%d? {{id}}")
	if want := `["is {{.Total ok, or ${KEY} at 5%d? {{id}}","{{message}} ${KEY}"]`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for template, want := range map[string]string{
		`"${NONE}"`:             "NONE is not set",
		`"${KEY:-x}"`:           "starts no variable",
		`"${KEY"`:               "starts no variable",
		`"{{mesage}}"`:          "{{mesage}} has no value",
		`"{{message | upper}}"`: "has no value",
		`"{{message}"`:          "{{message} lacks its second }",
		`"{{session!}}"`:        "is null",
		`{`:                     "not valid JSON",
	} {
		if _, err := fillJSON(template, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", template, err, want)
		}
	}
	if _, err := fillJSON(`"{{x}}"`, ""); !errors.Is(err, ErrUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestNames(t *testing.T) {
	variables, placeholders, err := Names(`${A} ${B?} ${$}{C} {{a}} {{ b? }} {{c!}} {{"k": 1}}`)
	if err != nil || !reflect.DeepEqual(variables, []Name{{"A", false}, {"B", true}}) ||
		!reflect.DeepEqual(placeholders, []Name{{"a", false}, {"b", true}, {"c", false}}) {
		t.Errorf("got %v, %v, %v", variables, placeholders, err)
	}
}

func TestExpandLeavesPlaceholders(t *testing.T) {
	if got, err := Expand("${KEY} {{name}} {{half} $5${NONE?}", environment); got != "a+b&c {{name}} {{half} $5" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPlaceholderCannotChooseTheHost(t *testing.T) {
	for _, template := range []string{"{{message}}", "http://{{message}}/x", "${HOST}{{message}}", "http://bot.test:{{id}}/"} {
		if _, err := CompileURL(template, environment); err == nil {
			t.Errorf("%s was accepted", template)
		}
	}
}

func TestAPlaceholderCannotReachAnotherRoute(t *testing.T) {
	fill := func(template, message string) error {
		address, err := CompileURL("${HOST}"+template, environment)
		if err == nil {
			_, _, err = address.Fill(values(message))
		}
		return err
	}
	for _, message := range []string{"..", ".", "../admin", "a/../../b", `..\admin`, "..;x", "%2e%2E", "..%2fadmin"} {
		if err := fill("/users/{{message}}/chat", message); !errors.Is(err, ErrLeavesRoute) {
			t.Errorf("%q: %v", message, err)
		}
		if err := fill("/chat?user={{message}}", message); err != nil {
			t.Errorf("%q in the query: %v", message, err)
		}
	}
	if err := fill("/users/.{{message}}", "."); !errors.Is(err, ErrLeavesRoute) {
		t.Errorf("a dot beside a dot: %v", err)
	}
	for _, message := range []string{"Wait... what?", "v1..2", "a/b", ".env", "...", ""} {
		if err := fill("/../say/{{message}}", message); err != nil {
			t.Errorf("%q: %v", message, err)
		}
	}
}

func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.SampledFrom([]string{"$", "{", "}", "${", "{{", "}}", "KEY", "message", `"`, `\`, "\n", "?", "/", "%", "&", " "}), rapid.StringN(0, 3, -1))
	return rapid.Map(rapid.SliceOf(piece), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestAnyMessageArrivesUnchanged(t *testing.T) {
	address, err := CompileURL("${HOST}/say/{{message}}?q={{message}}&key=${KEY}", environment)
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		message := awkwardText().Draw(t, "message")
		var body []string
		filled, err := fillJSON(`["{{message}}", "<{{message}}>"]`, message)
		if err != nil || json.Unmarshal([]byte(filled), &body) != nil || body[0] != message || body[1] != "<"+message+">" {
			t.Fatalf("body %s, %v", filled, err)
		}
		filled, _, _ = address.Fill(values(message))
		parsed, err := url.Parse(filled)
		if err != nil || parsed.Host != "bot.test" || parsed.Path != "/say/"+message || !reflect.DeepEqual(parsed.Query(), url.Values{"q": {message}, "key": {"a+b&c"}}) {
			t.Fatalf("address %s, %v", filled, err)
		}
	})
}

func quotedGivesItself(before, after string) bool {
	text, err := Compile(Quote(before)+Quote(after)+"${KEY}"+Quote(before)+"{{message}}", environment)
	if err != nil {
		return false
	}
	got, _, err := text.Fill(values("hi"))
	return err == nil && got == before+after+"a+b&c"+before+"hi"
}

func TestQuotedTextGivesItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if !quotedGivesItself(awkwardText().Draw(t, "before"), awkwardText().Draw(t, "after")) {
			t.Fatal("the text changed")
		}
	})
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"{{message}}", "a ${KEY} {{id?}}", "${{}{{{", "$${$}"} {
		f.Add(seed, "{$")
	}
	f.Fuzz(func(t *testing.T, template, other string) {
		if !quotedGivesItself(template, other) {
			t.Fatal("quoted text changed")
		}
		quoted, _ := json.Marshal(template)
		if filled, err := fillJSON(string(quoted), other); err == nil && (!json.Valid([]byte(filled)) || !utf8.ValidString(filled)) {
			t.Fatalf("not JSON: %s", filled)
		}
	})
}

func BenchmarkFillJSON(b *testing.B) {
	document, err := CompileJSON(json.RawMessage(`{"session":"{{session}}","text":"{{message}}","key":"${KEY}"}`), environment)
	if err != nil {
		b.Fatal(err)
	}
	message := func(string) (any, bool) { return "a table for two on Monday", true }
	b.ReportAllocs()
	for b.Loop() {
		_, _ = document.Fill(message)
	}
}
