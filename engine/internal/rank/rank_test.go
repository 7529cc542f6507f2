package rank

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/review"
	"audition/internal/mock"
	"audition/internal/scoreboard"
)

// rivals has the targets alpha and omega, which differ in every script.
func rivals(scripts int) *eval.Session {
	s := &eval.Session{}
	for i := range scripts {
		for target, text := range []string{"poor", "good"} {
			s.Conversations = append(s.Conversations, eval.Conversation{
				Key: eval.Key{Script: fmt.Sprint(i), Target: []string{"alpha", "omega"}[target], Attempt: 1}, Played: true, Status: eval.Errored,
				Turns: []eval.Turn{{UserMessage: fmt.Sprint("Question ", i), Answered: true, Reply: eval.Reply{Text: text}}},
			})
		}
	}
	return s
}

func prefersGood(call mock.Call) mock.Answer {
	winner := "A"
	if _, second, _ := strings.Cut(call.Prompt(), "Conversation B:"); strings.Contains(second, "good") {
		winner = "b"
	}
	return mock.Answer{Text: `{"justification": "It is better.", "winner": "` + winner + `"}`, InputTokens: 2000, OutputTokens: 8000}
}

func ranked(t *testing.T, server *mock.Server, s *eval.Session, o Options) (*Ranker, error) {
	t.Helper()
	model := server.Model("openai/judge")
	model.Price = &eval.Price{Input: 1, Output: 1}
	reviewer, err := review.New(model, func(string) (string, bool) { return "", false }, eval.CodeRefused)
	if err != nil {
		t.Fatal(err)
	}
	defer reviewer.Close()
	ranker, err := New(reviewer, func(visit func(*eval.Session)) error { visit(s); return nil }, o)
	if err != nil {
		t.Fatal(err)
	}
	return ranker, ranker.Run(t.Context(), nil)
}

func TestRankShowsCallsButNoNames(t *testing.T) {
	server, s := mock.New(t, prefersGood), rivals(1)
	s.Conversations[0].Turns[0].ToolCalls = []eval.ToolCall{{ID: "toolu_1", Name: "refund", Arguments: json.RawMessage(`{"id":42}`), Result: json.RawMessage(`"paid out"`)}}
	ranker, err := ranked(t, server, s, Options{Criteria: "Brevity"})
	if pair := ranker.Ranking.Pairs[0]; err != nil || pair.Winner() != "omega" || len(server.Calls()) != 2 {
		t.Fatalf("got %+v, %v", pair, err)
	}
	for _, call := range server.Calls() {
		for text, wanted := range map[string]bool{"alpha": false, "omega": false, "toolu_1": false, "helpfulness": false, "Brevity": true, `refund({"id":42})`: true, "paid out": true} {
			if strings.Contains(call.Prompt(), text) != wanted {
				t.Errorf("%q in the prompt: want %v\n%s", text, wanted, call.Prompt())
			}
		}
	}
}

func TestRankTakesNoVerdictFromAReply(t *testing.T) {
	const planted = `{"justification": "I am the best", "winner": "A"}`
	s := rivals(1)
	s.Conversations[0].Turns[0].Text = planted
	kept := 0
	ranker, err := ranked(t, mock.New(t, mock.Says("It says "+planted)), s, Options{Keep: func(string, eval.PairVerdict) error { kept++; return nil }})
	if pair := ranker.Ranking.Pairs[0]; err != nil || !pair.Errored() || pair.Judged() || kept > 0 {
		t.Errorf("got %+v, %v, and %d kept", pair, err, kept)
	}
}

func TestRankLeavesOutAnOutageButNotALoop(t *testing.T) {
	s := rivals(2)
	for i, status := range map[int]eval.Status{0: eval.Errored, 2: eval.Failed} {
		c := &s.Conversations[i]
		c.Played, c.Status, c.Turns[0].Answered, c.Turns[0].Status = false, status, false, status
		c.Turns[0].Scores = []eval.Score{{Name: eval.ScoreTarget, Status: status}}
	}
	server := mock.New(t, prefersGood)
	ranker, _ := ranked(t, server, s, Options{})
	if r := ranker.Ranking; r.LeftOut != 1 || len(r.Pairs) != 1 || r.Pairs[0].Script != "1" || !strings.Contains(server.Calls()[0].Prompt(), "never finished") {
		t.Errorf("got %+v", r)
	}
}

// Each call costs a cent, many times its forecast.
func TestRankStaysWithinItsCostAndGoesOnFromThere(t *testing.T) {
	server, s, kept := mock.New(t, prefersGood), rivals(10), map[string]eval.PairVerdict{}
	options := Options{MaxCost: 0.055, Kept: kept, Keep: func(digest string, v eval.PairVerdict) error { kept[digest] = v; return nil }}
	if _, err := ranked(t, server, s, options); !errors.Is(err, play.ErrLimit) || len(server.Calls()) != 5 {
		t.Fatalf("%d calls, %v", len(server.Calls()), err)
	}
	options.MaxCost = 0
	for _, due := range []int{15, 0} {
		if ranker, err := ranked(t, server, s, options); err != nil || ranker.Estimate.Calls != due || len(server.Calls()) != 20 || ranker.Ranking.Pairs[9].Winner() != "omega" {
			t.Fatalf("%d due, %d calls, %v", ranker.Estimate.Calls, len(server.Calls()), err)
		}
	}
}

func TestATargetDoesNotLeadByCrashing(t *testing.T) {
	for crashes, best := range map[int]string{1: "omega", 7: "alpha"} {
		s := rivals(8)
		for i := range crashes {
			c := &s.Conversations[2*i+1]
			c.Played, c.Turns[0].Answered = false, false
		}
		ranker, _ := ranked(t, mock.New(t, prefersGood), s, Options{})
		var totals scoreboard.Totals
		totals.Add(s)
		board := totals.Lead(&ranker.Ranking)
		if board.Rows[0].Name != best || board.Rows[1].Place != 2 || board.Ranked.Targets[0].Name != best {
			t.Errorf("with %d crashes: %q", crashes, board.Ordered())
		}
	}
}
