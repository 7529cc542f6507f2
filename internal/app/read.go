package app

import (
	"context"
	"errors"
	"slices"

	"audition/engine"
	"audition/engine/eval"
	"audition/store"
)

// Read stores recorded conversations, such as those of logs, as a session with no check and no verdict.
func (a *App) Read(ctx context.Context, paths []string, choices Choices) (*store.Session, error) {
	choices.Unjudged = true
	loaded, err := a.LoadSuite(ctx, paths, &choices)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(loaded.Targets, func(t eval.TargetSpec) bool { return !t.Recorded }) {
		return nil, errors.New("read opens conversations that have already happened, such as logs; to play a suite's targets, use `audition run`")
	}
	job := a.NewJob(withoutChecks(loaded))
	job.play = func(ctx context.Context, e *engine.Engine, w *store.Writer) error {
		return e.Run(ctx, eval.RecorderFunc(func(c eval.Conversation) error { return w.Record(unjudged(c)) }))
	}
	run, err := a.Start(job)
	if err != nil {
		return nil, err
	}
	<-run.Done()
	return run.Session(), run.Err()
}

// withoutChecks returns a copy of a suite that asks no judge and runs no check of its own.
func withoutChecks(s eval.Suite) eval.Suite {
	s.Rules, s.Scripts = slices.Clone(s.Rules), slices.Clone(s.Scripts)
	for i := range s.Rules {
		rules := &s.Rules[i]
		rules.Checks = nil
		rules.ConversationChecks = nil
		rules.Judges = nil
		rules.Embedder = nil
		rules.Metrics = nil
	}
	for i := range s.Scripts {
		script := &s.Scripts[i]
		script.Checks = nil
		script.ConversationChecks = nil
		script.Interactions = slices.Clone(script.Interactions)
		for t := range script.Interactions {
			script.Interactions[t].Checks = nil
		}
		if script.Simulate != nil {
			script.Simulate = new(*script.Simulate)
			script.Simulate.Success = nil
		}
	}
	return s
}

// unjudged takes the verdicts off a snapshot: it is skipped, where a run would call it errored for want of a check.
func unjudged(c eval.Conversation) eval.Conversation {
	c.Turns, c.Scores = slices.Clone(c.Turns), nil
	for i := range c.Turns {
		if turn := &c.Turns[i]; turn.Answered { // otherwise its score says why it could not be read
			turn.Status, turn.Scores = eval.Skipped, []eval.Score{}
		}
	}
	if c.Status != eval.Pending {
		c.Status = eval.Skipped
	}
	return c
}
