package app

import (
	"context"
	"fmt"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/files"
	"audition/internal/plain"
	"audition/store"
)

// Undecided is what the offline judge left open in a session, and who could decide it.
type Undecided struct {
	Session string
	// Turns counts the undecided turns, and Referenced all that a new judge would grade.
	Turns, Referenced int
	// Open means that some are in a conversation that has not failed anyway.
	Open bool
	// Providers are those whose keys are set.
	Providers []string
}

// Undecided counts a session's undecided turns.
func (a *App) Undecided(stored *store.Session) (Undecided, error) {
	session, err := Outline(stored)
	if err != nil || session.Summary.Scores.Errored == 0 {
		return Undecided{}, err
	}
	u := Undecided{Session: session.ID}
	err = stored.Batches(false, func(batch *eval.Session) {
		for i := range batch.Conversations {
			u.count(&batch.Conversations[i])
		}
	})
	if u.Turns > 0 {
		u.Providers = a.ProvidersWithKeys(session)
	}
	return u, err
}

func (u *Undecided) count(c *eval.Conversation) {
	for _, score := range c.AllScores() {
		if score.Advisory || !score.FromReferenceJudge() || score.Status == eval.Skipped {
			continue
		}
		u.Referenced++
		if score.Cause == eval.CauseUndecided {
			u.Turns++
			u.Open = u.Open || c.Status != eval.Failed
		}
	}
}

// Advice says in a line or two how a model can decide the turns. It is empty if no conversation's verdict hangs on one.
func (u Undecided) Advice() string {
	if !u.Open {
		return ""
	}
	text := fmt.Sprintf("The offline judge cannot decide %s. A model can, without calling the bot again", plain.Count(u.Turns, "turn"))
	if len(u.Providers) == 0 {
		return text + ". Set OPENAI_API_KEY, or name another provider/model:\n  audition rescore " + u.Session + " --judge openai"
	}
	text += ":\n  audition rescore " + u.Session + " --judge " + u.Providers[0]
	if len(u.Providers) > 1 {
		text += "\nKeys are also set for " + strings.Join(u.Providers[1:], ", ") + "."
	}
	return text
}

// Decide has a model grade a session's stored replies, into a new session.
func (a *App) Decide(ctx context.Context, source *store.Session, judge string) (*Run, error) {
	job, err := a.RescoreJob(ctx, source, nil, &Choices{Options: suite.Options{Judges: []string{judge}}}, &Gate{}, false)
	if err != nil {
		return nil, err
	}
	return a.Start(job)
}

// ProvidersWithKeys lists the providers that could score a session as things are.
// The .env files that it names are read only if it is trusted.
func (a *App) ProvidersWithKeys(session *eval.Session) []string {
	env := files.NewEnv(nil)
	if stored, err := a.store.Find(session.ID); err == nil && a.trusts(stored) {
		for _, path := range session.Suite.Origin.EnvFiles {
			_, _ = env.Add(path) // a broken file offers no key, and is reported when it is used
		}
	}
	return engine.ProvidersWithKeys(env.Lookup)
}
