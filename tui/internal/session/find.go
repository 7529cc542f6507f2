package session

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/session/grid"
)

// finder is which scripts are listed, and in what order.
type finder struct {
	filter  grid.Filter
	byWorst bool
	rows    []*grid.Row
	targets []string

	found map[string]grid.Hit
	// searching means that found is not yet for the filter's text.
	searching bool
	searches  screen.Latest
}

const filterHelp = "Text is sought in scripts, messages, replies, reasons, tools and notes. Narrow with " +
	"status:failed (or errored, flaky, passed, pending), target:NAME, tag:NAME, check:NAME, is:split, " +
	"label:bad (or good, note, any, none), category:NAME."

func (s *Screen) findKey(msg tea.Msg) (tea.Cmd, bool) {
	switch {
	case keys.NextFailure.Is(msg):
		return s.nextFailure(1), true
	case keys.PreviousFailure.Is(msg):
		return s.nextFailure(-1), true
	case keys.NextUnread.Is(msg):
		return s.nextUnread(), true
	case keys.Search.Is(msg):
		return s.env.Ask(dialog.Prompt("Filter", filterHelp, s.filter.Query, s.applyQuery)), true
	case keys.Filter.Is(msg):
		return s.offerFilters(), true
	case keys.Sort.Is(msg):
		s.byWorst = !s.byWorst
		if s.byWorst {
			s.at.Script = "" // the point is to see the worst
		}
		return s.arrange(), true
	}
	return nil, false
}

func (s *Screen) applyQuery(query string) tea.Cmd {
	filter, err := s.grid.Parse(query)
	if err != nil {
		return s.env.Ask(dialog.Prompt("Filter", "That did not work: "+err.Error()+".", query, s.applyQuery))
	}
	return s.setFilter(filter)
}

func (s *Screen) setFilter(filter grid.Filter) tea.Cmd {
	s.filter, s.found, s.searching = filter, nil, filter.Text != ""
	if s.searching {
		return s.search()
	}
	if filter.UsesLabels() {
		s.at.Script = "" // so that the first hit is shown
		return s.arrange()
	}
	s.jump = jump{auto: true}
	return tea.Batch(s.arrange(), s.fetchColumns())
}

func (s *Screen) search() tea.Cmd {
	if s.filter.Text == "" {
		return nil
	}
	return s.searches.Request(func() tea.Cmd {
		query, text, targets := s.filter.Query, s.filter.Text, s.grid.Targets(s.filter)
		return screen.Do(func() (map[string]grid.Hit, error) {
			found := map[string]grid.Hit{}
			return found, s.session.Parts(func(part *eval.Session) { maps.Copy(found, grid.Search(part, targets, text)) })
		}, func(found map[string]grid.Hit, err error) tea.Cmd {
			if query != s.filter.Query {
				return s.searches.Finish()
			}
			if s.searching {
				s.at.Script = ""
			}
			s.found, s.searching, s.failure = found, false, err
			return tea.Batch(s.arrange(), s.searches.Finish())
		})
	})
}

// arrange lists the scripts again, and keeps the cursor on its own if that is still there.
func (s *Screen) arrange() tea.Cmd {
	s.targets, s.rows = s.grid.Targets(s.filter), s.grid.Select(s.filter, s.found)
	if s.byWorst {
		grid.SortByWorst(s.rows, s.targets)
	}
	place := slices.IndexFunc(s.rows, func(row *grid.Row) bool { return row.ID == s.at.Script })
	s.list.Cursor = max(place, 0)
	switch {
	case len(s.rows) > 0 && place < 0:
		return s.selectRow()
	case len(s.rows) == 0 || s.shown.Script == nil:
		return s.goTo(s.at, s.jump)
	}
	return nil
}

// faultsOf lists a script's failures and errors, without the attempts that only repeat an earlier one's.
func (s *Screen) faultsOf(row *grid.Row) []*grid.Outcome {
	var faults []*grid.Outcome
	for i := range row.Outcomes {
		o := &row.Outcomes[i]
		if !o.Status.IsFault() || o.Confirming || !slices.Contains(s.targets, o.Target) || s.hidden[s.titleOf(o.Key)] || !s.filter.Admits(row, o) {
			continue
		}
		if !slices.ContainsFunc(faults, func(earlier *grid.Outcome) bool {
			return earlier.Target == o.Target && earlier.FirstFault == o.FirstFault && slices.Equal(earlier.Faults, o.Faults)
		}) {
			faults = append(faults, o)
		}
	}
	return faults
}

// pageOrder sorts the whole conversation after its turns, where it is shown.
func pageOrder(turn int) int {
	if turn == eval.WholeConversation {
		return math.MaxInt
	}
	return turn
}

// nextFailure goes forwards (1) or backwards (-1), and round the end.
func (s *Screen) nextFailure(way int) tea.Cmd {
	if c := s.conversation(); c != nil {
		for _, turn := range inOrder(faultyTurns(c), way) {
			if cmp.Compare(pageOrder(turn), pageOrder(s.view.Turn())) == way {
				s.jump = jump{}
				s.view.GoTo(turn)
				return nil
			}
		}
	}
	count := len(s.rows)
	for step := 0; step <= count && count > 0; step++ {
		place := (s.list.Cursor + step*way + count) % count
		for _, fault := range inOrder(s.faultsOf(s.rows[place]), way) {
			if step > 0 || s.grid.Compare(fault.Key, s.at)*way > 0 {
				s.list.Cursor = place
				if way < 0 || fault.FirstFault == eval.WholeConversation {
					return s.goTo(fault.Key, jump{lastFault: true})
				}
				return s.goTo(fault.Key, jump{turn: new(fault.FirstFault)})
			}
		}
	}
	return s.env.Notify("Nothing in this list has failed.")
}

func inOrder[T any](items []T, way int) []T {
	if way < 0 {
		slices.Reverse(items)
	}
	return items
}

func (s *Screen) offerFilters() tea.Cmd {
	options := []dialog.Option{{Label: "everything", Note: "clear the filter"}}
	add := func(kind, note string, values ...string) {
		for _, value := range values {
			options = append(options, dialog.Option{Label: grid.Term(kind, value), Note: note})
		}
	}
	tags, checks := map[string]bool{}, map[string]bool{}
	for r := range s.grid.Rows {
		for _, tag := range s.grid.Rows[r].Tags {
			tags[tag] = true
		}
	}
	for _, fault := range s.grid.Faults() {
		for _, name := range fault.Faults {
			checks[name] = true
		}
	}
	add("status", "", grid.Statuses()...)
	add("is", "the judges disagree", "split")
	add("target", "", s.grid.Targets(grid.Filter{})...)
	add("check", "failed or errored", slices.Sorted(maps.Keys(checks))...)
	add("label", "", grid.LabelKinds()...)
	add("category", "", slices.Sorted(maps.Keys(s.categories()))...)
	add("tag", "", slices.Sorted(maps.Keys(tags))...)
	return s.env.Ask(dialog.Pick("Add a filter", options, func(i int) tea.Cmd {
		if i == 0 {
			return s.setFilter(grid.Filter{})
		}
		return s.applyQuery(strings.TrimSpace(s.filter.Query + " " + options[i].Label))
	}))
}
