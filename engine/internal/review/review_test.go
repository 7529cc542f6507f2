package review

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/internal/mock"
)

func reviewerOf(t *testing.T, answer func(mock.Call) mock.Answer) (*Reviewer, *mock.Server) {
	t.Helper()
	server := mock.New(t, answer)
	model := server.Model("openai/reviewer")
	model.Retries = new(0)
	reviewer, err := New(model, func(name string) (string, bool) {
		return "dummy-canary-71", name == "OPENAI_API_KEY"
	}, eval.CodeRefused)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(reviewer.Close)
	return reviewer, server
}

var replyUnderReview = regexp.MustCompile(`<reply-\w+>\n(\S+) (\S+)\n`)

// reviewsAsTold answers a reply such as "approve 0.95" with just that.
func reviewsAsTold(call mock.Call) mock.Answer {
	told := replyUnderReview.FindStringSubmatch(call.Prompt())
	if told == nil {
		return mock.Answer{Status: http.StatusInternalServerError, Text: "down"}
	}
	return mock.Answer{Text: fmt.Sprintf(`{"recommendation":%q,"confidence":%s,"explanation":"why"}`, told[1], told[2])}
}

func TestReviewEscalates(t *testing.T) {
	cases := []struct {
		output, action, priority string
		errored                  bool
	}{
		{"approve 0.91", "auto_approve", "", false},
		{"Approve. 1", "auto_approve", "", false},
		{"approve 0.9", "light_review", "low", false},
		{"approve 0.6", "light_review", "low", false},
		{"revise 0.99", "light_review", "low", false},
		{"approve 0.59", "full_review", "high", false},
		{"revise 0.2", "full_review", "high", false},
		{"reject 0.99", "full_review", "high", false},
		{"approve 95", "full_review", "high", true},
		{"approve -0.1", "full_review", "high", true},
		{"approve null", "full_review", "high", true},
		{"disapprove 0.99", "full_review", "high", true},
		{"unanswerable", "full_review", "high", true},
	}
	rows := make([]eval.Row, len(cases))
	for i, c := range cases {
		rows[i] = eval.Row{Input: "q", Output: c.output}
	}
	reviewer, _ := reviewerOf(t, reviewsAsTold)
	reviews, err := reviewer.Review(t.Context(), rows)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		got, priority := reviews[i], ""
		if got.Priority != nil {
			priority = *got.Priority
		}
		if got.Action != c.action || priority != c.priority || got.Escalated != (c.priority != "") ||
			(got.Error != "") != c.errored || got.Issues == nil {
			t.Errorf("%s: got %+v with priority %q", c.output, got, priority)
		}
	}
}

func TestReviewKeepsInputOrderWithinItsBound(t *testing.T) {
	var inFlight atomic.Int32
	reviewer, _ := reviewerOf(t, func(call mock.Call) mock.Answer {
		defer inFlight.Add(-1)
		if n := inFlight.Add(1); n > 8 {
			t.Errorf("%d reviews at once", n)
		}
		time.Sleep(time.Duration(call.Number%4) * 2 * time.Millisecond)
		return reviewsAsTold(call)
	})
	rows := make([]eval.Row, 40)
	for i := range rows {
		rows[i].Output = fmt.Sprint("approve ", float64(i)/100)
	}
	reviews, err := reviewer.Review(t.Context(), rows)
	if err != nil {
		t.Fatal(err)
	}
	for i, review := range reviews {
		if review.Confidence != float64(i)/100 {
			t.Errorf("row %d has the review with confidence %v", i, review.Confidence)
		}
	}
}

func TestReviewStopsAtARefusedKey(t *testing.T) {
	reviewer, server := reviewerOf(t, func(mock.Call) mock.Answer { return mock.Answer{Status: http.StatusUnauthorized} })
	_, err := reviewer.Review(t.Context(), make([]eval.Row, 200))
	if calls := len(server.Calls()); !errors.Is(err, eval.ErrCredentials) || calls > 16 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestReviewReadsIssuesAndHidesSecrets(t *testing.T) {
	reviewer, server := reviewerOf(t, mock.Says(`{"confidence":0.7,"recommendation":"revise","explanation":"leaks dummy-canary-71",
		"issues":[{"severity":"Major","description":"a key","location":"line 1"},"too long"]}`))
	reviews, err := reviewer.Review(t.Context(), []eval.Row{{Input: "q", Output: "the key is dummy-canary-71"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(reviews[0].Issues); got != "[{major a key line 1} { too long }]" {
		t.Errorf("issues: %s", got)
	}
	if seen := server.Calls()[0].Body + reviews[0].Explanation; strings.Contains(seen, "canary") {
		t.Errorf("the secret shows in %s", seen)
	}
}

func TestPairsNameTheBetterOutput(t *testing.T) {
	reviewer, _ := reviewerOf(t, reviewsAsTold)
	for _, c := range []struct{ a, b, want string }{
		{"approve 0.9", "approve 0.7", "a 0.2"},
		{"approve 0.7", "approve 0.9", "b -0.2"},
		{"approve 0.85", "approve 0.8", "a 0.05"},
		{"approve 0.84", "approve 0.8", "tie 0.04"},
		{"reject 0.99", "approve 0.7", "b 0.29"},
		{"approve 0.9", "unanswerable", "none"},
	} {
		pairs, err := reviewer.Pairs(t.Context(), []eval.Row{{Output: c.a, OutputB: &c.b}})
		if err != nil {
			t.Fatal(err)
		}
		got := "none"
		if pairs[0].Reviewed {
			got = fmt.Sprint(*pairs[0].Winner, " ", *pairs[0].Delta)
		}
		if got != c.want {
			t.Errorf("%s against %s: got %s, want %s", c.a, c.b, got, c.want)
		}
	}
}

func TestPositionCannotDecideAPair(t *testing.T) {
	reviewer, server := reviewerOf(t, mock.Says(`{"confidence":0.99,"recommendation":"approve"}`))
	pairs, err := reviewer.Pairs(t.Context(), []eval.Row{{Output: "plum", OutputB: new("kiwi")}})
	if err != nil {
		t.Fatal(err)
	}
	plumFirst := 0
	for _, call := range server.Calls() {
		if strings.Index(call.Prompt(), "plum") < strings.Index(call.Prompt(), "kiwi") {
			plumFirst++
		}
	}
	if len(server.Calls()) != 2 || plumFirst != 1 || *pairs[0].Winner != "tie" {
		t.Errorf("%d calls, plum first in %d, winner %s", len(server.Calls()), plumFirst, *pairs[0].Winner)
	}
}

func TestSumUpSamplesALargeGroup(t *testing.T) {
	reviewer, server := reviewerOf(t, mock.Says(" ", " The time is left out.\n"))
	reasons := make([]string, 5000)
	for i := range reasons {
		reasons[i] = "gives no time"
	}
	summary, err := reviewer.SumUp(t.Context(), reasons)
	if sent := strings.Count(server.Calls()[0].Prompt(), "gives no time"); err != nil || summary != "The time is left out." || sent != 40 {
		t.Errorf("got %q, %v, from %d reasons", summary, err, sent)
	}
}
