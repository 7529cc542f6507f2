package minimize

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/play/playtest"
	"audition/engine/internal/shrink"
)

// heard reports whether the user has said all of the numbered turns of script s0.
func heard(r eval.Request, turns ...int) bool {
	return !slices.ContainsFunc(turns, func(turn int) bool {
		return !slices.Contains(r.History, eval.Message{Role: eval.RoleUser, Content: fmt.Sprintf("s0 t%d", turn)})
	})
}

// minimized shrinks a 12-turn conversation in which last gives the last reply, and "" is the right one.
func minimized(t *testing.T, options Options, last func(eval.Request) string) (Result, error) {
	t.Helper()
	suite := playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
		if r.Turn.UserMessage == "s0 t12" {
			if text := last(r); text != "" {
				return eval.Reply{Text: text}, nil
			}
		}
		return playtest.Echo(ctx, r)
	}, playtest.EchoScripts(1, 12), playtest.Equality())
	for range 20 {
		if c := firstConversation(t, suite); c.Status == eval.Failed {
			return Run(t.Context(), newEngine(t, suite), c, options)
		}
	}
	t.Fatal("the conversation does not fail")
	return Result{}, nil
}

func wrongAfter(turns ...int) func(eval.Request) string {
	return func(r eval.Request) string {
		if heard(r, turns...) {
			return "wrong"
		}
		return ""
	}
}

func TestAnyTwoCausesAmongTwelveTurnsAreFoundWithinSixtyReplays(t *testing.T) {
	most := 0
	for a := 1; a < 12; a++ {
		for b := a + 1; b < 12; b++ {
			result, err := minimized(t, Options{}, wrongAfter(a, b))
			playtest.Want(t, "error", err, nil)
			playtest.Want(t, "kept", fmt.Sprint(result.KeptTurns), fmt.Sprint([]int{a, b, 12}))
			most = max(most, result.Replays)
		}
	}
	t.Logf("at most %d replays", most)
	playtest.Want(t, "within 60 replays", most <= 60, true)
}

func TestMinimizeKeepsATurnThatTheRightAnswerNeeds(t *testing.T) {
	for name, forgotten := range map[string]string{"another reply": "the total is 0", "the very same reply": "the total is 30"} {
		result, err := minimized(t, Options{}, func(r eval.Request) string {
			switch {
			case !heard(r, 2):
				return forgotten
			case heard(r, 7):
				return "the total is 30"
			}
			return ""
		})
		playtest.Want(t, "error", err, nil)
		playtest.Want(t, name, fmt.Sprint(result.KeptTurns), "[2 7 12]")
	}
}

func TestMinimizeKeepsTheSourceOfAFieldThatIsAlwaysLost(t *testing.T) {
	script := eval.Script{ID: "s", Interactions: []eval.Interaction{
		{UserMessage: "Hello."}, {UserMessage: "At 10 AM, please."}, {UserMessage: "Lovely day."},
		{UserMessage: "Book it.", ReferenceMetadata: eval.Object{"time": "10 AM"}},
	}}
	suite := playtest.Suite(playtest.Echo, []eval.Script{script}, eval.Rules{})
	result, err := Run(t.Context(), newEngine(t, suite), firstConversation(t, suite), Options{})
	playtest.Want(t, "error", err, nil)
	playtest.Want(t, "kept", fmt.Sprint(result.KeptTurns), "[2 4]")
	playtest.Want(t, "script", result.Script.Interactions[0].UserMessage, "At 10 AM, please.")
}

func TestMinimizeRepeatsForAFlakyBotWithVaryingWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	result, err := minimized(t, Options{Flaky: true}, func(r eval.Request) string {
		if heard(r, 3, 8) && random.Float64() < 0.8 {
			return fmt.Sprintf("sorry, that went wrong, reference %d", random.Int())
		}
		return ""
	})
	playtest.Want(t, "error", err, nil)
	playtest.Want(t, "kept", fmt.Sprint(result.KeptTurns), "[3 8 12]")
}

func TestMinimizeSaysWhenItsBudgetRanOutOrTheFailureIsGone(t *testing.T) {
	result, err := minimized(t, Options{Budget: 4}, wrongAfter(3, 8))
	playtest.Want(t, "error", err, nil)
	playtest.Want(t, "replays", result.Replays, 4)
	playtest.Want(t, "minimal", result.Minimal, false)
	playtest.Want(t, "it still fails", slices.Contains(result.KeptTurns, 3) && slices.Contains(result.KeptTurns, 8), true)

	reply := "wrong"
	_, err = minimized(t, Options{}, func(eval.Request) (once string) {
		once, reply = reply, ""
		return once
	})
	playtest.Want(t, "gone", errors.Is(err, shrink.ErrNotReproduced), true)
}

func TestATurnThatFailsAloneCostsFewCalls(t *testing.T) {
	var first []int
	var told Spent
	result, err := minimized(t, Options{
		OnSpend: func(spent Spent) { told = spent },
		OnReplay: func(kept []int, _ bool) {
			if first == nil {
				first = kept
			}
		},
	}, wrongAfter())
	playtest.Want(t, "error", err, nil)
	playtest.Want(t, "the first replay", fmt.Sprint(first), "[12]")
	playtest.Want(t, "kept", fmt.Sprint(result.KeptTurns, result.Minimal), "[12] true")
	playtest.Want(t, "calls: alone, whole, and three openings", result.Calls, 1+12+3+6+9)
	playtest.Want(t, "told", told.Calls, result.Calls)
}

func TestAStoppedSearchGivesTheBestSoFar(t *testing.T) {
	for after := 2; after < 12; after++ {
		stop, replays, best := make(chan struct{}), 0, 12
		result, err := minimized(t, Options{Stop: stop, OnReplay: func(kept []int, reproduced bool) {
			if reproduced {
				best = min(best, len(kept))
			}
			if replays++; replays == after {
				close(stop)
			}
		}}, wrongAfter(3, 8))
		playtest.Want(t, "error", err, nil)
		playtest.Want(t, "replays", result.Replays, after)
		playtest.Want(t, "stopped, and not minimal", result.Stopped && !result.Minimal, true)
		playtest.Want(t, "kept", len(result.KeptTurns), best)
		playtest.Want(t, "its conversation", len(result.Conversation.Turns), best)
	}
}

func TestMinimizeNoticesByItselfThatAFailureComesAndGoes(t *testing.T) {
	const rounds = 100
	random, padded := rand.New(rand.NewPCG(3, 4)), 0
	for range rounds {
		result, err := minimized(t, Options{}, func(r eval.Request) string {
			if heard(r, 3, 8) && random.Float64() < 0.6 {
				return "wrong"
			}
			return ""
		})
		if err == nil && result.Minimal && len(result.KeptTurns) > 3 {
			padded++
		}
	}
	if t.Logf("%d of %d called minimal with turns to spare", padded, rounds); padded > rounds/8 {
		t.Fail()
	}
}

func TestOneFaultOfTheTargetKeepsNoTurnInTheResult(t *testing.T) {
	for faulty := range 12 {
		replays := -1 // the first play is the run's
		suite := playtest.Suite(func(ctx context.Context, r eval.Request) (eval.Reply, error) {
			if r.Turn.UserMessage != "s0 t4" {
				return playtest.Echo(ctx, r)
			}
			if replays++; replays == faulty+1 {
				return eval.Reply{}, errors.New("HTTP 503")
			}
			if heard(r, 1) {
				return eval.Reply{Text: "wrong"}, nil
			}
			return playtest.Echo(ctx, r)
		}, playtest.EchoScripts(1, 4), playtest.Equality())
		result, err := Run(t.Context(), newEngine(t, suite), firstConversation(t, suite), Options{})
		playtest.Want(t, fmt.Sprint("with a fault in replay ", faulty+1), fmt.Sprint(result.KeptTurns, result.Minimal, err), "[1 4] true <nil>")
	}
}

func TestMinimizingAModelCallsItOnlyForTheFailingTurn(t *testing.T) {
	model, suite := playtest.NumberingModel(t)
	found, err := Run(t.Context(), newEngine(t, suite), firstConversation(t, suite), Options{})
	playtest.Want(t, "error", err, nil)
	playtest.Want(t, "kept", fmt.Sprint(found.KeptTurns), "[2 4]")
	playtest.Want(t, "its earlier reply", found.Conversation.Turns[0].Text, "answer 2.")
	playtest.Want(t, "calls", len(model.Calls()), 4+found.Replays)
}

func newEngine(t *testing.T, suite eval.Suite) *play.Engine {
	e, err := play.New(suite, play.Options{})
	playtest.Want(t, "error", err, nil)
	t.Cleanup(e.Close)
	return e
}

func firstConversation(t *testing.T, suite eval.Suite) eval.Conversation {
	session, err := play.Run(t.Context(), suite)
	playtest.Want(t, "error", err, nil)
	return session.Conversations[0]
}
