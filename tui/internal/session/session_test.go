package session_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func openClinic(t *testing.T) *tuitest.UI {
	w := tuitest.New(t)
	return w.Open(routes.Session{Session: w.Play(w.Clinic())})
}

func TestFrames(t *testing.T) {
	w := tuitest.New(t)
	ui := w.Open(routes.Session{Session: w.Import(w.Steady("first", w.Clinic()))})
	ui.Golden("failure").Sweep()
	ui.Press("d", "e", "enter").Golden("diff").Sweep()
	ui.Press("/").Sweep().Press("esc", "f").Sweep().Press("esc", "?").Golden("help").Sweep()
}

func TestItOpensOnTheFirstFailureAndLeadsOn(t *testing.T) {
	openClinic(t).See("▌✗ book", "book · turn 2 of 3", "10 AM → (missing)", "12/12", "✓ 8", "✗ 4",
		"4 of 12 failed.", "t triage", "c compare")
}

func TestARunEndsOnItsFirstFailureUnlessTheUserHasMoved(t *testing.T) {
	for _, moved := range []bool{false, true} {
		w, release := tuitest.New(t), make(chan struct{})
		bot := w.Bot("bot", func([]string) tuitest.Answer { <-release; return tuitest.Answer{Text: "yes"} })
		ui := w.Open(routes.Session{Run: w.Start(w.Suite(fmt.Sprintf(`{targets: [%s], scripts: [
  {id: sound, interactions: [{user_message: a, checks: [{type: contains, value: "yes"}]}]},
  {id: broken, interactions: [{user_message: b, checks: [{type: contains, value: never}]}]}]}`, bot)))}).See("sound · turn 1")
		want := "▌✗ broken"
		if moved {
			want = "▌✓ sound"
			ui.Press("g")
		}
		close(release)
		ui.See("1 of 2 failed.", want)
	}
}

func TestAmongManyTargetsTheSelectedOneIsCompared(t *testing.T) {
	w := tuitest.New(t)
	var bots []string
	for i, reply := range []string{"yes", "yes", "no"} {
		bots = append(bots, w.Bot(fmt.Sprint("m", i+1), func([]string) tuitest.Answer { return tuitest.Answer{Text: reply} }))
	}
	ui := w.Open(routes.Session{Session: w.Play(w.Suite(fmt.Sprintf(`{targets: [%s], scripts: [{id: a-long-name-that-has-no-room-in-the-title-of-a-pane,
  interactions: [{user_message: a, checks: [{type: contains, value: "yes"}]}]}]}`, strings.Join(bots, ","))))})
	ui.Resize(80, 24).See("of-a-pane · turn 1 of 1")
	ui.Press("c").See("m1 → m3", "Broke (1)").Press("esc", "t", "c").See("m1 → m3", "Broke (1)")
}

func TestNextFailureSkipsRepeatsAndGoesRound(t *testing.T) {
	ui := openClinic(t)
	ui.Press("g", "n").See("book · turn 2 of 3", "▸v2", "10 AM → (missing)", "+ room")
	ui.Press("n").See("price · turn 1 of 1", "90 euros")
	ui.Press("n").See("book · turn 2 of 3")
	ui.Press("N").See("price · turn 1 of 1")
}

func TestKeysTypedAheadActOnWhatTheySelected(t *testing.T) {
	openClinic(t).Type("gnni").See("price · v2 · attempt 1 · turn 1").
		Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("b"), Alt: true}).See("Scoreboard")
}

func TestDiffAgainstTheReferenceThenTheOtherColumn(t *testing.T) {
	ui := openClinic(t).Press("G", "d").See("A visit costs [-40-]{+90+} euros.", "diff: reference")
	ui.Press("d").See("[-40-]{+90+}", "diff: first column")
	ui.Press("d").Lacks("{+90+}", "diff:")
}

func TestFiltersSearchAndSort(t *testing.T) {
	ui := openClinic(t)
	for _, c := range []struct{ query, want string }{
		{"status:failed", "book price"}, {"status:failed target:v1", ""}, {"tag:smoke", "greet"}, {"check:time", "book"},
		{"is:split", ""}, {"90 EUROS", "price"}, {"90 euros target:v1", ""}, {"welcome status:failed", "book"}, {"books a", "book"},
	} {
		ui.Press("/").Type(c.query).Press("enter")
		if got := listed(ui); got != c.want {
			t.Errorf("%s lists %q, want %q", c.query, got, c.want)
		}
		ui.Press("esc")
	}
	ui.Press("/").Type("welcome").Press("enter").See("book · turn 3 of 3", "1 of 3 scripts").Press("esc")
	ui.Press("/").Type("nowhere").Press("enter").See("No script matches.").Press("i").See("No script is selected.").Sweep().Press("esc")
	ui.Press("/").Type("status:red").Press("enter").See(`"red" is not a status`).Press("esc")
	ui.Press("f", "j", "enter").See("/ status:failed", "2 of 3 scripts").Press("esc")
	if got := listed(ui.Press("o").See("Worst first")); !strings.HasSuffix(got, "greet") {
		t.Errorf("worst first is %q", got)
	}
}

// listed names the scripts in the list, in order.
func listed(ui *tuitest.UI) string {
	var names []string
	for line := range strings.Lines(ui.Frame()) {
		if words := strings.Fields(strings.TrimLeft(line, "│▌")); len(words) > 1 && strings.Contains("✓✗~!·", words[0]) && line[0] != ' ' {
			names = append(names, words[1])
		}
	}
	return strings.Join(names, " ")
}

func TestColumnsAreTargetsOrAttempts(t *testing.T) {
	ui := openClinic(t).Press(".").See("attempt 2/2")
	ui.Press("v").See("turn 2 of 3 · v2", "attempt 1", "▸attempt 2")
	ui.Press(".").See("turn 2 of 3 · v1").Lacks("(missing)")
	ui.Press("v", "V", "space", "enter").See("(missing)").Lacks("✓ v1")
	ui.Press("V", "space", "enter", "enter").Resize(40, 24).See("column 2 of 2").Press("left").See("column 1 of 2").Lacks("(missing)")
}

func TestMouseSelectsAndScrolls(t *testing.T) {
	ui := openClinic(t).Press("g").Mouse(tea.MouseButtonLeft, "book").See("book · turn 2 of 3")
	ui.Mouse(tea.MouseButtonLeft, "You are welcome.").See("book · turn 3 of 3", "▸v1")
	ui.Mouse(tea.MouseButtonWheelDown, "greet").See("price · turn 1")
}

func TestEscapeBacksOutAndQLeaves(t *testing.T) {
	ui := openClinic(t).Press("/").Type("quid").See("quid").Press("esc", "z").Lacks("Scripts")
	ui.Press("esc").See("Scripts").Press("esc").See("Sessions").Press("esc")
	if ui.Exit != nil {
		t.Fatalf("left by %v", ui.Exit)
	}
	if ui.Press("q"); ui.Exit != (tea.QuitMsg{}) {
		t.Errorf("q gave %v", ui.Exit)
	}
	if ui.Press("ctrl+c"); ui.Exit != (tea.InterruptMsg{}) {
		t.Errorf("ctrl+c gave %v", ui.Exit)
	}
}

func oneReply(w *tuitest.World, reply string) *tuitest.UI {
	bot := w.Bot("bot", func([]string) tuitest.Answer { return tuitest.Answer{Text: reply} })
	suite := w.Suite(fmt.Sprintf(`{name: "a\e[2J", targets: [%s], judges: [], checks: [{type: min_length, value: 1}],
  scripts: [{id: "確認\e[H", interactions: [{user_message: "go\a"}]}]}`, bot))
	return w.Open(routes.Session{Session: w.Play(suite)})
}

func TestRepliesCannotControlTheTerminal(t *testing.T) {
	ui := oneReply(tuitest.New(t), "one\rtwo\u001b[2J 確認済み 👩🏽‍🔬 ok\n```go\n\tx := 1\n```")
	ui.See("one␍two␛[2J 確認済み 👩🏽‍🔬 ok", "    x := 1").Sweep().Press("i").Sweep().Press("j").Sweep().Press("esc", "b").Sweep().Press("esc", "esc").Sweep()
}

func TestTheEndOfALongReplyStaysReachable(t *testing.T) {
	ui := oneReply(tuitest.New(t), strings.Repeat("x", 3996)+" FIN").Resize(80, 24).Press("enter").See("more lines (space)").Press("space").Lacks("FIN")
	for range 20 {
		ui.Press("down")
	}
	ui.See("FIN").Resize(12, 2).Resize(80, 24).Press("G").See("FIN")
	oneReply(tuitest.New(t), strings.Repeat("many words ", 100_000)+"FIN").Press("enter", "space", "G").See("FIN").Press("g").See("1 user go")
}

func TestAUUIDGivesWayToTheDescription(t *testing.T) {
	w := tuitest.New(t)
	suite := w.Suite(`scripts: [{id: 17493ae2-5e22-5836-bec9-ce34e8c2dc36, description: Rent, interactions: [{user_message: a, agent_reply: b, reference_reply: b}]}]`)
	w.Open(routes.Session{Session: w.Play(suite)}).See("✓ 17493ae2 Rent")
}

func TestLabelsKnownFailuresAndConfirmingAttemptsAreMarked(t *testing.T) {
	w := tuitest.New(t)
	session := w.Steady("marked", w.Clinic())
	confirming := session.Conversations[len(session.Conversations)-1]
	confirming.Attempt, confirming.Confirming = 3, true
	session.Conversations = append(session.Conversations, confirming)
	book := eval.Key{Script: "book", Target: "v2", Attempt: 1}
	marks := []eval.Known{{Suite: "clinic", Script: "price", Target: "v2", Signature: "another cause", Note: "stale"}}
	for _, group := range report.Triage(&session, nil).Groups {
		if group.Conversations[0].Key == book {
			marks = append(marks, group.Marks("clinic", "ticket 12", w.Now())...)
		}
	}
	if err := w.Store.MarkKnown(marks...); err != nil {
		t.Fatal(err)
	}
	if err := w.Store.SetLabel(eval.Label{TurnRef: eval.TurnRef{Session: "marked", Key: book, Turn: 2}, Score: 1, Note: "fine"}); err != nil {
		t.Fatal(err)
	}
	ui := w.Open(routes.Session{Session: w.Import(session), At: book, Turn: new(2)})
	ui.See("turn 2 of 3", "known: ticket 12", "✗✗k", "✗✗+", "◆ label", "good fine", "✗ offline", "12/12")
	ui.Press("n").See("price ·").Lacks("stale").Press(",").See("confirming attempt", "attempt 3/3")
}

// idleAgent shows its tool calls, and makes none.
func idleAgent(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		fmt.Fprint(out, `{"text": "done", "calls": []}`)
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf(`{name: bot, url: %q, body: {m: "{{user_message}}"}, response: {agent_reply: text, tool_calls: calls}}`, server.URL)
}

func TestScoresOfTheWholeConversationAreAFailureToFind(t *testing.T) {
	w := tuitest.New(t)
	bot := idleAgent(t)
	suite := w.Suite(fmt.Sprintf(`{targets: [%s], scripts: [{id: tools, conversation_checks: [{type: tools_in_order, tools: [book]}],
  interactions: [{user_message: go, reference_reply: done}]}]}`, bot))
	ui := w.Open(routes.Session{Session: w.Play(suite)}).See("▎       The whole conversation", "✗ tools_in_order")
	ui.Press("a").See("There is no reply here").Press("i").See("Conversation", "✗ tools_in_order")
}

func TestTheWholeConversationCanBeOpenedSearchedAndLeft(t *testing.T) {
	w := tuitest.New(t)
	bot := idleAgent(t)
	session := w.Play(w.Suite(fmt.Sprintf(`{targets: [%s], scripts: [{id: tools, conversation_checks: [{type: tools_in_order, tools: [reserve]}],
  interactions: [{user_message: go, reference_reply: done}, {user_message: again, reference_reply: 40 euros}]}]}`, bot)))
	ui := w.Open(routes.Session{Session: session, At: eval.Key{Script: "tools", Target: "bot", Attempt: 1}, Turn: new(eval.WholeConversation)})
	ui.See("▎       The whole conversation").Lacks("tools · turn").Press("N").See("turn 2 of 2").Press("n").See("▎       The whole conversation")
	w.Open(routes.Session{Session: session}).See("turn 2 of 2").Press("/").Type("reserve").Press("enter").See("▎       The whole conversation")
}

func TestSixTargetsLeaveRoomForSeveralColumns(t *testing.T) {
	w := tuitest.New(t)
	var targets []string
	for _, name := range []string{"small+terse", "small+warm", "medium+terse", "medium+warm", "large+terse", "large+warm"} {
		targets = append(targets, w.Bot("acme-model-"+name, func([]string) tuitest.Answer { return tuitest.Answer{Text: "I am " + name} }))
	}
	suite := w.Suite(`{attempts: 3, targets: [` + strings.Join(targets, ", ") + `], scripts: [{id: who, interactions: [{user_message: hi, checks: [{type: contains, value: terse}]}]}]}`)
	ui := w.Open(routes.Session{Session: w.Play(suite)}).Resize(80, 24)
	ui.See("123456", "✓✗✓✗✓✗", "…small+terse", "▸…small+warm", "I am small+terse", "I am small+warm")
	ui.Press("enter").See("I am small+terse", "I am small+warm", "I am medium+terse")
}

func TestHelpLeadsToThePaletteOfTheScreenBeneath(t *testing.T) {
	ui := oneReply(tuitest.New(t), "hello").Press("?").See("run the whole suite again").Lacks("minimize")
	ui.Press(":").Type("minimize").See("find the fewest turns")
}
