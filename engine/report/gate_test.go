package report_test

import (
	"flag"
	"math/rand/v2"
	"strconv"
	"testing"

	"audition/engine/eval"
	"audition/engine/report"
)

var simulatedRuns = flag.Int("runs", 300, "simulated runs for each figure of the gate")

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
	for keys := report.Confirmations(baseline, current); len(keys) > 0; keys = report.Confirmations(baseline, current) {
		for _, key := range keys {
			c := s.attempt(bot, key)
			c.Confirming = true
			current.Conversations = append(current.Conversations, c)
		}
		played += len(keys)
	}
	return played
}

func TestGateBySimulation(t *testing.T) {
	noisy, mixed, steady := botOf(0, 0, 0.9), botOf(20, 0.5, 1), botOf(0, 0, 1)
	for _, c := range []struct {
		name          string
		before, after simulatedBot
		attempts      [2]int
		plain         bool
		// named counts an alarm only if the first script is named in it.
		named       bool
		least, most float64
	}{
		{name: "false alarms", before: noisy, after: noisy, attempts: [2]int{3, 3}, most: 0.05},
		{name: "one broken script", before: noisy, after: botOf(1, 0, 0.9), attempts: [2]int{3, 3}, named: true, least: 0.95, most: 1},
		{name: "general fall", before: noisy, after: botOf(0, 0, 0.8), attempts: [2]int{3, 3}, least: 0.85, most: 1},
		{name: "false alarms with 20 coin tosses", before: mixed, after: mixed, attempts: [2]int{3, 3}, most: 0.05},
		{name: "one broken script among 20 coin tosses", before: append(simulatedBot{1}, mixed[:99]...), after: append(simulatedBot{0}, mixed[:99]...),
			attempts: [2]int{3, 3}, named: true, least: 0.95, most: 1},
		{name: "general fall with coin tosses", before: mixed, after: botOf(40, 0.5, 1), attempts: [2]int{3, 3}, least: 0.85, most: 1},
		{name: "false alarms with one attempt", before: noisy, after: noisy, attempts: [2]int{1, 1}, most: 0.05},
		{name: "false alarms with unequal attempts", before: noisy, after: noisy, attempts: [2]int{1, 3}, most: 0.05},
		{name: "false alarms without confirming", before: noisy, after: noisy, attempts: [2]int{3, 3}, plain: true, most: 0.05},
		{name: "false alarms with coin tosses without confirming", before: mixed, after: mixed, attempts: [2]int{3, 3}, plain: true, most: 0.05},
		{name: "deterministic bot", before: steady, after: botOf(1, 0, 1), attempts: [2]int{1, 1}, named: true, least: 1, most: 1},
		{name: "deterministic bot without confirming", before: steady, after: botOf(1, 0, 1), attempts: [2]int{1, 1}, plain: true, named: true, least: 1, most: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			trials := *simulatedRuns
			if c.least == 1 {
				trials = 1 // nothing in it is left to chance
			}
			s := simulation{rand.New(rand.NewPCG(1, 2)), attempts("", "", "P")[0].Turns, attempts("", "", "F")[0].Turns}
			alarms, confirming := 0, 0
			for range trials {
				baseline, current := s.run(c.before, c.attempts[0]), s.run(c.after, c.attempts[1])
				if !c.plain {
					confirming += s.confirm(c.after, baseline, current)
				}
				comparison, err := report.Compare(baseline, current)
				if err != nil {
					t.Fatal(err)
				}
				if comparison.Gate() == eval.Failed && (!c.named || comparison.Scripts[0].Change == report.Regressed) {
					alarms++
				}
			}
			rate, extra := float64(alarms)/float64(trials), float64(confirming)/float64(trials)
			t.Logf("alarms in %.1f%% of %d runs, %.1f confirming attempts a run", rate*100, trials, extra)
			if rate < c.least || rate > c.most {
				t.Errorf("alarm rate %.3f, want %.2f to %.2f", rate, c.least, c.most)
			}
			if extra > 20 {
				t.Errorf("%.1f confirming attempts a run is not few", extra)
			}
		})
	}
}

func TestConfirmations(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		next                int
	}{
		{"a script that still passes needs none", "a:PPP", "a:PFF", 0},
		{"a known failure needs none", "a:FFF", "a:FFF", 0},
		{"an errored script needs none", "a:PPP", "a:EEE", 0},
		{"an added script needs none", "b:P", "a:F b:P", 0},
		{"numbering goes on from the last attempt", "a:PPP", "a:FFFf", 5},
		{"two settle a steady bot", "a:PPP", "a:FFFff", 0},
		{"a single attempt takes three", "a:P", "a:Fff", 4},
		{"a script that has failed before takes more", "a:PPF", "a:FFFff", 6},
		{"one pass ends it", "a:PPP", "a:FFFp", 0},
		{"an error is tried again", "a:PPP", "a:FFFee", 6},
		{"three errors end it", "a:PPP", "a:FFFeee", 0},
	} {
		keys := report.Confirmations(sessionOf(c.before), sessionOf(c.after))
		want := eval.Key{Script: "a", Target: "bot", Attempt: c.next}
		if (c.next == 0 && len(keys) > 0) || (c.next > 0 && (len(keys) != 1 || keys[0] != want)) {
			t.Errorf("%s: got %v, want attempt %d", c.name, keys, c.next)
		}
	}
}
