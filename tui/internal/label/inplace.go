package label

import (
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// replyExcerpt is enough of a reply to know which one is meant.
const replyExcerpt = 400

// inPlace is the dialog that labels one turn of a session.
type inPlace struct {
	screen.Dialog
	env   screen.Env
	reply string
	label eval.Label
	// labelled means that the turn has a label already.
	labelled bool
	// carriedFrom is the session that the label was given in, if another. Only there can it be removed.
	carriedFrom string
}

// InPlace asks for the label of a stored turn, which must have a reply.
func InPlace(env screen.Env, at routes.Selection) tea.Cmd {
	return screen.Try(env, func() (inPlace, error) {
		d := inPlace{env: env, reply: at.Conversation.Turns[at.Turn-1].Text}
		header, err := at.Session.Header()
		if err != nil {
			return d, err
		}
		d.label.TurnRef = eval.TurnRef{Session: header.ID, Key: at.Conversation.Key, Turn: at.Turn}
		labels, err := env.App.Labels(at.Session)
		if given, found := labels[d.label.TurnRef]; found {
			d.label, d.labelled, d.carriedFrom = given.Label, true, given.CarriedFrom
		}
		return d, err
	}, func(d inPlace) tea.Cmd { return d.ask(d.label) })
}

func (d inPlace) ask(draft eval.Label) tea.Cmd {
	d.label = draft
	d.Dialog = dialog.Confirm(fmt.Sprintf("Is this a good reply? %s · turn %d", draft.Target, draft.Turn), d.body, func() tea.Cmd { return nil })
	return d.env.Ask(d)
}

func (d inPlace) body(width int) []string {
	l := d.env.Look
	lines := widget.Wrap(plain.Excerpt(d.reply, replyExcerpt), width, nil)
	if d.labelled {
		lines = append(lines, "", l.Accent("◆ labelled "+wordFor(d.label.Score)))
	}
	if d.carriedFrom != "" {
		lines = append(lines, l.Muted("in session "+plain.Line(d.carriedFrom)+", which had the same conversation"))
	}
	if text := remarks(d.label); text != "" {
		lines = append(lines, widget.Wrap("✎ "+text, width, l.Muted)...)
	}
	return lines
}

func (d inPlace) Update(msg tea.Msg) (bool, func() tea.Cmd) {
	if score, given := scoreOf(msg); given {
		label := d.label
		label.Score, label.Annotator, label.At = score, app.Annotator(), time.Time{}
		return true, d.store(func() error { return d.env.App.Store().SetLabel(label) }, "Labelled "+wordFor(score)+". The judge's score stays beside it.")
	}
	if prompt := askRemark(msg, d.label, d.ask); prompt != nil {
		return true, func() tea.Cmd { return d.env.Ask(prompt) }
	}
	if keys.Undo.Is(msg) && d.removable() {
		return true, d.store(func() error { return d.env.App.Store().RemoveLabel(d.label.TurnRef) }, "The label is removed.")
	}
	return d.Dialog.Update(msg)
}

func (d inPlace) removable() bool { return d.labelled && d.carriedFrom == "" }

func (d inPlace) store(write func() error, done string) func() tea.Cmd {
	return func() tea.Cmd { return act.Write(d.env, write, done) }
}

func (d inPlace) Hints() []keys.Binding {
	hints := []keys.Binding{keys.Good, keys.Bad, keys.Grade, keys.Note, keys.Category}
	if d.removable() {
		hints = append(hints, keys.Undo.As("remove"))
	}
	return hints
}
