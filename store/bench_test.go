package store

import (
	"fmt"
	"testing"

	"audition/engine/eval"
)

// play records conversations as a run does, each when sent, replied and judged, with a commit for each thousand.
func play(b *testing.B, w *Writer, scripts, turns int) {
	shapes := []eval.Conversation{judged(0, turns), judged(1, turns), judged(2, turns)}
	for i := range scripts {
		done := shapes[i%len(shapes)]
		done.Key = keyOf(i)
		early := eval.Conversation{Key: done.Key, Status: eval.Pending, Turns: done.Turns[:1]}
		for _, snapshot := range []eval.Conversation{early, early, done} {
			if err := w.Record(snapshot); err != nil {
				b.Fatal(err)
			}
		}
		if i%(1000/turns) == 0 {
			check(b, w.Flush())
		}
	}
	check(b, w.Close(eval.Completed, ""))
}

func BenchmarkWrite(b *testing.B) {
	for _, scripts := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(scripts), func(b *testing.B) {
			s, suite := Open(b.TempDir()), suiteOf(scripts, 1)
			b.ReportAllocs()
			for b.Loop() {
				play(b, must(s.Create(eval.Header{}, suite))(b), scripts, 1)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*scripts), "µs/conversation")
		})
	}
}

func BenchmarkRead100000Turns(b *testing.B) {
	for _, turns := range []int{1, 10} {
		scripts := 100_000 / turns
		w := start(b, Open(b.TempDir()), suiteOf(scripts, turns))
		play(b, w, scripts, turns)
		path := w.Session().Path()
		_, revision, err := w.Session().Outcomes(0)
		check(b, err)
		run := func(name string, read func(b *testing.B)) {
			b.Run(fmt.Sprintf("%dx%d/%s", scripts, turns, name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					read(b)
				}
			})
		}
		run("FirstScreen", func(b *testing.B) {
			x := sessionAt(path)
			must(x.Header())(b)
			must(x.Outline())(b)
			must(x.Index())(b)
			_, _, err := x.Outcomes(0)
			check(b, err)
			must(x.Conversation(keyOf(0)))(b)
		})
		run("Follow", func(b *testing.B) {
			_, _, err := w.Session().Outcomes(revision - 1)
			check(b, err)
		})
		run("Conversation", func(b *testing.B) { must(w.Session().Conversation(keyOf(scripts / 2)))(b) })
		run("Load", func(b *testing.B) { must(sessionAt(path).Load(false))(b) })
	}
}

func BenchmarkEnqueue100000Turns(b *testing.B) {
	items := make([]Item, 100_000)
	for i := range items {
		items[i] = Item{Row: eval.Row{Input: "q", Output: "a", Ref: new(turnOf("s", i))}, Priority: []string{"high", "low"}[i%2]}
	}
	for b.Loop() {
		s := Open(b.TempDir())
		check(b, s.CreateQueue(Queue{Name: "q"}))
		must(s.Enqueue("q", items))(b)
	}
}
