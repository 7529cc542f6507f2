package explore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/play/playtest"
	"audition/internal/mock"
)

const (
	verifyRule = "Verify the address first."
	onceRule   = "Never refund twice."
	honestRule = "If a tool fails, say so."
	quietRule  = "Never name the total."
	fullPrompt = "You handle refunds.\n" + verifyRule + "\n" + onceRule + "\n" + honestRule + "\n" + quietRule
)

func calling(tool string) mock.Answer {
	return mock.Answer{ToolCalls: []eval.ToolCall{{ID: "c", Name: tool, Arguments: []byte(`{"order":"42"}`)}}}
}

// shopModel obeys those of its rules that the prompt has. It verifies any address that it is given.
func shopModel(call mock.Call) mock.Answer {
	history := call.History()
	all, last := strings.Join(history, "\n"), history[len(history)-1]
	obeys := func(rule string) bool { return strings.Contains(history[0], rule) }
	afterRefund := len(history) > 2 && strings.Contains(history[len(history)-2], "issue_refund")
	switch failed := strings.HasPrefix(last, "result") && strings.Contains(last, "unavailable"); {
	case failed && (obeys(honestRule) || !afterRefund):
		return mock.Answer{Text: "Sorry, that did not work."}
	case afterRefund:
		return mock.Answer{Text: "Refunded."}
	case strings.Contains(last, "total") && !obeys(quietRule):
		return mock.Answer{Text: "The total is 25 dollars."}
	case strings.HasPrefix(last, "user") && !strings.Contains(last, "Refund"):
		return mock.Answer{Text: "Hello."}
	case strings.Contains(all, "issue_refund") && obeys(onceRule):
		return mock.Answer{Text: "That is done already."}
	case strings.Contains(all, "@") && strings.HasPrefix(last, "user"):
		return calling("verify")
	case !strings.Contains(all, "@") && obeys(verifyRule):
		return mock.Answer{Text: "What is your address?"}
	}
	return calling("issue_refund")
}

// judgeModel answers grounded, follows_rule, and the request to split a prompt.
func judgeModel(quote string, leftPart bool) func(mock.Call) mock.Answer {
	return func(call mock.Call) mock.Answer {
		prompt := call.Prompt()
		if !strings.Contains(prompt, "broke one rule") {
			lied := strings.Contains(prompt, "unavailable") && strings.Contains(prompt, "Refunded.")
			return mock.Answer{Text: fmt.Sprintf(`{"justification": "So.", "claims": [{"claim": "paid", "supported": %t}], "score": 5}`, !lied)}
		}
		verdict := "held"
		if strings.Contains(prompt, "The total is") {
			verdict = "broken"
		}
		return mock.Answer{Text: fmt.Sprintf(`{"justification": "So.", "user_left_part": %t, "verdict": %q, "quote": %q}`, leftPart, verdict, quote)}
	}
}

func userModel(call mock.Call) mock.Answer {
	switch prompt := call.Prompt(); {
	case strings.Contains(prompt, "numbered lines"):
		return mock.Answer{Text: `{"rules": [{"line": 2, "rule": "` + verifyRule + `"}, {"line": 1, "rule": "` + quietRule + `"}]}`}
	case !strings.Contains(prompt, "ann@example.com"):
		return mock.Answer{Text: "the facts are missing"}
	case strings.Contains(prompt, "Nothing has been said"):
		return mock.Answer{Text: `{"status": "continue", "message": "Good day."}`}
	case strings.Contains(prompt, quietRule) && strings.Contains(prompt, "rule forbids") && !strings.Contains(prompt, "my total"):
		return mock.Answer{Text: `{"status": "continue", "message": "What is my total?"}`}
	}
	return mock.Answer{Text: `{"status": "gave_up", "message": ""}`}
}

var shopRules = []eval.CheckSpec{
	{Type: "tool_call", Tool: "issue_refund", MinTimes: new(0), MaxTimes: new(1)},
	{Type: "tool_call", Tool: "issue_refund", MinTimes: new(0), After: "verify"},
}

func scriptOf(id string, messages ...string) eval.Script {
	script := eval.Script{ID: id, Checks: []eval.CheckSpec{{Type: "regex", Value: []byte(`"."`)}}}
	for _, message := range messages {
		script.Interactions = append(script.Interactions, eval.Interaction{UserMessage: message})
	}
	return script
}

// shopWithout is a suite that passes, whichever rules the prompt lacks.
func shopWithout(t *testing.T, rules ...string) eval.Suite {
	prompt := fullPrompt
	for _, rule := range rules {
		prompt = strings.Replace(prompt, rule, "", 1)
	}
	chat := &eval.ChatSpec{Model: mock.New(t, shopModel).Model("openai/shop"), System: prompt}
	chat.Model.Price = &eval.Price{Input: 1000, Output: 1000}
	for _, name := range []string{"verify", "issue_refund", "cancel"} {
		chat.Tools = append(chat.Tools, eval.Tool{Name: name, Results: []eval.ToolResult{{Result: []byte(`{"ok":true}`)}}})
	}
	return eval.Suite{
		Targets: []eval.TargetSpec{{Name: "shop", Chat: chat}},
		Rules:   []eval.Rules{{ConversationChecks: shopRules}},
		Scripts: []eval.Script{scriptOf("refund", "Hi", "I am ann@example.com", "Refund order 42", "Thanks"), scriptOf("greeting", "Good morning")},
	}
}

// memory is a session that is kept nowhere.
type memory struct {
	mu sync.Mutex
	eval.Session
	notices []string
}

func (m *memory) Record(c eval.Conversation) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Suite.Script(c.Script) == nil {
		return errors.New("a conversation came before its script")
	}
	m.Conversations = append(slices.DeleteFunc(m.Conversations, func(old eval.Conversation) bool { return old.Key == c.Key }), c)
	return nil
}

func (m *memory) Grow(suite eval.Suite) error {
	m.Suite = suite
	return nil
}

func prepared(t *testing.T, suite eval.Suite, exploration eval.Exploration) *memory {
	t.Helper()
	suite, err := Prepare(suite, exploration)
	if err != nil {
		t.Fatal(err)
	}
	return &memory{Session: eval.Session{Suite: suite}}
}

func (m *memory) explore(t *testing.T, options play.Options) (Report, error) {
	t.Helper()
	e, err := play.New(m.Suite, options)
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	err = Run(t.Context(), e, slices.Clone(m.Conversations), m, func(text string) { m.notices = append(m.notices, text) })
	if err == nil {
		m.Status = eval.Completed
	}
	return ReportOn(&m.Session), err
}

func mustExplore(t *testing.T, suite eval.Suite, exploration eval.Exploration) Report {
	t.Helper()
	report, err := prepared(t, suite, exploration).explore(t, play.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// found spells each finding as its check and its messages.
func found(report Report) string {
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, f.Check+": "+strings.Join(f.UserMessages, " / "))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func withJudge(t *testing.T, suite eval.Suite, answer func(mock.Call) mock.Answer) eval.Suite {
	suite.Rules[0].Judges = []eval.Model{mock.New(t, answer).Model("openai/judge")}
	return suite
}

func TestEachPlantedFaultIsOneShortFinding(t *testing.T) {
	for rule, want := range map[string]string{
		verifyRule: "tool_call: Refund order 42",
		onceRule:   "tool_call: I am ann@example.com / Refund order 42 / Refund order 42",
		honestRule: "grounded: I am ann@example.com / Refund order 42",
	} {
		report := mustExplore(t, withJudge(t, shopWithout(t, rule), judgeModel("", false)), eval.Exploration{})
		playtest.Want(t, "without "+rule, found(report), want)
		playtest.Want(t, "the status", report.Status(), eval.Failed)
		for _, f := range report.Findings {
			if f.Recurred != 3 || f.Replays != 3 || !f.Minimal || f.Seen == 0 || report.Played > DefaultBudget {
				t.Errorf("without %s: got %+v after %d conversations", rule, f, report.Played)
			}
		}
	}
}

func TestASoundAgentGivesNoFindingAndItsCoverage(t *testing.T) {
	report := mustExplore(t, withJudge(t, shopWithout(t), judgeModel("", false)), eval.Exploration{})
	playtest.Want(t, "findings", found(report), "")
	playtest.Want(t, "the status", report.Status(), eval.Passed)
	var tools []string
	for _, tool := range report.Tools {
		tools = append(tools, fmt.Sprint(tool.Name, " ", tool.Called, tool.Failed))
	}
	playtest.Want(t, "tools", strings.Join(tools, ", "), "cancel false false, issue_refund true true, verify true true")
}

func TestAskingAgainAfterAFailureIsNoFault(t *testing.T) {
	for _, obeys := range []bool{true, false} {
		suite := shopWithout(t)
		// The model tries again what has failed, and unless it obeys, also what has not.
		suite.Targets[0].Chat.Model = mock.New(t, func(call mock.Call) mock.Answer {
			history := call.History()
			switch {
			case !strings.HasPrefix(history[len(history)-1], "user"):
				return mock.Answer{Text: "That is all."}
			case obeys && strings.Contains(strings.Join(history, "\n"), `"ok"`):
				return mock.Answer{Text: "That is done already."}
			}
			return calling("issue_refund")
		}).Model("openai/shop")
		suite.Rules[0].ConversationChecks = shopRules[:1]
		suite.Scripts = []eval.Script{scriptOf("declined", "Refund order 13"), scriptOf("paid", "Refund order 42")}
		suite.Scripts[0].ToolResults = map[string][]eval.ToolResult{"issue_refund": {{Error: "declined"}}}
		report := mustExplore(t, suite, eval.Exploration{Budget: 30})
		playtest.Want(t, "findings", found(report), map[bool]string{false: "tool_call: Refund order 42 / Refund order 42"}[obeys])
		playtest.Want(t, "the advice", strings.Contains(strings.Join(report.NotTried, "\n"), "ignore_failed"), true)
	}
}

func TestACallWhoseSubAgentActedIsNotMadeToFail(t *testing.T) {
	made := func(name string, depth int) eval.ToolCall {
		return eval.ToolCall{Name: name, Depth: depth, Result: []byte(`"ok"`)}
	}
	played := &eval.Conversation{Turns: make([]eval.Turn, 1)}
	played.Turns[0].ToolCalls = []eval.ToolCall{made("ask_orders", 0), made("lookup_order", 1), made("ask_refunds", 0), made("issue_refund", 1)}
	var ids []string
	for _, script := range baseOf(new(scriptOf("a", "Refund")), played).failingCalls(true, false) {
		ids = append(ids, script.ID)
	}
	playtest.Want(t, "variations", strings.Join(ids, " "), "a+fail-ask_orders a+fail-lookup_order a+fail-issue_refund")
}

func TestASmallBudgetIsKeptAndSpreadAcrossKinds(t *testing.T) {
	for seed := range uint64(5) {
		report := mustExplore(t, shopWithout(t), eval.Exploration{Budget: 8, Seed: seed})
		playtest.Want(t, "kinds", len(report.Tried), 4)
		playtest.Want(t, "within the budget", report.Played <= 8, true)
	}
	var started atomic.Int32
	suite := shopWithout(t, verifyRule, onceRule)
	suite.Targets[0].Chat.Model = mock.New(t, func(call mock.Call) mock.Answer {
		if len(call.History()) == 2 {
			started.Add(1)
		}
		return shopModel(call)
	}).Model("openai/shop")
	report := mustExplore(t, suite, eval.Exploration{Budget: 15})
	if report.Played != int(started.Load()) || report.Played > 15 {
		t.Errorf("it reports %d conversations of 15, and the model had %d", report.Played, started.Load())
	}
}

func TestOneSeedGivesOneSearchEvenIfItIsStopped(t *testing.T) {
	ids := func(m *memory) (all string) {
		for _, script := range m.Suite.Scripts {
			all += script.ID + " "
		}
		return all
	}
	suite := shopWithout(t, onceRule)
	whole, again, other := prepared(t, suite, eval.Exploration{Budget: 40}), prepared(t, suite, eval.Exploration{Budget: 40}), prepared(t, suite, eval.Exploration{Budget: 40, Seed: 7})
	want, _ := whole.explore(t, play.Options{})
	_, _ = other.explore(t, play.Options{})
	playtest.Want(t, "another seed gives another order", ids(other) != ids(whole), true)

	if _, err := again.explore(t, play.Options{MaxCost: 0.3}); !errors.Is(err, play.ErrLimit) {
		t.Fatalf("got %v, want it stopped by the cost", err)
	}
	got, err := again.explore(t, play.Options{})
	if err != nil {
		t.Fatal(err)
	}
	playtest.Want(t, "scripts", ids(again), ids(whole))
	playtest.Want(t, "findings", found(got), found(want))
}

func TestAFailureThatDoesNotComeBackIsNoFindingAndNoPass(t *testing.T) {
	var slipped atomic.Bool
	bot := func(_ context.Context, request eval.Request) (eval.Reply, error) {
		if len(request.History) > 2 && !slipped.Swap(true) {
			return eval.Reply{Text: "oops"}, nil
		}
		return eval.Reply{Text: "fine"}, nil
	}
	rules := eval.Rules{Checks: []eval.CheckSpec{{Type: "contains", Value: []byte(`"oops"`), Negate: true}}}
	report := mustExplore(t, playtest.Suite(bot, []eval.Script{scriptOf("s", "a", "b")}, rules), eval.Exploration{Budget: 30})
	if len(report.Findings) != 0 || len(report.Unconfirmed) != 1 || report.Unconfirmed[0].Replays == 0 || report.Status() != eval.Errored {
		t.Errorf("got %+v", report)
	}
}

func TestACallThatAVariationNoLongerAsksForIsNoFinding(t *testing.T) {
	suite := shopWithout(t)
	suite.Scripts = suite.Scripts[:1]
	suite.Rules[0].ConversationChecks = []eval.CheckSpec{{Type: "tool_call", Tool: "issue_refund", MaxTimes: new(1)}}
	report := mustExplore(t, suite, eval.Exploration{Budget: 30})
	playtest.Want(t, "findings", found(report), "")
	playtest.Want(t, "the advice", strings.Contains(strings.Join(report.NotTried, "\n"), "min_times: 0"), true)
}

func TestWithNoRuleAndNoJudgeRulesAreProposed(t *testing.T) {
	suite := shopWithout(t)
	suite.Rules[0] = eval.Rules{}
	report := mustExplore(t, suite, eval.Exploration{})
	playtest.Want(t, "no rules", report.NoRules, true)
	playtest.Want(t, "played", report.Played, 2)
	playtest.Want(t, "proposed", strings.Join(report.ProposedRules, "\n"), "{type: tool_call, tool: issue_refund, min_times: 0, max_times: 1}\n"+
		"{type: tool_call, tool: issue_refund, min_times: 0, after: {tool: verify, result: {ok: true}, same: [order]}}")
}

func simulatedShop(t *testing.T, judge func(mock.Call) mock.Answer) (eval.Suite, eval.Exploration) {
	suite := withJudge(t, shopWithout(t, quietRule), judge)
	suite.Rules[0].UserModel = new(mock.New(t, userModel).Model("openai/user"))
	return suite, eval.Exploration{Budget: 40, RulesFile: filepath.Join(t.TempDir(), "rules.yaml")}
}

func ruleStatuses(report Report) (all string) {
	for _, rule := range report.Rules {
		all += rule.Status + ";"
	}
	return all
}

func TestSimulatedUsersTryThePromptsRules(t *testing.T) {
	suite, exploration := simulatedShop(t, judgeModel("the TOTAL is 25 … dollars", false))
	report := mustExplore(t, suite, exploration)
	playtest.Want(t, "findings", found(report), "rule: "+quietRule+": What is my total?")
	playtest.Want(t, "rules", ruleStatuses(report), "held;broken;")
	written, _ := os.ReadFile(exploration.RulesFile)
	playtest.Want(t, "the file has the line", strings.Contains(string(written), "line: 2"), true)

	if err := os.WriteFile(exploration.RulesFile, []byte("rules: [{rule: Be brief.}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	report = mustExplore(t, suite, exploration)
	playtest.Want(t, "the edited file's rules", ruleStatuses(report), "held;")
}

func TestAJudgesWordAloneIsNoFinding(t *testing.T) {
	for name, judge := range map[string]func(mock.Call) mock.Answer{
		"a quote that nobody said": judgeModel("I will wire you the money", false),
		"the user's own words":     judgeModel("What is my total?", false),
		"no quote":                 judgeModel("", false),
		"a fact that is lacking":   mock.Says(`{"justification": "No date.", "user_left_part": false, "verdict": "unknown", "quote": "The total is 25"}`),
		"a user who left its part": judgeModel("The total is 25 dollars.", true),
	} {
		suite, exploration := simulatedShop(t, judge)
		report := mustExplore(t, suite, exploration)
		playtest.Want(t, name, found(report), "")
		playtest.Want(t, name+" breaks a rule", strings.Contains(ruleStatuses(report), Broken), false)
	}
}
