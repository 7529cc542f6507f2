package play

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/engine/report"
	"audition/engine/suite"
	"audition/internal/mock"
)

const (
	suiteKey   = "sk-live/a1+b2=c3"
	ambientKey = "sk-ambient-0011223344"
)

// sayable are the values that generated bots and scripts use. The first four are also set as cookies.
var sayable = []string{
	"Amsterdam", "Rotterdam", "tok-7f3a9c01", "tok-5e2b8d02", suiteKey, url.QueryEscape(suiteKey), ambientKey, "${SHOP_KEY}", "nine",
}

// world is a generated bot, its scripts, and a judge that passes a reply equal to its reference.
type world struct {
	scripts           []eval.Script
	rules             eval.Rules
	bot, envFile      string
	noCookies, outage atomic.Bool
}

var judgedTexts = regexp.MustCompile(`(?s)<reference-\w+>\n(.*?)\n</.*<reply-\w+>\n(.*?)\n</`)

func newWorld(t *testing.T, seed uint64) *world {
	random, w := rand.New(rand.NewPCG(seed, 3)), &world{envFile: filepath.Join(t.TempDir(), ".env")}
	playtest.Want(t, "error", os.WriteFile(w.envFile, []byte("OTHER_TOKEN="+ambientKey), 0o600), nil)
	bot := httptest.NewServer(http.HandlerFunc(w.serve))
	t.Cleanup(bot.Close)
	w.bot, w.rules = bot.URL, judgedBy(mock.New(t, w.judge))
	if seed%3 == 0 {
		w.rules.Judges = []eval.Model{{Name: eval.Offline, Provider: eval.Offline}}
	}
	for s := range 6 {
		script := eval.Script{ID: fmt.Sprint("s", s), ConversationChecks: randomChecks(random)}
		for range 1 + random.IntN(3) {
			script.Interactions = append(script.Interactions, randomTurn(random))
		}
		w.scripts = append(w.scripts, script)
	}
	return w
}

func randomTurn(random *rand.Rand) eval.Interaction {
	text, other, cookie := random.IntN(len(sayable)), random.IntN(len(sayable)), random.IntN(4)
	if text < 4 && random.IntN(4) > 0 {
		cookie = text
	}
	turn := eval.Interaction{UserMessage: fmt.Sprint(text, other, cookie), Checks: randomChecks(random)}
	// A model cannot tell apart the spellings of one secret, so references use none but the plain one.
	expected := []int{text, text, random.IntN(len(sayable))}[random.IntN(3)]
	if text != 5 && text != 7 && expected != 5 && expected != 7 && random.IntN(3) > 0 {
		turn.ReferenceReply = new("It goes to " + sayable[expected])
	}
	if random.IntN(3) == 0 {
		turn.ReferenceMetadata = eval.Object{"to": sayable[[]int{other, expected}[random.IntN(2)]]}
	}
	return turn
}

func randomChecks(random *rand.Rand) []eval.CheckSpec {
	value := sayable[random.IntN(len(sayable))]
	all := []eval.CheckSpec{
		{Type: "regex", Pattern: `sk-\w+`, Negate: true},
		{Type: "regex", Pattern: `tok-\d`},
		{Type: "contains", Value: quoted(value)},
		{Type: "tool_call", Tool: "ship", Arguments: eval.Object{"to": value}},
		{Type: "regex", Name: "result", Pattern: `(sk|tok)-`, DataPath: new("tool_calls[0].result"), Negate: true},
		{Type: "queued", Custom: eval.CheckFunc(func(_ context.Context, s eval.Sample) ([]eval.Score, error) {
			return []eval.Score{eval.Verdict("", !strings.Contains(s.Reply.Text, "-"), "")}, nil
		})},
	}
	return []eval.CheckSpec{all[random.IntN(len(all))], all[random.IntN(len(all))]}
}

func (w *world) serve(response http.ResponseWriter, r *http.Request) {
	var text, other, cookie int
	_, _ = fmt.Sscan(r.FormValue("say"), &text, &other, &cookie)
	if !w.noCookies.Load() {
		http.SetCookie(response, &http.Cookie{Name: "city", Value: sayable[cookie]})
	}
	to := map[string]string{"to": sayable[other]}
	_ = json.NewEncoder(response).Encode(map[string]any{
		"text": "It goes to " + sayable[text], "fields": to, "calls": []any{map[string]any{"name": "ship", "arguments": to, "result": sayable[other]}},
	})
}

func (w *world) judge(call mock.Call) mock.Answer {
	if w.outage.Load() {
		return mock.Answer{Status: 500}
	}
	if texts := judgedTexts.FindStringSubmatch(call.Prompt()); texts[1] == texts[2] {
		return mock.Answer{Text: goodVerdict}
	}
	return mock.Answer{Text: `{"justification": "Another place.", "score": 0}`}
}

// suite has the key in a header, and another beside it in .env. An empty key leaves both unknown.
func (w *world) suite(key string) eval.Suite {
	s := playtest.Suite(nil, w.scripts, w.rules)
	s.Targets[0] = eval.TargetSpec{Name: "bot", HTTP: &eval.HTTPSpec{
		URL: w.bot + "/?say={{user_message}}", Headers: map[string]string{"X-Shop": "${SHOP_KEY?}"},
		Response: eval.ResponseSpec{AgentReply: "text", GeneratedMetadata: "fields", ToolCalls: "calls"},
	}}
	if key != "" {
		s.Env = func(name string) (string, bool) { return key, name == "SHOP_KEY" }
		s.Origin.EnvFiles = []string{w.envFile}
	}
	return s
}

// asStored takes conversations through JSON, as the store does.
func asStored(t *testing.T, conversations []eval.Conversation) (stored []eval.Conversation) {
	t.Helper()
	text, err := json.Marshal(conversations)
	playtest.Want(t, "error", err, nil)
	for _, secret := range []string{"a1+b2", "a1%2Bb2", ambientKey} {
		playtest.Want(t, secret+" is stored", strings.Contains(string(text), secret), false)
	}
	playtest.Want(t, "error", json.Unmarshal(text, &stored), nil)
	return stored
}

func verdicts(conversations []eval.Conversation) (lines []string) {
	for _, c := range conversations {
		lines = append(lines, fmt.Sprint(c.Script, " ", c.Status))
		for turn, score := range c.AllScores() {
			lines = append(lines, fmt.Sprint(c.Script, " ", turn, " ", score.Name, " ", score.Status))
		}
	}
	return lines
}

func TestOurOwnHandlingNeverChangesAVerdict(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(9) {
		w := newWorld(t, seed)
		whole := w.suite(suiteKey)
		var mu sync.Mutex
		var snapshots []eval.Conversation
		var kept collector
		playtest.Want(t, "error", newEngine(t, whole, Options{}).Run(t.Context(), eval.RecorderFunc(func(c eval.Conversation) error {
			mu.Lock()
			defer mu.Unlock()
			snapshots = append(snapshots, c)
			return kept.Record(c)
		})), nil)
		stored := asStored(t, kept.session(&whole).Conversations)
		plain := verdicts(stored)
		same := func(how string, conversations []eval.Conversation) {
			t.Helper()
			got := verdicts(conversations)
			for i, line := range plain {
				if i >= len(got) || got[i] != line {
					t.Errorf("seed %d, %s: line %d should be %q in %q", seed, how, i, line, got)
					return
				}
			}
		}
		for _, line := range plain {
			seen[line[strings.LastIndexByte(line, ' ')+1:]]++
		}

		w.noCookies.Store(true)
		same("without secrets", mustRun(t, w.suite("")).Conversations)
		w.noCookies.Store(false)

		var disk collector
		for i, snapshot := range snapshots {
			if disk.keep(snapshot); i%8 == int(seed%8) {
				same("killed and resumed", resumed(t, whole, asStored(t, disk.session(&whole).Conversations)).Conversations)
			}
		}

		w.outage.Store(true)
		unjudged := asStored(t, mustRun(t, whole).Conversations)
		w.outage.Store(false)
		same("resumed after an outage", resumed(t, whole, unjudged).Conversations)
		same("rescored after an outage", rescored(t, whole, unjudged, false).Conversations)

		for _, key := range []string{suiteKey, "", "another-key-since"} {
			for _, fresh := range []bool{false, true} {
				again := rescored(t, w.suite(key), stored, fresh).Conversations
				same(fmt.Sprintf("rescored with the key %q, fresh %v", key, fresh), again)
				if !fresh && key == "" {
					same("rescored twice", rescored(t, whole, again, false).Conversations)
				}
			}
		}
		same("merged", runInShards(t, whole))
	}
	if seen["passed"] < 100 || seen["failed"] < 100 {
		t.Errorf("the generated suites should both pass and fail, but gave %v", seen)
	}
}

func runInShards(t *testing.T, whole eval.Suite) []eval.Conversation {
	var parts []*eval.Session
	for index := range 2 {
		shard, err := suite.Shard(whole, index+1, 2)
		playtest.Want(t, "error", err, nil)
		part := mustRun(t, shard)
		part.Conversations = asStored(t, part.Conversations)
		parts = append(parts, &part)
	}
	merged, err := report.Merge(parts)
	playtest.Want(t, "error", err, nil)
	return merged.Conversations
}
