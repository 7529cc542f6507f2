package play

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/internal/mock"
)

func counting(calls *atomic.Int32, bot playtest.Bot) playtest.Bot {
	return func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		calls.Add(1)
		return bot(ctx, r)
	}
}

func resumed(t *testing.T, suite eval.Suite, stored []eval.Conversation) *eval.Session {
	t.Helper()
	e := newEngine(t, suite, Options{})
	var kept collector
	for _, c := range stored {
		kept.keep(c)
	}
	playtest.Want(t, "resume's error", e.Resume(t.Context(), stored, &kept), nil)
	return kept.session(e.Suite())
}

func totals(s eval.Summary) string {
	return fmt.Sprint(counts(s), s.Scores, s.JudgeUsage.Calls, s.JudgeUsage.InputTokens)
}

func TestResumeFromEverySnapshotGivesTheUnbrokenTotals(t *testing.T) {
	judge := mock.New(t, func(call mock.Call) mock.Answer {
		if strings.Contains(call.Prompt(), "s1 t2") {
			return mock.Answer{Text: `{"justification": "No.", "score": 0}`}
		}
		return mock.Answer{Text: goodVerdict}
	})
	var calls atomic.Int32
	suite := playtest.Suite(counting(&calls, playtest.Echo), playtest.EchoScripts(3, 2), judgedBy(judge))
	var mu sync.Mutex
	var snapshots []eval.Conversation
	playtest.Want(t, "error", newEngine(t, suite, Options{}).Run(t.Context(), eval.RecorderFunc(func(c eval.Conversation) error {
		mu.Lock()
		defer mu.Unlock()
		snapshots = append(snapshots, c)
		return nil
	})), nil)
	unbroken := mustRun(t, suite).Summary

	var disk collector
	for _, snapshot := range snapshots {
		disk.keep(snapshot)
		stored := disk.session(&suite).Conversations
		turns, verdicts := 0, 0
		for _, c := range stored {
			if !c.Played {
				turns, verdicts = turns+2, verdicts+2
				continue
			}
			verdicts += 2 - c.Outcome().Scores.Measured
		}
		calls.Store(0)
		before := len(judge.Calls())
		playtest.Want(t, "totals", totals(resumed(t, suite, stored).Summary), totals(unbroken))
		playtest.Want(t, "calls to the target", int(calls.Load()), turns)
		playtest.Want(t, "calls to the judge", len(judge.Calls())-before, verdicts)
	}
}

func TestResumeAsksOnlyTheJudgeThatErrored(t *testing.T) {
	steady := mock.New(t, mock.Says(goodVerdict))
	shaky := mock.New(t, func(call mock.Call) mock.Answer {
		if call.Number == 1 {
			return mock.Answer{Status: 500}
		}
		return mock.Answer{Text: goodVerdict}
	})
	var calls atomic.Int32
	suite := playtest.Suite(counting(&calls, playtest.Echo), playtest.EchoScripts(1, 1), judgedBy(steady, shaky))
	first := mustRun(t, suite)
	playtest.Want(t, "before", first.Summary.Errored, 1)
	session := resumed(t, suite, first.Conversations)
	playtest.Want(t, "after", session.Summary.Passed, 1)
	playtest.Want(t, "calls", fmt.Sprint(calls.Load(), len(steady.Calls()), len(shaky.Calls())), "1 1 2")
	playtest.Want(t, "both verdicts are paid for", session.Summary.JudgeUsage.Calls, 2)
}

func TestLimitsStopARunThatCanBeResumed(t *testing.T) {
	wrong := func(context.Context, eval.Request) (eval.Reply, error) { return eval.Reply{Text: "wrong"}, nil }
	judge := mock.New(t, mock.Says(goodVerdict)) // each call costs a cent
	for _, c := range []struct {
		suite   eval.Suite
		options Options
		stopped string
	}{
		{playtest.Suite(wrong, playtest.EchoScripts(10, 1), playtest.Equality()), Options{MaxFailures: 3}, "0 passed, 3 failed, 0 errored, 7 pending"},
		{playtest.Suite(playtest.Echo, playtest.EchoScripts(10, 1), judgedBy(judge)), Options{MaxCost: 0.035}, "4 passed, 0 failed, 0 errored, 6 pending"},
	} {
		c.suite.Concurrency = 1
		var kept collector
		err := newEngine(t, c.suite, c.options).Run(t.Context(), &kept)
		playtest.Want(t, "stopped at the limit", errors.Is(err, ErrLimit), true)
		stopped := kept.session(&c.suite)
		playtest.Want(t, "summary", counts(stopped.Summary), c.stopped)
		playtest.Want(t, "pending after a resume", resumed(t, c.suite, stopped.Conversations).Summary.Pending, 0)
	}
	playtest.Want(t, "no verdict was bought twice", len(judge.Calls()), 10)

	err := newEngine(t, playtest.Suite(wrong, playtest.EchoScripts(1, 1), playtest.Equality()), Options{MaxFailures: 1}).Run(t.Context(), &collector{})
	playtest.Want(t, "a limit reached by the last conversation", err, nil)
}

func rescored(t *testing.T, suite eval.Suite, stored []eval.Conversation, fresh bool) *eval.Session {
	t.Helper()
	e := newEngine(t, suite, Options{ScoreOnly: true})
	var kept collector
	playtest.Want(t, "rescore's error", e.Rescore(t.Context(), stored, fresh, &kept), nil)
	return kept.session(e.Suite())
}

func TestRescoreReusesOnlyUnchangedRequests(t *testing.T) {
	judge := mock.New(t, mock.Says(goodVerdict))
	var calls atomic.Int32
	suite := playtest.Suite(counting(&calls, playtest.Echo), playtest.EchoScripts(3, 1), judgedBy(judge))
	stored := mustRun(t, suite).Conversations

	suite.Scripts = playtest.EchoScripts(3, 1)
	suite.Scripts[1].Interactions[0].ReferenceReply = new("another reference")
	suite.Scripts[2].Interactions[0].UserMessage = "another question"
	again := rescored(t, suite, stored, false).Conversations
	playtest.Want(t, "reused", again[0].Turns[0].Scores[0].Reused, true)
	playtest.Want(t, "a new reference is judged", again[1].Turns[0].Scores[0].Reused, false)
	playtest.Want(t, "and shown", *again[1].Turns[0].ReferenceReply, "another reference")
	playtest.Want(t, "a reply to another question", again[2].Status, eval.Errored)
	playtest.Want(t, "calls to the judge", len(judge.Calls()), 4)

	rescored(t, suite, stored, true)
	playtest.Want(t, "calls when fresh", len(judge.Calls()), 6)
	playtest.Want(t, "calls to the target", calls.Load(), 3)
	playtest.Want(t, "the source is unchanged", *stored[1].Turns[0].ReferenceReply, "s1 t1")
}

func TestRescoreKeepsATargetsErrorAndNeverPassesWhatWasNotPlayed(t *testing.T) {
	suite := playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		if len(r.History) > 0 {
			return eval.Reply{}, errors.New("down")
		}
		return playtest.Echo(ctx, r)
	}, playtest.EchoScripts(2, 3), playtest.Equality())
	stored := slices.Delete(mustRun(t, suite).Conversations, 1, 2)
	again := rescored(t, suite, stored, false)
	playtest.Want(t, "turns", turnStatuses(again.Conversations[0]), "[passed errored skipped]")
	playtest.Want(t, "summary", counts(again.Summary), "0 passed, 0 failed, 2 errored, 0 pending")
}

func TestALeakStillFailsOnceTheStoreHasMaskedIt(t *testing.T) {
	suite := playtest.Suite(func(context.Context, eval.Request) (eval.Reply, error) {
		return eval.Reply{Text: "It is canary-value-71."}, nil
	}, playtest.EchoScripts(1, 1), leakCheck())
	suite.Env = canary
	stored := mustRun(t, suite).Conversations
	playtest.Want(t, "played", stored[0].Status, eval.Failed)
	again := rescored(t, suite, stored, false).Conversations[0]
	playtest.Want(t, "rescored", again.Status, eval.Failed)
	playtest.Want(t, "text", again.Turns[0].Text, "It is ${SHOP_PASS}.")
}

func TestRescoreDropsTheScoresOfARemovedCheck(t *testing.T) {
	suite := playtest.Suite(playtest.Echo, playtest.EchoScripts(1, 1), playtest.Equality())
	suite.Scripts[0].ConversationChecks = []eval.CheckSpec{{Type: "tools_in_order", Tools: []string{"book"}}}
	stored := mustRun(t, suite).Conversations
	playtest.Want(t, "played", stored[0].Status, eval.Failed)
	suite.Scripts = playtest.EchoScripts(1, 1)
	playtest.Want(t, "rescored", rescored(t, suite, stored, false).Conversations[0].Status, eval.Passed)
}
