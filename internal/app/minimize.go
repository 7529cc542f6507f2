package app

import (
	"errors"
	"fmt"
	"slices"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/files"
	"audition/internal/plain"
	"audition/store"
)

// ErrNoFailure means that no conversation that was asked for failed, so there is nothing to minimize.
var ErrNoFailure = errors.New("there is nothing to minimize")

// Failure is a failed conversation.
type Failure struct {
	Conversation eval.Conversation
	// Flaky means that the same target passed the script in another attempt.
	Flaky bool
}

// FailureToMinimize returns the conversation with the wanted key if it failed, and otherwise
// the script's first failure: on the wanted target, or on any if none is named.
func FailureToMinimize(session *store.Session, wanted eval.Key) (Failure, error) {
	outcomes, _, err := session.Outcomes(0)
	if err != nil {
		return Failure{}, err
	}
	outcomes = slices.DeleteFunc(outcomes, func(o eval.Outcome) bool {
		return o.Script != wanted.Script || (wanted.Target != "" && o.Target != wanted.Target)
	})
	at := slices.IndexFunc(outcomes, func(o eval.Outcome) bool { return o.Status == eval.Failed && o.Key == wanted })
	if at < 0 {
		at = slices.IndexFunc(outcomes, func(o eval.Outcome) bool { return o.Status == eval.Failed })
	}
	if at < 0 {
		return Failure{}, fmt.Errorf("%s did not fail here, so %w; select a conversation that failed", wanted.Script, ErrNoFailure)
	}
	failed, err := session.Conversation(outcomes[at].Key)
	return Failure{failed, slices.ContainsFunc(outcomes, func(o eval.Outcome) bool { return o.Target == failed.Target && o.Status == eval.Passed })}, err
}

// SpentText says what replays have cost. A bot's own costs cannot be seen.
func SpentText(spent engine.Spent) string {
	text := plain.Count(spent.Calls, "call")
	switch {
	case spent.Usage.Calls == 0:
		return text
	case spent.Usage.Cost == nil:
		return text + ", " + plain.Count(spent.Usage.InputTokens+spent.Usage.OutputTokens, "token")
	}
	return text + ", " + plain.Cost(spent.Usage.Cost)
}

// CanTakeScripts says why a script could not be added to a file, so that no search is paid for in vain.
// It changes nothing, and is nil for no file.
func CanTakeScripts(file string) error {
	if file == "" {
		return nil
	}
	edit, err := suite.AddScript(file, eval.Script{Interactions: []eval.Interaction{{UserMessage: "Hello"}}})
	if err != nil {
		return err
	}
	return files.CanWrite(edit.File)
}

// SaveScript adds a script to a file, which it makes if need be.
func (a *App) SaveScript(file string, script eval.Script) error {
	edit, err := suite.AddScript(file, script)
	if err != nil {
		return err
	}
	return a.saveEdit(edit)
}

func (a *App) saveEdit(edit suite.Edit) error {
	for _, warning := range edit.Warnings {
		a.notice("warning: %s", warning)
	}
	if err := a.ApplyEdit(edit); err != nil {
		return err
	}
	a.notice("Saved %s in %s.", edit.Script, edit.File)
	return nil
}
