package guard

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/store"
)

// These and the types inside them are stored or exported. Types show the fields that a sample leaves empty.
var jsonTypes = []any{
	eval.Session{}, eval.Outcome{}, eval.Label{}, eval.Known{}, eval.Row{}, eval.Review{},
	engine.DocumentDiff{}, engine.Estimate{}, eval.Evaluator{}, engine.Minimized{}, engine.Probe{}, engine.PairReview{},
	report.Calibration{}, report.Comparison{}, report.TargetStats{}, report.CheckStats{}, report.FlakyScript{}, report.TriageResult{},
	store.Item{}, store.Queue{}, store.QueueStats{},
}

// listedAs gives the name in the released list of each type that is declared under another.
var listedAs = map[string]string{
	"eval.Difference":        "changes.Difference",
	"eval.Evaluator":         "engine.Evaluator",
	"gate.Comparison":        "report.Comparison",
	"gate.Divergence":        "report.Divergence",
	"gate.FieldChange":       "report.FieldChange",
	"gate.CheckChange":       "report.CheckChange",
	"gate.Record":            "report.Record",
	"gate.ScoreChange":       "report.ScoreChange",
	"gate.ScriptChange":      "report.ScriptChange",
	"gate.Side":              "report.Side",
	"gate.TargetChange":      "report.TargetChange",
	"scoreboard.CheckStats":  "report.CheckStats",
	"scoreboard.FlakyScript": "report.FlakyScript",
	"scoreboard.Interval":    "report.Interval",
	"scoreboard.TargetStats": "report.TargetStats",
	"metric.DocumentDiff":    "engine.DocumentDiff",
	"minimize.Result":        "engine.Minimized",
	"play.Estimate":          "engine.Estimate",
	"play.Probe":             "engine.Probe",
	"triage.Failure":         "report.Failure",
	"triage.Consequence":     "report.Consequence",
	"review.PairReview":      "engine.PairReview",
}

func TestReleasedFieldsOfTypesStay(t *testing.T) {
	today := surface{}
	var visit func(reflect.Type)
	var addFields func(place string, of reflect.Type)
	addFields = func(place string, of reflect.Type) {
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Anonymous && name == "" {
				inner := field.Type
				if inner.Kind() == reflect.Pointer {
					inner = inner.Elem()
				}
				addFields(place, inner)
			} else if field.IsExported() && name != "-" {
				today.add(place, cmp.Or(name, field.Name))
				visit(field.Type)
			}
		}
	}
	visit = func(of reflect.Type) {
		place := cmp.Or(listedAs[of.String()], of.String())
		switch kind := of.Kind(); {
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			visit(of.Elem())
		case kind == reflect.Struct && today[place] == nil:
			addFields(place, of)
		}
	}
	for _, value := range jsonTypes {
		visit(reflect.TypeOf(value))
	}
	keeps(t, "type-fields.txt", today)
}

// jsonCommands use every command that prints JSON, in a copy of testdata/project.
var jsonCommands = []string{
	"init starter.yaml", "check", "evaluators", "diff want.json got.json", "demo --name demo --attempts 1 --script book-in-one-go",
	"run --name before --target good", "run --name after", "run --name again --baseline before",
	"resume after", "rescore after --name rescored", "sessions", "show after", "triage after", "compare after:good after:bad",
	"minimize after --script order --target bad",
	"export after --suite --traces --baseline before", "export after --format levelapp", "export after --format lex-eval",
	"review rows.jsonl --judge openai/judge --queue reviewed", "calibrate rows.jsonl --judge offline --judge openai/judge",
	"queue create doubts", "queue create doubts --description twice", "queue add doubts --session after",
	"queue assign doubts --annotator me --count 4", "queue complete 3 --score 0 --category wrong --note late",
	"queue skip 4", "queue reopen 4", "queue release 5", "queue stats doubts", "queue list", "queue list doubts",
	"queue export doubts", "queue export doubts --format rows", "queue export doubts --format scripts", "queue export doubts -o out.json",
	"push after", "delete after", "pull after",
	"run --name one --shard 1/2", "run --name two --shard 2/2", "merge one two",
}

const modelAnswer = `{"justification": "Wrong.", "score": 1, "confidence": 0.2, "recommendation": "reject", "issues": [], "explanation": "Wrong."}`

// standIn is two bots, of which one is wrong, and a judge and reviewer that finds fault with everything.
func standIn(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/good":
		_, _ = io.WriteString(w, `{"reply": "It costs 25.", "data": {"total": 25}}`)
	case "/bad":
		_, _ = io.WriteString(w, `{"reply": "It costs 30.", "data": {"total": 30}}`)
	default:
		complete(w, modelAnswer)
	}
}

func complete(w http.ResponseWriter, text string) {
	content, _ := json.Marshal(text)
	_, _ = io.WriteString(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": `+string(content)+
		`}}], "usage": {"prompt_tokens": 9, "completion_tokens": 3}}`)
}

func TestReleasedFieldsOfCommandsStay(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(standIn))
	defer server.Close()
	today, dir := surface{}, t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/project")))
	var visit func(place string, value any)
	visit = func(place string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				visit(place+"[]", item)
			}
		case map[string]any:
			for key, field := range value {
				// The names of headers are the sample's own.
				if today.add(place, key); !strings.HasSuffix(key, "headers") {
					visit(place+"."+key, field)
				}
			}
		}
	}
	for _, command := range jsonCommands {
		out := audition(t, dir, command+" --json", "BOT="+server.URL, "OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY=unused")
		var value any
		if err := json.Unmarshal([]byte(out), &value); err != nil {
			t.Fatalf("audition %s: %v\n%s", command, err, out)
		}
		visit(command+": $", value)
	}
	keeps(t, "command-fields.txt", today)
}
