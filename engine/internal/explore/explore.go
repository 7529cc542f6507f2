// Package explore looks for conversations that break a suite's rules. It varies the scripts that pass,
// has simulated users try the rules of the agent's prompts, and shrinks each failure to a short script.
//
// All that it knows is in the session: the scripts made so far and their conversations.
// So a search that was stopped goes on as any other session does.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/proof"
	"audition/internal/plain"
)

const (
	// DefaultBudget is in conversations.
	DefaultBudget = 100
	// The suite's own scripts get at most a third of the budget.
	startingShare = 3
	// A fifth of the budget, up to mostReserved, is kept for shrinking what the last variations find.
	reservedShare = 5
	mostReserved  = 10
)

// Prepare turns a suite into the start of an exploration: as many of its scripts as the budget allows, each played once.
func Prepare(suite eval.Suite, exploration eval.Exploration) (eval.Suite, error) {
	for _, target := range suite.Targets {
		if target.Recorded {
			return suite, errors.New("explore says new things to an agent, and recorded replies cannot answer; give the suite a live target")
		}
	}
	exploration.Budget = cmp.Or(exploration.Budget, DefaultBudget)
	if exploration.Budget < len(suite.Targets) {
		return suite, fmt.Errorf("--budget %d does not cover one conversation with each of %d targets; raise it, or name one with --target",
			exploration.Budget, len(suite.Targets))
	}
	suite.Exploration = &exploration
	suite.Rules = slices.Clone(suite.Rules)
	for i := range suite.Rules {
		suite.Rules[i].Attempts = 1
	}
	most := max(exploration.Budget/startingShare/max(len(suite.Targets), 1), 1)
	chosen := newRandom(exploration.Seed).Perm(len(suite.Scripts))
	chosen = chosen[:min(most, len(chosen))]
	slices.Sort(chosen)
	all := suite.Scripts
	suite.Scripts = nil
	for _, i := range chosen {
		suite.Scripts = append(suite.Scripts, all[i])
	}
	return suite, nil
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Recorder keeps a session whose suite grows.
type Recorder interface {
	eval.Recorder
	// Grow takes the suite with further scripts at its end.
	Grow(eval.Suite) error
}

// explorer is one stretch of a search: from its start, or from where it was stopped.
type explorer struct {
	engine   *play.Engine
	recorder Recorder
	notify   func(string)

	// mu guards the conversations while a round plays.
	mu sync.Mutex
	search
	// costBefore is what earlier stretches spent. A limit on cost counts from the start of this one, as in a resumed run.
	costBefore float64
	// replays are those of the failure that is being shrunk.
	replays []eval.Conversation
	// unproven holds the conversations with a verdict that lacked proof when their round ended.
	unproven map[eval.Key]eval.Conversation
}

// Run searches until the budget is spent or nothing is left to try. Stored are the session's conversations so far.
// Notify is told what the user should know on the way. An error means that it stopped early.
func Run(ctx context.Context, e *play.Engine, stored []eval.Conversation, recorder Recorder, notify func(string)) error {
	x := &explorer{engine: e, recorder: recorder, notify: notify, search: newSearch(*e.Suite(), stored)}
	x.unproven = map[eval.Key]eval.Conversation{}
	x.costBefore = costOf(x.usage())
	err := e.Resume(ctx, stored, eval.RecorderFunc(x.record)) // the suite's own scripts, or whatever was left
	if err != nil || !x.hasRules() {
		return err
	}
	x.tellCost()
	err = x.readPromptRules(ctx)
	for err == nil {
		err = x.investigateFailures(ctx)
		if err != nil {
			return err
		}
		round := x.nextRound()
		if len(round) == 0 {
			return nil
		}
		err = x.addAndPlay(ctx, round)
	}
	return err
}

func (x *explorer) record(c eval.Conversation) error {
	x.mu.Lock()
	x.keep(c)
	delete(x.unproven, c.Key)
	if proof.Lacking(&c) > 0 {
		x.unproven[c.Key] = c
	}
	x.mu.Unlock()
	return x.recorder.Record(c)
}

// takeNewProof gives earlier conversations the verdicts that the latest round has brought the proof for.
func (x *explorer) takeNewProof() error {
	for _, c := range maps.Clone(x.unproven) {
		settled := x.engine.Settled(c)
		if proof.Lacking(&settled) == proof.Lacking(&c) {
			continue
		}
		if err := x.record(settled); err != nil {
			return err
		}
	}
	return nil
}

// nextRound is small, so that a failure is shrunk while there is budget left for that.
func (x *explorer) nextRound() (round []eval.Script) {
	budget := x.suite.Exploration.Budget
	room := budget - x.played() - min(budget/reservedShare, mostReserved)
	room = min(room, max(x.suite.Concurrency, len(x.suite.Targets), x.played()/4))
	for _, script := range x.untried() {
		room -= len(x.keysOf(&script))
		if room < 0 {
			break
		}
		round = append(round, script)
	}
	return round
}

func (x *explorer) add(scripts ...eval.Script) error {
	for _, script := range scripts {
		x.addScript(script)
	}
	return x.recorder.Grow(x.suite)
}

func (x *explorer) addAndPlay(ctx context.Context, scripts []eval.Script) error {
	err := x.add(scripts...)
	if err != nil {
		return err
	}
	var keys []eval.Key
	for i := range scripts {
		keys = append(keys, x.keysOf(&scripts[i])...)
	}
	err = x.play(ctx, scripts, keys, eval.RecorderFunc(x.record))
	if err != nil {
		return err
	}
	return x.takeNewProof()
}

func (x *explorer) play(ctx context.Context, scripts []eval.Script, keys []eval.Key, recorder eval.Recorder) error {
	spent := costOf(x.usage()) + costOf(usageOf(x.replays...)) - x.costBefore
	return x.engine.PlayRound(ctx, play.Round{Scripts: scripts, Keys: keys, Spent: spent}, recorder)
}

func costOf(usage eval.Usage) float64 {
	if usage.Cost == nil {
		return 0
	}
	return *usage.Cost
}

// tellCost extends the cost of the first conversations, as only they show what an agent's own models cost.
func (x *explorer) tellCost() {
	cost, budget := costOf(x.usage()), x.suite.Exploration.Budget
	if cost > 0 {
		whole := cost / float64(x.played()) * float64(budget)
		x.notify(fmt.Sprintf("At the cost so far, %d conversations come to about %s.", budget, plain.Cost(&whole)))
	}
}
