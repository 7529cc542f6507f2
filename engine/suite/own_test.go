package suite

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
)

const fullSuite = `name: clinic
x-shared: &shared {timeout: 5s}
targets:
  - name: v2
    <<: *shared
    url: http://127.0.0.1:${PORT}/chat
    headers: {x-api-key: "${CLINIC_KEY}"}
    body: {session: "{{session}}", text: "{{user_message}}", lang: "{{lang?}}"}
    response: {agent_reply: reply.text, generated_metadata: reply.slots}
    capture: {session: session_id}
    stream: sse
    retries: 0
  - name: mini
    model: openai/gpt-4o-mini
    system: You book appointments.
    parameters: {temperature: 0, seed: 0, top_p: .5}
    tools: [{name: book, parameters: {type: object}}]
    tool_choice: book
  - {command: python3 "my bot.py", timeout: 2}
judges: [openai/gpt-4o-mini, {name: local, model: qwen, base_url: "http://127.0.0.1:1"}]
user_model: ollama/llama3
embedder: openai/text-embedding-3-small
threshold: 0.8
attempts: ${ATTEMPTS}
concurrency: 16
rate_limits: {OpenAI: 500}
repository: {type: filesystem, base_path: shared}
metrics: {date: DATE, fee: {metric: number, tolerance: 0.5}}
checks:
  - {type: CONTAINS, value: "as an AI", negate: true}
scripts:
  - id: book
    tags: smoke
    messages: [{role: assistant, content: Welcome}]
    interactions: [{user_message: "is ${PRICE} or {{.Total ok?"}]
    simulate: {goal: Book, max_turns: 4, success: [It is booked]}
    conversation_checks: [{type: tools_in_order, tools: [book]}]
`

func TestSuiteKeysAreRead(t *testing.T) {
	dir := folder{"audition.yaml": fullSuite, ".env": "PORT=1\nCLINIC_KEY=k\nATTEMPTS=2\n"}.enter(t)
	s, warnings := mustLoad(t, Options{Env: variables("ATTEMPTS=3")})
	wantSame(t, "warnings", warnings, "")
	wantSame(t, "bot", s.Targets[0].HTTP, &eval.HTTPSpec{
		URL: "http://127.0.0.1:${PORT}/chat", Method: "POST", Headers: map[string]string{"x-api-key": "${CLINIC_KEY}"},
		Body:     []byte(`{"session":"{{session}}","text":"{{user_message}}","lang":"{{lang?}}"}`),
		Response: eval.ResponseSpec{AgentReply: "reply.text", GeneratedMetadata: "reply.slots"},
		Capture:  map[string]string{"session": "session_id"}, Stream: "sse", Timeout: eval.Duration(5 * time.Second), Retries: new(0),
	})
	wantSame(t, "model", s.Targets[1].Chat, &eval.ChatSpec{
		Model: eval.Model{Name: "mini", Provider: "openai", Model: "gpt-4o-mini",
			Parameters: eval.Object{"temperature": json.Number("0"), "seed": json.Number("0"), "top_p": json.Number("0.5")}},
		System: "You book appointments.", Tools: []eval.Tool{{Name: "book", Parameters: []byte(`{"type":"object"}`)}}, ToolChoice: "book",
	})
	wantSame(t, "command", s.Targets[2].Command, &eval.CommandSpec{Args: []string{"python3", "my bot.py"}, Dir: dir, Timeout: eval.Duration(2 * time.Second)})
	rules := s.Rules[0]
	wantSame(t, "judges", judgesIn(rules), []string{"openai/gpt-4o-mini", "local"})
	wantSame(t, "numbers", []float64{float64(rules.Attempts), float64(s.Concurrency), *rules.Threshold, s.RateLimits["openai"]}, []float64{3, 16, 0.8, 500})
	wantSame(t, "metrics", rules.Metrics, map[string]eval.FieldMetric{"date": {Metric: "DATE"}, "fee": {Metric: "number", Tolerance: 0.5}})
	wantSame(t, "checks", rules.Checks, []eval.CheckSpec{{Type: "contains", Value: []byte(`"as an AI"`), Negate: true}})
	wantSame(t, "repository", s.Repository, &eval.Repository{Type: "FILESYSTEM", BasePath: filepath.Join(dir, "shared")})
	wantSame(t, "script", s.Scripts[0], eval.Script{
		ID: "book", Tags: []string{"smoke"}, Messages: []eval.Message{{Role: "assistant", Content: "Welcome"}},
		Interactions:       []eval.Interaction{{UserMessage: "is ${PRICE} or {{.Total ok?"}},
		Simulate:           &eval.Simulation{Goal: "Book", MaxTurns: 4, Success: []string{"It is booked"}},
		ConversationChecks: []eval.CheckSpec{{Type: "tools_in_order", Tools: []string{"book"}}},
		Source:             eval.Source{Pointer: "/scripts/0", Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(fullSuite)))},
	})
	wantSame(t, "place", s.Scripts[0].Source.String(), filepath.Join(dir, "audition.yaml")+":32")
}

func TestYAMLScalarsStayAsTyped(t *testing.T) {
	folder{"s.yaml": `scripts:
- interactions:
  - user_message: no
    agent_reply: 1.10
    reference_reply: True
    reference_metadata: {day: 2025-01-02, zip: 0123, v: 1.10, id: 9100000000000000001, at: 10:30, tel: +4912, land: NO, ok: false, big: 123456789012345678901234567890}
    checks: [{type: contains, value: True}]
`}.enter(t)
	s, _ := mustLoad(t, Options{}, "s.yaml")
	wantSame(t, "turn", s.Scripts[0].Interactions[0], eval.Interaction{
		UserMessage: "no", ReferenceReply: new("True"), Recorded: &eval.Reply{Text: "1.10", Metadata: eval.Object{}},
		Checks: []eval.CheckSpec{{Type: "contains", Value: []byte(`"True"`)}},
		ReferenceMetadata: eval.Object{
			"day": "2025-01-02", "zip": "0123", "v": json.Number("1.10"), "id": json.Number("9100000000000000001"),
			"at": "10:30", "tel": "+4912", "land": "NO", "ok": false, "big": json.Number("123456789012345678901234567890"),
		},
	})
	wantSame(t, "targets", s.Targets, []eval.TargetSpec{{Name: "recorded", Recorded: true}})
	wantSame(t, "judges", judgesIn(s.Rules[0]), []string{"offline"})
}

func TestBadSuitesAreRefusedWithPlaceAndFix(t *testing.T) {
	turn := func(keys string) string {
		return "scripts: [{id: a, interactions: [{user_message: hi, " + keys + "}]}]\n"
	}
	bot := func(keys string) string { return "targets: [{url: 'http://127.0.0.1:1/', " + keys + "}]\n" + oneScript }
	for name, c := range map[string]struct{ text, want string }{
		"misspelt key":           {botTarget + oneScript + "metricss: {}", `s.yaml:3: unknown key "metricss"; did you mean "metrics"?`},
		"other tool's key":       {botTarget + oneScript + "metrics_mapp: {}", `s.yaml:3: unknown key "metrics_mapp"; the nearest valid one here is "metrics"`},
		"misspelt targets":       {"targest: []\n" + oneScript, `s.yaml:1: unknown key "targest"; did you mean "targets"?`},
		"checks nested too deep": {bot("checks: [json_valid]"), `s.yaml:1: unknown key "checks"`},
		"misspelt turn key":      {botTarget + turn("reference_reply: a, reference_metdata: {}"), `did you mean "reference_metadata"?`},
		"key given twice":        {botTarget + oneScript + oneScript, `s.yaml:3: the key "scripts" is given twice (first on line 2)`},
		"empty scripts":          {botTarget + "scripts: []", "s.yaml:2: there are no scripts"},
		"absent scripts":         {botTarget, "there are no scripts to play"},
		"missing file":           {botTarget + "scripts: gone.json", "s.yaml:2: there is no file gone.json"},
		"empty glob":             {botTarget + "scripts: '*.json'", "s.yaml:2: no file matches *.json"},
		"names itself":           {botTarget + "scripts: s.yaml", "holds settings"},
		"nothing to check":       {botTarget + turn("reference_metadata: {}"), `s.yaml:2: script "a" would check nothing`},
		"no judge":               {botTarget + oneScript + "judges: []", "no judge reads its references"},
		"metric lacks reference": {botTarget + turn("id: 1") + "checks: [levenshtein]", "would check nothing"},
		"no reply to score":      {oneScript, "no target and no recorded reply"},
		"judged check offline":   {botTarget + oneScript + "checks: [{criteria: polite}]", "s.yaml:3: criteria needs an LLM judge"},
		"no embedder for field":  {botTarget + oneScript + "metrics: {a: EMBEDDED}", "s.yaml:3: the embedding metric needs an embedding model"},
		"no embedder for check":  {botTarget + oneScript + "checks: [embedding]", "s.yaml:3: embedding needs an embedding model"},
		"no user model":          {botTarget + "scripts: [{simulate: {goal: g}, checks: json_valid}]", "add user_model"},
		"unknown check":          {botTarget + oneScript + "checks: [{type: cntains, value: a}]", `did you mean "contains"?`},
		"comment as value":       {botTarget + oneScript + "checks:\n- type: contains\n  value: #1", "s.yaml:5: value is empty"},
		"threshold on 0 to 5":    {botTarget + oneScript + "threshold: 3", `s.yaml:3: threshold must be a number from 0 to 1, not "3"`},
		"no attempts":            {botTarget + oneScript + "attempts: 0", "attempts must be a whole number from 1"},
		"unknown provider":       {botTarget + oneScript + "judges: [opnai/x]", "s.yaml:3:"},
		"unknown placeholder":    {bot(`body: {a: "{{user_mesage}}"}`), `{{user_mesage}}; did you mean "user_message"?`},
		"unquoted placeholder":   {bot(`body: {a: {{user_message}}}`), "put quotes around a placeholder"},
		"placeholder as a var":   {bot(`body: {a: "${user_message}"}`), "write {{user_message}}"},
		"unset variable":         {bot(`headers: {a: "${NOPE}"}`), "the variable NOPE is not set"},
		"no scheme":              {"targets: [{url: 'localhost:80/chat'}]\n" + oneScript, "url is not a valid address"},
		"script picks the host":  {"targets: [{url: 'http://{{host}}/chat'}]\n" + oneScript, "choose the host"},
		"script names a judge":   {botTarget + turn("checks: [{criteria: c, judge: openai}]"), "a script cannot name a judge"},
		"secret would be stored": {botTarget + oneScript + "name: ${A_TOKEN}", "${A_TOKEN} is a secret"},
		"payload key lacking": {
			"targets: [{url: 'http://127.0.0.1:1/{{who}}'}]\nchecks: json_valid\nscripts: [{id: a, interactions: [{user_message: a, request_payload: {who: 1}}, {user_message: b}]}]",
			`turn 2 of script "a" has no who`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder{"s.yaml": c.text}.enter(t)
			wantText(t, mustRefuse(t, Options{}, "s.yaml"), c.want)
		})
	}
}

func TestAllProblemsShowAtOnceInOrder(t *testing.T) {
	folder{
		"s.yaml": "atempts: 2\n" + botTarget + "scripts: t.json\nchecks: [toxicity]\nthreshold: 7\n",
		"t.json": "{\"scripts\": [\n{\"interactions\": [\n{\"reference_reply\": \"x\"}]}]}",
	}.enter(t)
	places := namesOf(strings.Split(mustRefuse(t, Options{}, "s.yaml"), "\n"), func(line string) string { return strings.Fields(line)[0] })
	wantSame(t, "places", places, []string{"s.yaml:1:", "s.yaml:4:", "s.yaml:5:", "t.json:3:"})
}

func TestUnknownScriptKeyDependsOnWhoUsesTheScript(t *testing.T) {
	script := func(key string) string {
		return `{"scripts": [{"interactions": [{"user_message": "a", "agent_reply": "b", "reference_reply": "b", "` + key + `": 1}]}]}`
	}
	folder{"note.json": script("author"), "typo.json": script("chekcs"), "s.yaml": botTarget + "scripts: note.json"}.enter(t)
	_, warnings := mustLoad(t, Options{}, "note.json")
	wantText(t, warnings, `note.json:1: unknown key "author" is ignored`)
	wantText(t, mustRefuse(t, Options{}, "typo.json"), `did you mean "checks"?`)
	wantText(t, mustRefuse(t, Options{}, "s.yaml"), `note.json:1: unknown key "author"`)
}

func TestPathsFollowTheFileThatNamesThem(t *testing.T) {
	dir := folder{
		"suite/a/run.yaml":   botTarget + "scripts: [../talk.yaml, 'more/**/*.yaml']\nchecks: [{type: json_schema, schema: shape.json}]",
		"suite/a/shape.json": `{"type": "object"}`, "suite/talk.yaml": oneScript, "suite/a/more/deep/b.yaml": oneScript,
	}.enter(t)
	for from, path := range map[string]string{".": "suite/a/run.yaml", "suite/a": "run.yaml"} {
		t.Chdir(filepath.Join(dir, from))
		s, _ := mustLoad(t, Options{}, path)
		wantSame(t, "ids", idsIn(s), []string{"a", "a#2"})
		wantSame(t, "schema", string(s.Rules[0].Checks[0].Schema), `{"type":"object"}`)
	}
}

func TestProblemsCannotControlTheTerminal(t *testing.T) {
	p := Problem{Position: eval.Position{File: "a\x1b[2J.yaml", Line: 2}, Message: "one\rtwo"}
	wantSame(t, "text", p.String(), "a␛[2J.yaml:2: one two")
}

func TestATypedJWTIsNotStored(t *testing.T) {
	folder{"s.yaml": "targets: [{url: 'http://127.0.0.1:1/chat', headers: {x-jwt: hidden-1}, body: {q: '{{user_message}}', jwt: hidden-2, authorization: Bearer hidden-3}}]\n" + oneScript}.enter(t)
	s, _ := mustLoad(t, Options{}, "s.yaml")
	if text := stored(t, s); strings.Contains(text, "hidden") {
		t.Errorf("a credential is stored: %s", text)
	}
}

func TestAWebSocketIsKnownThroughAVariable(t *testing.T) {
	folder{"s.yaml": "targets: [{url: '${BOT}', stream_text: cumulative}]\n" + oneScript}.enter(t)
	_, warnings := mustLoad(t, Options{Env: variables("BOT=ws://127.0.0.1:1/ws")}, "s.yaml")
	wantSame(t, "warnings", warnings, "")
}
