package router

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/tui/internal/dialog"
	"audition/tui/internal/help"
	"audition/tui/internal/keys"
)

// openPalette offers the screen's actions by name, and presses the key of the one that is chosen.
func (m *Model) openPalette() tea.Cmd {
	if _, open := m.top().screen.(*help.Screen); open { // help sends its reader here, for the screen beneath it
		m.remove(m.top())
	}
	var actions []keys.Binding
	for _, group := range m.top().screen.Help() {
		if group.Title != keys.Typing.Title {
			actions = append(actions, group.Bindings...)
		}
	}
	// A grade's keys each do something else.
	actions = slices.DeleteFunc(actions, func(b keys.Binding) bool { return b.Help == keys.Grade.Help })
	actions = append(actions, keys.Help, keys.Back, keys.Quit)
	options := make([]dialog.Option, len(actions))
	for i, action := range actions {
		options[i] = dialog.Option{Label: action.Help, Note: action.Label(), Alias: action.Hint}
	}
	return m.top().Ask(dialog.Find("Actions", options, func(i int) tea.Cmd { return m.input(keys.Press(actions[i].Keys[0])) }))
}
