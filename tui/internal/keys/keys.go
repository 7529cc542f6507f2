// Package keys is the one keymap. It drives input, the footer, help and docs/keys.md.
package keys

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// Binding ties keys to an action.
type Binding struct {
	// Keys are spelled as Bubble Tea does; the first is shown in the footer.
	Keys []string
	// Hint is a word or two for the footer, Help a phrase for help and docs.
	Hint, Help string
}

// Group is the bindings of a screen.
type Group struct {
	Title    string
	Bindings []Binding
}

// All lists every group, in the order of the manual.
func All() []Group {
	return []Group{
		Everywhere, Moving, Dialogs, Home, Session, Finding, Viewing, Acting, Inspect,
		Stepping, Saving, Triaging, Comparing, Minimizing, Labelling, Calibrating,
	}
}

func bind(keys, hint, help string) Binding {
	return Binding{Keys: strings.Fields(keys), Hint: hint, Help: help}
}

// Is reports whether msg is a press of one of the keys.
func (b Binding) Is(msg tea.Msg) bool {
	key, ok := msg.(tea.KeyMsg)
	if !ok {
		return false
	}
	if key.Type == tea.KeySpace {
		return slices.Contains(b.Keys, "space")
	}
	return slices.Contains(b.Keys, key.String())
}

// As returns the binding with another hint, for a footer that follows the screen's state.
func (b Binding) As(hint string) Binding {
	b.Hint = hint
	return b
}

// Label is the first key, as shown to users.
func (b Binding) Label() string { return b.Labels()[0] }

// Labels are all the keys, as shown to users.
func (b Binding) Labels() []string {
	labels := slices.Clone(b.Keys)
	for i, key := range labels {
		if arrow := slices.Index([]string{"up", "down", "left", "right"}, key); arrow >= 0 {
			labels[i] = string([]rune("↑↓←→")[arrow])
		}
	}
	return labels
}
