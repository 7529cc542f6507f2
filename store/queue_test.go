package store

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"testing"

	"audition/engine/eval"
)

func turnOf(session string, script int) eval.TurnRef {
	return eval.TurnRef{Session: session, Key: keyOf(script), Turn: 1}
}

func labelScores(t *testing.T, s *Store, session string) (scores []float64) {
	for _, label := range must(s.Labels(session))(t) {
		scores = append(scores, label.Score)
	}
	return scores
}

func idsOf(items []Item) (ids []int) {
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

func queueWith(t *testing.T, queue Queue, items ...Item) *Store {
	s := Open(t.TempDir())
	check(t, s.CreateQueue(queue))
	must(s.Enqueue(queue.Name, items))(t)
	return s
}

func TestLabelsAreReplacedRemovedAndKeptApartBySession(t *testing.T) {
	s := Open(t.TempDir())
	for _, label := range []eval.Label{{TurnRef: turnOf("a", 0), Score: 1}, {TurnRef: turnOf("a", 0)}, {TurnRef: turnOf("a", 1), Score: 0.5}, {TurnRef: turnOf("ab", 0), Score: 1}} {
		check(t, s.SetLabel(label))
	}
	same(t, labelScores(t, s, "a"), []float64{0, 0.5})
	check(t, s.RemoveLabel(turnOf("a", 0)))
	same(t, labelScores(t, s, ""), []float64{0.5, 1})
	refused(t, s.SetLabel(eval.Label{TurnRef: turnOf("a", 0), Score: math.NaN()}), "0 (bad) to 1")
	refused(t, s.SetLabel(eval.Label{}), "needs a session")
}

func TestFirstWritersShareOneReviewFile(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if err := Open(dir).SetLabel(eval.Label{TurnRef: turnOf("a", i)}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	same(t, len(labelScores(t, Open(dir), "a")), 8)
}

func TestKnownFailuresAreKeptBySuiteAndCause(t *testing.T) {
	s := Open(t.TempDir())
	missing := eval.Known{Suite: "clinic", Script: "book", Target: "v1", Signature: "missing", Note: "ticket 12"}
	wrong, elsewhere := missing, missing
	wrong.Signature, elsewhere.Suite = "wrong", "shop"
	check(t, s.MarkKnown(missing, wrong, elsewhere))
	check(t, s.UnmarkKnown(wrong))
	known := must(s.Known("clinic"))(t)
	missing.At = known[0].At
	same(t, known, []eval.Known{missing})
}

func TestItemsAreAssignedByPriorityThenAge(t *testing.T) {
	s := queueWith(t, Queue{Name: "q"}, Item{Priority: "low"}, Item{}, Item{Priority: "high"}, Item{}, Item{Priority: "high"})
	check(t, s.CreateQueue(Queue{Name: "other"}))
	same(t, idsOf(must(s.Enqueue("other", []Item{{Priority: "high"}}))(t)), []int{6})
	same(t, idsOf(must(s.Assign("q", "a", 3))(t)), []int{3, 5, 2})
	check(t, s.Release(5))
	same(t, idsOf(must(s.Assign("q", "b", 9))(t)), []int{5, 4, 1})
	same(t, len(must(s.Assign("q", "b", 1))(t)), 0)
	check(t, s.Complete(3, eval.Label{Score: 1}))
	check(t, s.Skip(1, "unclear"))
	same(t, must(s.QueueStats("q"))(t), QueueStats{Queue: "q", Total: 5, Assigned: 3, Completed: 1, Skipped: 1})
	same(t, must(s.Items("q"))(t)[2].Label.Annotator, "a")
	same(t, must(s.Queues())(t)[0].Name, "other")
}

func TestAnAnnotatorHoldsNoMoreThanTheQueueAllows(t *testing.T) {
	s := queueWith(t, Queue{Name: "q", ItemsPerAnnotator: 2}, make([]Item, 6)...)
	same(t, idsOf(must(s.Assign("q", "a", 5))(t)), []int{1, 2})
	refused(t, errOf(s.Assign("q", "a", 1)), "already holds 2")
	same(t, idsOf(must(s.Assign("q", "b", 1))(t)), []int{3})
	check(t, s.Skip(1, ""))
	same(t, idsOf(must(s.Assign("q", "a", 5))(t)), []int{4})
}

func TestBadQueueInputChangesNothing(t *testing.T) {
	s := queueWith(t, Queue{Name: "q"}, make([]Item, 3)...)
	must(s.Assign("q", "a", 2))(t)
	check(t, s.Complete(1, eval.Label{Score: 0.5}))
	before := must(s.Items("q"))(t)

	refused(t, s.Complete(1, eval.Label{}), "item 1 is completed")
	refused(t, s.Skip(1, ""), "item 1 is completed")
	refused(t, s.Complete(3, eval.Label{}), "item 3 is pending", "assign")
	refused(t, s.Reopen(2), "item 2 is assigned")
	for _, score := range []float64{-0.1, 1.1, math.NaN(), math.Inf(1)} {
		refused(t, s.Complete(2, eval.Label{Score: score}), "outside")
	}
	for _, id := range []int{0, -1, 4, math.MaxInt} {
		refused(t, s.Skip(id, ""), fmt.Sprint("no item ", id))
	}
	refused(t, errOf(s.Assign("q", " ", 1)), "needs a name")
	refused(t, errOf(s.Assign("q", "a", 0)), "1 or more")
	refused(t, errOf(s.Enqueue("q", []Item{{}, {Row: eval.Row{Label: new(math.NaN())}}})), "NaN")
	if !errors.Is(errOf(s.Enqueue("other", nil)), ErrNotFound) || !errors.Is(s.CreateQueue(Queue{Name: "q"}), ErrQueueExists) {
		t.Error("want ErrNotFound and ErrQueueExists")
	}
	same(t, must(s.Items("q"))(t), before)
}

func TestCompletingLabelsTheTurnAndReopeningUndoesIt(t *testing.T) {
	turn := Item{Row: eval.Row{Ref: new(turnOf("s", 0))}, Scores: judged(0, 1).Turns[0].Scores}
	s := queueWith(t, Queue{Name: "q"}, turn, turn)
	same(t, len(must(s.Enqueue("q", []Item{turn}))(t)), 0)
	assigned := must(s.Assign("q", "a", 5))(t)
	same(t, len(assigned), 1)
	same(t, assigned[0].Scores, judged(0, 1).WithoutTraces().Turns[0].Scores)

	check(t, s.Complete(1, eval.Label{Score: 1}))
	same(t, labelScores(t, s, "s"), []float64{1})
	check(t, s.Reopen(1))
	same(t, labelScores(t, s, "s"), nil)
	same(t, must(s.Items("q"))(t), assigned)

	check(t, s.SetLabel(eval.Label{TurnRef: *turn.Ref, Score: 0.25}))
	check(t, s.Complete(1, eval.Label{Score: 1}))
	check(t, s.Reopen(1))
	same(t, labelScores(t, s, "s"), []float64{0.25})

	check(t, s.Complete(1, eval.Label{Score: 1}))
	check(t, s.SetLabel(eval.Label{TurnRef: *turn.Ref, Score: 0.75}))
	check(t, s.Reopen(1))
	same(t, labelScores(t, s, "s"), []float64{0.75})
}
