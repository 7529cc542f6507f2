package act

import (
	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/dialog"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
)

// Rerun plays scripts (none: all) into a new session, and shows it. The screens beneath learn how it ends.
func Rerun(env screen.Env, from *store.Session, scripts ...string) tea.Cmd {
	return start(env, from, func() (*app.Run, error) { return env.App.Rerun(env.Ctx, from, scripts) })
}

// RerunSuite is Rerun for every script of the suite, also from a session that played only some.
func RerunSuite(env screen.Env, from *store.Session) tea.Cmd {
	return start(env, from, func() (*app.Run, error) { return env.App.RerunSuite(env.Ctx, from) })
}

func start(env screen.Env, from *store.Session, rerun func() (*app.Run, error)) tea.Cmd {
	return dialog.Trusted(env, from, rerun, func(run *app.Run) tea.Cmd {
		ended := screen.Await(env.Ctx, run.Done(), func(struct{}, bool) tea.Cmd { return env.Changed() })
		return tea.Batch(env.Open(routes.Session{Run: run}), ended)
	})
}

// RerunFaults is Rerun for the scripts of some failed or errored conversations.
func RerunFaults(env screen.Env, from *store.Session, faults []eval.Key) tea.Cmd {
	var scripts []string
	seen := map[string]bool{}
	for _, key := range faults {
		if !seen[key.Script] {
			scripts, seen[key.Script] = append(scripts, key.Script), true
		}
	}
	if len(scripts) == 0 {
		return env.Notify("Nothing that is listed has failed, so there is nothing to rerun.")
	}
	return Rerun(env, from, scripts...)
}

// Fate says what reruns have made of some failures, or nothing if none was rerun.
func Fate(l *look.Look, reruns app.Verdicts, faults []eval.Key) string {
	status, text := reruns.Fate(faults)
	if text == "" {
		return ""
	}
	return l.Bold(l.Of(status)(text))
}
