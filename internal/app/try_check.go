package app

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/store"
)

// trialName tells the scores of a check on trial from those that references give.
const trialName = "new check"

// Trial is what a new check makes of a session's stored conversations.
type Trial struct {
	// Results has the disagreements with the mode first, then failures, errors and passes.
	Results []TrialResult
	Cost    eval.Usage
	// Targets is how many the session has.
	Targets int
	mode    string
}

// TrialResult is the verdict on one conversation.
type TrialResult struct {
	eval.Key
	Turn  int
	Score eval.Score
	// Read means that the conversation has a label, and InMode that one gives it as an example of the check's mode.
	Read, InMode bool
	// Disagrees means that the check misses an example, or fails a conversation that was read and is none.
	Disagrees bool
}

// Count says for how many results something holds.
func (t *Trial) Count(holds func(*TrialResult) bool) (count int) {
	for i := range t.Results {
		if holds(&t.Results[i]) {
			count++
		}
	}
	return count
}

// TryCheck scores a session's stored replies by one check. It stores nothing and calls no target. The error may be *UntrustedError.
func (a *App) TryCheck(ctx context.Context, stored *store.Session, c NewCheck) (*Trial, error) {
	scoring, err := a.trialSuite(stored, c)
	if err != nil {
		return nil, err
	}
	e, err := engine.New(scoring, engine.Options{ScoreOnly: true})
	if err != nil {
		return nil, err
	}
	defer a.CloseEngine(e)

	var mu sync.Mutex
	results := map[eval.Key]TrialResult{}
	record := eval.RecorderFunc(func(scored eval.Conversation) error {
		if turn, score := scored.WorstScore(trialName); score != nil && !scored.Confirming {
			mu.Lock()
			defer mu.Unlock()
			results[scored.Key] = TrialResult{Key: scored.Key, Turn: turn, Score: *score}
		}
		return nil
	})
	if err := e.RescoreStored(ctx, withoutTraces{stored}, false, record); err != nil {
		return nil, err
	}
	trial := &Trial{Targets: len(scoring.Targets), mode: c.Mode}
	for key := range scoring.Plan() {
		if result, found := results[key]; found {
			result.Score.Name, result.Score.Trace = c.Spec.ScoreName(), nil
			trial.Cost = trial.Cost.Plus(result.Score.Usage)
			trial.Results = append(trial.Results, result)
		}
	}
	return a.Relabel(stored, trial)
}

// withoutTraces spares a trial the reading of requests and prompts, as it stores nothing.
type withoutTraces struct{ *store.Session }

func (s withoutTraces) Batches(_ bool, visit func(*eval.Session)) error {
	return s.Session.Batches(false, visit)
}

// trialSuite keeps every script, also those that the check is not about: their calls show that a tool can be seen.
func (a *App) trialSuite(stored *store.Session, c NewCheck) (eval.Suite, error) {
	played, err := a.TrustedSuite(stored)
	if err != nil {
		return played, err
	}
	c.Spec.Name = trialName
	judges := modelJudges(&played)
	if at := slices.IndexFunc(judges, func(m eval.Model) bool { return m.Name == c.Judge }); at >= 0 {
		c.Spec.Judge = &judges[at]
	} else if c.Judge != "" {
		judge, _, err := suite.Model(c.Judge, played.Env)
		if err != nil {
			return played, err
		}
		c.Spec.Judge = &judge
	}
	scoring := withoutChecks(played)
	for i := range scoring.Rules {
		scoring.Rules[i].ErrorUnseen = true
		if c.Scope == EveryConversation {
			scoring.Rules[i].ConversationChecks = []eval.CheckSpec{c.Spec}
		}
	}
	for i := range scoring.Scripts {
		if c.Scope != EveryConversation && scoring.Scripts[i].ID == c.Script {
			c.addTo(&scoring.Scripts[i])
		}
	}
	return scoring, nil
}

// Relabel returns a trial as it stands beside the session's labels of now. It scores nothing again.
func (a *App) Relabel(stored *store.Session, earlier *Trial) (*Trial, error) {
	labels, err := a.LabelList(stored)
	byKey := map[eval.Key][]eval.Label{}
	for _, label := range labels {
		byKey[label.Key] = append(byKey[label.Key], label)
	}
	trial := *earlier
	trial.Results = slices.Clone(trial.Results)
	for i := range trial.Results {
		result := &trial.Results[i]
		given, status := byKey[result.Key], result.Score.Status
		example := slices.IndexFunc(given, func(l eval.Label) bool { return l.Shows(trial.mode) })
		result.Read, result.InMode = trial.mode != "" && len(given) > 0, trial.mode != "" && example >= 0
		result.Disagrees = result.InMode && status == eval.Passed || result.Read && !result.InMode && status == eval.Failed
		if result.InMode && result.Disagrees {
			result.Turn = given[example].Turn // what the check has missed
		}
	}
	rank := func(r TrialResult) int {
		if r.Disagrees {
			return -1
		}
		return slices.Index([]eval.Status{eval.Failed, eval.Errored, eval.Passed, eval.Skipped}, r.Score.Status)
	}
	slices.SortStableFunc(trial.Results, func(a, b TrialResult) int { return cmp.Compare(rank(a), rank(b)) })
	return &trial, err
}
