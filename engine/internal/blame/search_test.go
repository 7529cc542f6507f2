package blame

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/engine/internal/shrink"
)

func searchFor(changes int, options Options, status func(has func(...int) bool) eval.Status) (s *blameSearch, cause []int, others bool, err error) {
	s = newBlameSearch(changes, options, func(candidate []int) (eval.Status, string, error) {
		return status(func(places ...int) bool { return len(shrink.Without(places, candidate...)) == 0 }), "refused", nil
	})
	cause, others, err = s.run()
	return s, cause, others, err
}

func failsIf(broken bool) eval.Status {
	if broken {
		return eval.Failed
	}
	return eval.Passed
}

func TestOneCauseAmongFortyTakesAtMostFifteenReplays(t *testing.T) {
	for culprit := range 40 {
		s, cause, others, err := searchFor(40, Options{}, func(has func(...int) bool) eval.Status { return failsIf(has(culprit)) })
		if err != nil || !slices.Equal(cause, []int{culprit}) || others || !s.confirmed || s.Replays > 15 {
			t.Errorf("%d: got %v in %d replays, %v", culprit, cause, s.Replays, err)
		}
	}
}

func TestChangesThatOnlyBreakTogetherAreBothFound(t *testing.T) {
	most := 0
	for first := range 40 {
		for second := first + 1; second < 40; second++ {
			s, cause, _, err := searchFor(40, Options{}, func(has func(...int) bool) eval.Status { return failsIf(has(first, second)) })
			if most = max(most, s.Replays); err != nil || !slices.Equal(cause, []int{first, second}) || !s.confirmed {
				t.Fatalf("%d and %d: got %v, %v", first, second, cause, err)
			}
		}
	}
	t.Logf("at most %d replays", most)
}

func TestBlameTellsOfASecondCause(t *testing.T) {
	_, cause, others, _ := searchFor(40, Options{}, func(has func(...int) bool) eval.Status { return failsIf(has(5) || has(30)) })
	playtest.Want(t, "cause", fmt.Sprint(cause, others), "[5] true")
}

func TestBlamePrefersTheChangeWhoseUndoingMendsTheScript(t *testing.T) {
	// Change 3 takes a rule away, and 30 puts it back in other words.
	_, cause, others, err := searchFor(40, Options{}, func(has func(...int) bool) eval.Status { return failsIf(has(20) || has(3) && !has(30)) })
	playtest.Want(t, "cause", fmt.Sprint(cause, others, err), "[20] false <nil>")
}

func TestBlameGetsPastMixturesThatAreRefused(t *testing.T) {
	_, cause, _, err := searchFor(10, Options{}, func(has func(...int) bool) eval.Status {
		if has(2) && !has(9) { // a parameter that only the later model takes
			return eval.Errored
		}
		return failsIf(has(6))
	})
	playtest.Want(t, "cause", fmt.Sprint(cause, err), "[6] <nil>")
}

func TestBlameKeepsToItsBudget(t *testing.T) {
	s, cause, _, err := searchFor(40, Options{Budget: 4}, func(has func(...int) bool) eval.Status { return failsIf(has(7)) })
	if err != nil || s.Replays != 4 || s.confirmed || !slices.Contains(cause, 7) {
		t.Errorf("got %v in %d replays, %v", cause, s.Replays, err)
	}
}

func TestBlameNamesNothingWithoutEvidence(t *testing.T) {
	for _, always := range []eval.Status{eval.Passed, eval.Failed, eval.Errored, eval.Skipped} {
		if _, cause, _, err := searchFor(40, Options{}, func(func(...int) bool) eval.Status { return always }); !errors.Is(err, ErrNoCause) {
			t.Errorf("always %s: got %v, %v", always, cause, err)
		}
	}
}

func TestANoisyModelSeldomGetsTheWrongChangeBlamed(t *testing.T) {
	const rounds = 1000
	for _, c := range []struct {
		with, without         float64
		leastRight, mostWrong int
	}{{0.8, 0, 950, 10}, {0.5, 0, 700, 30}, {1, 0.05, 500, 10}, {0.3, 0.3, 0, 10}} {
		random, right, wrong := rand.New(rand.NewPCG(5, 6)), 0, 0
		for range rounds {
			culprit := random.IntN(40)
			s, cause, _, err := searchFor(40, Options{}, func(has func(...int) bool) eval.Status {
				if has(culprit) {
					return failsIf(random.Float64() < c.with)
				}
				return failsIf(random.Float64() < c.without)
			})
			switch {
			case err != nil || !s.confirmed:
			case slices.Equal(cause, []int{culprit}):
				right++
			default:
				wrong++
			}
		}
		if t.Logf("%+v: %d right, %d wrong", c, right, wrong); right < c.leastRight || wrong > c.mostWrong {
			t.Errorf("%+v: %d right and %d wrong of %d", c, right, wrong, rounds)
		}
	}
}
