// Package help is the screen that lists the main keys and explains the signs.
package help

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

const (
	columnWidth = 64
	gap         = 3
	// mainKeys is how many of a screen's keys are listed. The palette has the others.
	mainKeys = 10
)

// Screen shows the main keys of the screen beneath it, then the way to all the others.
type Screen struct {
	look *look.Look
	text widget.Scroll
}

// New returns help for a screen's hints, of which the most useful come first.
func New(env screen.Env, hints []keys.Binding) *Screen {
	s := &Screen{look: env.Look}
	hints = slices.DeleteFunc(slices.Clone(hints), func(b keys.Binding) bool { return b.Help == keys.Back.Help })
	groups := []keys.Group{
		{Title: "On this screen", Bindings: hints[:min(len(hints), mainKeys)]},
		{Title: "Everywhere", Bindings: []keys.Binding{keys.Palette, keys.Arrows, keys.Back, keys.Quit}},
	}
	groups = slices.DeleteFunc(groups, func(g keys.Group) bool { return len(g.Bindings) == 0 })
	s.text.Set(func(width int) []string { return s.layout(groups, width) })
	return s
}

func (s *Screen) Init() tea.Cmd { return nil }

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	s.text.Update(msg)
	return nil
}

func (s *Screen) View(area widget.Rect) []string {
	return widget.Pane{Title: "Keys", Focused: true, Scroller: &s.text}.Draw(s.look, area, s.text.Draw)
}

func (s *Screen) Hints() []keys.Binding { return []keys.Binding{keys.Back, keys.Down.As("scroll")} }

func (s *Screen) Help() []keys.Group { return nil }

// layout deals the sections into as many columns as fit, of about equal height.
func (s *Screen) layout(groups []keys.Group, width int) []string {
	columns := make([][]string, max(width/columnWidth, 1))
	each := (width - gap*(len(columns)-1)) / len(columns)
	var sections [][]string
	for _, group := range groups {
		var rows [][2]string
		for _, binding := range group.Bindings {
			rows = append(rows, [2]string{s.look.Title(strings.Join(binding.Labels(), " ")), binding.Help})
		}
		sections = append(sections, s.section(group.Title, rows, each))
	}
	sections = append(sections, s.section("Signs", s.signs(), each))
	total, at := len(slices.Concat(sections...)), 0
	for _, section := range sections {
		if at < len(columns)-1 && len(columns[at])+len(section)/2 > total/len(columns) {
			at++
		}
		columns[at] = append(columns[at], section...)
	}
	height := len(slices.MaxFunc(columns, func(a, b []string) int { return len(a) - len(b) }))
	for i := range columns[:len(columns)-1] {
		columns[i] = widget.Fill(columns[i], widget.Rect{W: each + gap, H: height})
	}
	return widget.Beside(columns...)
}

func (s *Screen) section(title string, rows [][2]string, width int) []string {
	labels := 7
	for _, row := range rows {
		labels = max(labels, widget.Width(row[0]))
	}
	lines := []string{widget.Heading(s.look, title, width)}
	for _, row := range rows {
		lines = append(lines, widget.Hang(widget.Fit(row[0], labels+2), widget.Wrap(row[1], width-labels-2, nil))...)
	}
	return append(lines, "")
}

func (s *Screen) signs() [][2]string {
	l := s.look
	return [][2]string{
		{l.Mark(eval.Passed), "passed"},
		{l.Mark(eval.Failed), "failed"},
		{l.Mark(eval.Errored), "errored: it could not be measured"},
		{l.Mark(eval.Skipped), "skipped: it does not apply"},
		{l.Mark(eval.Pending) + " " + l.Spinner(0), "waiting, and in play"},
		{l.Errored("~"), "flaky: some attempts pass and some fail"},
		{l.Code("ƒ"), "a tool call, with its arguments and its result"},
		{l.Muted("k"), "a known failure"},
		{l.Muted("+"), "confirming attempts follow; they count in no rate"},
		{l.Removed("[-a-]") + l.Added("{+b+}"), "in a diff, a is missing and b is new"},
	}
}
