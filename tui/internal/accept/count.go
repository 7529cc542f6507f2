package accept

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/suite"
	"audition/internal/app"
	"audition/internal/routes"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
)

// StopCounting offers to have the outcomes of a file pass over the tool that a conversation failed for.
func StopCounting(env screen.Env, at routes.Selection) tea.Cmd {
	tool := app.ToolThatFailed(&at.Conversation)
	if tool == "" {
		return env.Notify("This is for a call that fails an outcome. Here no such call is at fault.")
	}
	return dialog.Trusted(env, at.Session, func() (suite.Edit, error) {
		return env.App.ProposeStopCounting(at.Session, at.Conversation.Script, tool)
	}, func(edit suite.Edit) tea.Cmd {
		return env.Ask(confirm(env, "Stop counting "+tool+"?", edit, func() tea.Cmd {
			return env.Notify(fmt.Sprintf("%s no longer counts. %s reruns the failures.", tool, keys.RerunFailures.Label()))
		}))
	})
}
