package session

import (
	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/tui/internal/screen"
	"audition/tui/internal/session/grid"
)

// marks is what people have said about the session.
type marks struct {
	// warnings are read once the run has ended, as a later response may yet have a path.
	warnings []string
	// warnedAt is the revision of the session for which they were read.
	warnedAt uint64
	labels   grid.Labels
	// known holds the note of each known failure.
	known map[eval.Key]string
}

func (s *Screen) readMarks() tea.Cmd {
	if s.grid == nil {
		return nil
	}
	suite, ended := s.header.Name, s.header.Status != eval.Running
	earlier, revision := s.marks, s.revision
	faults := s.grid.FaultKeys()
	return screen.Do(func() (m marks, err error) {
		m.labels, err = s.labelsByKey()
		if err == nil {
			m.known, err = s.env.App.KnownFailures(s.session, suite, faults)
		}
		if err != nil || !ended {
			return m, err
		}
		m.warnings, m.warnedAt = earlier.warnings, revision
		if earlier.warnedAt != revision {
			m.warnings, err = s.env.App.Warnings(s.session)
		}
		return m, err
	}, func(m marks, err error) tea.Cmd {
		if err != nil {
			return s.env.Notify("Labels and known failures cannot be shown: " + err.Error())
		}
		s.marks, s.grid.Labels = m, m.labels
		s.present()
		if s.filter.Query != "" && !s.searching {
			return tea.Batch(s.readReruns(), s.arrange())
		}
		return s.readReruns()
	})
}

func (s *Screen) labelsByKey() (grid.Labels, error) {
	all, err := s.env.App.Labels(s.session)
	labels := grid.Labels{}
	for _, label := range all {
		if labels[label.Key] == nil {
			labels[label.Key] = map[int]eval.Label{}
		}
		labels[label.Key][label.Turn] = label.Label
	}
	return labels, err
}
