package session

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"audition/tui/internal/keys"
	"audition/tui/internal/session/grid"
	"audition/tui/internal/widget"
)

// unjudged reports whether the session was opened to be read, and so has no verdicts.
func (s *Screen) unjudged() bool { return s.header.Summary.Unjudged > 0 }

// nextUnread goes to the next listed conversation that has no label, and round the end.
func (s *Screen) nextUnread() tea.Cmd {
	count := len(s.rows)
	for step := 0; step <= count && count > 0; step++ {
		place := (s.list.Cursor + step) % count
		for _, target := range s.targets {
			for _, o := range s.rows[place].Of(target) {
				if len(s.labels[o.Key]) == 0 && o.Key != s.at && (step > 0 || s.grid.Compare(o.Key, s.at) > 0) {
					s.list.Cursor = place
					return s.goTo(o.Key, jump{turn: new(1)})
				}
			}
		}
	}
	return s.env.Notify("Every other conversation in this list has a label or a note.")
}

// labelMark is a script's sign for what people have said of it. It takes no room until something has a label.
func (s *Screen) labelMark(row *grid.Row) string {
	l := s.env.Look
	switch read, good, bad := s.grid.Marked(row); {
	case len(s.labels) == 0:
		return ""
	case bad:
		return l.Failed("▼")
	case good:
		return l.Passed("▲")
	case read:
		return l.Accent("✎")
	}
	return " "
}

// readingProgress says how much has been read, and how much of that is bad. It is empty where nobody is reading.
func (s *Screen) readingProgress(width int) []string {
	if len(s.labels) == 0 && !s.unjudged() {
		return nil
	}
	l, bad := s.env.Look, 0
	for _, labels := range s.labels {
		for _, label := range labels {
			if label.Bad() {
				bad++
				break
			}
		}
	}
	text := l.Accent("✎ ") + l.Bold(fmt.Sprintf("%d of %d read", len(s.labels), s.header.Summary.Total))
	if bad > 0 {
		text += l.Failed(fmt.Sprintf(", %d labelled bad", bad))
	}
	return []string{text + "  " + widget.Hints(l, width-widget.Width(text)-2, keys.NextUnread, keys.Modes.As("failure modes"))}
}

func (s *Screen) readingHints() []keys.Binding {
	return []keys.Binding{s.otherPane(), keys.Note, keys.Category, keys.Label, keys.AddCheck, keys.Search, keys.OpenSteps, keys.Fold, keys.Freeze}
}

// hitIn is where the filter finds a script: at a label, or else at its text. It is zero if there is no such place.
func (s *Screen) hitIn(row *grid.Row) grid.Hit {
	if hit, noted := s.grid.FindLabel(&s.filter, row); noted {
		return hit
	}
	return s.found[row.ID]
}

func (s *Screen) categories() map[string]bool {
	names := map[string]bool{}
	for _, labels := range s.labels {
		for _, label := range labels {
			names[label.Category] = true
		}
	}
	delete(names, "")
	return names
}
