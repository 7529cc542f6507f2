package act

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/dialog"
	"audition/tui/internal/screen"
)

// Decide asks which model shall decide what the offline judge could not, and opens the rescored session.
func Decide(env screen.Env, stored *store.Session) tea.Cmd {
	return screen.TryAndWait(env, "Reading the session", func() (app.Undecided, error) {
		return env.App.Undecided(stored)
	}, func(u app.Undecided) tea.Cmd {
		if u.Turns == 0 {
			return env.Notify("No turn of this session is undecided.")
		}
		title := fmt.Sprintf("Who decides %s?", plain.Count(u.Turns, "turn"))
		return PickModel(env, title, u.Providers, u.Referenced, func(model string) tea.Cmd {
			return dialog.Trusted(env, stored, func() (*app.Run, error) { return env.App.Decide(env.Ctx, stored, model) },
				func(run *app.Run) tea.Cmd { return env.Open(routes.Session{Run: run}) })
		})
	})
}

// PickModel offers some models for so many calls, or asks for the name of another.
func PickModel(env screen.Env, title string, models []string, calls int, chosen func(model string) tea.Cmd) tea.Cmd {
	cost := plain.Count(calls, "model call")
	about := "As provider/model, such as openai/gpt-5.4-mini or ollama/llama3.2. It takes " + cost + ", and none to the bot."
	ask := dialog.Prompt(title, about, "", func(model string) tea.Cmd {
		if strings.TrimSpace(model) == "" {
			return env.Notify("No model was named.")
		}
		return chosen(strings.TrimSpace(model))
	})
	if len(models) == 0 {
		return env.Ask(ask)
	}
	var options []dialog.Option
	for _, model := range models {
		options = append(options, dialog.Option{Label: model, Note: cost})
	}
	return env.Ask(dialog.Pick(title, append(options, dialog.Option{Label: "another model…"}), func(i int) tea.Cmd {
		if i == len(models) {
			return env.Ask(ask)
		}
		return chosen(models[i])
	}))
}
