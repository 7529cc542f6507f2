package suite

import (
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
)

func workflowOf(kind, evaluators, rest string) string {
	return "process: {project_name: p, workflow_type: " + kind + "}\nevaluation: {evaluators: [" + evaluators + "], providers: [offline]}\n" + rest
}

const inlineData = "reference_data: {path: null, data: {scripts: [{interactions: [{user_message: a, reference_reply: b, request_payload: {who: 1}}]}]}}\n"

func TestSchemaEndpoint(t *testing.T) {
	folder{"w.yaml": workflowOf("SIMULATOR", "JUDGE", inlineData+`extra: 1
repository: {type: FIRESTORE, project_id: "(default)"}
endpoint:
  name: bot
  base_url: http://127.0.0.1:1/
  path: /v1/chat
  method: put
  retry_count: 3
  retry_backoff: 0.5
  headers:
    - {name: x-api-key, value: API_KEY, secure: true}
    - {name: x-token, value: canary}
  request_schema:
    - {field_path: m.source, value: 7}
    - {field_path: m.text, value: message_text, value_type: dynamic}
    - {field_path: who, value: who, value_type: dynamic, required: false}
    - {field_path: env, value: STAGE, value_type: env, required: false}
    - {field_path: m.api_key, value: canary}
  response_mapping:
    - {field_path: reply.text, extract_as: agent_reply}
    - {field_path: reply.metadata, extract_as: agent_reply}
    - {field_path: reply.guardrail_flag, extract_as: metadata}
`)}.enter(t)
	s, warnings := mustLoad(t, Options{}, "w.yaml")
	wantSame(t, "endpoint", s.Targets[0].HTTP, &eval.HTTPSpec{
		URL: "http://127.0.0.1:1/v1/chat", Method: "PUT",
		Headers: map[string]string{"x-api-key": "${API_KEY?}", "x-token": "${SECRET_X_TOKEN}"},
		Body:    []byte(`{"m":{"source":7,"text":"{{user_message!}}","api_key":"${SECRET_M_API_KEY}"},"who":"{{who?}}","env":"${STAGE?}"}`),
		Response: eval.ResponseSpec{
			AgentReply: "reply.text", GeneratedMetadata: "reply.metadata", GuardrailFlag: "reply.guardrail_flag",
			Defaults: eval.Object{"guardrail_flag": false},
		},
		Timeout: eval.Duration(30 * time.Second), Retries: new(2), RetryBackoff: eval.Duration(500 * time.Millisecond),
	})
	wantText(t, warnings, `w.yaml:4: unknown key "extra" is ignored`, "saved locally only", "x-api-key is left out", "mapped twice")
	wantSame(t, "repository", s.Repository, nil)
	wantSame(t, "pointer", s.Scripts[0].Source.Pointer, "/reference_data/data/scripts/0")
	wantSame(t, "skips", []bool{s.Rules[0].SkipReference, s.Rules[0].SkipMetadata}, []bool{false, true})
	wantSame(t, "concurrency", s.Concurrency, 4)
}

func TestTemplateEndpoint(t *testing.T) {
	folder{"conf/w.yaml": strings.Replace(workflowOf("SIMULATOR", "JUDGE, REFERENCE", `reference_data: {path: here.yaml, data: {}}
endpoint:
  base_url: http://127.0.0.1:1
  url_path: chat
  api_key: ""
  bearer_token: canary
  model_id: m
  default_request_payload_template: {prompt: "Q: ${user_message}", more: ["${request_payload}"], password: canary}
  variables: {user_message: set by the run}
  default_response_payload_template: {agent_reply: "${reply}"}
`), "[offline]", "[]", 1), "here.yaml": oneScript}.enter(t)
	s, warnings := mustLoad(t, Options{}, "conf/w.yaml")
	wantSame(t, "endpoint", s.Targets[0].HTTP, &eval.HTTPSpec{
		URL: "http://127.0.0.1:1/chat", Method: "POST", Headers: map[string]string{"Authorization": "Bearer ${SECRET_BEARER_TOKEN}", "x-model-id": "m"},
		Body: []byte(`{"prompt":"Q: {{user_message}}","more":["{{request_payload}}"],"password":"${SECRET_PASSWORD}"}`), MergePayload: true,
		Response: eval.ResponseSpec{AgentReply: "reply"}, Timeout: eval.Duration(180 * time.Second),
	})
	wantText(t, warnings, "openai judges")
	wantSame(t, "provider", s.Rules[0].Judges[0].Provider, "openai")
}

func TestBadWorkflowsAreRefused(t *testing.T) {
	endpoint := func(keys string) string {
		return workflowOf("SIMULATOR", "JUDGE", inlineData+"endpoint: {base_url: 'http://127.0.0.1:1', "+keys+"}")
	}
	for text, want := range map[string]string{
		workflowOf("SIMULATER", "JUDGE", inlineData):                                         `did you mean "SIMULATOR"?`,
		workflowOf("SIMULATOR", "", inlineData):                                              "has no evaluators",
		workflowOf("SIMULATOR", "JUDGE", "reference_data: {path: null}"):                     "--scripts",
		workflowOf("ASSESSOR", "RAG", inlineData):                                            "needs the retrieved documents",
		strings.Replace(endpoint(""), "offline", "acme", 1):                                  `"acme" names no provider`,
		endpoint("request_schema: [{field_path: a, value: GONE, value_type: env}]"):          "GONE is not set",
		endpoint("request_schema: [{field_path: a, value: whom, value_type: dynamic}]"):      `did you mean "who"?`,
		endpoint("request_schema: [{field_path: a, value: 1}, {field_path: a.b, value: 2}]"): "clashes",
		endpoint("response_mapping: [{field_path: a, extract_as: reply}]"):                   "nothing is extracted as agent_reply",
	} {
		folder{"w.yaml": text}.enter(t)
		wantText(t, mustRefuse(t, Options{}, "w.yaml"), want)
	}
}

func TestBatchTestCallsItsEndpointOrScoresRecordedReplies(t *testing.T) {
	const batch = `"test_batch": {"id": "b", "interactions": [{"user_message": "q", "agent_reply": "a", "reference_reply": "r",
		"reference_metadata": {"k": "v"}, "generated_metadata": {"k": "w"}}]}`
	folder{"live.json": `{"endpoint": "http://127.0.0.1:1", "model_id": "m", "test_name": "n", ` + batch + "}", "recorded.json": "{" + batch + "}"}.enter(t)
	s, warnings := mustLoad(t, Options{}, "live.json")
	wantSame(t, "endpoint", s.Targets[0].HTTP, &eval.HTTPSpec{
		URL: "http://127.0.0.1:1", Method: "POST", Headers: map[string]string{"x-model-id": "m"},
		Body: []byte(`{"prompt":"{{user_message}}"}`), Timeout: eval.Duration(15 * time.Minute),
	})
	wantSame(t, "providers", namesOf(s.Rules[0].Judges, func(m eval.Model) string { return m.Provider }), []string{"openai", "ionos"})
	wantText(t, warnings, "metadata is not scored")

	s, _ = mustLoad(t, Options{}, "recorded.json")
	wantSame(t, "plan", planOf(s), []string{"b@recorded"})
	wantSame(t, "reply", s.Scripts[0].Interactions[0].Recorded, &eval.Reply{Text: "a", Metadata: eval.Object{"k": "w"}})
	wantSame(t, "skips metadata", s.Rules[0].SkipMetadata, false)
}

func TestComparatorPairsDocuments(t *testing.T) {
	folder{
		"folders.yaml": workflowOf("COMPARATOR", "REFERENCE", "reference_data: {reference: want, generated: got}"),
		"pairs.yaml":   workflowOf("COMPARATOR", "REFERENCE", "reference_data: {path: pairs.jsonl}"),
		"pairs.jsonl":  `{"id": "p", "reference": "want/a.yaml", "generated": {"n": 9100000000000000001}}`,
		"want/a.yaml":  "n: 1.10", "want/b.json": `{"n": 2}`, "want/c.json": `{"n": 3}`,
		"got/a.json": `{"n": 1}`, "got/b.json": `{"n": `, "got/d.json": "{}",
	}.enter(t)
	pair := func(s eval.Script) string {
		return s.ID + " " + *s.Interactions[0].ReferenceReply + " " + s.Interactions[0].Recorded.Text
	}
	s, warnings := mustLoad(t, Options{}, "folders.yaml", "pairs.yaml")
	wantSame(t, "pairs", namesOf(s.Scripts, pair), []string{`a {"n":1.10} {"n": 1}`, `b {"n":2} {"n": `, `c {"n":3} {}`, `p {"n":1.10} {"n":9100000000000000001}`})
	wantSame(t, "checks", s.Rules[0].Checks, []eval.CheckSpec{{Type: "document"}})
	wantSame(t, "judges", judgesIn(s.Rules[0]), nil)
	wantText(t, warnings, "c.json: has no generated document", "d.json: has no reference")
}

func TestAssessorNeedsNoReferenceReplies(t *testing.T) {
	folder{"w.yaml": workflowOf("ASSESSOR", "RAG", `reference_data: {data: [{interactions: [{user_message: q, reference_contexts: [d1]}]}]}
endpoint:
  base_url: http://127.0.0.1:1
  request_schema: [{field_path: q, value: user_message, value_type: dynamic}]
  response_mapping: [{field_path: a, extract_as: agent_reply}, {field_path: docs, extract_as: contexts}]
`)}.enter(t)
	const byID = "retrieval_precision retrieval_recall ndcg redundancy"
	s, _ := mustLoad(t, Options{Judges: []string{"openai/j"}}, "w.yaml")
	wantSame(t, "judged", strings.Join(namesOf(s.Rules[0].Checks, eval.CheckSpec.ScoreName), " "), "rag_faithfulness answer_relevance context_relevance "+byID)
	s, warnings := mustLoad(t, Options{}, "w.yaml")
	wantSame(t, "offline", strings.Join(namesOf(s.Rules[0].Checks, eval.CheckSpec.ScoreName), " "), byID)
	wantText(t, warnings, "only retrieval is scored")
}
