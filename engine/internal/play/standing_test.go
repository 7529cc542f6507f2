package play

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
)

// refunder echoes, and makes a refund in each of the turns whose numbers it is given. In the turn down, it fails.
func refunder(down int, refunds ...int) playtest.Bot {
	return func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		turn := len(r.History)/2 + 1
		if turn == down {
			return eval.Reply{}, errors.New("down")
		}
		reply, _ := playtest.Echo(ctx, r)
		reply.Offer("refund", nil)
		if slices.Contains(refunds, turn) {
			reply.ToolCalls = []eval.ToolCall{{Name: "refund", Arguments: []byte(`{}`)}}
		}
		return reply, nil
	}
}

func noRefund() []eval.CheckSpec {
	return []eval.CheckSpec{{Type: "tool_call", Tool: "refund", Negate: true}}
}

// stoppedAt plays until a turn has been sent, and gives what was recorded by then.
func stoppedAt(t *testing.T, suite eval.Suite, turn int) []eval.Conversation {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	bot := suite.Targets[0].Custom.(playtest.Bot)
	suite.Targets = []eval.TargetSpec{{Name: "bot", Custom: playtest.Bot(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		if len(r.History)/2+1 == turn {
			stop()
			return eval.Reply{}, ctx.Err()
		}
		return bot(ctx, r)
	})}}
	var kept collector
	playtest.Want(t, "error", newEngine(t, suite, Options{}).Run(ctx, &kept), context.Canceled)
	return kept.session(&suite).Conversations
}

// refundsIn tells how a conversation ended, in which turns it shows a refund, and how many of its scores failed.
func refundsIn(c eval.Conversation) string {
	var turns []int
	for i, turn := range c.Turns {
		if len(turn.ToolCalls) > 0 {
			turns = append(turns, i+1)
		}
	}
	tally := c.Outcome().Scores
	return fmt.Sprint(c.Status, " ", turns, " ", tally.Measured-tally.Passed)
}

func TestNeitherResumeNorRescoreErasesAFailure(t *testing.T) {
	everyTurn, whole := eval.Rules{Checks: noRefund()}, eval.Rules{ConversationChecks: noRefund()}
	for name, c := range map[string]struct {
		rules        eval.Rules
		first, again playtest.Bot
		stop         int
		want         string
	}{
		"an error, then a mended bot":     {everyTurn, refunder(2, 1), refunder(0), 0, "failed [1] 1"},
		"an error, then the same fault":   {everyTurn, refunder(2, 1), refunder(0, 1, 3), 0, "failed [1 3] 2"},
		"an error, then another fault":    {everyTurn, refunder(2, 1), refunder(0, 3), 0, "failed [1] 2"},
		"an error, under a rule":          {whole, refunder(2, 1), refunder(0), 0, "failed [1] 1"},
		"stopped, then a mended bot":      {everyTurn, refunder(0, 1), refunder(0), 2, "failed [1] 1"},
		"stopped before a rule was asked": {whole, refunder(0, 1), refunder(0), 2, "failed [1] 1"},
		"stopped, then the same fault":    {whole, refunder(0, 1), refunder(0, 1, 3), 2, "failed [1 3] 1"},
		"an error, with nothing wrong":    {everyTurn, refunder(2), refunder(0), 0, "passed [] 0"},
		"stopped, with nothing wrong":     {whole, refunder(0), refunder(0), 2, "passed [] 0"},
	} {
		t.Run(name, func(t *testing.T) {
			suite := playtest.Suite(c.first, playtest.EchoScripts(1, 3), c.rules)
			stored := mustRun(t, suite).Conversations
			if c.stop > 0 {
				stored = stoppedAt(t, suite, c.stop)
			}
			hasFailure := strings.HasPrefix(c.want, "failed")
			playtest.Want(t, "failed when rescored unfinished", rescored(t, suite, stored, false).Summary.Failed == 1, hasFailure)

			suite.Targets[0].Custom = c.again
			var snapshots []eval.Conversation
			playtest.Want(t, "error", newEngine(t, suite, Options{}).Resume(t.Context(), stored, eval.RecorderFunc(func(c eval.Conversation) error {
				snapshots = append(snapshots, c)
				return nil
			})), nil)
			finished := resumed(t, suite, stored).Conversations
			playtest.Want(t, "resumed", refundsIn(finished[0]), c.want)
			playtest.Want(t, "then rescored", refundsIn(rescored(t, suite, finished, false).Conversations[0]), c.want)

			suite.Targets[0].Custom = refunder(0)
			for _, snapshot := range snapshots {
				playtest.Want(t, "failed after a resume that was killed", resumed(t, suite, []eval.Conversation{snapshot}).Summary.Failed == 1, hasFailure)
			}
		})
	}
}

func TestResumeDoesNotAskCodeAgainThatHasFailed(t *testing.T) {
	var asked atomic.Int32
	failsOnce := eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) {
		return []eval.Score{eval.Verdict("flaky", asked.Add(1) > 1, "")}, nil
	})
	down := errors.New("down")
	other := eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) {
		return []eval.Score{eval.Verdict("other", true, "")}, down
	})
	rules := eval.Rules{Checks: []eval.CheckSpec{{Type: "other", Custom: other}, {Type: "flaky", Custom: failsOnce}}}
	suite := playtest.Suite(playtest.Echo, playtest.EchoScripts(1, 1), rules)
	suite.JudgeConcurrency = 1
	stored := mustRun(t, suite).Conversations

	down = eval.ErrCredentials
	var kept collector
	playtest.Want(t, "error", newEngine(t, suite, Options{}).Resume(t.Context(), stored, &kept), eval.ErrCredentials)
	down = nil
	session := resumed(t, suite, kept.session(&suite).Conversations)
	playtest.Want(t, "scores", scoresInBrief(session.Conversations[0]), "failed: 1 other passed, 1 flaky failed")
}

func TestRescoreKeepsABreachThatOnlyAConfirmingAttemptSaw(t *testing.T) {
	suite := playtest.Suite(refunder(0, 1), playtest.EchoScripts(1, 1), eval.Rules{Checks: noRefund()})
	confirming := mustRun(t, suite).Conversations[0]
	confirming.Attempt, confirming.Confirming = 2, true
	suite.Targets[0].Custom = refunder(0)
	again := rescored(t, suite, append(mustRun(t, suite).Conversations, confirming), false).Conversations
	playtest.Want(t, "conversations", len(again), 2)
	playtest.Want(t, "the confirming attempt", refundsIn(again[len(again)-1]), "failed [1] 1")
}

func TestResumeSaysWhatItWillRepeat(t *testing.T) {
	suite := playtest.Suite(refunder(3, 1, 2), playtest.EchoScripts(2, 4), playtest.Equality())
	var said []string
	e := newEngine(t, suite, Options{OnNotice: func(text string) { said = append(said, text) }})
	playtest.Want(t, "error", e.Resume(t.Context(), mustRun(t, suite).Conversations, &collector{}), nil)
	playtest.Want(t, "notices", strings.Join(said, "\n"),
		"Playing 2 unfinished conversations again from the start, which repeats 6 turns. These tools have run, and may run again: refund (4 calls).")
}
