package session

import (
	"fmt"
	"math"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/tui/internal/screen"
	"audition/tui/internal/session/grid"
	"audition/tui/internal/transcript"
)

// selection is the conversation under the cursor, and those shown beside it.
type selection struct {
	at   eval.Key
	jump jump
	// byAttempt puts one target's attempts in the columns, in place of one attempt of each target.
	byAttempt bool
	// hidden holds the titles of the columns that the user has put away.
	hidden map[string]bool

	shown transcript.Content
	// loading means that shown is not yet what is selected.
	loading bool
	fetches screen.Latest
}

// jump says where the cursor goes once the transcript has loaded. The zero jump leaves it where it is.
type jump struct {
	// auto follows a conversation as it grows and then goes to the first fault, until the user moves.
	auto      bool
	turn      *int
	lastFault bool
}

func (s *Screen) row() *grid.Row {
	if len(s.rows) == 0 {
		return nil
	}
	return s.rows[s.list.Cursor]
}

// firstFault is the script to show once a run has ended, unless somebody has chosen another. It may be empty.
func (s *Screen) firstFault() string {
	if s.placed || s.running() {
		return ""
	}
	for _, row := range s.grid.Rows {
		if slices.ContainsFunc(row.Outcomes, func(o grid.Outcome) bool { return o.Status.IsFault() }) {
			return row.ID
		}
	}
	return ""
}

// selectRow shows the script under the list's cursor, at the search's hit if there is one.
func (s *Screen) selectRow() tea.Cmd {
	row := s.row()
	if hit := s.hitIn(row); hit.Script != "" {
		return s.goTo(hit.Key, jump{turn: &hit.Turn})
	}
	return s.goTo(eval.Key{Script: row.ID, Target: s.at.Target}, jump{auto: true})
}

func (s *Screen) goTo(key eval.Key, to jump) tea.Cmd {
	s.at, s.jump, s.loading = key, to, true
	return s.fetchColumns()
}

// targetsOf lists the targets in view that play a script.
func (s *Screen) targetsOf(row *grid.Row) []string {
	return slices.DeleteFunc(slices.Clone(s.targets), func(target string) bool { return s.grid.Planned(row, target) == 0 })
}

// candidates lists the conversations that could be columns, having made sure that the selected one exists.
func (s *Screen) candidates(row *grid.Row) []eval.Key {
	targets := s.targetsOf(row)
	if faults := s.faultsOf(row); s.jump.auto && len(faults) > 0 {
		s.at = faults[0].Key
	}
	if !slices.Contains(targets, s.at.Target) {
		s.at.Target = targets[0]
	}
	attempts := s.grid.Attempts(row, s.at.Target)
	s.at.Attempt = min(max(s.at.Attempt, 1), attempts)
	var keys []eval.Key
	if s.byAttempt {
		for attempt := 1; attempt <= attempts; attempt++ {
			keys = append(keys, eval.Key{Script: row.ID, Target: s.at.Target, Attempt: attempt})
		}
		return keys
	}
	for _, target := range targets {
		keys = append(keys, eval.Key{Script: row.ID, Target: target, Attempt: min(s.at.Attempt, s.grid.Attempts(row, target))})
	}
	return keys
}

func (s *Screen) titleOf(key eval.Key) string {
	if s.byAttempt {
		return fmt.Sprintf("attempt %d", key.Attempt)
	}
	return key.Target
}

func (s *Screen) columnKeys() []eval.Key {
	row := s.row()
	if row == nil {
		return nil
	}
	all := s.candidates(row)
	chosen := slices.DeleteFunc(slices.Clone(all), func(key eval.Key) bool { return s.hidden[s.titleOf(key)] })
	if len(chosen) == 0 {
		return all
	}
	if !slices.Contains(chosen, s.at) {
		s.at = chosen[0]
	}
	return chosen
}

func (s *Screen) fetchColumns() tea.Cmd {
	return s.fetches.Request(func() tea.Cmd {
		keys := s.columnKeys()
		return screen.Do(func() (transcript.Content, error) { return transcript.Read(s.session, keys...) }, func(content transcript.Content, err error) tea.Cmd {
			if !slices.Equal(keys, s.columnKeys()) {
				return tea.Batch(s.fetchColumns(), s.fetches.Finish())
			}
			s.failure = err
			s.showColumns(content)
			return tea.Batch(s.fetches.Finish(), s.catchUp())
		})
	})
}

func (s *Screen) showColumns(content transcript.Content) {
	if s.shown.Script == nil || content.Script == nil || s.shown.Script.ID != content.Script.ID {
		s.view.Rewind()
	}
	s.shown, s.loading = content, false
	s.present()
	if len(content.Columns) == 0 {
		return
	}
	s.view.Column = max(slices.IndexFunc(content.Columns, func(c transcript.Column) bool { return c.Conversation.Key == s.at }), 0)
	if s.jump.auto && s.running() {
		s.view.Column = slowest(content.Columns, s.view.Column)
	}
	conversation := s.conversation()
	s.at = conversation.Key
	faults := faultyTurns(conversation)
	switch {
	case s.jump.turn != nil:
		s.view.GoTo(*s.jump.turn)
	case s.jump.lastFault && len(faults) > 0:
		s.view.GoTo(faults[len(faults)-1])
	case s.jump.auto && conversation.Status == eval.Pending && s.running():
		s.view.Follow(len(conversation.Turns))
	case s.jump.auto && len(faults) > 0:
		s.view.GoTo(faults[0])
	}
	s.jump = jump{auto: s.jump.auto}
}

// slowest is the column in play that has come least far, so that it stays in view; among equals, or with none, the selected one.
func slowest(columns []transcript.Column, selected int) int {
	turns := func(i int) int {
		if c := &columns[i].Conversation; c.Status == eval.Pending && len(c.Turns) > 0 {
			return len(c.Turns)
		}
		return math.MaxInt
	}
	for i := range columns {
		if turns(i) < turns(selected) {
			selected = i
		}
	}
	return selected
}

// present hands the transcripts to the view, with what is known about them.
func (s *Screen) present() {
	for i := range s.shown.Columns {
		column := &s.shown.Columns[i]
		key := column.Conversation.Key
		column.Title, column.Labels, column.Note = s.titleOf(key), s.labels[key], ""
		if note, ok := s.known[key]; ok && note != "" {
			column.Note = "known: " + note
		} else if ok {
			column.Note = "known failure"
		}
		if _, fate := s.reruns.Fate([]eval.Key{key}); fate != "" && column.Conversation.Status.IsFault() {
			column.Note = strings.TrimPrefix(column.Note+" · in a rerun: "+fate, " · ")
		}
		if column.Conversation.Confirming {
			column.Note = "confirming attempt"
		}
	}
	s.shown.Highlight = s.filter.Text
	s.view.Set(s.shown)
}

// conversation is the selected one, or nil.
func (s *Screen) conversation() *eval.Conversation {
	if len(s.shown.Columns) == 0 {
		return nil
	}
	return &s.shown.Columns[s.view.Column].Conversation
}

// faultyTurns lists where a conversation went wrong; the scores of the whole come after its last turn.
func faultyTurns(c *eval.Conversation) []int {
	var turns []int
	for i := range c.Turns {
		if c.Turns[i].Status.IsFault() {
			turns = append(turns, i+1)
		}
	}
	if eval.StatusOf(c.Scores).IsFault() {
		turns = append(turns, eval.WholeConversation)
	}
	return turns
}
