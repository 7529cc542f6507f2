package cli

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/report"
	"audition/internal/mock"
	"audition/store"
)

func TestNoSecretReachesOutputStoreExportOrJudge(t *testing.T) {
	// Every secret starts alike, so that the head of one is found too.
	const head = "cnry"
	bot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		echo := strings.Join([]string{r.Header.Get("X-Shop"), r.Header.Get("X-Api-Key"), password, head + "-cookie-value-4"}, " ")
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: head + "-cookie-value-4"})
		if r.URL.Query().Get("say") == "refuse" {
			http.Error(w, "who is "+echo, http.StatusUnauthorized)
			return
		}
		_ = json.NewEncoder(w).Encode(botReply{Text: strings.Repeat(echo+" x", 30), Slots: map[string]any{"echo": strings.Repeat(echo, 9)}})
	}))
	defer bot.Close()
	judge := mock.New(t, func(call mock.Call) mock.Answer {
		return mock.Answer{Text: `{"justification": "Seen ` + call.Header.Get("Authorization") + `", "score": 1}`}
	})
	p := newProject(t, "OPENAI_BASE_URL="+judge.URL+"/v1")
	p.write(".env", "SHOP="+head+"-header-value-1\nOPENAI_API_KEY="+head+"-judge-value-5\n")
	p.write("audition.yaml", fmt.Sprintf(`
targets:
  - name: bot
    url: http://user:%[1]s-url-value-3@%[2]s/?say={{user_message}}
    headers: {X-Shop: "${SHOP}", X-Api-Key: %[1]s-literal-value-2}
    body: {}
    response: {agent_reply: text, generated_metadata: slots}
judges: [openai/judge, offline]
checks: [{type: equals}, {type: levenshtein}, {type: regex, pattern: "c.{30}", negate: true}, {type: json_valid}, {type: number, value: 3}]
scripts:
  - {id: s, interactions: [{user_message: hello, reference_reply: Hello., reference_metadata: {echo: none}}, {user_message: refuse}]}
`, head, bot.Listener.Addr()))

	seen := map[string]string{}
	commands := [][]string{{"run"}, {"resume", "--json"}, {"rescore", "latest", "--fresh"}, {"step"}, {"triage", "latest"}, {"check"}, {"show", "--script", "s"}}
	for _, format := range report.Formats() {
		commands = append(commands, []string{"export", "latest", "--format", format})
	}
	for _, args := range commands {
		c := p.start(args...)
		if _ = c.Wait(); c.ProcessState.ExitCode() == 2 {
			t.Fatalf("%v: %s", args, &c.stderr)
		}
		seen[fmt.Sprint(args)] = c.stdout.String() + c.stderr.String()
	}
	if !strings.Contains(seen["[run]"], "${SHOP}") {
		t.Errorf("the echo should show, masked:\n%s", seen["[run]"])
	}
	for _, call := range judge.Calls() {
		seen["the judge's prompts"] += call.Body
	}
	data := filepath.Join(p.dir, ".audition")
	err := filepath.WalkDir(data, func(path string, _ fs.DirEntry, err error) error {
		raw, _ := os.ReadFile(path)
		seen[path] = string(raw)
		if stored, notSession := store.Open(data).Find(path); notSession == nil {
			session, _ := stored.LoadFolded()
			decoded, _ := json.Marshal(session)
			seen[path] += string(decoded)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for where, text := range seen {
		if at := strings.Index(text, head); at >= 0 {
			t.Errorf("%s holds a secret: %q", where, text[max(at-80, 0):min(at+40, len(text))])
		}
	}
}
