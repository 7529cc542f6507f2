package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/plain"
	"audition/store"
	"audition/tui"
)

// loadSuite reads files as one suite, and prints its warnings.
func (a *app) loadSuite(ctx context.Context, paths []string, flags *suiteFlags) (eval.Suite, error) {
	options := flags.Options
	options.Env = a.withDemo(os.LookupEnv, a.onScreen())
	loaded, warnings, err := suite.Load(ctx, paths, options)
	a.warn(warnings)
	if err != nil {
		return loaded, err
	}
	if flags.shard.count > 0 {
		if loaded, err = suite.Shard(loaded, flags.shard.index, flags.shard.count); err != nil {
			return loaded, err
		}
	}
	loaded.Origin.Flags = flags.words()
	return loaded, nil
}

// callableSuite gives a stored suite its secrets again, once the user trusts it. The error may be *tui.UntrustedError.
func (a *app) callableSuite(session *store.Session) (eval.Suite, error) {
	stored, err := session.Suite()
	if err != nil {
		return stored, err
	}
	if !a.store.Trusted(session) {
		if !a.trust {
			return stored, &tui.UntrustedError{Reaches: engine.Reaches(&stored)}
		}
		if err := a.store.Trust(session); err != nil {
			return stored, err
		}
	}
	if err := suite.Rebind(&stored); err != nil {
		return stored, err
	}
	stored.Env = a.withDemo(stored.Env, false)
	return stored, nil
}

// findTrusted finds a session to act for. For one made elsewhere, it asks the user first.
func (a *app) findTrusted(ref string) (*store.Session, error) {
	session, err := a.store.Find(ref)
	if err != nil || a.trust || a.store.Trusted(session) {
		return session, err
	}
	stored, err := session.Suite()
	if err != nil {
		return nil, err
	}
	var warning strings.Builder
	fmt.Fprintf(&warning, "%s was made elsewhere. It:", session.Path())
	for _, reach := range engine.Reaches(&stored) {
		warning.WriteString("\n  " + plain.Line(reach))
	}
	if !a.confirm(warning.String() + "\nDo you trust all of these?") {
		return nil, fmt.Errorf("%s\nIf you trust all of these, add --trust", &warning)
	}
	return session, a.store.Trust(session)
}

// engineFor prepares a stored session's suite for stepping or minimizing.
func (a *app) engineFor(session *store.Session) (*engine.Engine, error) {
	stored, err := a.callableSuite(session)
	if err != nil {
		return nil, err
	}
	return a.newEngine(stored)
}
