package session

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/tui/internal/screen"
)

// marks is what people have said about the session.
type marks struct {
	labels map[eval.Key]map[int]eval.Label
	// known holds the note of each known failure.
	known map[eval.Key]string
}

func (s *Screen) readMarks() tea.Cmd {
	if s.grid == nil {
		return nil
	}
	header := s.header
	var faults []eval.Key
	for _, fault := range s.grid.Faults() {
		faults = append(faults, fault.Key)
	}
	return screen.Do(func() (m marks, err error) {
		if m.labels, err = s.labelsOf(header.ID); err == nil {
			m.known, err = s.knownAmong(header, faults)
		}
		return m, err
	}, func(m marks, err error) tea.Cmd {
		if err != nil {
			return s.env.Notify("Labels and known failures cannot be shown: " + err.Error())
		}
		s.marks = m
		s.present()
		return nil
	})
}

func (s *Screen) labelsOf(id string) (map[eval.Key]map[int]eval.Label, error) {
	all, err := s.env.Store.Labels(id)
	labels := map[eval.Key]map[int]eval.Label{}
	for _, label := range all {
		if labels[label.Key] == nil {
			labels[label.Key] = map[int]eval.Label{}
		}
		labels[label.Key][label.Turn] = label
	}
	return labels, err
}

// knownAmong asks triage, as a mark covers one cause and must not hide another failure of the same script.
func (s *Screen) knownAmong(header eval.Header, faults []eval.Key) (map[eval.Key]string, error) {
	marked, err := s.env.Store.Known(header.Name)
	if err != nil || len(marked) == 0 {
		return nil, err
	}
	faulty := eval.Session{Header: header}
	for _, key := range faults {
		conversation, err := s.session.Conversation(key)
		if err != nil {
			return nil, err
		}
		faulty.Conversations = append(faulty.Conversations, conversation.WithoutTraces())
	}
	triage, known := report.Triage(&faulty, marked), map[eval.Key]string{}
	for _, group := range slices.Concat(triage.Groups, triage.Errors) {
		for _, failure := range group.Conversations {
			if failure.Known {
				known[failure.Key] = failure.Note
			}
		}
	}
	return known, nil
}
