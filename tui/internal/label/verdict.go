// Package label holds the screens and dialogs in which a person labels replies.
package label

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
)

// scoreOf reads a label from a key.
func scoreOf(msg tea.Msg) (float64, bool) {
	switch {
	case keys.Good.Is(msg):
		return 1, true
	case keys.Bad.Is(msg):
		return 0, true
	case keys.Grade.Is(msg):
		return float64(slices.Index(keys.Grade.Keys, msg.(tea.KeyMsg).String())) / float64(len(keys.Grade.Keys)-1), true
	}
	return 0, false
}

func remarkField(label *eval.Label, kind routes.Remark) *string {
	if kind == routes.Category {
		return &label.Category
	}
	return &label.Note
}

// askRemark returns the prompt for a draft's note or category. A category that is in use keeps its spelling.
func askRemark(kind routes.Remark, place string, draft eval.Label, categories []string, then func(eval.Label) tea.Cmd) dialog.Typed {
	if kind != routes.Category {
		categories = nil
	}
	field := remarkField(&draft, kind)
	return dialog.Remark(string(kind)+place, *field, categories, func(text string) tea.Cmd {
		*field = strings.TrimSpace(text)
		if at := slices.IndexFunc(categories, func(known string) bool { return strings.EqualFold(known, *field) }); at >= 0 {
			*field = categories[at]
		}
		return then(draft)
	})
}
