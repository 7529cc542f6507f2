package dialog

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// Option is one choice. Note is shown, muted, at its right.
type Option struct {
	Label, Note string
	Ticked      bool
}

type picker struct {
	title   string
	options []Option
	many    bool
	list    widget.List
	submit  func(*picker) tea.Cmd
}

// Pick asks for one of the options, starting on the ticked one if there is any.
func Pick(title string, options []Option, chosen func(i int) tea.Cmd) screen.Dialog {
	p := &picker{title: title, options: options, submit: func(p *picker) tea.Cmd { return chosen(p.list.Cursor) }}
	p.list.Cursor = max(slices.IndexFunc(options, func(o Option) bool { return o.Ticked }), 0)
	return p
}

// PickMany lets the user tick options, and hands back the indexes of the ticked ones.
func PickMany(title string, options []Option, chosen func(ticked []int) tea.Cmd) screen.Dialog {
	return &picker{title: title, options: slices.Clone(options), many: true, submit: func(p *picker) tea.Cmd {
		var ticked []int
		for i, option := range p.options {
			if option.Ticked {
				ticked = append(ticked, i)
			}
		}
		return chosen(ticked)
	}}
}

func (p *picker) Update(msg tea.Msg) (bool, func() tea.Cmd) {
	if len(p.options) == 0 {
		return keys.Submit.Is(msg), nil
	}
	p.list.Update(msg, len(p.options))
	clicked := p.list.Clicked(msg)
	switch {
	case p.many && (clicked || keys.Toggle.Is(msg)):
		p.options[p.list.Cursor].Ticked = !p.options[p.list.Cursor].Ticked
	case clicked || keys.Submit.Is(msg):
		return true, func() tea.Cmd { return p.submit(p) }
	}
	return false, nil
}

func (p *picker) View(l *look.Look, area widget.Rect) (widget.Rect, []string) {
	return box(l, area, widget.Pane{Title: p.title, Scroller: &p.list}, len(p.options), func(inner widget.Rect) []string {
		return p.list.Draw(l, inner, len(p.options), func(i, width int) string {
			option := p.options[i]
			label := plain.Line(option.Label)
			if p.many && option.Ticked {
				label = l.Accent("[x] ") + label
			} else if p.many {
				label = l.Muted("[ ] ") + label
			}
			note := widget.Clip(plain.Line(option.Note), max(width/3, width-widget.Width(label)-2))
			return widget.Spread(label, l.Muted(note), width)
		})
	})
}

func (p *picker) Hints() []keys.Binding {
	if p.many {
		return []keys.Binding{keys.Toggle, keys.Submit}
	}
	return []keys.Binding{keys.Submit.As("choose")}
}
