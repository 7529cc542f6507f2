package dialog

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/look"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// mostDocked bounds the lines of a docked box, as the screen above it is the point.
const mostDocked = 4

// DrawDocked frames lines across the whole area, with the last in view.
func DrawDocked(l *look.Look, area widget.Rect, title string, lines []string) (widget.Rect, []string) {
	return area, widget.Pane{Title: plain.Line(title), Focused: true}.Draw(l, area, func(inner widget.Rect) []string {
		return widget.Hang(" ", lines[max(len(lines)-inner.H, 0):])
	})
}

// DockedHeight is the height that DrawDocked needs for lines.
func DockedHeight(lines []string) int { return min(max(len(lines), 1), mostDocked) + 2 }

// DockedWidth is the room for text in a docked box.
func DockedWidth(width int) int { return max(width-frame-1, 1) }

// Typed is a docked dialog with a line of text.
type Typed interface {
	screen.Docked
	Text() string
}

func (r remark) Text() string { return r.input.Value() }

type remark struct {
	*prompt
	known []string
}

// Remark is a Prompt below the screen, for a text about what that shows. It offers the known texts that hold what is typed.
func Remark(title, initial string, known []string, submit func(text string) tea.Cmd) Typed {
	return remark{Prompt(title, "", initial, submit).(*prompt), known}
}

// matches has those that begin with the text first.
func (r remark) matches() []string {
	typed := strings.ToLower(r.input.Value())
	place := func(text string) int { return min(strings.Index(strings.ToLower(text), typed), 1) }
	matches := slices.DeleteFunc(slices.Clone(r.known), func(text string) bool { return place(text) < 0 })
	slices.SortStableFunc(matches, func(a, b string) int { return place(a) - place(b) })
	return matches
}

func (r remark) Update(msg tea.Msg) (bool, func() tea.Cmd) {
	if matches := r.matches(); keys.Complete.Is(msg) && len(matches) > 0 {
		r.input.SetValue(matches[0])
		r.input.CursorEnd()
		return false, nil
	}
	return r.prompt.Update(msg)
}

func (r remark) lines(l *look.Look, width int) []string {
	typed, cursorLine := r.typed(l, DockedWidth(width)-2)
	lines := widget.Hang(l.Title("› "), typed)[:min(len(typed), max(cursorLine+1, mostDocked))]
	if len(r.known) > 0 {
		lines = append(lines, l.Muted(widget.Clip("  "+plain.Line(strings.Join(r.matches(), " · ")), DockedWidth(width))))
	}
	return lines
}

func (r remark) Height(l *look.Look, width int) int { return DockedHeight(r.lines(l, width)) }

func (r remark) View(l *look.Look, area widget.Rect) (widget.Rect, []string) {
	return DrawDocked(l, area, r.title, r.lines(l, area.W))
}

func (r remark) Hints() []keys.Binding {
	if len(r.known) > 0 {
		return []keys.Binding{keys.Submit, keys.Complete}
	}
	return r.prompt.Hints()
}
