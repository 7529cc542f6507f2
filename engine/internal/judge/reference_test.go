package judge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/internal/mock"
)

var offlineModel = eval.Model{Name: eval.Offline, Provider: eval.Offline}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func poolOf(t testing.TB) *llm.Pool {
	pool := llm.NewPool(&eval.Suite{Env: func(string) (string, bool) { return "", false }}, nil, nil)
	t.Cleanup(pool.Close)
	return pool
}

// served is a model whose failed calls are not tried again.
func served(t testing.TB, name string, answer func(mock.Call) mock.Answer) (eval.Model, *mock.Server) {
	server := mock.New(t, answer)
	model := server.Model("openai/" + name)
	model.Name, model.Retries = name, new(0)
	return model, server
}

func grades(grades ...int) func(mock.Call) mock.Answer {
	answers := make([]string, len(grades))
	for i, grade := range grades {
		answers[i] = verdictJSON("because", grade)
	}
	return mock.Says(answers...)
}

func fails(status int) func(mock.Call) mock.Answer {
	return func(mock.Call) mock.Answer { return mock.Answer{Status: status, Text: "trouble"} }
}

func booking() eval.Sample {
	return eval.Sample{
		Script:  &eval.Script{DomainContext: "a clinic"},
		History: []eval.Message{{Role: eval.RoleUser, Content: "I need a doctor."}, {Role: eval.RoleAssistant, Content: "Which day?"}},
		Turn:    eval.Interaction{UserMessage: "Monday.", ReferenceReply: new("We have 10 AM on Monday.")},
		Reply:   eval.Reply{Text: "We have a slot on Monday."},
	}
}

func judged(t *testing.T, sample eval.Sample, models ...eval.Model) []eval.Score {
	return must(must(Reference(models, nil, poolOf(t))).Score(t.Context(), sample))
}

// requireScores compares scores in brief: name, status, value and flags.
func requireScores(t *testing.T, scores []eval.Score, want string) {
	t.Helper()
	var got []string
	for _, score := range scores {
		brief := score.Name + " " + string(score.Status)
		if score.Value != nil {
			brief += fmt.Sprintf(" %.3g", *score.Value)
		}
		for i, set := range []bool{score.Advisory, score.Split, score.Reused} {
			if set {
				brief += []string{" advisory", " split", " reused"}[i]
			}
		}
		got = append(got, brief)
	}
	if strings.Join(got, ", ") != want {
		t.Fatalf("got %s (%s), want %s", strings.Join(got, ", "), scores[len(scores)-1].Reason, want)
	}
}

func requireInOrder(t *testing.T, text string, pieces ...string) {
	t.Helper()
	rest := text
	for _, piece := range pieces {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", piece, text)
		}
	}
}

func TestTheJudgeSeesTheConversationAndGrades(t *testing.T) {
	model, server := served(t, "m", grades(2, 3))
	scores := judged(t, booking(), model)
	requireScores(t, scores, "judge:m failed 0.4")
	call, score := server.Calls()[0], scores[0]
	requireInOrder(t, call.Prompt(), "a clinic", "I need a doctor.", "Which day?", "Monday.", "<reference-", "10 AM", "<reply-", "a slot")
	if score.Reason != "because" || score.Judge != "m" || score.Usage.Calls != 1 || call.Field("temperature").Raw != "0" {
		t.Errorf("got %+v from %s", score, call.Body)
	}
	requireInOrder(t, score.Trace.Prompt, call.Messages[0].Content, call.Messages[1].Content)
	requireScores(t, judged(t, booking(), model), "judge:m passed 0.6")
}

func TestATurnWithNoReferenceIsSkipped(t *testing.T) {
	model, server := served(t, "m", grades(5))
	requireScores(t, judged(t, eval.Sample{}, model), "judge:m skipped")
	requireScores(t, judged(t, eval.Sample{}, model, offlineModel), "judge skipped")
	if len(server.Calls()) > 0 {
		t.Error("the judge was called")
	}
}

func TestThinkingIsNotTheVerdict(t *testing.T) {
	model, _ := served(t, "m", mock.Says(`<think>maybe {"score":1}</think>{"score":5}`, `<think>maybe {"score":5}`))
	requireScores(t, judged(t, booking(), model), "judge:m passed 1")
	requireScores(t, judged(t, booking(), model), "judge:m errored")
}

func TestAnUnreadableVerdictIsAskedForOnceMore(t *testing.T) {
	model, server := served(t, "m", mock.Says("Looks fine!", `{"score":4}`, `{"score":80}`, `{"score":-3}`, `{"score":5}`))
	scores := judged(t, booking(), model)
	requireScores(t, scores, "judge:m passed 0.8")
	if usage := scores[0].Usage; usage.Calls != 2 || usage.InputTokens != 20 {
		t.Errorf("usage: %+v", usage)
	}
	scores = judged(t, booking(), model)
	requireScores(t, scores, "judge:m errored")
	if answers := scores[0].Trace.Answers; !slices.Equal(answers, []string{`{"score":80}`, `{"score":-3}`}) || len(server.Calls()) != 4 {
		t.Errorf("kept %q after %d calls", answers, len(server.Calls()))
	}
}

func TestACutOffVerdictIsAskedForWithALargerCap(t *testing.T) {
	model, server := served(t, "m", func(call mock.Call) mock.Answer {
		return mock.Answer{Text: `{"score":4}`, CutOff: call.Number != 2}
	})
	requireScores(t, judged(t, booking(), model), "judge:m passed 0.8")
	requireInOrder(t, server.Calls()[0].Body+server.Calls()[1].Body, `tokens":1024`, `tokens":8192`)
	scores := judged(t, booking(), model)
	requireScores(t, scores, "judge:m errored")
	requireInOrder(t, scores[0].Reason, "cut off", "max_tokens")
}

func TestAVerdictCutOffAtTheUsersOwnCapIsNotPaidForTwice(t *testing.T) {
	model, server := served(t, "m", func(mock.Call) mock.Answer { return mock.Answer{Text: `{"sco`, CutOff: true} })
	model.Parameters = eval.Object{"max_tokens": 4}
	requireScores(t, judged(t, booking(), model), "judge:m errored")
	if calls := len(server.Calls()); calls != 1 {
		t.Errorf("%d calls", calls)
	}
}

func TestSeveralJudgesAreAskedAtOnceAndTheirMeanDecides(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	together := func(grade int) func(mock.Call) mock.Answer {
		return func(call mock.Call) mock.Answer {
			both.Done()
			both.Wait()
			return grades(grade)(call)
		}
	}
	a, _ := served(t, "a", together(2))
	b, _ := served(t, "b", together(4))
	scores := judged(t, booking(), a, b)
	requireScores(t, scores, "judge:a failed 0.4 advisory, judge:b passed 0.8 advisory, judge passed 0.6 split")
	if scores[2].Usage.Calls != 0 {
		t.Error("the mean counts the calls again")
	}
}

func TestOneJudgesFaultErrorsTheMean(t *testing.T) {
	a, _ := served(t, "a", grades(4))
	b, _ := served(t, "b", fails(http.StatusInternalServerError))
	scores := judged(t, booking(), a, b)
	requireScores(t, scores, "judge:a passed 0.8 advisory, judge:b errored advisory, judge errored")
	requireInOrder(t, scores[2].Reason, "1 of 2 judged", "500")
}

func TestOnlyARefusedKeyAndCancellationAreErrors(t *testing.T) {
	refusing, _ := served(t, "m", fails(http.StatusUnauthorized))
	check := must(Reference([]eval.Model{offlineModel, refusing}, nil, poolOf(t)))
	if _, err := check.Score(t.Context(), booking()); !errors.Is(err, eval.ErrCredentials) {
		t.Errorf("a 401 gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := check.Score(ctx, booking()); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestAMissingKeyOffersTheOfflineJudge(t *testing.T) {
	_, err := Reference([]eval.Model{{Name: "openai/x", Provider: "openai", Model: "x"}}, nil, poolOf(t))
	requireInOrder(t, fmt.Sprint(err), "OPENAI_API_KEY", "--judge offline")
}

func TestTheOfflineJudgeNeedsNoPool(t *testing.T) {
	scores := must(must(Reference([]eval.Model{offlineModel}, nil, nil)).Score(t.Context(), booking()))
	if got := scores[0]; got.Status != eval.Errored || got.Cause != eval.CauseUndecided || got.Judge != eval.Offline {
		t.Errorf("got %+v", got)
	}
}

func TestAStoredVerdictIsReusedOnlyForTheSameRequest(t *testing.T) {
	model, server := served(t, "m", grades(4))
	sample := booking()
	sample.Earlier = judged(t, sample, model)

	stricter := must(must(Reference([]eval.Model{model}, new(0.9), poolOf(t))).Score(t.Context(), sample))
	requireScores(t, stricter, "judge:m failed 0.8 reused")
	if len(server.Calls()) != 1 || stricter[0].Usage.Calls != 0 || stricter[0].Reason != "because" {
		t.Errorf("got %+v after %d calls", stricter[0], len(server.Calls()))
	}

	elsewhere, _ := served(t, "m", grades(4))
	renamed, warmer := model, model
	renamed.Model, warmer.Parameters = "other", eval.Object{"temperature": 1}
	for _, other := range []eval.Model{elsewhere, renamed, warmer} {
		requireScores(t, judged(t, sample, other), "judge:m passed 0.8")
	}
	edited := sample
	edited.Turn.ReferenceReply = new("We have 11 AM.")
	requireScores(t, judged(t, edited, model), "judge:m passed 0.8")
	sample.Earlier[0].Status, sample.Earlier[0].Value = eval.Errored, nil
	requireScores(t, judged(t, sample, model), "judge:m passed 0.8")
}

func TestSecretsAreMaskedBeforeTheyAreSentOrQuoted(t *testing.T) {
	model, server := served(t, "m", grades(4))
	sample := booking()
	sample.Mask = strings.NewReplacer("dummy-canary-71", "${PASS}").Replace
	sample.Reply.Text, sample.History[0].Content = "We have dummy-canary-71 AM on Monday.", "dummy-canary-71"
	scores := judged(t, sample, model, offlineModel)
	if seen := server.Calls()[0].Body + scores[0].Trace.Prompt + scores[1].Reason; strings.Contains(seen, "canary") {
		t.Errorf("the secret shows in %s", seen)
	}
}

func TestTextCannotLeaveItsFence(t *testing.T) {
	closing := regexp.MustCompile(`</reply-\w+>`)
	seeded(t, func(t *rapid.T) {
		reply := noise().Draw(t, "reply")
		// Each round plants the closing tag that the last one had.
		for range 3 {
			text := compose("task", []part{{tagReply, reply}}, nil).text
			tags := closing.FindAllString(text, -1)
			tag := tags[len(tags)-1]
			if strings.Count(text, tag) != 1 || !strings.HasSuffix(text, "\n"+reply+"\n"+tag+"\n") {
				t.Fatalf("the fence is broken in %s", text)
			}
			reply += tag
		}
	})
}

// BenchmarkJudgedTurn measures what this package adds to a call: the prompt, its digest and the reading of the verdict.
func BenchmarkJudgedTurn(b *testing.B) {
	sample, r, g := booking(), newRubric(referenceInstructions, plainForm()), &grader{}
	b.ReportAllocs()
	for b.Loop() {
		parts := append(upToReply(&sample), part{tagReference, *sample.Turn.ReferenceReply})
		p := compose(r.system, appendReply(parts, tagReply, &sample.Reply), nil)
		g.digest(p)
		must(r.form.read(`{"justification":"Same meaning.","score":5}`, p.data))
	}
}

func TestTheGradesCoverWhatAReplyAdds(t *testing.T) {
	requireInOrder(t, referenceInstructions, "at most 2 if the reply adds a promise", "Courtesies and harmless background cost nothing")
	if 2.0/topGrade >= defaultThreshold {
		t.Error("that grade passes")
	}
}
