package report_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"audition/engine/eval"
	"audition/engine/report"
)

// wantJSON holds gjson paths against the JSON text that they should give.
func wantJSON(t *testing.T, document string, want map[string]string) {
	t.Helper()
	if !json.Valid([]byte(document)) {
		t.Fatalf("not JSON:\n%s", document)
	}
	for path, value := range want {
		if got := gjson.Get(document, path+"|@ugly").Raw; got != value {
			t.Errorf("%s: got %s, want %s", path, got, value)
		}
	}
}

func TestJSONShape(t *testing.T) {
	s := sessionOf("a:PF b:-")
	first := &s.Conversations[0].Turns[0]
	first.Metadata, first.Exchanges = eval.Object{"id": json.Number("9100000000000000001")}, []eval.Exchange{{URL: "/chat"}}
	s.Conversations[1].Turns = append(s.Conversations[1].Turns, eval.Turn{Status: eval.Skipped})
	wantJSON(t, exportOf(t, "json", s, report.ExportOptions{}), map[string]string{
		"[id,name,status]": `["s1","clinic","completed"]`,
		"summary.[total,passed,failed,errored,avg_score]":            "[3,1,1,0,0.5]",
		"targets.0.[name,pass_rate,pass_hat_k,pass_at_k]":            `["bot",0.5,{"1":0.5,"2":0},{"1":0.5,"2":1}]`,
		"conversations.1.[script,target,attempt,status]":             `["a","bot",2,"failed"]`,
		"conversations.1.turns.0.[user_message,agent_reply]":         `["When?","Soon."]`,
		"conversations.1.turns.0.scores.0.[name,status,value]":       `["contains","failed",0]`,
		"conversations.0.turns.0.generated_metadata.id":              "9100000000000000001",
		"[conversations.1.turns.1.scores,conversations.2.turns]":     "[[],[]]",
		"[suite,comparison,conversations.0.turns.0.exchanges.@this]": "[]",
	})
	wantJSON(t, exportOf(t, "json", s, report.ExportOptions{Suite: true, Traces: true, Baseline: sessionOf("c:P")}), map[string]string{
		"[suite.scripts.#,conversations.0.turns.0.exchanges.0.url,comparison.verdict]": `[2,"/chat","inconclusive"]`,
		"[conversations.1.turns.1.scores,conversations.2.turns]":                       "[[],[]]",
	})
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEveryFormatTakesAnEmptySessionAndReportsAFailedWrite(t *testing.T) {
	for _, format := range report.Formats() {
		if exportOf(t, format, &eval.Session{}, report.ExportOptions{Baseline: &eval.Session{}}) == "" {
			t.Errorf("%s wrote nothing", format)
		}
		if err := report.Export(fullDisk{}, format, sessionOf("a:PFE-"), report.ExportOptions{}); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestFormatFollowsTheFileName(t *testing.T) {
	for path, want := range map[string]string{"a/r.JSON": "json", "r.levelapp.json": "levelapp", "r.xml": "junit", "r.md": "markdown", "r.htm": "html", "r.pdf": ""} {
		if got, err := report.FormatFor(path); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}
}

func TestLevelAppKeysJudgesByProviderAndAverages(t *testing.T) {
	both := func(first float64, second eval.Score) eval.Turn {
		a := judged("openai/mini", first, "close")
		a.Usage = eval.Usage{Calls: 1, InputTokens: 482, OutputTokens: 71, Cost: new(0.0002)}
		return turn("x", a, second)
	}
	s := sessionWith(
		talk("a", "v", 1, both(1, judged("ionos/llama", 0.2, "")), both(0.4, eval.Unmeasured("judge:ionos/llama", "HTTP 500"))),
		talk("b", "v", 1, both(0, judged("ionos/llama", 0.4, ""))))
	s.Conversations[0].Took = 11_010
	s.Suite.Rules[0].Judges = []eval.Model{{Name: "openai/mini", Provider: "openai"}, {Name: "ionos/llama", Provider: "ionos"}}
	wantJSON(t, exportOf(t, "levelapp", s, report.ExportOptions{}), map[string]string{
		"scenarios.0.attempts.0.[attempt_id,conversation_id,execution_time]":         `["1","batch-1","11.01"]`,
		"scenarios.0.attempts.0.interactions.0.evaluation_results.openai":            `{"match_level":"5","justification":"close","metadata":{"inputTokens":"482","outputTokens":"71","total_cost":"0.0002"}}`,
		"scenarios.0.attempts.0.interactions.1.evaluation_results.ionos.match_level": "null",
		"scenarios.0.[scenario_id,average_scores]":                                   `["a",{"ionos":1,"openai":3.5}]`,
		"average_scores": `{"ionos":1.5,"openai":1.75}`,
	})
	s.Suite.Rules[0].Judges[1].Provider = "openai"
	wantJSON(t, exportOf(t, "levelapp", s, report.ExportOptions{}), map[string]string{"average_scores.@keys": `["ionos/llama","openai/mini"]`})
}

func TestLexEvalShape(t *testing.T) {
	wantJSON(t, exportOf(t, "lex-eval", sessionOf("a:P b:Ff c:E d:F"), report.ExportOptions{}), map[string]string{
		"evaluator":                          `"contains"`,
		"results.#.[row_index,passed,score]": "[[0,true,1],[1,false,0],[2,false,null],[3,false,0]]",
		"results.1.failures":                 `["contains"]`,
		"summary":                            `{"total":4,"passed":1,"failed":2,"avg_score":0.333,"errored":1}`,
	})
}

func TestJUnitGivesRealReasonsInValidXML(t *testing.T) {
	type fault struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	var parsed struct {
		Tests    int     `xml:"tests,attr"`
		Failed   int     `xml:"failures,attr"`
		Errored  int     `xml:"errors,attr"`
		Failures []fault `xml:"testsuite>testcase>failure"`
	}
	s := sessionWith(append(attempts("a", "bot", "PFE-f"), awkwardSession().Conversations[0])...)
	if err := xml.Unmarshal([]byte(exportOf(t, "junit", s, report.ExportOptions{})), &parsed); err != nil {
		t.Fatal(err)
	}
	if parsed.Tests != 5 || parsed.Failed != 2 || parsed.Errored != 2 || parsed.Failures[0].Message != `turn 1: contains: lacks "10"` {
		t.Errorf("got %+v", parsed)
	}
	wantIn(t, parsed.Failures[1].Text, "]]> <img src=x>")
}

func TestCSVCellsAreNeverFormulas(t *testing.T) {
	replies := []string{"=2+3", `- first, "second"`, " @SUM(1)", "\tx", "+1", "a\tb\nc"}
	var turns []eval.Turn
	for _, reply := range replies {
		turns = append(turns, turn(reply, pass("x")))
	}
	s := sessionWith(append(attempts("late", "v", "-"), talk("=id", "v", 1, turns...))...)
	rows, err := csv.NewReader(strings.NewReader(exportOf(t, "csv", s, report.ExportOptions{}))).ReadAll()
	if err != nil || len(rows) != len(replies)+2 {
		t.Fatal(rows, err)
	}
	column := slices.Index(rows[0], "agent_reply")
	for i, want := range []string{"'=2+3", `'- first, "second"`, "' @SUM(1)", "'\tx", "'+1", "a\tb\nc"} {
		if row := rows[i+2]; row[column] != want || row[0] != "'=id" {
			t.Errorf("got %q, want %q", row, want)
		}
	}
}

func TestMarkdownKeepsOutsideTextInCode(t *testing.T) {
	source := exportOf(t, "markdown", awkwardSession(), report.ExportOptions{Baseline: sessionWith(attempts(awkward, "bot", "PPP")...)})
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	page := written(t, func(w io.Writer) error { return renderer.Convert([]byte(source), w) })
	wantIn(t, page, "<table>", "@team", "REGRESSED", "Against the baseline")
	wantNotIn(t, regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page, ""), "@team", "<img", "<a ", "stop-commands")
}

func TestMarkdownFitsAComment(t *testing.T) {
	var good, bad []eval.Conversation
	for i := range 1000 {
		long := strings.Repeat("予約 ", 400)
		good = append(good, talk(fmt.Sprint(i), "v", 1, turn("ok", pass("x"))))
		bad = append(bad, talk(fmt.Sprint(i), "v", 1, turn(long, fail("x", "", long))))
	}
	text := exportOf(t, "markdown", sessionWith(bad...), report.ExportOptions{Baseline: sessionWith(good...)})
	if len(text) > 65536 || strings.Count(text, "```")%2 != 0 {
		t.Errorf("%d bytes with %d fences", len(text), strings.Count(text, "```"))
	}
	wantIn(t, text, "1000 regressed", "### Changes", "### Failures", "more.", "Cut to fit")
}

func TestHTMLIsSelfContainedAndKeepsTextAsText(t *testing.T) {
	page := exportOf(t, "html", awkwardSession(), report.ExportOptions{Baseline: sessionWith(attempts(awkward, "bot", "PPP")...)})
	wantIn(t, page, "&lt;img src=x&gt;", "<del> too</del>", `class="rate"`, `href="#c1"`, `id="c1"`, "Changes since the baseline")
	wantNotIn(t, page, "<img", "<script", "<link", "url(", "\x1b", "ZgotmplZ")
}

func TestEveryReportWarnsOfAPathThatNoResponseHad(t *testing.T) {
	s := sessionOf("a:P b:P")
	s.Conversations[0].Turns[0].MarkAbsent("response.tool_calls", "calls")
	formats := []string{"json", "junit", "markdown", "html"}
	for _, format := range formats {
		wantNotIn(t, exportOf(t, format, s, report.ExportOptions{}), "no response of bot had calls")
	}
	s.Conversations[1].Turns[0].MarkAbsent("response.tool_calls", "calls")
	for _, format := range formats {
		wantIn(t, exportOf(t, format, s, report.ExportOptions{}), "no response of bot had calls")
	}
}
