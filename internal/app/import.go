package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/files"
	"audition/store"
)

// Import writes scripts made from logs to options.File. It replaces a file only if overwrite is set, and never a log.
func (a *App) Import(ctx context.Context, paths []string, options suite.ImportOptions, overwrite bool) (suite.Imported, error) {
	if _, err := os.Lstat(options.File); err == nil && !overwrite {
		return suite.Imported{}, fmt.Errorf("%s exists already; name another file, or give --force to replace it", options.File)
	}
	imported, warnings, err := suite.Import(ctx, paths, options)
	a.warn(warnings)
	switch {
	case err != nil:
		return imported, cmp.Or(ctx.Err(), err)
	case slices.ContainsFunc(imported.Logs, func(log string) bool { return files.Same(log, options.File) }):
		return imported, fmt.Errorf("%s is one of the logs; name another file for the scripts", options.File)
	case !overwrite:
		return imported, files.Create(options.File, files.Holding(imported.Content))
	}
	return imported, files.Write(options.File, files.Holding(imported.Content))
}

// ToolThatFailed names the tool of the first call that fails the outcome of an imported script, or gives "".
func ToolThatFailed(c *eval.Conversation) string {
	for _, score := range c.Scores {
		for _, field := range score.Fields {
			call := field.Call
			if score.Name != eval.ScoreOutcome || score.Status != eval.Failed || call == nil || !field.IsWrong() {
				continue
			}
			if call.Due != nil {
				return call.Due.Tool
			}
			if call.Index != nil && call.Turn > 0 && call.Turn <= len(c.Turns) && *call.Index < len(c.Turns[call.Turn-1].ToolCalls) {
				return c.Turns[call.Turn-1].ToolCalls[*call.Index].Name
			}
		}
	}
	return ""
}

// ProposeStopCounting makes the edit that has the outcomes in a script's file pass over a tool. The error may be *UntrustedError.
func (a *App) ProposeStopCounting(stored *store.Session, id, tool string) (suite.Edit, error) {
	script, err := a.ScriptToEdit(stored, id)
	if err != nil {
		return suite.Edit{}, err
	}
	if script.Source.Digest == "" {
		return suite.Edit{}, fmt.Errorf("%s does not come from a local script file; add %s to the except of its trajectory by hand", id, tool)
	}
	return suite.StopCounting(script.Source.File, tool)
}

// ScriptFromConversation makes a script of a stored conversation, and says near which other it belongs.
// A recorded one is imported, and any other frozen. The error may be *UntrustedError.
func (a *App) ScriptFromConversation(stored *store.Session, c eval.Conversation) (script eval.Script, near eval.Source, err error) {
	script, err = a.ScriptToEdit(stored, c.Script)
	if err != nil {
		return script, near, err
	}
	outline, err := stored.Outline()
	if slices.ContainsFunc(outline.Targets, func(target eval.TargetSpec) bool { return target.Recorded && target.Name == c.Target }) {
		// It has no recorded replies any more, so it could not be played beside those that have.
		return suite.FromRecorded(script, c), eval.Source{}, err
	}
	frozen := suite.Freeze(script, c)
	frozen.ID += "-frozen"
	return frozen, script.Source, err
}
