package label

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// inPlace is the dialog that labels one turn of a session, or its whole conversation, below the transcript.
type inPlace struct {
	env screen.Env
	at  routes.Selection
	// given holds the session's labels, and categories those in use anywhere.
	given      map[eval.TurnRef]app.Label
	categories []string
	draft      eval.Label
}

// InPlace asks for the label of a stored turn, or only for its note or category.
func InPlace(env screen.Env, route routes.LabelTurn) tea.Cmd {
	return screen.TryAndWait(env, "Reading the notes", func() (inPlace, error) {
		d := inPlace{env: env, at: route.Selection}
		header, err := d.at.Session.Header()
		if err != nil {
			return d, err
		}
		d.categories, err = env.App.Categories()
		if err != nil {
			return d, err
		}
		d.given, err = env.App.Labels(d.at.Session)
		d.draft.TurnRef = eval.TurnRef{Session: header.ID, Key: d.at.Conversation.Key}
		return d.on(d.at.Turn), err
	}, func(d inPlace) tea.Cmd {
		if route.Remark != "" {
			return env.Ask(d.remark(route.Remark))
		}
		return env.Ask(d)
	})
}

// on starts the draft again from what a turn has.
func (d inPlace) on(turn int) inPlace {
	ref := d.draft.TurnRef
	ref.Turn = turn
	d.draft = eval.Label{TurnRef: ref, NoVerdict: true}
	if given, found := d.given[ref]; found {
		d.draft = given.Label
	}
	return d
}

// switched moves between the turn and the whole conversation.
func (d inPlace) switched() inPlace {
	if d.draft.Turn == eval.WholeConversation {
		return d.on(d.at.Turn)
	}
	return d.on(eval.WholeConversation)
}

func (d inPlace) place() string {
	if d.draft.Turn == eval.WholeConversation {
		return "the whole conversation"
	}
	return fmt.Sprintf("turn %d", d.draft.Turn)
}

func (d inPlace) switchHint() []keys.Binding {
	switch {
	case d.at.Turn == eval.WholeConversation:
		return nil
	case d.draft.Turn == eval.WholeConversation:
		return []keys.Binding{keys.WholeOrTurn.As("this turn")}
	}
	return []keys.Binding{keys.WholeOrTurn}
}

func (d inPlace) lines(l *look.Look, width int) (lines []string) {
	if verdict := d.draft.Verdict(); verdict != "" {
		line := l.Accent("◆ labelled " + verdict)
		if from := d.given[d.draft.TurnRef].CarriedFrom; from != "" {
			line += l.Muted(" in session " + plain.Line(from) + ", which had the same conversation")
		}
		lines = append(lines, line)
	}
	if text := d.draft.Remarks(); text != "" {
		lines = append(lines, l.Muted(plain.Excerpt("✎ "+text, dialog.DockedWidth(width))))
	}
	if len(lines) == 0 {
		return []string{l.Muted("No label yet.")}
	}
	return lines
}

func (d inPlace) Height(l *look.Look, width int) int { return dialog.DockedHeight(d.lines(l, width)) }

func (d inPlace) View(l *look.Look, area widget.Rect) (widget.Rect, []string) {
	title := fmt.Sprintf("Is this a good reply? %s · %s", d.draft.Target, d.place())
	if d.draft.Turn == eval.WholeConversation {
		title = "Is the whole conversation good? " + d.draft.Target
	}
	return dialog.DrawDocked(l, area, title, d.lines(l, area.W))
}

func (d inPlace) Update(msg tea.Msg) (bool, func() tea.Cmd) {
	score, scored := scoreOf(msg)
	remark := act.RemarkOf(msg)
	switch {
	case scored:
		d.draft.Score, d.draft.NoVerdict = score, false
		return true, func() tea.Cmd { return d.save("Labelled " + d.draft.Verdict() + ".") }
	case keys.Submit.Is(msg) && d.edited():
		return true, func() tea.Cmd { return d.save("Noted.") }
	case keys.WholeOrTurn.Is(msg):
		return true, func() tea.Cmd { return d.env.Ask(d.switched()) }
	case keys.Undo.Is(msg) && d.labelled():
		d.draft = eval.Label{TurnRef: d.draft.TurnRef, NoVerdict: true}
		return true, func() tea.Cmd { return d.save("The label is removed.") }
	case remark != "":
		return true, func() tea.Cmd {
			return d.env.Ask(askRemark(remark, " on "+d.place(), d.draft, d.categories, func(draft eval.Label) tea.Cmd {
				d.draft = draft
				return d.env.Ask(d)
			}))
		}
	}
	return keys.Submit.Is(msg), nil
}

func (d inPlace) labelled() bool {
	_, found := d.given[d.draft.TurnRef]
	return found
}

func (d inPlace) edited() bool { return d.draft.Remarks() != d.given[d.draft.TurnRef].Remarks() }

func (d inPlace) save(done string) tea.Cmd {
	return act.Write(d.env, func() error { return d.env.App.SetLabel(d.at.Session, &d.at.Conversation, d.draft) }, done)
}

func (d inPlace) Hints() []keys.Binding {
	hints := []keys.Binding{keys.Good, keys.Bad}
	if d.edited() {
		hints = append(hints, keys.Submit.As("save"))
	}
	if d.labelled() {
		hints = append(hints, keys.Undo.As("remove"))
	}
	return append(append(append(hints, keys.Note, keys.Category), d.switchHint()...), keys.Grade)
}

// loneRemark asks for a note or a category, and saves it with whatever verdict there is.
type loneRemark struct {
	dialog.Typed
	label inPlace
	kind  routes.Remark
}

func (d inPlace) remark(kind routes.Remark) screen.Dialog {
	prompt := askRemark(kind, " on "+d.place(), d.draft, d.categories, func(draft eval.Label) tea.Cmd {
		d.draft = draft
		return d.save("")
	})
	return loneRemark{prompt, d, kind}
}

func (r loneRemark) Update(msg tea.Msg) (bool, func() tea.Cmd) {
	if !keys.WholeOrTurn.Is(msg) {
		return r.Typed.Update(msg)
	}
	// What has been typed moves along, unless the other place has a text of its own.
	other := r.label.switched()
	if typed, field := r.Text(), remarkField(&other.draft, r.kind); *field == "" {
		*field = typed
	}
	return true, func() tea.Cmd { return other.env.Ask(other.remark(r.kind)) }
}

func (r loneRemark) Hints() []keys.Binding { return append(r.Typed.Hints(), r.label.switchHint()...) }
