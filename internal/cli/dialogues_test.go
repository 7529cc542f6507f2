package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"testing"

	"audition/engine/eval"
	"audition/internal/corpus"
)

const dialoguesWorkflow = `
process: {project_name: dialogues, workflow_type: SIMULATOR, evaluation_params: {attempts: 1, batch_size: 10}}
evaluation: {evaluators: [JUDGE, REFERENCE], providers: [openai]}
reference_data: {path: %q}
endpoint:
  name: replay
  base_url: %s
  path: /chat
  method: POST
  request_schema:
    - {field_path: text, value: message_text, value_type: dynamic}
    - {field_path: session, value: conversation_id, value_type: dynamic}
  response_mapping:
    - {field_path: text, extract_as: agent_reply}
    - {field_path: slots, extract_as: generated_metadata}
`

func TestRealDialoguesFailOnExactlyThePlantedTurns(t *testing.T) {
	path := corpus.Path(t, "dialogues.json")
	var file struct{ Scripts []eval.Script }
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	replies, planted := plantFaults(file.Scripts)
	var mu sync.Mutex
	left := map[string][]botReply{}
	bot := serveBot(t, func(_ *http.Request, turn botTurn) botReply {
		mu.Lock()
		defer mu.Unlock()
		if left[turn.Session] == nil {
			left[turn.Session] = replies[turn.Text]
		}
		reply := left[turn.Session][0]
		left[turn.Session] = left[turn.Session][1:]
		return reply
	})
	p := newProject(t)
	p.write("workflow.yaml", fmt.Sprintf(dialoguesWorkflow, path, bot))

	session := p.start("run", "workflow.yaml", "--judge", "offline", "--json").exits(1).session()
	var failed []string
	for _, c := range session.Conversations {
		for i, turn := range c.Turns {
			if turn.Status != eval.Passed {
				failed = append(failed, fmt.Sprint(c.Script, " ", i, " ", turn.Status))
			}
		}
	}
	if session.Summary.Total != 100 || len(planted) < 10 || !slices.Equal(failed, planted) {
		t.Errorf("of %d conversations\n failed: %v\nplanted: %v", session.Summary.Total, failed, planted)
	}
	if stored := p.start("show", session.ID, "--json").exits(0).session(); !reflect.DeepEqual(stored, session) {
		t.Error("the session reopens differently")
	}
}

// plantFaults gives each dialogue's replies by its first message, with one fault in every seventh dialogue.
func plantFaults(scripts []eval.Script) (replies map[string][]botReply, planted []string) {
	number := regexp.MustCompile(`\d+`)
	faults := []func(*botReply) bool{
		func(r *botReply) bool {
			at := number.FindStringIndex(r.Text)
			if at != nil {
				r.Text = r.Text[:at[0]] + "977" + r.Text[at[1]:]
			}
			return at != nil
		},
		func(r *botReply) bool {
			fields := slices.Sorted(maps.Keys(r.Slots))
			if len(fields) > 0 {
				delete(r.Slots, fields[0])
			}
			return len(fields) > 0
		},
		func(r *botReply) bool { r.Text = ""; return true },
	}
	replies = map[string][]botReply{}
	for s, script := range scripts {
		opening, due := script.Interactions[0].UserMessage, s%7 == 0
		for i, turn := range script.Interactions {
			reply := botReply{Text: *turn.ReferenceReply, Slots: maps.Clone(turn.ReferenceMetadata)}
			if due && faults[s%len(faults)](&reply) {
				planted, due = append(planted, fmt.Sprint(script.ID, " ", i, " failed")), false
			}
			replies[opening] = append(replies[opening], reply)
		}
	}
	return replies, planted
}
