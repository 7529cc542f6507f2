package suite_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"audition/engine/eval"
	"audition/engine/suite"
)

// scriptFile is a file that is edited, and loaded again as a run would.
type scriptFile struct {
	t    *testing.T
	path string
}

func newScriptFile(t *testing.T, name, text string) scriptFile {
	f := scriptFile{t, filepath.Join(t.TempDir(), name)}
	f.write(text)
	return f
}

func (f scriptFile) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f scriptFile) write(text string) { f.must(os.WriteFile(f.path, []byte(text), 0o640)) }

func (f scriptFile) text() string {
	data, err := os.ReadFile(f.path)
	f.must(err)
	return string(data)
}

func (f scriptFile) scripts() []eval.Script {
	f.t.Helper()
	loaded, _, err := suite.Load(f.t.Context(), []string{f.path}, suite.Options{Judges: []string{"openai/judge"}})
	if err != nil {
		f.t.Fatalf("%v\n%s", err, f.text())
	}
	return loaded.Scripts
}

func (f scriptFile) apply(edit suite.Edit, err error) suite.Edit {
	f.t.Helper()
	f.must(err)
	f.must(edit.Apply())
	return edit
}

func refused(t *testing.T, err error, why string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want a refusal with %q", err, why)
	}
}

const editedSuite = `# The clinic.
targets: [{name: bot, url: "http://127.0.0.1:1/chat", body: {text: "{{user_message}}"}}]
scripts:
  - id: book
    interactions:
      - user_message: Hi
        reference_reply: OLD   # agreed with the desk
      - {user_message: Monday, reference_reply: Fine, reference_metadata: {time: 9, day: Mon}}

# The end.
`

const editedWorkflow = `process: {project_name: p, workflow_type: SIMULATOR}
evaluation: {evaluators: [JUDGE], providers: [openai]}
endpoint:
  base_url: http://127.0.0.1:1
  default_request_payload_template: {prompt: "${user_message}"}
  default_response_payload_template: {agent_reply: "${reply}"}
  api_key: canary-key-4711
reference_data:
  data:
    scripts:
    - interactions: [{user_message: Hi, reference_reply: OLD}]
`

func editableFiles() map[string]string {
	const turn = `{"user_message": "Hi", "agent_reply": "x", "reference_reply": "OLD"}`
	return map[string]string{
		"suite.yaml":    editedSuite,
		"windows.yaml":  "\ufeff" + strings.ReplaceAll(editedSuite, "\n", "\r\n"),
		"workflow.yaml": editedWorkflow,
		"scripts.json":  "{\n\t\"scripts\": [\n\t\t{\n\t\t\t\"interactions\": [" + turn + "]\n\t\t}\n\t]\n}\n",
		"list.json":     `[{"interactions": [` + turn + `]}]`,
		"batch.json":    `{"test_batch": {"description": "d", "interactions": [` + turn + `]}}`,
		"single.yaml":   "interactions:\n  user_message: Hi\n  agent_reply: x\n  reference_reply: OLD\n",
	}
}

func TestAcceptingChangesOnlyTheReference(t *testing.T) {
	for name, text := range editableFiles() {
		f := newScriptFile(t, name, text)
		edit := f.apply(suite.AcceptReply(f.scripts()[0], 1, new("NEW"), nil, nil))
		if want := strings.Replace(text, "OLD", "NEW", 1); f.text() != want {
			t.Errorf("%s is\n%s\nwant\n%s", name, f.text(), want)
		}
		if diff := edit.Diff(); !strings.Contains(diff, "NEW") || strings.Contains(diff, "canary") {
			t.Errorf("the diff of %s is\n%s", name, diff)
		}
	}
}

func TestTheDiffNamesTheLinesOfTheFile(t *testing.T) {
	f := newScriptFile(t, "suite.yaml", editedSuite)
	edit, err := suite.AcceptReply(f.scripts()[0], 2, nil, eval.Object{"time": json.Number("10"), "day": "Mon"}, nil)
	f.must(err)
	const want = `@@ -5,4 +5,4 @@
     interactions:
       - user_message: Hi
         reference_reply: OLD   # agreed with the desk
-      - {user_message: Monday, reference_reply: Fine, reference_metadata: {time: 9, day: Mon}}
+      - {user_message: Monday, reference_reply: Fine, reference_metadata: {time: 10, day: Mon}}
`
	if !strings.HasSuffix(edit.Diff(), want) || f.text() != editedSuite {
		t.Errorf("the diff is\n%s\nand the file\n%s", edit.Diff(), f.text())
	}
}

func TestAnyReplyComesBackFromTheFile(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"word", " ", "\n", "\r\n", "#", ": ", `"`, "'", "${HOME}", "{{user_message}}", "null", "12", "予約 🙂", "\x1b"}
	for name, text := range editableFiles() {
		f := newScriptFile(t, name, text)
		for range 25 {
			reply := ""
			for range r.IntN(6) {
				reply += pieces[r.IntN(len(pieces))]
			}
			metadata := eval.Object{"id": json.Number("9100000000000000001"), fmt.Sprint("k", r.IntN(3)): map[string]any{"v": reply}}
			f.apply(suite.AcceptReply(f.scripts()[0], 1, &reply, metadata, nil))
			if turn := f.scripts()[0].Interactions[0]; *turn.ReferenceReply != reply || !reflect.DeepEqual(turn.ReferenceMetadata, metadata) {
				t.Fatalf("%q came back from %s as %q and %v", reply, name, *turn.ReferenceReply, turn.ReferenceMetadata)
			}
		}
	}
}

func TestAChangedFileIsRefused(t *testing.T) {
	f := newScriptFile(t, "suite.yaml", editedSuite)
	script := f.scripts()[0]
	shown, err := suite.AcceptReply(script, 1, new("NEW"), nil, nil)
	f.must(err)
	f.write(editedSuite + "# mine\n")
	refused(t, shown.Apply(), "changed since this edit was shown")
	_, err = suite.AcceptReply(script, 1, new("NEW"), nil, nil)
	refused(t, err, "changed since this script was read")
	if f.text() != editedSuite+"# mine\n" {
		t.Errorf("the file is now\n%s", f.text())
	}
}

func TestOurOwnEditsAreNoChange(t *testing.T) {
	f := newScriptFile(t, "suite.yaml", editedSuite)
	script, journal := f.scripts()[0], suite.Journal(filepath.Join(t.TempDir(), "data"))
	for i, reply := range []string{"one", "two", "three"} {
		edit, err := suite.AcceptReply(journal.Follow(script), i%2+1, &reply, nil, nil)
		f.must(err)
		f.must(journal.Apply(edit))
	}
	if turns := f.scripts()[0].Interactions; *turns[0].ReferenceReply != "three" || *turns[1].ReferenceReply != "two" {
		t.Errorf("the file is\n%s", f.text())
	}

	f.write(f.text() + "# mine\n")
	added, err := suite.AddScript(f.path, script)
	f.must(err)
	f.must(journal.Apply(added))
	_, err = suite.AcceptReply(journal.Follow(script), 1, new("four"), nil, nil)
	refused(t, err, "has changed")
}

func TestLinksAndModesSurvive(t *testing.T) {
	f := newScriptFile(t, "suite.yaml", editedSuite)
	link := scriptFile{t, filepath.Join(t.TempDir(), "link.yaml")}
	if err := os.Symlink(f.path, link.path); err != nil {
		t.Skip(err)
	}
	before, _ := os.Stat(f.path)
	f.apply(suite.AcceptReply(link.scripts()[0], 1, new("NEW"), nil, nil))
	after, _ := os.Stat(f.path)
	entries, _ := os.ReadDir(filepath.Dir(f.path))
	if to, _ := os.Readlink(link.path); to != f.path || after.Mode() != before.Mode() || len(entries) != 1 || !strings.Contains(f.text(), "NEW") {
		t.Errorf("link to %q, mode %v, %d files:\n%s", to, after.Mode(), len(entries), f.text())
	}
}

func TestWhatCannotBeAcceptedSaysWhy(t *testing.T) {
	shared := strings.NewReplacer("OLD", "&same OLD", "Fine", "*same ").Replace(editedSuite)
	script := newScriptFile(t, "suite.yaml", shared).scripts()[0]
	_, err := suite.AcceptReply(script, 1, new("NEW"), nil, nil)
	refused(t, err, "YAML anchor")
	_, err = suite.AcceptReply(script, 3, new("NEW"), nil, nil)
	refused(t, err, "turn 3 is not written")
	row := newScriptFile(t, "rows.csv", "input,output,expected\na,b,c\n").scripts()[0]
	_, err = suite.AcceptReply(row, 1, new("NEW"), nil, nil)
	refused(t, err, "cannot be edited")
}

func TestAMaskedSecretIsPointedOut(t *testing.T) {
	f := newScriptFile(t, "suite.yaml", editedSuite)
	edit, err := suite.AcceptReply(f.scripts()[0], 1, new("it is ${SHOP_KEY}"), eval.Object{"key": "${SHOP_KEY}"}, nil)
	if err != nil || len(edit.Warnings) != 1 || !strings.Contains(edit.Warnings[0], "${SHOP_KEY} may stand for a masked secret") {
		t.Errorf("got %q, %v", edit.Warnings, err)
	}
}

const richScript = `id: book
description: "All: of it"
tags: [a, b]
details: {source: kept}
messages: [{role: system, content: Be brief.}]
checks:
  - {type: contains, value: {source: 1}, negate: true, data_path: generated_metadata}
  - {type: all, checks: [{type: regex, pattern: '^\d+$'}, json_valid]}
  - {type: command, command: [check, "${NOT_A_VARIABLE}"], timeout: 5s}
  - {type: document, metrics: {name: TOKEN_BASED, total: {metric: number, tolerance: 0.5}}}
conversation_checks: [{criteria: It is polite.}]
interactions:
  - user_message: "two\nlines ${HOME}"
    reference_reply: ""
    reference_metadata: {id: 9100000000000000001, when: "10:30"}
    guardrail_flag: true
    request_payload: {user: [1, null]}
    contexts: [{id: d1, text: A text.}]
    agent_reply: Done.
    generated_metadata: {id: 2}
    generated_guardrail_flag: false
    tool_calls: [{name: book, arguments: {day: Mon}}]
    checks: [{type: levenshtein, threshold: 0.5}]
`

func TestAnAddedScriptIsReadBackAsItWas(t *testing.T) {
	script := newScriptFile(t, "rich.yaml", richScript).scripts()[0]
	files := editableFiles()
	delete(files, "batch.json")
	delete(files, "single.yaml")
	files["new.yaml"], files["new.json"], files["empty.yaml"] = "", "", ""
	for name, text := range files {
		f := newScriptFile(t, name, text)
		if strings.HasPrefix(name, "new") {
			f.path = filepath.Join(t.TempDir(), "folder", name)
		}
		edit := f.apply(suite.AddScript(f.path, script, script))
		scripts := f.scripts()
		first, second := scripts[len(scripts)-2], scripts[len(scripts)-1]
		if diff := cmp.Diff(script, first, cmpopts.IgnoreTypes(eval.Position{}, eval.Source{}), cmpopts.IgnoreFields(script, "ID")); diff != "" {
			t.Errorf("in %s:\n%s", name, diff)
		}
		if first.ID != edit.Script || strings.Contains(first.ID+second.ID, "#") || strings.Contains(edit.Diff(), "canary") {
			t.Errorf("in %s, the ids are %q and %q, and the diff\n%s", name, first.ID, second.ID, edit.Diff())
		}
		if strings.HasSuffix(name, "suite.yaml") && (strings.Contains(edit.Diff(), "\n-") || !strings.HasSuffix(f.text(), "\n\n# The end.\n")) {
			t.Errorf("more than an addition:\n%s", edit.Diff())
		}
	}
}

func TestAScriptGoesIntoTheFileThatASuiteNames(t *testing.T) {
	scripts := newScriptFile(t, "list.json", editableFiles()["list.json"])
	f := scriptFile{t, filepath.Join(filepath.Dir(scripts.path), "suite.yaml")}
	f.write("scripts: list.json\n")
	if edit := f.apply(suite.AddScript(f.path, f.scripts()[0])); edit.File != scripts.path || len(f.scripts()) != 2 {
		t.Errorf("%s was edited:\n%s", edit.File, scripts.text())
	}
}

func TestAFileWithoutAListOfScriptsIsLeftAlone(t *testing.T) {
	script := eval.Script{Interactions: []eval.Interaction{{UserMessage: "Hi"}}}
	for name, text := range map[string]string{
		"batch.json": editableFiles()["batch.json"], "rows.json": `[{"input": "a"}]`, "rows.csv": "input,output\na,b\n",
		"glob.yaml": "scripts: '*.json'\n", "broken.yaml": "scripts: [\n", "notes.txt": "", "words.yaml": "- milk\n- eggs\n",
	} {
		f := newScriptFile(t, name, text)
		_, err := suite.AddScript(f.path, script)
		refused(t, err, name)
	}
}

func TestFreezingKeepsExpectationsAndCriteria(t *testing.T) {
	opening := eval.Interaction{UserMessage: "Hi", RequestPayload: eval.Object{"user": "ann"}}
	script := eval.Script{ID: "book", Interactions: []eval.Interaction{opening}, Simulate: &eval.Simulation{Goal: "Book", Success: []string{"It is booked."}}}
	played := eval.Conversation{Turns: []eval.Turn{
		{UserMessage: "Hi", Answered: true, Reply: eval.Reply{Text: "Hello"}, Status: eval.Passed},
		{UserMessage: "Monday", Simulated: true, Answered: true, Reply: eval.Reply{Text: "No"}, Status: eval.Failed},
	}}
	want := eval.Script{
		ID: "book", Description: "Book", Interactions: []eval.Interaction{opening, {UserMessage: "Monday"}},
		ConversationChecks: []eval.CheckSpec{{Type: "criteria", Criteria: "It is booked."}},
	}
	if diff := cmp.Diff(want, suite.Freeze(script, played)); diff != "" {
		t.Error(diff)
	}

	script.Simulate.Success = nil
	want.ConversationChecks, want.Interactions[0].ReferenceReply = nil, new("Hello")
	if diff := cmp.Diff(want, suite.Freeze(script, played)); diff != "" {
		t.Errorf("with nothing else to check:\n%s", diff)
	}
}

func TestALabelBecomesAnExpectation(t *testing.T) {
	row := eval.Row{Input: "Price?", Output: "90", Expected: new("40"), History: []eval.Message{
		{Role: eval.RoleSystem, Content: "Be brief."}, {Role: eval.RoleUser, Content: "Hi"}, {Role: eval.RoleAssistant, Content: "Hello"},
	}}
	good := eval.Script{Messages: row.History[:1], Interactions: []eval.Interaction{{UserMessage: "Hi"}, {UserMessage: "Price?", ReferenceReply: new("90")}}}
	if diff := cmp.Diff(good, suite.FromLabel(row, eval.Label{Score: 0.5})); diff != "" {
		t.Error(diff)
	}
	bad := suite.FromLabel(row, eval.Label{Score: 0.25}).Interactions[1]
	if *bad.ReferenceReply != "40" || len(bad.Checks) != 1 || !bad.Checks[0].Negate || string(bad.Checks[0].Value) != `"90"` {
		t.Errorf("a bad reply gives %+v", bad)
	}
}
