package session

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/tui/internal/act"
	"audition/tui/internal/screen"
	"audition/tui/internal/session/grid"
)

// rerunning is what became of the session's failures in later reruns and, if it is one itself, of the earlier session's.
type rerunning struct {
	reruns app.Verdicts
	// rerunNote sums that up.
	rerunNote string
	// hasEarlier means that there is a session to compare with.
	hasEarlier bool
}

func (s *Screen) readReruns() tea.Cmd {
	if s.grid == nil {
		return nil
	}
	header := s.header
	faults := s.grid.FaultKeys()
	return screen.Do(func() (r rerunning, err error) {
		earlier, _ := s.env.App.EarlierSessions(&header) // Reruns reports a folder that cannot be listed
		r.hasEarlier = len(earlier) > 0
		if r.reruns, err = s.env.App.Reruns(s.session); err != nil {
			return r, err
		}
		if _, fate := r.reruns.Fate(faults); fate != "" {
			r.rerunNote = "In reruns since: " + fate + "."
		} else if header.Rerun && len(header.From) > 0 && header.Status == eval.Completed {
			if change, err := s.env.App.ChangeSince(header.From[0], s.session); err == nil { // that session may be gone
				r.rerunNote = "This rerun: " + change + "."
			}
		}
		return r, nil
	}, func(r rerunning, err error) tea.Cmd {
		if s.rerunning = r; err != nil {
			return s.env.Notify("What reruns have fixed cannot be shown: " + err.Error())
		}
		s.present()
		return nil
	})
}

// listedFaults are the failed and errored conversations of a row that the filter lets through.
func (s *Screen) listedFaults(row *grid.Row) (faults []eval.Key) {
	for _, target := range s.targets {
		for _, o := range row.Of(target) {
			if o.Status.IsFault() && s.filter.Admits(row, &o) {
				faults = append(faults, o.Key)
			}
		}
	}
	return faults
}

func (s *Screen) rerunListed() tea.Cmd {
	var faults []eval.Key
	for _, row := range s.rows {
		faults = append(faults, s.listedFaults(row)...)
	}
	return act.RerunFaults(s.env, s.session, faults)
}

// widestFate is the room that the list adds for fateOf, where the terminal can spare it.
const widestFate = len(" still failing")

var inBrief = strings.NewReplacer("still ", "", "not measured", "errored", " of ", "/")

// fateOf says, after a space, what reruns have made of a row's failures, or else that they are new. With little room it uses fewer words.
func (s *Screen) fateOf(row *grid.Row, room int) string {
	fate := ""
	if len(s.reruns) > 0 {
		fate = act.Fate(s.env.Look, s.reruns, s.listedFaults(row))
	}
	if fate == "" && s.isNew(row) {
		fate = s.env.Look.Bold(s.env.Look.Failed("new"))
	}
	if fate == "" {
		return ""
	}
	if room < widestFate {
		fate = inBrief.Replace(fate)
	}
	return " " + fate
}
