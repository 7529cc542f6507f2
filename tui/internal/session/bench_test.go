package session_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

// large stores a session of 100,000 judged turns, in conversations of the given length, and returns its path.
func large(w *tuitest.World, length int) string {
	session := eval.Session{Header: eval.Header{Name: "large"}}
	session.Suite = eval.Suite{Name: "large", Targets: []eval.TargetSpec{{Name: "v1"}, {Name: "v2"}}, Rules: []eval.Rules{{}}}
	for i := range 100_000 / length / 2 {
		script := eval.Script{ID: fmt.Sprintf("script-%d", i), Interactions: make([]eval.Interaction, length)}
		session.Suite.Scripts = append(session.Suite.Scripts, script)
	}
	for key := range session.Suite.Plan() {
		c := eval.Conversation{Key: key, Played: true}
		for turn := range length {
			n := len(session.Conversations) + turn
			scores := []eval.Score{eval.Graded("judge:offline", float64(n%47)/10/4.6, 0.05, "says most of what the reference does")}
			c.Turns = append(c.Turns, eval.Turn{
				UserMessage: "When can I see a doctor?", ReferenceReply: new("We have 10 AM next Monday."), Answered: true, Scores: scores,
				Reply: eval.Reply{Text: fmt.Sprintf("We have slot %d next Monday.", n), Latency: eval.Millis(1 + n%900)}, Status: eval.StatusOf(scores),
			})
		}
		c.Status = c.Verdict()
		session.Conversations = append(session.Conversations, c)
	}
	return w.Import(session).Path()
}

func BenchmarkHundredThousandTurns(b *testing.B) {
	for _, length := range []int{1, 4} {
		w := tuitest.New(b)
		path := large(w, length)
		open := func(b *testing.B) *tuitest.UI {
			session, err := w.Store.Find(path)
			if err != nil {
				b.Fatal(err)
			}
			return w.Open(routes.Session{Session: session}).See("We have slot")
		}
		b.Run(fmt.Sprintf("turns=%d/first screen", length), func(b *testing.B) {
			for b.Loop() {
				open(b).Close()
			}
		})
		b.Run(fmt.Sprintf("turns=%d/key to frame", length), func(b *testing.B) {
			pressAll(b, open(b).Resize(200, 60), "j", "j", "pgdown", "n", "d", "k", "G", "N", "g", "pgdown", "e")
		})
	}
}

func BenchmarkMegabyteReply(b *testing.B) {
	ui := oneReply(tuitest.New(b), strings.Repeat("many words 予約 ", 60_000)).Resize(200, 60).Press("enter")
	pressAll(b, ui, "j", "pgdown", "G", "k", "g", "e")
}

// BenchmarkSixLongRepliesStreaming has six targets write 350 words of Markdown each, again and again.
func BenchmarkSixLongRepliesStreaming(b *testing.B) {
	w := tuitest.New(b)
	reply := strings.Repeat("## Refund\n\nYour **refund** of `25` is on its way to the card that you paid with, and takes some days to arrive.\n\n"+
		"- one item that is long enough\n- another item\n\n| Flight | From | To | Price |\n|-|-|-|-|\n| HAT136 | New York | Seattle | $152 |\n\n", 7)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		out.Header().Set("Content-Type", "text/event-stream")
		for piece := range strings.SplitAfterSeq(reply, " ") {
			fmt.Fprintf(out, "data: {\"t\":%q}\n\n", piece)
			out.(http.Flusher).Flush()
			select {
			case <-time.After(20 * time.Millisecond):
			case <-in.Context().Done():
				return
			}
		}
	}))
	b.Cleanup(server.Close)
	var targets []string
	for i := range 6 {
		targets = append(targets, fmt.Sprintf("{name: m%d, url: %q, stream: sse, response: {agent_reply: t}}", i, server.URL))
	}
	run := w.Start(w.Suite(fmt.Sprintf("{concurrency: 6, targets: [%s], checks: [{type: contains, value: refund}], scripts: [{interactions: [%s]}]}",
		strings.Join(targets, ","), strings.Repeat("{user_message: go},", 10))))
	defer run.Stop()
	pressAll(b, w.Open(routes.Session{Run: run}).Resize(200, 50).Press("z").See("Seattle"), "right", "j", "space", "w", "left", "w", "space", "e")
}

// pressAll times each key until its last frame, any transcript read from the store included.
func pressAll(b *testing.B, ui *tuitest.UI, keys ...string) {
	var took []time.Duration
	for b.Loop() {
		start := time.Now()
		ui.Press(keys[len(took)%len(keys)])
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "live-MiB")
	ui.Close()
}
