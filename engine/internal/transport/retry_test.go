package transport

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"audition/engine/eval"
)

func status(code int, retryAfter string) *Failure {
	return statusFailure(&http.Response{StatusCode: code, Header: http.Header{"Retry-After": {retryAfter}}}, nil)
}

func refused() *Failure  { return &Failure{Cause: "connection refused", Outlook: Unprocessed} }
func timedOut() *Failure { return &Failure{Cause: CauseTimeout, Outlook: Transient} }

func provider() *Retrier { return &Retrier{Who: "judge", Stateless: true, Health: &Health{}} }

// runCalls makes calls from several workers, on the fake clock, and counts those that fail.
func runCalls(t *testing.T, r *Retrier, workers, each int, try func(*rand.Rand) error) (failed int64, took time.Duration) {
	var failures atomic.Int64
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		var group sync.WaitGroup
		for worker := range workers {
			group.Go(func() {
				random := rand.New(rand.NewPCG(7, uint64(worker)))
				for range each {
					if r.Do(t.Context(), func() error { return try(random) }) != nil {
						failures.Add(1)
					}
				}
			})
		}
		group.Wait()
		took = time.Since(started)
	})
	return failures.Load(), took
}

func TestEveryCallToAFlakyProviderArrives(t *testing.T) {
	for _, workers := range []int{1, 32, 5000} {
		failed, _ := runCalls(t, provider(), workers, 20_000/workers, func(random *rand.Rand) error {
			if random.Float64() < 0.3 {
				return []*Failure{status(429, ""), status(500, ""), {Outlook: Transient}}[random.IntN(3)]
			}
			time.Sleep(20 * time.Second) // errors come at once, answers late
			return nil
		})
		if failed > 0 {
			t.Errorf("%d workers lost %d calls", workers, failed)
		}
	}
}

func TestDeadServerEndsARunSoon(t *testing.T) {
	for name, c := range map[string]struct {
		retrier *Retrier
		failure func() *Failure
	}{
		"provider refusing": {provider(), refused},
		"provider failing":  {provider(), func() *Failure { return status(500, "") }},
		"bot refusing":      {&Retrier{Health: &Health{}}, refused},
	} {
		if failed, took := runCalls(t, c.retrier, 4, 500, func(*rand.Rand) error { return c.failure() }); failed != 2000 || took > 5*time.Second {
			t.Errorf("%s: %d failed in %s", name, failed, took)
		}
	}
}

func TestProviderThatDiesMidRunAndComesBack(t *testing.T) {
	r, tries := provider(), 0
	failed, took := runCalls(t, r, 1, 1000, func(*rand.Rand) error {
		if tries++; tries > 10 && tries <= 500 || tries == 600 {
			return status(502, "")
		}
		return nil
	})
	if want := int64(490 - providerTries + 1); failed != want || took > 30*time.Second {
		t.Errorf("%d failed in %s, want %d", failed, took, want)
	}
}

func TestHangingProviderEndsARunSoon(t *testing.T) {
	r := provider()
	failed, took := runCalls(t, r, 8, 200, func(*rand.Rand) error {
		if err := r.Health.Hanging("judge", time.Minute); err != nil {
			return err
		}
		time.Sleep(time.Minute)
		return timedOut()
	})
	if failed != 1600 || took > 2*time.Minute {
		t.Errorf("%d failed in %s", failed, took)
	}
}

func TestWhatIsTriedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		retrier Retrier
		failure *Failure
		tries   int
	}{
		"bot 500":            {Retrier{}, status(500, ""), 1},
		"bot timeout":        {Retrier{}, timedOut(), 1},
		"bot 503":            {Retrier{}, status(503, ""), 1},
		"bot 503 that waits": {Retrier{}, status(503, "0"), botTries},
		"bot asked for 500":  {Retrier{Retries: new(2)}, status(500, ""), 3},
		"bot asked, but 400": {Retrier{Retries: new(2)}, status(400, ""), 1},
		"bot asked for none": {Retrier{Retries: new(0)}, status(429, "1"), 1},
		"provider 529":       {Retrier{Stateless: true}, status(529, ""), unprovenTries},
		"provider 404":       {Retrier{Stateless: true}, status(404, ""), 1},
		"absurd wait":        {Retrier{Stateless: true}, status(429, "40000"), 1},
		"long waits":         {Retrier{Stateless: true}, status(429, "110"), 3},
	} {
		tries := 0
		c.retrier.Health = &Health{}
		runCalls(t, &c.retrier, 1, 1, func(*rand.Rand) error { tries++; return new(*c.failure) })
		if tries != c.tries {
			t.Errorf("%s: %d tries, want %d", name, tries, c.tries)
		}
	}
}

func TestAbsurdWaitSaysWhy(t *testing.T) {
	err := provider().Do(t.Context(), func() error { return status(429, "40000") })
	if err == nil || !strings.Contains(err.Error(), "11h6m40s (Retry-After)") {
		t.Errorf("got %v", err)
	}
}

func TestWaitIsAnnouncedAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r, started := provider(), time.Now()
		var announced eval.Wait
		r.OnWait = func(wait eval.Wait) { announced = wait; cancel() }
		err := r.Do(ctx, func() error { return status(429, started.Add(time.Minute).UTC().Format(http.TimeFormat)) })
		if want := (eval.Wait{Who: "judge", Reason: "HTTP 429", Until: started.Add(time.Minute)}); !errors.Is(err, context.Canceled) || announced != want || time.Since(started) > 0 {
			t.Errorf("got %v after %s, announced %+v", err, time.Since(started), announced)
		}
	})
}
