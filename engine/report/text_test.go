package report_test

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/scoreboard"
)

func TestTextExplainsEachFailureOnce(t *testing.T) {
	bad := turn("Next Monday.", judged(eval.Offline, 0.4, "gives no time"), pass("regex"), eval.NotApplicable("bleu", "no words"))
	bad.ReferenceReply = new("Monday at 10.")
	good := turn("Monday at 10.", judged(eval.Offline, 1, ""))
	text := textOf(t, sessionWith(slices.Concat(
		[]eval.Conversation{talk("book", "v2", 1, good, bad), talk("book", "v2", 2, good, good), talk("book", "v2", 3, good, bad)},
		attempts("down", "v2", "EE"),
		[]eval.Conversation{talk("chat", "v2", 1, turn("Hi.", eval.NotApplicable("judge:offline", "no reference")))},
	)...))
	wantIn(t, text,
		"FAIL book · v2 · attempts 1, 3 of 3 turn 2 user When? reply Next Monday. expected Monday at 10. ✗ judge:offline (0.4 on a scale of 0 to 1, pass mark 0.6): gives no time",
		"ERROR down · v2 · all 2 attempts turn 1 user When? ! target: HTTP 500",
		"ERROR chat · v2 nothing was measured, as every check was skipped (judge:offline: no reference)",
		"checks passed 6 of 8, 2 errored", "book · v2 passed 1 of 3",
		"6 conversations: 1 passed, 2 failed, 3 errored")
	if n := strings.Count(text, "gives no time"); n != 1 {
		t.Errorf("the reason is given %d times", n)
	}
}

func TestTextShowsEachJudgeUnderTheirMean(t *testing.T) {
	a, b := judged("a", 0.8, "close enough"), eval.Unmeasured("judge:b", "HTTP 500")
	a.Advisory, b.Advisory = true, true
	text := textOf(t, sessionWith(talk("book", "v2", 1, turn("Monday.", a, b, eval.Unmeasured("judge", "1 of 2 judged")))))
	wantIn(t, text, "! judge: 1 of 2 judged ✓ judge:a (0.8", "! judge:b: HTTP 500", "pass rate (95% interval) not measured")
	wantNotIn(t, text, "paraphrases", "FAIL")
}

func TestANearMissIsNotRoundedUpToItsThreshold(t *testing.T) {
	wantIn(t, textOf(t, sessionWith(talk("a", "v", 1, turn("x", eval.Graded("bleu", 0.799, 0.8, ""))))), "(0.799 on a scale of 0 to 1, pass mark 0.8)")
}

func TestOutsideTextCommandsNeitherTerminalNorCI(t *testing.T) {
	s, baseline := awkwardSession(), sessionWith(attempts(awkward, "bot", "PPP")...)
	labels := []eval.Label{{TurnRef: eval.TurnRef{Session: s.ID, Key: s.Conversations[0].Key, Turn: 1}, Score: 1}}
	command := regexp.MustCompile(`(?m)^\s*::|##(vso)?\[|[\x00\x1b\r]`)
	for name, text := range map[string]string{
		"run":       textOf(t, s),
		"compare":   written(t, compared(t, baseline, s).WriteText),
		"triage":    written(t, report.Triage(s, nil).WriteText),
		"calibrate": written(t, report.Calibrate(s, labels, "").WriteText),
		"markdown":  exportOf(t, "markdown", s, report.ExportOptions{Baseline: baseline}),
	} {
		if found := command.FindString(text); found != "" || !strings.Contains(text, "stop-commands") {
			t.Errorf("%s: found %q in:\n%s", name, found, text)
		}
	}
}

func near(got, want float64) bool { return math.Abs(got-want) < 1e-9 }

func TestRatesLeaveOutWhatWasNotMeasured(t *testing.T) {
	board := report.Scoreboard(sessionOf("a:PPFF b:PPE- c:EEEE d:FFFFpp"))[0]
	if !near(*board.PassRate, 0.5) || board.Scripts != 3 || board.Summary.Total != 16 {
		t.Errorf("rate %v over %d scripts, %+v", *board.PassRate, board.Scripts, board.Summary)
	}
	if !near(board.PassHatK[2], (1.0/6+1)/3) || !near(board.PassAtK[2], (5.0/6+1)/3) || !near(board.PassAtK[4], 0.5) || len(board.PassAtK) != 4 {
		t.Errorf("pass^k %v, pass@k %v", board.PassHatK, board.PassAtK)
	}
	if want := []report.FlakyScript{{Script: "a", Passed: 2, Attempts: 4}}; !slices.Equal(board.Flaky, want) {
		t.Errorf("flaky: %v", board.Flaky)
	}
	if dead := report.Scoreboard(sessionOf("a:EE"))[0]; dead.PassRate != nil || dead.Interval != nil {
		t.Errorf("a rate from nothing: %+v", dead)
	}
}

func TestTotalsOfPartsEqualThoseOfTheWhole(t *testing.T) {
	var totals scoreboard.Totals
	totals.Add(sessionOf("a:PPFF b:PPE-"))
	totals.Add(sessionOf("c:EEEE d:FFFFpp"))
	if got, want := totals.Stats(), report.Scoreboard(sessionOf("a:PPFF b:PPE- c:EEEE d:FFFFpp")); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRepeatingAScriptDoesNotNarrowTheInterval(t *testing.T) {
	once, often := report.Scoreboard(sessionOf("a:P b:F"))[0], report.Scoreboard(sessionOf("a:PPPPPPPP b:FFFFFFFF"))[0]
	if *once.Interval != *often.Interval || once.Interval.Low > 0.1 {
		t.Errorf("%v against %v", once.Interval, often.Interval)
	}
}

func TestScoreboardKeepsTargetAndJudgeApart(t *testing.T) {
	var turns []eval.Turn
	for i := range 20 {
		score := judged("a", float64(i%2), "")
		score.Usage = eval.Usage{Calls: 1, InputTokens: 100, OutputTokens: 10, Cost: new(0.01)}
		one := turn("x", score)
		one.Latency, one.Usage = eval.Millis(20-i)*10, eval.Usage{Calls: 1, InputTokens: 5, OutputTokens: 1}
		turns = append(turns, one)
	}
	s := sessionWith(talk("a", "v", 1, turns...))
	wantIn(t, textOf(t, s), "latency p50 / p95 100ms / 190ms", "target tokens, cost 100 in, 20 out, price unknown",
		"judge tokens, cost 2000 in, 200 out, $0.20", "- judge:a 10 of 20, mean 0.50")
	if got := report.Scoreboard(s)[0].Histogram; got != [10]int{0: 10, 9: 10} {
		t.Errorf("histogram %v", got)
	}
}

func TestAJudgeThatMissesTheObviousIsNamed(t *testing.T) {
	graded := func(reply string, weak, sound float64) eval.Turn {
		one := turn(reply, judged("weak", weak, ""), judged("sound", sound, ""))
		one.ReferenceReply = new("At nine.")
		return one
	}
	text := textOf(t, sessionWith(talk("a", "v", 1, graded("At nine.\n", 0, 1), graded(" ", 1, 0), graded("At ten.", 1, 0))))
	wantIn(t, text, "the judge weak failed a copy of the reference, or passed an empty reply, on 2 turns")
	wantNotIn(t, text, "the judge sound")
}

func TestARunInWhichAllErroredHasNoMeanScore(t *testing.T) {
	broken := talk("a", "v", 1, turn("Hi.", pass("x")), eval.Turn{Scores: []eval.Score{eval.Unmeasured(eval.ScoreTarget, "HTTP 500")}})
	wantNotIn(t, textOf(t, sessionWith(broken)), "mean")
	wantIn(t, textOf(t, sessionOf("a:P b:E")), "mean score 1.00")
}

func TestTextSaysEachFigureOnce(t *testing.T) {
	text := textOf(t, sessionWith(slices.Concat(attempts("a", "v1", "PP"), attempts("a", "v2", "PF"))...))
	wantIn(t, text, "Leaderboard", "- contains 2 of 2")
	wantNotIn(t, text, "Scoreboard", "scores from 0 to 1")
	if n := strings.Count(text, "pass rate"); n != 1 {
		t.Errorf("the pass rate is given %d times:\n%s", n, text)
	}
	wantIn(t, textOf(t, sessionWith(talk("a", "v", 1, turn("x", judged("j", 0.4, ""))))), "scores from 0 to 1")
}
