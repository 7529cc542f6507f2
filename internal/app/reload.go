package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"audition/engine"
	"audition/engine/eval"
)

// filesOf gives what is needed to read a suite again.
func filesOf(loaded *eval.Suite) (paths []string, choices *Choices, err error) {
	if len(loaded.Origin.Inputs) == 0 {
		return nil, nil, errors.New("this session names no files to run again")
	}
	if choices, err = parseChoices(loaded.Origin.Flags); err != nil {
		return nil, nil, err
	}
	choices.Name = loaded.Name
	return loaded.Origin.Inputs, choices, nil
}

// Reload prepares a trusted suite's files as they are now, and finds one of its scripts in them. The caller closes the engine.
func (a *App) Reload(ctx context.Context, earlier *eval.Suite, script eval.Script) (*Reloaded, error) {
	paths, choices, err := filesOf(earlier)
	if err != nil {
		return nil, err
	}
	e, err := a.LoadEngine(ctx, paths, choices)
	if err != nil {
		return nil, err
	}
	return findAgain(e, earlier, script)
}

// ReloadChat is Reload for a chat.
func (a *App) ReloadChat(ctx context.Context, chat *Chat, earlier *eval.Suite, script eval.Script) (*Reloaded, error) {
	e, err := a.OpenChat(ctx, chat)
	if err != nil {
		return nil, err
	}
	return findAgain(e, earlier, script)
}

// Reloaded is a suite that was read again, with the script that is being worked on.
type Reloaded struct {
	Engine *engine.Engine
	Script eval.Script
}

// Close is for one that was never used.
func (r *Reloaded) Close() { r.Engine.Close() }

// findAgain follows a script whose id has changed by its place. One that came from no file stays as it is.
func findAgain(e *engine.Engine, earlier *eval.Suite, script eval.Script) (*Reloaded, error) {
	if earlier.Script(script.ID) == nil || IsChat(&script) || script.Variation != nil {
		return &Reloaded{e, script}, nil
	}
	now := e.Suite()
	if same := now.Script(script.ID); same != nil {
		return &Reloaded{e, *same}, nil
	}
	if at := slices.IndexFunc(now.Scripts, func(s eval.Script) bool {
		return s.Source.Pointer != "" && s.Source.File == script.Source.File && s.Source.Pointer == script.Source.Pointer && earlier.Script(s.ID) == nil
	}); at >= 0 {
		return &Reloaded{e, now.Scripts[at]}, nil
	}
	e.Close()
	return nil, fmt.Errorf("the files no longer have the script %q", script.ID)
}

// ChangedFile names a file of a suite or of its agents that was written after it was read, if there is one.
func (a *App) ChangedFile(loaded *eval.Suite, read time.Time) string {
	changed := WrittenAfter(slices.Concat(loaded.Origin.Files, FindAgentFiles(loaded.Targets...).Sources()), read)
	if changed == "" {
		return ""
	}
	return a.ShortPath(changed)
}

// CloseEngineLater is CloseEngine in the background, as a bot's teardown may be slow. Close waits for it.
func (a *App) CloseEngineLater(e *engine.Engine) { a.closing.Go(func() { a.CloseEngine(e) }) }
