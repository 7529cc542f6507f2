package app

import (
	"context"

	"audition/engine"
	"audition/engine/eval"
	"audition/store"
)

// LoadEngine prepares files for work that is stored in no session, such as stepping. The caller closes the engine.
func (a *App) LoadEngine(ctx context.Context, paths []string, choices *Choices) (*engine.Engine, error) {
	loaded, err := a.LoadSuite(ctx, paths, choices)
	if err != nil {
		return nil, err
	}
	a.lendProof(&loaded, a.lastWholeRun(&loaded))
	return a.newEngine(loaded)
}

// Engine prepares a stored session's suite for stepping or minimizing. The caller closes it.
func (a *App) Engine(session *store.Session) (*engine.Engine, error) {
	stored, err := a.TrustedSuite(session)
	if err != nil {
		return nil, err
	}
	a.lendProof(&stored, session)
	return a.newEngine(stored)
}

func (a *App) newEngine(suite eval.Suite) (*engine.Engine, error) {
	return engine.New(suite, engine.Options{Code: a.options.Code, OnWait: a.notifyWaits()})
}
