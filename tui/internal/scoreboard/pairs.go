package scoreboard

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/tui/internal/act"
	"audition/tui/internal/keys"
	"audition/tui/internal/loading"
	"audition/tui/internal/screen"
	"audition/tui/internal/search"
	"audition/tui/internal/transcript"
	"audition/tui/internal/widget"
)

// The panes that can have the keys.
const (
	onList = iota
	onReasons
	onConversations
	paneCount
)

// Pairs lists one target's pairs, with the judge's reasons and both conversations.
type Pairs struct {
	env   screen.Env
	route routes.Pairs
	// pairs has the lost ones first, as they have the most to tell.
	pairs []*eval.Pairing
	query search.Query

	list    widget.List
	reasons widget.Scroll
	view    transcript.View
	focus   int

	// shown holds the selected pair's conversations once selection has fetched them, or err why it could not.
	shown     transcript.Content
	err       error
	selection loading.Selection
}

// NewPairs returns the screen.
func NewPairs(env screen.Env, route routes.Pairs) *Pairs {
	s := &Pairs{env: env, route: route}
	s.arrange()
	return s
}

// arrange lists the pairs that the query keeps.
func (s *Pairs) arrange() {
	route := s.route
	s.pairs, s.list.Cursor = nil, 0
	for i := range route.Ranking.Pairs {
		if pair := &route.Ranking.Pairs[i]; slices.Contains(pair.Targets[:], route.Target) && s.query.Admits(pair.Script, s.sides(pair)[1].Target) {
			s.pairs = append(s.pairs, pair)
		}
	}
	slices.SortStableFunc(s.pairs, func(a, b *eval.Pairing) int { return cmp.Compare(s.outcome(a), s.outcome(b)) })
}

// Escape clears the filter before it leaves the screen.
func (s *Pairs) Escape() (tea.Cmd, bool) {
	if !s.query.Clear() {
		return nil, false
	}
	s.arrange()
	return s.Init(), true
}

type outcome int

const (
	lost outcome = iota
	errored
	changedWithOrder
	tied
	won
	notAsked
)

func (s *Pairs) outcome(pair *eval.Pairing) outcome {
	switch {
	case pair.Errored():
		return errored
	case !pair.Judged():
		return notAsked
	case pair.ChangedWithOrder():
		return changedWithOrder
	case pair.Winner() == "":
		return tied
	case pair.Winner() == s.route.Target:
		return won
	}
	return lost
}

// sides gives the screen's target and then its rival.
func (s *Pairs) sides(pair *eval.Pairing) [2]eval.Key {
	rival := pair.Targets[1-slices.Index(pair.Targets[:], s.route.Target)]
	return [2]eval.Key{{Script: pair.Script, Target: s.route.Target, Attempt: pair.Attempt}, {Script: pair.Script, Target: rival, Attempt: pair.Attempt}}
}

// Init reads the conversations of the selected pair.
func (s *Pairs) Init() tea.Cmd {
	if len(s.pairs) == 0 {
		return nil
	}
	s.reasons.Set(s.reasonLines)
	s.reasons.Rewind()
	sides := s.sides(s.pairs[s.list.Cursor])
	return loading.Fetch(s.env, &s.selection, func() (transcript.Content, error) { return transcript.Read(s.route.Session, sides[:]...) },
		func(content transcript.Content, err error) {
			s.shown, s.err = content, err
			s.view.Set(content)
			s.view.Rewind()
		})
}

func (s *Pairs) Update(msg tea.Msg) tea.Cmd {
	_, mouse := msg.(tea.MouseMsg)
	moves := widget.Motion(msg, 1) != 0
	switch {
	case s.selection.Holds(msg):
	case keys.SearchList.Is(msg):
		return s.query.Ask(s.env, "scripts and rivals", func() tea.Cmd {
			s.arrange()
			return s.Init()
		})
	case len(s.pairs) == 0:
	case keys.Focus.Is(msg):
		s.focus = (s.focus + 1) % paneCount
	case (keys.Copy.Is(msg) || keys.CopyMarkdown.Is(msg)) && s.err == nil:
		return act.Copy(s.env, msg, &s.shown.Columns[s.view.Column].Conversation, s.view.Turn())
	case keys.Open.Is(msg):
		return s.env.Open(routes.Session{Session: s.route.Session, At: s.sides(s.pairs[s.list.Cursor])[min(s.view.Column, 1)]})
	case (mouse || s.focus == onList) && s.list.Update(msg, len(s.pairs)):
		return s.Init()
	case mouse:
		s.reasons.Update(msg)
		s.view.Update(msg)
	case moves && s.focus == onReasons:
		s.reasons.Update(msg)
	case !moves || s.focus == onConversations:
		s.view.Update(msg)
	}
	return nil
}

func (s *Pairs) View(area widget.Rect) []string {
	l := s.env.Look
	if len(s.pairs) == 0 && s.query.Active() {
		return s.query.Nothing(l, area)
	}
	if len(s.pairs) == 0 {
		return widget.Centre(area, l.Muted(plain.Line(s.route.Target)+" finished no script that another target finished."))
	}
	title := " " + l.Badge(" Pairs ") + " " + l.Bold(plain.Line(s.route.Target)) + l.Muted(" on "+plain.Line(cmp.Or(s.route.Ranking.Criteria, "helpfulness")))
	_, rest := area.CutTop(1)
	top, bottom := rest.CutTop(max(rest.H*2/5, 3))
	left, right := top.CutLeft(min(top.W/2, 72))
	list := widget.Pane{Title: s.query.Title("Against"), Footer: fmt.Sprintf("%d of %d", s.list.Cursor+1, len(s.pairs)), Focused: s.focus == onList, Scroller: &s.list}
	reasons := widget.Pane{Title: plain.Line(s.route.Ranking.Judge), Focused: s.focus == onReasons, Scroller: &s.reasons}
	return slices.Concat([]string{title},
		widget.Beside(list.Draw(l, left, func(inner widget.Rect) []string { return s.list.Draw(l, inner, len(s.pairs), s.row) }), reasons.Draw(l, right, s.reasons.Draw)),
		s.view.Framed(l, widget.Pane{Title: plain.Line(s.pairs[s.list.Cursor].Script), Focused: s.focus == onConversations}, bottom, s.errorLines))
}

func (s *Pairs) errorLines(width int) []string {
	if s.err == nil {
		return nil
	}
	return widget.Wrap(s.err.Error(), width, s.env.Look.Errored)
}

func (s *Pairs) row(i, width int) string {
	l, pair := s.env.Look, s.pairs[i]
	label := map[outcome]string{
		lost: l.Failed("✗ lost"), errored: l.Errored("! error"), changedWithOrder: l.Muted("~ tie"), tied: l.Muted("= tie"), won: l.Passed("✓ won"), notAsked: l.Muted("· to do"),
	}[s.outcome(pair)]
	script := plain.Line(pair.Script)
	if pair.Attempt > 1 {
		script += fmt.Sprintf(" #%d", pair.Attempt)
	}
	return widget.Clip(widget.Fit(label, 8)+plain.Line(s.sides(pair)[1].Target)+l.Muted(" · "+script), width)
}

func (s *Pairs) reasonLines(width int) (lines []string) {
	l, pair := s.env.Look, s.pairs[s.list.Cursor]
	if pair.ChangedWithOrder() {
		lines = widget.Wrap("The verdict changed with the order, so it is a tie.", width, l.Errored)
	}
	for order, verdict := range pair.Verdicts {
		lines = append(lines, widget.WrapSpans([]widget.Span{
			{Text: fmt.Sprintf("A = %s, B = %s: ", plain.Line(pair.Targets[order]), plain.Line(pair.Targets[1-order])), Ink: l.Muted},
			{Text: cmp.Or(verdict.Winner, "no verdict"), Ink: l.Bold},
		}, width)...)
		if verdict.Error != "" {
			lines = append(lines, widget.Wrap("! "+verdict.Error, width, l.Errored)...)
		} else if verdict.Justification != "" {
			lines = append(lines, widget.Wrap(verdict.Justification, width, nil)...)
		}
	}
	return lines
}

func (s *Pairs) Hints() []keys.Binding {
	return []keys.Binding{keys.Open, keys.Focus, keys.Diff, keys.SearchList, keys.Back}
}

func (s *Pairs) Help() []keys.Group { return []keys.Group{keys.Reading, keys.Copying} }
