package suite

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"audition/engine/eval"
)

func awkwardText(random *rand.Rand) string {
	pieces := []string{"a", "no", "0123", "1.10", " ", `"`, `\`, "${X}", "{{y}}", ": ", "#", "予約", "👩🏽‍🔬", "\x1b", "null", "a\nb", "2025-01-02"}
	var text strings.Builder
	for range 1 + random.IntN(4) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return strings.TrimLeft(text.String(), " ") // The YAML library writes indented first lines wrongly.
}

type sampleTurn struct {
	UserMessage    string `json:"user_message" yaml:"user_message"`
	ReferenceReply string `json:"reference_reply" yaml:"reference_reply"`
}

type sampleScript struct {
	Description  string       `json:"description" yaml:"description"`
	Interactions []sampleTurn `json:"interactions" yaml:"interactions"`
}

func loadSamples(t *testing.T, name string, marshal func(any) ([]byte, error), scripts []sampleScript) []eval.Script {
	t.Helper()
	data, err := marshal(scripts)
	if err == nil {
		err = os.WriteFile(name, data, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	s, _ := mustLoad(t, Options{Scripts: name}, "s.yaml")
	return s.Scripts
}

func TestTextAndIDsSurviveFormatOrderAndNewReferences(t *testing.T) {
	folder{"s.yaml": botTarget}.enter(t)
	random := rand.New(rand.NewPCG(1, 2))
	scripts := make([]sampleScript, 300)
	for i := range scripts {
		scripts[i].Description = fmt.Sprint("script ", i)
		for range 1 + random.IntN(2) {
			scripts[i].Interactions = append(scripts[i].Interactions, sampleTurn{awkwardText(random), awkwardText(random)})
		}
	}
	ids := map[string]string{}
	for round, name := range []string{"a.json", "b.yaml", "c.json"} {
		marshal := json.Marshal
		if name == "b.yaml" {
			marshal = yaml.Marshal
		}
		for i, script := range loadSamples(t, name, marshal, scripts) {
			turn := script.Interactions[0]
			wantSame(t, "turn", sampleTurn{turn.UserMessage, *turn.ReferenceReply}, scripts[i].Interactions[0])
			if round == 0 {
				ids[script.Description] = script.ID
			}
			wantSame(t, "id", script.ID, ids[script.Description])
			scripts[i].Interactions[0].ReferenceReply = awkwardText(random)
		}
		random.Shuffle(len(scripts), func(i, j int) { scripts[i], scripts[j] = scripts[j], scripts[i] })
	}
}

func TestRepeatedNamesAreNumberedPastThoseInUse(t *testing.T) {
	names := []string{"a", "a", "b", "a#2", "a", "a#2"}
	numberRepeats(len(names), func(i int) *string { return &names[i] })
	wantSame(t, "names", names, []string{"a", "a#3", "b", "a#2", "a#4", "a#2#2"})
}

// fuzzSeeds are one file of each format.
func fuzzSeeds() []string {
	return []string{
		fullSuite, taggedScripts, everyCheckEval, answeredRow,
		"{candidate_type: OPENAI_TOOLS, model: m, parameters: {t: [1, 2]}, tools: [{name: a, parameters: [{name: b}]}]}",
		workflowOf("ASSESSOR", "RAG", inlineData+"endpoint: {base_url: 'http://a', api_key: k, headers: [{name: key, value: v}], "+
			"request_schema: [{field_path: a.b, value: c}], response_mapping: [{field_path: a, extract_as: agent_reply}]}"),
		workflowOf("COMPARATOR", "REFERENCE", "reference_data: {data: [{reference: {a: 1}, generated: {a: 2}}]}"),
		"{endpoint: 'http://a', test_batch: {interactions: [{user_message: a, tool_calls: [{name: t}], contexts: [c]}]}}",
		"{evaluator_name: n, evaluator_config: {type: code, checks: [{type: regex, pattern: a}]}, inputs: [{input: a, output: b}]}",
	}
}

// checkLoadHolds loads any text. It must give problems, or a suite that can be played and stored.
func checkLoadHolds(t *testing.T, text string) {
	if err := os.WriteFile("any.yaml", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	// Its context has ended, so no script's URL is ever fetched.
	s, _, err := Load(endedContext(t), []string{"any.yaml"}, Options{Env: variables("PORT=1", "CLINIC_KEY=k", "ATTEMPTS=1")})
	if err != nil {
		wantSame(t, "has a message", err.Error() != "", true)
		return
	}
	stored(t, s)
	ids := idsIn(s)
	slices.Sort(ids)
	if len(s.Targets) == 0 || len(ids) == 0 || ids[0] == "" || len(slices.Compact(ids)) != len(s.Scripts) {
		t.Errorf("targets %v and ids %v from:\n%s", targetsIn(s), idsIn(s), text)
	}
}

func TestAnyValueInAnyPlaceGivesASuiteOrAMessage(t *testing.T) {
	folder{}.enter(t)
	random := rand.New(rand.NewPCG(3, 4))
	wrongValues := []string{"null", `""`, "-1", "[]", "[null]", "{a: [b]}"}
	for _, seed := range fuzzSeeds() {
		var root yaml.Node
		if err := yaml.Unmarshal([]byte(seed), &root); err != nil {
			t.Fatal(err)
		}
		eachYAMLValue(root.Content[0], func(n *yaml.Node) {
			original := *n
			for _, pick := range random.Perm(len(wrongValues))[:2] {
				var replacement yaml.Node
				if err := yaml.Unmarshal([]byte(wrongValues[pick]), &replacement); err != nil {
					t.Fatal(err)
				}
				*n = *replacement.Content[0]
				if text, err := yaml.Marshal(&root); err == nil {
					checkLoadHolds(t, string(text))
				}
			}
			*n = original
		})
	}
}

func eachYAMLValue(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for i, kid := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			eachYAMLValue(kid, visit)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range fuzzSeeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		folder{}.enter(t)
		checkLoadHolds(t, text)
	})
}

func BenchmarkLoad(b *testing.B) {
	const count = 20_000
	scripts := make([]string, count)
	for i := range scripts {
		scripts[i] = fmt.Sprintf(`{"id": "s%d", "interactions": [{"user_message": "Book slot %[1]d", "reference_reply": "Booked: slot %[1]d"}]}`, i)
	}
	folder{"s.yaml": botTarget + "scripts: s.json", "s.json": `{"scripts": [` + strings.Join(scripts, ", ") + "]}"}.enter(b)
	b.ReportAllocs()
	for b.Loop() {
		mustLoad(b, Options{}, "s.yaml")
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/script")
}
