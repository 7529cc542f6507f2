// Package preview shows the stored conversation that a list's cursor is on.
package preview

import (
	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/keys"
	"audition/tui/internal/loading"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

// Pane is a transcript with its labels. The zero Pane is empty.
type Pane struct {
	loading.Selection
	view transcript.View
	// At is the conversation that is shown, as stored, at the turn that was asked for.
	At routes.Selection
}

// Show fetches a conversation, and goes to a turn. Change, if set, alters the copy that is drawn.
func (p *Pane) Show(env screen.Env, stored *store.Session, key eval.Key, turn int, change func(*eval.Conversation)) tea.Cmd {
	return loading.Fetch(env, &p.Selection, func() (transcript.Content, error) {
		content, err := transcript.Read(stored, key)
		if err != nil {
			return content, err
		}
		labels, err := env.App.Labels(stored)
		content.Columns[0].Labels = map[int]eval.Label{}
		for ref, label := range labels {
			if ref.Key == key {
				content.Columns[0].Labels[ref.Turn] = label.Label
			}
		}
		return content, err
	}, func(content transcript.Content, err error) {
		if err != nil {
			env.Fail(err)
			return
		}
		p.At = routes.Selection{Session: stored, Conversation: content.Columns[0].Conversation, Turn: turn}
		if change != nil {
			change(&content.Columns[0].Conversation)
		}
		p.view.Set(content)
		p.view.Rewind()
		p.view.GoTo(turn)
	})
}

// Update takes the keys that scroll or restyle a transcript without leaving the list, and reports whether msg was one.
func (p *Pane) Update(msg tea.Msg) bool {
	switch {
	case keys.ScrollDown.Is(msg):
		p.view.Scroll(widget.WheelLines)
	case keys.ScrollUp.Is(msg):
		p.view.Scroll(-widget.WheelLines)
	case transcript.Restyles(msg), keys.PreviousTurn.Is(msg), keys.FollowTurn.Is(msg):
		p.view.Update(msg)
	default:
		return false
	}
	return true
}

// Open goes to the conversation in its session.
func (p *Pane) Open(env screen.Env) tea.Cmd {
	return env.Open(routes.Session{Session: p.At.Session, At: p.At.Conversation.Key, Turn: new(p.At.Turn)})
}

// Draw frames the transcript.
func (p *Pane) Draw(l *look.Look, area widget.Rect) []string {
	return widget.Pane{Title: plain.Line(p.At.Conversation.Script), Scroller: &p.view}.Draw(l, area, func(inner widget.Rect) []string {
		return p.view.Draw(l, inner)
	})
}

// Keys are those that Update takes.
var Keys = keys.Group{Title: "The transcript", Bindings: []keys.Binding{
	keys.ScrollDown, keys.ScrollUp, keys.PreviousTurn, keys.FollowTurn, keys.Details, keys.Fold, keys.OpenSteps, keys.Raw,
}}
