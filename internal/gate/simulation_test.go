package gate_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"audition/engine/eval"
	"audition/internal/gate"
)

var simulatedRuns = flag.Int("runs", 100, "simulated runs for each figure of the gate")

// simulatedBot gives the chance that an attempt at each script passes.
type simulatedBot []float64

// botOf has 100 scripts: the first few pass at one rate, the rest at another.
func botOf(few int, fewRate, restRate float64) simulatedBot {
	bot := make(simulatedBot, 100)
	for i := range bot {
		if bot[i] = restRate; i < few {
			bot[i] = fewRate
		}
	}
	return bot
}

type simulation struct {
	random       *rand.Rand
	right, wrong []eval.Turn
}

func (s simulation) attempt(bot simulatedBot, key eval.Key) eval.Conversation {
	script, _ := strconv.Atoi(key.Script)
	if s.random.Float64() < bot[script] {
		return eval.Conversation{Key: key, Status: eval.Passed, Turns: s.right}
	}
	return eval.Conversation{Key: key, Status: eval.Failed, Turns: s.wrong}
}

func (s simulation) run(bot simulatedBot, attempts int) *eval.Session {
	session := &eval.Session{Conversations: make([]eval.Conversation, 0, len(bot)*(attempts+1))}
	for script := range bot {
		for attempt := range attempts {
			key := eval.Key{Script: strconv.Itoa(script), Target: "bot", Attempt: attempt + 1}
			session.Conversations = append(session.Conversations, s.attempt(bot, key))
		}
	}
	return session
}

// confirm plays what the gate asks for, as the engine does, and counts those attempts.
func (s simulation) confirm(bot simulatedBot, baseline, current *eval.Session) (played int) {
	for keys := gate.Confirmations(baseline, current); len(keys) > 0; keys = gate.Confirmations(baseline, current) {
		for _, key := range keys {
			c := s.attempt(bot, key)
			c.Confirming = true
			current.Conversations = append(current.Conversations, c)
		}
		played += len(keys)
	}
	return played
}

func newSimulation() simulation {
	turns := func(passed bool) []eval.Turn {
		return []eval.Turn{{Answered: true, Scores: []eval.Score{eval.Verdict("contains", passed, "")}}}
	}
	return simulation{rand.New(rand.NewPCG(1, 2)), turns(true), turns(false)}
}

// An alarm says whether a comparison counts towards a figure.
type alarm func(*gate.Comparison) bool

func notPassed(c *gate.Comparison) bool { return c.Gate() != eval.Passed }
func regressed(c *gate.Comparison) bool { return c.Gate() == eval.Failed }
func firstNamed(c *gate.Comparison) bool {
	return regressed(c) && c.Scripts[0].Change == gate.Regressed
}

func TestGateBySimulation(t *testing.T) {
	noisy, coins, steady := botOf(0, 0, 0.9), botOf(20, 0.5, 1), botOf(0, 0, 1)
	one, three := [2]int{1, 1}, [2]int{3, 3}
	for _, c := range []struct {
		name          string
		before, after simulatedBot
		attempts      [2]int
		unconfirmed   bool
		// ifSeen counts only the runs in which the first script failed.
		ifSeen      bool
		alarm       alarm
		least, most float64
	}{
		{name: "false alarms", before: noisy, after: noisy, attempts: three, alarm: notPassed, most: 0.02},
		{name: "one broken script", before: noisy, after: botOf(1, 0, 0.9), attempts: three, alarm: firstNamed, least: 0.96, most: 1},
		{name: "general fall", before: noisy, after: botOf(0, 0, 0.8), attempts: three, alarm: regressed, least: 0.85, most: 1},
		{name: "half-broken script", before: steady, after: botOf(1, 0.5, 1), attempts: three, ifSeen: true, alarm: notPassed, least: 0.85, most: 1},
		{name: "half-broken script with one attempt", before: steady, after: botOf(1, 0.5, 1), attempts: one, ifSeen: true, alarm: notPassed, least: 0.85, most: 1},
		{name: "half-broken script with five attempts", before: steady, after: botOf(1, 0.5, 1), attempts: [2]int{5, 5}, ifSeen: true, alarm: notPassed, least: 0.85, most: 1},
		{name: "false alarms with rare slips", before: botOf(0, 0, 0.998), after: botOf(0, 0, 0.998), attempts: three, alarm: notPassed, most: 0.02},
		{name: "false regressions with 1 coin toss", before: botOf(1, 0.5, 1), after: botOf(1, 0.5, 1), attempts: three, alarm: regressed, most: 0.02},
		{name: "false regressions with 3 coin tosses", before: botOf(3, 0.5, 1), after: botOf(3, 0.5, 1), attempts: three, alarm: regressed, most: 0.02},
		{name: "false regressions with 5 coin tosses", before: botOf(5, 0.5, 1), after: botOf(5, 0.5, 1), attempts: three, alarm: regressed, most: 0.02},
		{name: "false regressions with 10 coin tosses", before: botOf(10, 0.5, 1), after: botOf(10, 0.5, 1), attempts: three, alarm: regressed, most: 0.02},
		{name: "false regressions with 3 coin tosses and one attempt", before: botOf(3, 0.5, 1), after: botOf(3, 0.5, 1), attempts: one, alarm: regressed, most: 0.02},
		{name: "false regressions with 5 coin tosses and one attempt", before: botOf(5, 0.5, 1), after: botOf(5, 0.5, 1), attempts: one, alarm: regressed, most: 0.02},
		{name: "false alarms with 3 coin tosses", before: botOf(3, 0.5, 1), after: botOf(3, 0.5, 1), attempts: three, alarm: notPassed, most: 0.04},
		{name: "false alarms with 20 coin tosses", before: coins, after: coins, attempts: three, alarm: notPassed, most: 0.02},
		{name: "one broken script among 20 coin tosses", before: append(simulatedBot{1}, coins[:99]...), after: append(simulatedBot{0}, coins[:99]...),
			attempts: three, alarm: firstNamed, least: 0.96, most: 1},
		{name: "general fall with coin tosses", before: coins, after: botOf(40, 0.5, 1), attempts: three, alarm: regressed, least: 0.85, most: 1},
		{name: "false alarms with one attempt", before: noisy, after: noisy, attempts: one, alarm: notPassed, most: 0.02},
		{name: "false alarms with unequal attempts", before: noisy, after: noisy, attempts: [2]int{1, 3}, alarm: notPassed, most: 0.02},
		{name: "false alarms without confirming", before: noisy, after: noisy, attempts: three, unconfirmed: true, alarm: notPassed, most: 0.02},
		{name: "false alarms with coin tosses without confirming", before: coins, after: coins, attempts: three, unconfirmed: true, alarm: notPassed, most: 0.02},
		{name: "deterministic bot", before: steady, after: botOf(1, 0, 1), attempts: one, alarm: firstNamed, least: 1, most: 1},
		{name: "deterministic bot without confirming", before: steady, after: botOf(1, 0, 1), attempts: one, unconfirmed: true, alarm: firstNamed, least: 1, most: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			runs := *simulatedRuns
			if c.least == 1 {
				runs = 1 // nothing in it is left to chance
			}
			s := newSimulation()
			counted, alarms, confirming := 0, 0, 0
			for counted < runs {
				baseline, current := s.run(c.before, c.attempts[0]), s.run(c.after, c.attempts[1])
				if c.ifSeen && eval.Summarize(current.Conversations[:c.attempts[1]]).Failed == 0 {
					continue
				}
				counted++
				if !c.unconfirmed {
					confirming += s.confirm(c.after, baseline, current)
				}
				comparison, err := gate.Compare(baseline, current)
				if err != nil {
					t.Fatal(err)
				}
				if c.alarm(&comparison) {
					alarms++
				}
			}
			rate, extra := float64(alarms)/float64(runs), float64(confirming)/float64(runs)
			t.Logf("%.1f%% of %d runs, %.1f confirming attempts a run", rate*100, runs, extra)
			// The bounds are on the true rates, from which a sample may stray by two standard errors.
			stray := func(bound float64) float64 { return 2 * math.Sqrt(bound*(1-bound)/float64(runs)) }
			if rate < c.least-stray(c.least) || rate > c.most+stray(c.most) {
				t.Errorf("rate %.3f, want %.2f to %.2f", rate, c.least, c.most)
			}
			if extra > 20 {
				t.Errorf("%.1f confirming attempts a run is not few", extra)
			}
		})
	}
}

// Each run that passes becomes the baseline of the next, while the first script goes from always to never passing.
func TestABaselineNeverSinks(t *testing.T) {
	s := newSimulation()
	for range 30 {
		baseline := s.run(botOf(1, 1, 0.9), 3)
		var last gate.Comparison
		for _, rate := range []float64{0.7, 0.3, 0.3, 0.1, 0} {
			bot := botOf(1, rate, 0.9)
			current := s.run(bot, 3)
			s.confirm(bot, baseline, current)
			last, _ = gate.Compare(baseline, current)
			if last.Gate() == eval.Passed {
				baseline = current
			}
		}
		if !firstNamed(&last) {
			t.Fatalf("the script no longer passes, and yet: %s", last.Headline())
		}
	}
}
