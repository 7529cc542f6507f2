package play

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/engine/report"
	"audition/internal/mock"
)

func TestResultsKeepTheirKeysAndInputOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		suite := playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
			if r.Script.ID == "s0" {
				time.Sleep(300 * time.Millisecond)
				return eval.Reply{Text: "wrong"}, nil
			}
			return playtest.Echo(ctx, r)
		}, playtest.EchoScripts(2, 2), playtest.Equality())
		suite.Rules[0].Attempts = 2
		var got []string
		for _, c := range mustRun(t, suite).Conversations {
			got = append(got, fmt.Sprint(c.Script, "/", c.Attempt, " ", c.Status))
		}
		playtest.Want(t, "results", strings.Join(got, ", "), "s0/1 failed, s0/2 failed, s1/1 passed, s1/2 passed")
	})
}

func TestEveryAttemptCallsTheTargetWithItsOwnHistory(t *testing.T) {
	var calls atomic.Int32
	suite := playtest.Suite(func(_ context.Context, r eval.Request) (eval.Reply, error) {
		if len(r.History) == 0 {
			return eval.Reply{Text: r.Turn.UserMessage}, nil
		}
		if calls.Add(1)%2 == 0 {
			return eval.Reply{Text: "wrong"}, nil
		}
		playtest.Want(t, "history", fmt.Sprint(r.History), "[{user s0 t1 <nil>} {assistant s0 t1 <nil>}]")
		return eval.Reply{Text: "s0 t2"}, nil
	}, playtest.EchoScripts(1, 2), playtest.Equality())
	suite.Rules[0].Attempts = 4
	session := mustRun(t, suite)
	playtest.Want(t, "summary", counts(session.Summary), "2 passed, 2 failed, 0 errored, 0 pending")
	ids := map[string]bool{}
	for _, c := range session.Conversations {
		ids[c.ID] = true
	}
	playtest.Want(t, "conversation ids", len(ids), 4)
}

// The clock is simulated, so the times below are exact and say nothing of the machine.
func TestJudgingOverlapsPlayAndEachHasItsOwnBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		suite := playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
			time.Sleep(time.Second)
			return playtest.Echo(ctx, r)
		}, playtest.EchoScripts(6, 2), custom(func(context.Context, eval.Sample) ([]eval.Score, error) {
			time.Sleep(time.Second)
			return []eval.Score{eval.Verdict("", true, "")}, nil
		}))
		for judges, took := range map[int]time.Duration{3: 5 * time.Second, 1: 13 * time.Second} {
			suite.Concurrency, suite.JudgeConcurrency = 3, judges
			started := time.Now()
			playtest.Want(t, "passed", mustRun(t, suite).Summary.Passed, 6)
			playtest.Want(t, "simulated time", time.Since(started), took)
		}
	})
}

func TestATargetsErrorEndsOnlyItsConversation(t *testing.T) {
	session := mustRun(t, playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		switch r.Turn.UserMessage {
		case "s0 t2":
			return eval.Reply{}, errors.New("down")
		case "s1 t1":
			panic("bug")
		}
		return playtest.Echo(ctx, r)
	}, playtest.EchoScripts(3, 3), playtest.Equality()))
	playtest.Want(t, "summary", counts(session.Summary), "1 passed, 0 failed, 2 errored, 0 pending")
	playtest.Want(t, "turns", turnStatuses(session.Conversations[0]), "[passed errored skipped]")
	playtest.Want(t, "reason", session.Conversations[1].Turns[0].Scores[0].Reason, "panic: bug")
}

func TestAFaultyCheckIsErroredAndNeverAPass(t *testing.T) {
	scoring := func(score eval.Score) eval.CheckFunc {
		return func(context.Context, eval.Sample) ([]eval.Score, error) { return []eval.Score{score}, nil }
	}
	for name, check := range map[string]eval.CheckFunc{
		"panic":     func(context.Context, eval.Sample) ([]eval.Score, error) { panic("bug") },
		"error":     func(context.Context, eval.Sample) ([]eval.Score, error) { return nil, errors.New("no") },
		"no scores": func(context.Context, eval.Sample) ([]eval.Score, error) { return nil, nil },
		"skipped":   scoring(eval.NotApplicable("x", "")),
		"NaN":       scoring(eval.Score{Status: eval.Passed, Value: new(math.NaN())}),
		"no value":  scoring(eval.Score{Status: eval.Passed}),
		"no status": scoring(eval.Score{Value: new(1.0)}),
	} {
		session := mustRun(t, playtest.Suite(playtest.Echo, playtest.EchoScripts(1, 1), custom(check)))
		playtest.Want(t, name, session.Conversations[0].Status, eval.Errored)
		playtest.Want(t, name+" has no mean", session.Summary.AvgScore, nil)
	}
}

func TestOneJudgesFaultErrorsTheTurnAndKeepsTheOthersGrade(t *testing.T) {
	good := mock.New(t, mock.Says(`{"justification": "Close.", "score": 4}`))
	broken := mock.New(t, func(mock.Call) mock.Answer { return mock.Answer{Status: 500} })
	turn := mustRun(t, playtest.Suite(playtest.Echo, playtest.EchoScripts(1, 1), judgedBy(good, broken))).Conversations[0].Turns[0]
	playtest.Want(t, "turn", turn.Status, eval.Errored)
	playtest.Want(t, "first judge", *turn.Scores[0].Value, 0.8)
	playtest.Want(t, "mean", fmt.Sprint(turn.Scores[2].Name, " ", turn.Scores[2].Status), "judge errored")
}

func TestARefusedKeyStopsTheRunAtOnce(t *testing.T) {
	judge := mock.New(t, func(mock.Call) mock.Answer { return mock.Answer{Status: 401, Text: "bad key"} })
	suite := playtest.Suite(playtest.Echo, playtest.EchoScripts(200, 1), judgedBy(judge))
	suite.Concurrency = 2
	session, err := Run(t.Context(), suite)
	playtest.Want(t, "error", errors.Is(err, eval.ErrCredentials), true)
	playtest.Want(t, "summary", counts(session.Summary), "0 passed, 0 failed, 0 errored, 200 pending")
	playtest.Want(t, "at most one call a slot", len(judge.Calls()) <= 2, true)
}

func TestCancellationLeavesWorkPendingNotErrored(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	suite := playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		if r.Turn.UserMessage == "s1 t2" {
			cancel()
			return eval.Reply{}, ctx.Err()
		}
		return playtest.Echo(ctx, r)
	}, playtest.EchoScripts(3, 2), playtest.Equality())
	suite.Concurrency = 1
	session, err := Run(ctx, suite)
	playtest.Want(t, "error", errors.Is(err, context.Canceled), true)
	playtest.Want(t, "status", session.Status, eval.Interrupted)
	playtest.Want(t, "summary", counts(session.Summary), "1 passed, 0 failed, 0 errored, 2 pending")
}

func TestARecordersErrorStopsTheRun(t *testing.T) {
	full := errors.New("disk full")
	err := newEngine(t, playtest.Suite(playtest.Echo, playtest.EchoScripts(5, 1), playtest.Equality()), Options{}).
		Run(t.Context(), eval.RecorderFunc(func(eval.Conversation) error { return full }))
	playtest.Want(t, "error", err, full)
}

func TestPauseHoldsTurnsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		var e *Engine
		e = newEngine(t, playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
			if calls.Add(1) == 1 {
				e.Pause()
			}
			return playtest.Echo(ctx, r)
		}, playtest.EchoScripts(1, 3), playtest.Equality()), Options{})
		var kept collector
		go func() { playtest.Want(t, "error", e.Run(t.Context(), &kept), nil) }()
		synctest.Wait()
		playtest.Want(t, "calls while paused", calls.Load(), 1)
		e.Continue()
		synctest.Wait()
		playtest.Want(t, "passed", kept.session(e.Suite()).Summary.Passed, 1)
	})
}

func TestStreamedTextShowsAsItComesButNeverHalfASecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		suite := playtest.Suite(func(_ context.Context, r eval.Request) (eval.Reply, error) {
			for _, piece := range []string{"It is ", "canary-", "value-71", "."} {
				r.OnText(piece)
				time.Sleep(time.Second)
			}
			return eval.Reply{Text: "It is canary-value-71."}, nil
		}, playtest.EchoScripts(1, 1), leakCheck())
		suite.Env = canary
		var texts []string
		err := newEngine(t, suite, Options{}).Run(t.Context(), eval.RecorderFunc(func(c eval.Conversation) error {
			stored, _ := json.Marshal(c)
			playtest.Want(t, "the secret is stored", strings.Contains(string(stored), "canary-"), false)
			texts = append(texts, c.Turns[0].Text)
			return nil
		}))
		playtest.Want(t, "error", err, nil)
		playtest.Want(t, "first piece", texts[1], "It is ")
		playtest.Want(t, "whole reply", texts[len(texts)-1], "It is ${SHOP_PASS}.")
	})
}

func leakCheck() eval.Rules {
	return eval.Rules{Checks: []eval.CheckSpec{{Type: "contains", ValueTemplate: "${SHOP_PASS}", Negate: true}}}
}

func canary(name string) (string, bool) { return "canary-value-71", name == "SHOP_PASS" }

func TestOneProcessHoldsFiveThousandConversationsOpen(t *testing.T) {
	const open = 5000
	var arrived sync.WaitGroup
	arrived.Add(open)
	suite := playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		arrived.Done()
		arrived.Wait()
		return playtest.Echo(ctx, r)
	}, playtest.EchoScripts(open, 1), playtest.Equality())
	suite.Concurrency = open
	playtest.Want(t, "passed", mustRun(t, suite).Summary.Passed, open)
}

func TestNewReportsEveryProblemBeforeAnyRequest(t *testing.T) {
	scripts := playtest.EchoScripts(2, 1)
	scripts[1].ID, scripts[1].Simulate = "s0", &eval.Simulation{Goal: "book"}
	scripts[0].Checks = []eval.CheckSpec{{Type: "regex", Pattern: "(", Source: eval.Position{File: "a.yaml", Line: 7}}}
	_, err := New(playtest.Suite(playtest.Echo, scripts, eval.Rules{Judges: []eval.Model{{Name: "openai/x", Provider: "openai", Model: "x"}}}), Options{MaxCost: 1})
	for _, part := range []string{`the id "s0"`, "a.yaml:7", "user_model", "OPENAI_API_KEY", "--judge offline", "price of openai/x"} {
		playtest.Want(t, fmt.Sprintf("%q is in %q", part, err), strings.Contains(fmt.Sprint(err), part), true)
	}
}

func TestTheGateConfirmsOutsideTheSummary(t *testing.T) {
	rules := playtest.Equality()
	rules.Attempts = 3
	baseline := mustRun(t, playtest.Suite(playtest.Echo, playtest.EchoScripts(4, 1), rules))
	e := newEngine(t, playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		if r.Script.ID == "s2" {
			return eval.Reply{Text: "wrong"}, nil
		}
		return playtest.Echo(ctx, r)
	}, playtest.EchoScripts(4, 1), rules), Options{Baseline: &baseline})
	var kept collector
	playtest.Want(t, "error", e.Run(t.Context(), &kept), nil)
	session := kept.session(e.Suite())
	playtest.Want(t, "summary", counts(session.Summary), "9 passed, 3 failed, 0 errored, 0 pending")
	playtest.Want(t, "there are confirming attempts", len(session.Conversations) > 12, true)
	for i, c := range session.Conversations[12:] {
		playtest.Want(t, "confirming attempt", fmt.Sprint(c.Key, c.Confirming), fmt.Sprintf("{s2 bot %d} true", 4+i))
	}
}

func TestABaselineOfOtherScriptsIsRefusedBeforeTheRun(t *testing.T) {
	scripts := playtest.EchoScripts(2, 1)
	baseline := mustRun(t, playtest.Suite(playtest.Echo, scripts[:1], playtest.Equality()))
	_, err := New(playtest.Suite(playtest.Echo, scripts[1:], playtest.Equality()), Options{Baseline: &baseline})
	playtest.Want(t, "error", errors.Is(err, report.ErrNothingInCommon), true)
}

func TestEstimateCountsCalls(t *testing.T) {
	judge := mock.New(t, mock.Says(goodVerdict))
	rules := judgedBy(judge, judge)
	rules.Attempts = 3
	scripts := playtest.EchoScripts(2, 2)
	scripts[0].Interactions[0].ReferenceReply = nil
	suite := playtest.Suite(playtest.Echo, scripts, rules)
	estimate := newEngine(t, suite, Options{}).Estimate()
	playtest.Want(t, "calls to estimate", len(judge.Calls()), 0)
	playtest.Want(t, "turns", estimate.Turns, 12)
	playtest.Want(t, "judge calls", estimate.JudgeUsage.Calls, mustRun(t, suite).Summary.JudgeUsage.Calls)
}

func BenchmarkRun(b *testing.B) {
	const turns = 4000
	e := newEngine(b, playtest.Suite(playtest.Echo, playtest.EchoScripts(turns/4, 4), eval.Rules{Judges: []eval.Model{{Name: eval.Offline, Provider: eval.Offline}}}), Options{})
	b.ReportAllocs()
	for b.Loop() {
		playtest.Want(b, "error", e.Run(b.Context(), &collector{}), nil)
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*turns), "µs/turn")
}
