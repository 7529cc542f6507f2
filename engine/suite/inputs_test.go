package suite

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
)

const taggedScripts = `scripts:
- {id: x, tags: [smoke], interactions: [{user_message: a, reference_reply: b}]}
- {id: y, interactions: [{user_message: c, reference_reply: d}]}
`

func TestSeveralFilesBecomeOneSession(t *testing.T) {
	folder{
		"one.yaml": botTarget + oneScript + "concurrency: 8", "two.yaml": botTarget + oneScript + "concurrency: 2\nattempts: 2",
		"open.yaml": botTarget, "named.yaml": botTarget + "scripts: more.yaml", "more.yaml": taggedScripts, "rules.yaml": "checks: json_valid",
		"rows.jsonl": `{"id": "r", "input": "q", "output": "a", "expected": "a"}`,
	}.enter(t)
	for paths, want := range map[string]string{
		"one.yaml two.yaml":     "a@bot a#2@bot#2 a#2@bot#2",
		"rows.jsonl one.yaml":   "r@recorded a@bot",
		"one.yaml more.yaml":    "a@bot x@bot y@bot",
		"more.yaml open.yaml":   "x@bot y@bot",
		"open.yaml rows.jsonl":  "r@bot",
		"rules.yaml rows.jsonl": "r@recorded",
		"more.yaml named.yaml":  "x@bot y@bot",
	} {
		s, _ := mustLoad(t, Options{}, strings.Fields(paths)...)
		wantSame(t, paths, strings.Join(planOf(s), " "), want)
	}
	s, _ := mustLoad(t, Options{}, "one.yaml", "two.yaml")
	wantSame(t, "name and bound", fmt.Sprint(s.Name, " ", s.Concurrency), "one+two 2")
}

func TestOptionsWinOverTheFile(t *testing.T) {
	folder{"s.yaml": "targets: [openai/a, openai/b]\nscripts: gone.json\njudges: [{model: x, base_url: '${UNSET}'}]", "more.yaml": taggedScripts}.enter(t)
	o := Options{Name: "n", Scripts: "more.yaml", Judges: []string{"offline"}, Attempts: 2, Tags: []string{"smoke"}, Targets: []string{"openai/b"}}
	s, _ := mustLoad(t, o, "s.yaml")
	wantSame(t, "plan", planOf(s), []string{"x@openai/b", "x@openai/b"})
	wantSame(t, "judges", judgesIn(s.Rules[0]), []string{"offline"})
	wantSame(t, "name", s.Name, "n")

	o.OnlyScripts = []string{"y"}
	wantText(t, mustRefuse(t, o, "s.yaml"), "no script matches all")
	o.OnlyScripts, o.Tags, o.Targets = []string{"x", "zzz"}, []string{"smok"}, []string{"nope"}
	wantText(t, mustRefuse(t, o, "s.yaml"), `no script "zzz"`, `did you mean "smoke"?`, `no target "nope"; use one of: openai/a, openai/b`)
}

func TestOverrideLeavesTheStoredSuiteUnchanged(t *testing.T) {
	folder{"s.yaml": botTarget + taggedScripts, "new.yaml": strings.Replace(taggedScripts, "reply: b", "reply: new", 1)}.enter(t)
	s, _ := mustLoad(t, Options{}, "s.yaml")
	before := stored(t, s)
	got, err := Override(s, Options{Scripts: "new.yaml", Judges: []string{"openai/j"}, Evaluators: []string{"Levenshtein"}, OnlyScripts: []string{"x"}})
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "original", stored(t, s), before)
	wantSame(t, "turns", got.Scripts[0].Interactions, []eval.Interaction{{UserMessage: "a", ReferenceReply: new("new")}})
	wantSame(t, "ids", idsIn(got), []string{"x"})
	wantSame(t, "judges", judgesIn(got.Rules[0]), []string{"openai/j"})
	wantSame(t, "checks", got.Rules[0].Checks, []eval.CheckSpec{{Type: "levenshtein"}})
}

func TestDefaultInput(t *testing.T) {
	folder{"audition.yaml": "name: own\n" + botTarget + oneScript, "w.yaml": "name: other\n" + botTarget + oneScript, ".env": "WORKFLOW_CONFIG_PATH=w.yaml"}.enter(t)
	s, _ := mustLoad(t, Options{})
	wantSame(t, "from .env", s.Name, "other")
	s, _ = mustLoad(t, Options{Env: variables("WORKFLOW_CONFIG_PATH=")})
	wantSame(t, "unset", s.Name, "own")
	folder{}.enter(t)
	wantText(t, mustRefuse(t, Options{}), "audition init")
}

func TestAKeyTypedAsTheUserOfAURLIsNeverStored(t *testing.T) {
	folder{"s.yaml": "targets: [{url: 'http://canary-key:@127.0.0.1:1/chat'}]\n" + oneScript}.enter(t)
	s, _ := mustLoad(t, Options{}, "s.yaml")
	wantSame(t, "url", s.Targets[0].HTTP.URL, "http://${SECRET_URL_PASSWORD}:@127.0.0.1:1/chat")
	resumed := eval.Suite{Origin: s.Origin}
	if err := Rebind(&resumed); err != nil || strings.Contains(stored(t, s), "canary") {
		t.Fatalf("%v, and stored %s", err, stored(t, s))
	}
	key, _ := resumed.Lookup("SECRET_URL_PASSWORD")
	wantSame(t, "on resume", key, "canary-key")
}

func TestLiteralSecretsAreNeverStoredAndComeBackOnResume(t *testing.T) {
	folder{
		"a/s.yaml": `targets:
- url: http://me:canary-url@127.0.0.1:1/chat?keyword=a&key=canary%2Bquery&token={{user_message}}
  body: {auth: {apiKey: canary-body}, passenger: Ada, max_tokens: "9"}
  headers: {Authorization: Bearer canary-auth, Cookie: sid=canary-cookie, X-Shop-Pass: "${SHOP_PASS}", Accept: text/plain}
checks: [{type: contains, value: "${SHOP_PASS}", negate: true}]
repository: {type: MONGODB, uri: "mongodb://me:canary-db@127.0.0.1:1,127.0.0.1:2/"}
` + oneScript,
		"a/.env": "\ufeffSHOP_PASS=canary-env\r\n", ".env": "SHOP_PASS=further\n",
	}.enter(t)
	s, warnings := mustLoad(t, Options{}, "a/s.yaml")
	if text := stored(t, s) + warnings; strings.Contains(text, "canary") {
		t.Fatalf("a secret is in %s", text)
	}
	wantSame(t, "url", s.Targets[0].HTTP.URL, "http://me:${SECRET_URL_PASSWORD}@127.0.0.1:1/chat?keyword=a&key=${SECRET_KEY}&token={{user_message}}")
	wantSame(t, "body", string(s.Targets[0].HTTP.Body), `{"auth":{"apiKey":"${SECRET_APIKEY}"},"passenger":"Ada","max_tokens":"9"}`)
	wantSame(t, "headers", s.Targets[0].HTTP.Headers, map[string]string{
		"Authorization": "Bearer ${SECRET_AUTHORIZATION}", "Cookie": "${SECRET_COOKIE}", "X-Shop-Pass": "${SHOP_PASS}", "Accept": "text/plain",
	})
	wantSame(t, "leak check", s.Rules[0].Checks[0].ValueTemplate, "${SHOP_PASS}")

	resumed := eval.Suite{Origin: s.Origin}
	if err := Rebind(&resumed); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"SECRET_URL_PASSWORD": "canary-url", "SECRET_URL_PASSWORD_2": "canary-db", "SECRET_AUTHORIZATION": "canary-auth",
		"SECRET_COOKIE": "sid=canary-cookie", "SHOP_PASS": "canary-env", "SECRET_KEY": "canary+query", "SECRET_APIKEY": "canary-body",
	} {
		first, _ := s.Lookup(name)
		again, _ := resumed.Lookup(name)
		wantSame(t, name, []string{first, again}, []string{want, want})
	}
	if err := os.RemoveAll("a"); err != nil {
		t.Fatal(err)
	}
	if err := Rebind(&resumed); err != nil {
		t.Fatalf("a suite whose files are gone can still be rescored, but got %v", err)
	}
	if value, set := resumed.Lookup("SECRET_COOKIE"); set {
		t.Errorf("got %q from a file that is gone", value)
	}
}

func TestErrorsNeverRepeatASecret(t *testing.T) {
	folder{
		"s.yaml": "targets: [{url: 'htp://me:canary@host/'}]\njudges: [{model: openai/x, api_key_env: sk-canary}]\n" + oneScript,
		".env":   "KEY=\"canary\n",
	}.enter(t)
	text := mustRefuse(t, Options{}, "s.yaml")
	wantText(t, text, ".env:1: cannot be read", "not a valid address", "must be the name of a variable")
	if strings.Contains(text, "canary") {
		t.Errorf("a secret is in %s", text)
	}
}

func TestRemoteScripts(t *testing.T) {
	pages := map[string]string{
		"/ok":      oneScript,
		"/command": "scripts: [{interactions: [{user_message: a, checks: [{type: command, command: [ls]}]}]}]",
		"/file":    "scripts: [{interactions: [{user_message: a, checks: [{type: json_schema, schema: s.yaml}]}]}]",
		"/suite":   botTarget + oneScript,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "canary" || pages[r.URL.Path] == "" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, pages[r.URL.Path])
	}))
	defer server.Close()
	address := func(path string) string {
		return strings.Replace(server.URL, "//", "//me:canary@", 1) + path + "?sig=canary"
	}

	folder{"s.yaml": botTarget + "scripts: " + address("/ok")}.enter(t)
	s, _ := mustLoad(t, Options{}, "s.yaml", address("/ok"))
	wantSame(t, "source", s.Scripts[0].Source.File+s.Scripts[0].Source.Digest, server.URL+"/ok")
	shown := stored(t, s)
	for path, want := range map[string]string{"/gone": "HTTP 404", "/command": "remote scripts cannot", "/file": "remote scripts cannot", "/suite": "not settings"} {
		text := mustRefuse(t, Options{Scripts: address(path)}, "s.yaml")
		wantText(t, text, want)
		shown += text
	}
	if strings.Contains(shown, "canary") {
		t.Errorf("a secret is in %s", shown)
	}
}

func TestScriptCommandCannotReadVariables(t *testing.T) {
	folder{"s.yaml": botTarget + `scripts: [{interactions: [{user_message: a, checks: [{type: command, command: [echo, "${A_KEY}"]}]}]}]`}.enter(t)
	s, _ := mustLoad(t, Options{Env: variables("A_KEY=k")}, "s.yaml")
	if argument := s.Scripts[0].Interactions[0].Checks[0].Command.Args[1]; placeholder.IsTemplate(argument) {
		t.Errorf("%q would be filled in", argument)
	}
}

func TestAKeyInTheQueryOfALevelAppEndpointIsNeverStored(t *testing.T) {
	for _, address := range []string{
		`base_url: "http://127.0.0.1:1/chat?lang=en&api_key=canary%2Bquery"`,
		`base_url: "http://127.0.0.1:1", path: "/chat?lang=en&api_key=canary%2Bquery"`,
	} {
		folder{
			"w.yaml": "process: {project_name: p, workflow_type: SIMULATOR}\nevaluation: {evaluators: [JUDGE], providers: [offline]}\n" +
				"reference_data: {path: s.json}\nendpoint: {" + address + ", default_request_payload_template: {prompt: '${user_message}'}}\n",
			"s.json": `{"scripts": [{"interactions": [{"user_message": "Hi", "reference_reply": "Hello"}]}]}`,
		}.enter(t)
		s, _ := mustLoad(t, Options{}, "w.yaml")
		wantSame(t, "url", s.Targets[0].HTTP.URL, "http://127.0.0.1:1/chat?lang=en&api_key=${SECRET_API_KEY}")
		resumed := eval.Suite{Origin: s.Origin}
		if err := Rebind(&resumed); err != nil {
			t.Fatal(err)
		}
		key, _ := resumed.Lookup("SECRET_API_KEY")
		wantSame(t, "read again", key, "canary+query")
	}
}
