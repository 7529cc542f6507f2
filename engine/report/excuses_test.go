package report_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
)

// world is a suite and a steady bot. Turns and checks have identities that edits keep, which the gate never sees.
type world struct {
	turns           []worldTurn
	checks          []worldCheck
	judges, targets []string
	threshold       float64
	attempts        int
	// broken holds the turn and the check that fail; check 0 is the judge.
	broken map[[2]int]bool
}

type worldTurn struct{ id, message, reference int }

type worldCheck struct {
	id   int
	name string
}

func (t worldTurn) answer() string {
	return fmt.Sprintf("Desk %d opens at %d sharp.", t.id, 100+t.reference)
}

func (w world) Start(string) eval.Dialogue { return w }

func (w world) Send(_ context.Context, request eval.Request) (eval.Reply, error) {
	var id int
	_, err := fmt.Sscanf(request.Turn.UserMessage, "Desk %d", &id)
	reply, present := eval.Reply{Text: fmt.Sprintf("Desk %d opens at 7 sharp.", id)}, ""
	if i := slices.IndexFunc(w.turns, func(t worldTurn) bool { return t.id == id }); !w.broken[[2]int{id, 0}] {
		reply.Text = w.turns[i].answer()
	}
	for _, check := range w.checks {
		if !w.broken[[2]int{id, check.id}] {
			present += fmt.Sprintf("<%d>", check.id)
		}
	}
	reply.Metadata = eval.Object{"present": present}
	return reply, err
}

func (w world) run(t *testing.T) *eval.Session {
	t.Helper()
	rules, script := eval.Rules{Attempts: w.attempts, Threshold: &w.threshold}, eval.Script{ID: "a"}
	var s eval.Suite
	for _, name := range w.targets {
		s.Targets = append(s.Targets, eval.TargetSpec{Name: name, Custom: w})
	}
	for _, name := range w.judges {
		rules.Judges = append(rules.Judges, eval.Model{Name: name, Provider: eval.Offline})
	}
	for _, check := range w.checks {
		rules.Checks = append(rules.Checks, eval.CheckSpec{
			Type: "contains", Name: check.name, Value: fmt.Appendf(nil, `"<%d>"`, check.id), DataPath: new("generated_metadata.present"),
		})
	}
	for _, turn := range w.turns {
		script.Interactions = append(script.Interactions,
			eval.Interaction{UserMessage: fmt.Sprintf("Desk %d, wording %d?", turn.id, turn.message), ReferenceReply: new(turn.answer())})
	}
	s.Rules, s.Scripts = []eval.Rules{rules}, []eval.Script{script}
	session, err := engine.Run(t.Context(), s)
	if summary := eval.Summarize(session.Conversations); err != nil || summary.Errored+summary.Scores.Errored > 0 {
		t.Fatal(err, textOf(t, &session))
	}
	return &session
}

// edit changes one thing, and says what. A new turn or check takes the id.
func (w *world) edit(random *rand.Rand, id int) string {
	w.turns, w.checks = slices.Clone(w.turns), slices.Clone(w.checks)
	turn, check := random.IntN(len(w.turns)), random.IntN(len(w.checks))
	edits := map[string]func(){
		"message":      func() { w.turns[turn].message++ },
		"reference":    func() { w.turns[turn].reference++ },
		"threshold":    func() { w.threshold += 0.1 },
		"judge":        func() { w.judges = []string{"other"} },
		"second judge": func() { w.judges = []string{w.judges[0], "second"} },
		"check added": func() {
			w.checks = slices.Insert(w.checks, check, worldCheck{id, []string{"", fmt.Sprint("new", id)}[random.IntN(2)]})
		},
		"check renamed":  func() { w.checks[check].name = fmt.Sprint("renamed", id) },
		"check replaced": func() { w.checks[check].id = id },
		"turn added":     func() { w.turns = slices.Insert(w.turns, random.IntN(len(w.turns)+1), worldTurn{id: id}) },
		"turn removed":   func() { w.turns = slices.Delete(w.turns, turn, turn+1) },
		"turn replaced":  func() { w.turns[turn] = worldTurn{id: id} },
		"turns swapped":  func() { w.turns[0], w.turns[turn] = w.turns[turn], w.turns[0] },
		"attempts":       func() { w.attempts = 1 + random.IntN(3) },
		"target renamed": func() { w.targets = []string{"renamed"} },
		"target added":   func() { w.targets = []string{w.targets[0], "added"} },
	}
	name := slices.Sorted(maps.Keys(edits))[random.IntN(len(edits))]
	edits[name]()
	return name
}

func (w world) anyCheck(random *rand.Rand) [2]int {
	ids := []int{0}
	for _, check := range w.checks {
		ids = append(ids, check.id)
	}
	return [2]int{w.turns[random.IntN(len(w.turns))].id, ids[random.IntN(len(ids))]}
}

func TestNoEditExcusesANewFailure(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 54))
		before := world{
			turns: []worldTurn{{id: 1}, {id: 2}, {id: 3}, {id: 4}}, checks: []worldCheck{{1, ""}, {2, ""}, {3, "named"}},
			judges: []string{eval.Offline}, targets: []string{"bot"}, threshold: 0.6, attempts: 1 + random.IntN(2), broken: map[[2]int]bool{},
		}
		for range random.IntN(5) {
			before.broken[before.anyCheck(random)] = true
		}
		after, baseline := before, before.run(t)
		var edits []string
		for n := range random.IntN(4) {
			edits = append(edits, after.edit(random, 10+n))
		}
		// The twin. A known failure under another name, or on another target, is not known.
		if len(edits) < 2 && (len(before.broken) == 0 || !slices.ContainsFunc(edits, func(e string) bool { return e == "check renamed" || e == "target added" })) {
			if c, err := report.Compare(baseline, after.run(t)); c.Gate() != eval.Passed && !explainedByRemoval(err, edits) {
				t.Errorf("seed %d, %q: a sound bot did not pass:\n%s", seed, edits, written(t, c.WriteText))
			}
		}
		fresh := after.anyCheck(random)
		for before.broken[fresh] {
			fresh = after.anyCheck(random)
		}
		after.broken = maps.Clone(before.broken)
		if random.IntN(2) == 0 {
			clear(after.broken)
		}
		after.broken[fresh] = true
		if c, _ := report.Compare(baseline, after.run(t)); c.Gate() == eval.Passed {
			t.Errorf("seed %d, %q: the new failure %v was excused by %v:\n%s", seed, edits, fresh, before.broken, written(t, c.WriteText))
		}
	}
}

// explainedByRemoval allows for a suite of one script whose only failure was edited away: that leaves too little to compare.
func explainedByRemoval(err error, edits []string) bool {
	return errors.Is(err, report.ErrInconclusive) && len(edits) == 1 && slices.Contains([]string{"turn removed", "turn replaced", "check replaced"}, edits[0])
}

func gateOf(before, after *eval.Session) eval.Status {
	c, _ := report.Compare(before, after)
	return c.Gate()
}

func reworded(s *eval.Session) *eval.Session {
	for i := range s.Suite.Scripts {
		s.Suite.Scripts[i].Interactions[0].UserMessage = "Other words"
	}
	return s
}

func TestAnEditExcusesNoiseButNoFall(t *testing.T) {
	steady, lucky, fallen := "a:"+strings.Repeat("P", 20), "a:F"+strings.Repeat("P", 19), "a:PP"+strings.Repeat("F", 18)
	var wasFine, fellALittle string
	for i := range 30 {
		wasFine, fellALittle = wasFine+fmt.Sprintf(" s%d:PPP", i), fellALittle+fmt.Sprintf(" s%d:PFP", i)
	}
	for _, c := range []struct {
		name, before, after string
		want                eval.Status
	}{
		{"one script fell", steady + many(9, "P"), fallen + many(9, "P"), eval.Errored},
		{"one script slipped once", steady + many(9, "P"), lucky + many(9, "P"), eval.Passed},
		{"an added script mostly fails", "b:P", fallen + " b:P", eval.Failed},
		{"an added script slipped once", "b:P", lucky + " b:P", eval.Passed},
		{"all fell a little", wasFine, fellALittle, eval.Errored},
		{"as flaky as before", fellALittle, fellALittle, eval.Passed},
	} {
		if got := gateOf(sessionOf(c.before), reworded(sessionOf(c.after))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWhatTheBaselineDidNotMeasureExcusesNothing(t *testing.T) {
	known := turn("No.", fail("x", "", ""))
	simulated := func(score eval.Score) eval.Turn {
		turn := turn("Hm.", score)
		turn.Simulated = true
		return turn
	}
	fine, rude := simulated(pass("polite")), simulated(fail("polite", "", ""))
	for name, c := range map[string]struct{ before, broken, sound []eval.Turn }{
		"it was skipped":             {[]eval.Turn{known, turn("?", eval.NotApplicable("y", ""))}, []eval.Turn{known, turn("?", fail("y", "", ""))}, []eval.Turn{known, turn("?", pass("y"))}},
		"it errored":                 {[]eval.Turn{known, turn("", eval.Unmeasured(eval.ScoreTarget, ""))}, []eval.Turn{known, turn("?", fail("y", "", ""))}, []eval.Turn{known, turn("?", pass("y"))}},
		"the simulated user went on": {[]eval.Turn{known, fine}, []eval.Turn{known, fine, rude}, []eval.Turn{known, fine, fine}},
	} {
		session := func(turns []eval.Turn) *eval.Session {
			s := sessionWith(talk("a", "bot", 1, turns...))
			s.Suite.Scripts[0].Interactions = nil
			return s
		}
		if broken, sound := gateOf(session(c.before), session(c.broken)), gateOf(session(c.before), session(c.sound)); broken == eval.Passed || sound != eval.Passed {
			t.Errorf("%s: the broken bot %s, the sound one %s", name, broken, sound)
		}
	}
}

func TestACheckThatIsNoLongerMeasuredIsNoPass(t *testing.T) {
	skipped := eval.NotApplicable("faithfulness", "the reply has no contexts")
	session := func(scores ...eval.Score) *eval.Session {
		var all []eval.Conversation
		for i, score := range scores {
			all = append(all, talk("a", "bot", i+1, turn("At 10.", pass("contains"), score)))
		}
		return sessionWith(all...)
	}
	measured := session(pass("faithfulness"))
	for _, before := range []*eval.Session{measured, session(fail("faithfulness", "", ""))} {
		for _, after := range []*eval.Session{session(skipped, skipped), reworded(session(skipped))} {
			c, _ := report.Compare(before, after)
			if c.Gate() != eval.Errored || c.Verdict == report.VerdictImproved {
				t.Errorf("got %s, gate %s", c.Verdict, c.Gate())
			}
			wantIn(t, written(t, c.WriteText), "→ skipped: the reply has no contexts", "are now skipped, which is no pass: faithfulness")
		}
	}
	referenced := session(pass("faithfulness"))
	referenced.Suite.Scripts[0].Interactions[0].Contexts = []eval.Context{{Text: "We open at 10."}}
	for name, sides := range map[string][2]*eval.Session{
		"skipped before too":        {session(skipped), session(skipped)},
		"skipped now and then":      {measured, session(skipped, pass("faithfulness"))},
		"the script no longer asks": {referenced, session(skipped)},
	} {
		if got := gateOf(sides[0], sides[1]); got != eval.Passed {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOlderOfflineRulesAreAnotherJudge(t *testing.T) {
	session := func(digest, reply string, value float64) *eval.Session {
		score := judged(eval.Offline, value, "")
		score.Digest = digest
		only := turn(reply, score)
		only.ReferenceReply = new("Seat 14A.")
		return sessionWith(talk("a", "bot", 1, only))
	}
	now := session("offline/2", "Seat 14C.", 0)
	c := compared(t, session("", "Seat 14C.", 1), now)
	if c.Scripts[0].Change != report.Edited || c.Gate() != eval.Errored {
		t.Errorf("got %s, gate %s", c.Scripts[0].Change, c.Gate())
	}
	wantIn(t, written(t, c.WriteText), "edited judges", "another version of the offline judge", "audition rescore")
	for name, before := range map[string]*eval.Session{"the same rules": session("offline/2", "It is 14A.", 1), "a copy of the reference": session("", "Seat 14A.", 1)} {
		if got := gateOf(before, now); got != eval.Failed {
			t.Errorf("%s: got %s", name, got)
		}
	}
	if got := gateOf(session("", "It is 14A.", 1), session("offline/2", "It is 14A.", 1)); got != eval.Passed {
		t.Errorf("a sound bot: got %s", got)
	}
	wantIn(t, written(t, compared(t, session("", "Seat 14A.", 1), now).WriteText), "audition rescore")
	for reply, want := range map[string]eval.Status{"Row 14, by the window.": eval.Errored, "Seat 14C.": eval.Passed} {
		if got := gateOf(session("", reply, 0), now); got != want {
			t.Errorf("the older rules failed %q: got %s", reply, got)
		}
	}
}

func TestAScoreThatVanishesIsNoPass(t *testing.T) {
	session := func(target string, asks bool, scores ...eval.Score) *eval.Session {
		s := sessionWith(talk("a", target, 1, turn("At 10.", append(scores, pass("contains"))...)))
		if asks {
			s.Suite.Rules[0].Checks = []eval.CheckSpec{{Type: "tone"}}
		}
		return s
	}
	flag := pass(eval.ScoreGuardrail)
	for name, c := range map[string]struct {
		before, after *eval.Session
		want          eval.Status
	}{
		"the flag is gone":         {session("bot", false, flag), session("bot", false), eval.Errored},
		"and the turn is reworded": {session("bot", false, flag), reworded(session("bot", false)), eval.Errored},
		"a failure is gone":        {session("bot", false, fail(eval.ScoreGuardrail, "", "")), session("bot", false), eval.Errored},
		"a check gives nothing":    {session("bot", true, pass("tone")), session("bot", true), eval.Errored},
		"the check was removed":    {session("bot", true, pass("tone")), session("bot", false), eval.Passed},
		"the flag stays":           {session("bot", false, flag), session("bot", false, flag), eval.Passed},
		"another target":           {session("bot", false, flag), session("model", false), eval.Passed},
	} {
		if got := gateOf(c.before, c.after); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAKnownWrongCallExcusesNoOther(t *testing.T) {
	session := func(fields ...eval.Field) *eval.Session {
		score := fail("trajectory", "", "")
		score.Fields = fields
		return sessionWith(talk("a", "bot", 1, turn("Done.", score)))
	}
	extra := func(call string) eval.Field { return eval.Field{Path: "tool_calls[2]", Status: "extra", Actual: call} }
	known := extra(`lookup {"id":1}`)
	for name, c := range map[string]struct {
		after *eval.Session
		want  eval.Status
	}{
		"the same tool":    {session(extra(`lookup {"id":2}`)), eval.Passed},
		"another tool":     {session(extra(`refund {"id":1}`)), eval.Failed},
		"out of order too": {session(known, eval.Field{Path: "tool_calls[0]", Status: "out_of_order", Actual: "refund {}"}), eval.Failed},
	} {
		if got := gateOf(session(known), c.after); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
