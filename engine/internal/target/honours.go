package target

import (
	"fmt"

	"audition/engine/eval"
)

// Honours returns nil if every key of a script has its effect on a target, and else what to change.
// A script whose premise never reaches the target would pass on the happy path.
func Honours(spec eval.TargetSpec, script *eval.Script) error {
	// A recording has already been played, and a Go target is given the whole script.
	if spec.Recorded || spec.Custom != nil {
		return nil
	}
	refuse := func(key, why string, args ...any) error {
		return fmt.Errorf("the %s of script %q would not reach %q, as %s", key, script.ID, spec.Name, fmt.Sprintf(why, args...))
	}
	hasResults, hasReplacements := len(script.ToolResults) > 0, len(script.ReplaceResults) > 0
	switch {
	case len(script.Messages) > 0 && spec.HTTP != nil && protocolOf(spec.HTTP).keepsHistory:
		return refuse("opening messages", "a server of protocol %s keeps the history itself; write them as turns", spec.HTTP.Protocol)
	case hasResults && spec.Chat == nil && spec.Tap != nil:
		return refuse("tool_results", "it runs its own tools; remove them, or rename them to replace_results to change what its model is told")
	case hasResults && spec.Chat == nil:
		return refuse("tool_results", "it runs its own tools; remove them, or give the target a tap and rename them to replace_results")
	case hasReplacements && spec.Chat != nil:
		return refuse("replace_results", "a model has no tap; rename them to tool_results")
	case hasReplacements && spec.Tap == nil:
		return refuse("replace_results", "it has no tap; name the provider that it calls, as in tap: openai")
	}
	return nil
}
