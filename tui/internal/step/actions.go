package step

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/tui/internal/accept"
	"audition/tui/internal/dialog"
)

const atTheEnd = "The conversation has ended. Type a message after tab, retry a turn with r, or fork with s."

// start replaces all lanes by fresh conversations with the targets that are named, or else all that play the script.
func (s *Screen) start(script eval.Script, targets []string) tea.Cmd {
	var cmds []tea.Cmd
	for _, l := range s.lanes {
		cmds = append(cmds, s.release(l))
	}
	s.script, s.lanes, s.forks, s.retries, s.view.Column, s.rewording = script, nil, 0, 0, 0, nil
	s.view.Rewind()
	if len(targets) == 0 {
		targets = s.targets()
	}
	b := &branch{}
	for _, target := range targets {
		cmds = append(cmds, s.open(b, target, new(lane).course(&s.script), 0))
	}
	s.refresh()
	return tea.Batch(cmds...)
}

func (s *Screen) targets() (names []string) {
	if s.chatting() {
		return app.ChatTargets(s.engine.Suite())
	}
	rules := s.engine.Suite().RulesFor(&s.script)
	for _, target := range s.engine.Suite().Targets {
		if rules.Plays(target.Name) {
			names = append(names, target.Name)
		}
	}
	return names
}

// ask asks for more turns. They wait for any that is in flight.
func (s *Screen) ask(turns int, untilFailure bool) tea.Cmd {
	b := s.current()
	if !slices.ContainsFunc(s.lanesOf(b), func(l *lane) bool { return l.busy || l.next != nil }) {
		return s.env.Notify(atTheEnd)
	}
	if s.rewording != nil {
		s.input.take()
		s.rewording = nil
	}
	b.wanted, b.untilFailure = min(b.wanted+turns, toTheEnd), untilFailure
	return s.advance(b)
}

// fork replays a lane's turns before the given one, or all for the whole conversation, in a fresh conversation.
func (s *Screen) fork(from *lane, turn int) tea.Cmd {
	if turn == eval.WholeConversation {
		turn = len(from.conversation.Turns) + 1 // the next to be sent
	}
	course := from.course(&s.script)
	s.forks++
	cmd := s.open(&branch{name: fmt.Sprintf("fork %d", s.forks)}, from.conversation.Target, course, max(min(turn-1, len(course)), 0),
		from.conversation.Turns...)
	s.view.Column = len(s.lanes) - 1
	s.view.GoTo(turn)
	s.refresh()
	return cmd
}

func (s *Screen) askTargets() tea.Cmd {
	b, names := s.current(), s.targets()
	options := make([]dialog.Option, len(names))
	for i, name := range names {
		options[i] = dialog.Option{Label: name, Ticked: slices.ContainsFunc(s.lanesOf(b), func(l *lane) bool { return l.conversation.Target == name })}
	}
	return s.env.Ask(dialog.PickMany("Targets that play", options, func(ticked []int) tea.Cmd {
		if len(ticked) == 0 {
			return s.env.Notify("At least one target must play.")
		}
		lead, leaving := s.lanesOf(b)[0], s.lanesOf(b)
		var cmds []tea.Cmd
		for _, i := range ticked {
			leaving = slices.DeleteFunc(leaving, func(l *lane) bool { return l.conversation.Target == names[i] })
			if !options[i].Ticked {
				cmds = append(cmds, s.open(b, names[i], lead.course(&s.script), len(lead.sent)+len(lead.todo)))
			}
		}
		return tea.Batch(append(cmds, s.drop(leaving...))...)
	}))
}

func (s *Screen) closeColumn() tea.Cmd {
	l := s.lanes[s.view.Column]
	others := slices.Delete(slices.Clone(s.lanes), s.view.Column, s.view.Column+1)
	if !slices.ContainsFunc(others, inPlay) {
		return s.drop(l)
	}
	return s.unlessLost(s.lost([]*lane{l}, others), func() tea.Cmd { return s.drop(l) })
}

// drop closes lanes, unless that would leave none to play.
func (s *Screen) drop(lanes ...*lane) tea.Cmd {
	defer s.refresh()
	rest := slices.DeleteFunc(slices.Clone(s.lanes), func(l *lane) bool { return slices.Contains(lanes, l) })
	if !slices.ContainsFunc(rest, inPlay) {
		return s.env.Notify("This is the last conversation in play. Escape leaves.")
	}
	s.lanes, s.view.Column = rest, min(s.view.Column, len(rest)-1)
	var cmds []tea.Cmd
	for _, l := range lanes {
		cmds = append(cmds, s.release(l))
		if l.branch != nil {
			cmds = append(cmds, s.advance(l.branch)) // the others may have been waiting for it
		}
	}
	return tea.Batch(cmds...)
}

func (s *Screen) askScript() tea.Cmd {
	scripts := slices.DeleteFunc(slices.Clone(s.engine.Suite().Scripts), func(script eval.Script) bool { return app.IsChat(&script) })
	if len(scripts) == 0 {
		return s.env.Notify("There is no script to step.")
	}
	options := make([]dialog.Option, len(scripts))
	for i := range scripts {
		options[i] = dialog.Option{Label: scripts[i].ID, Note: plain.Excerpt(s.engine.Secrets().Mask(scripts[i].Description), 60), Ticked: scripts[i].ID == s.script.ID}
	}
	return s.env.Ask(dialog.Find("Step a script from its start", options, func(i int) tea.Cmd {
		return s.unlessLost(s.lost(s.lanes, nil), func() tea.Cmd { return s.start(scripts[i], s.route.Targets) })
	}))
}

func (s *Screen) inspect() tea.Cmd {
	c, turn := s.lanes[s.view.Column].conversation, s.view.Turn()
	if turn == eval.WholeConversation || turn > len(c.Turns) {
		if len(c.Scores) == 0 {
			return s.env.Notify("This turn has not been sent in this column, so there is nothing to inspect.")
		}
		turn = eval.WholeConversation
	}
	return s.env.Open(routes.Inspect{Conversation: c, Turn: turn})
}

func (s *Screen) accept() tea.Cmd {
	l, index := s.lanes[s.view.Column], s.view.Turn()-1
	if s.view.Turn() == eval.WholeConversation || index >= min(len(l.sent), len(l.conversation.Turns)) || !l.conversation.Turns[index].Answered {
		return s.env.Notify("There is no reply here to accept. Select a turn that has one.")
	}
	if l.sent[index].Origin == 0 || !s.fromFile() {
		return s.env.Notify("This turn is not in a script file. Save the conversation as a new script with F.")
	}
	reply := accept.Reply{Script: s.script, Turn: l.sent[index].Origin, Target: l.conversation.Target, Played: l.conversation.Turns[index]}
	if slices.ContainsFunc(l.sent[:index], func(m app.Move) bool { return m.Origin == 0 }) {
		reply.Caution = "An earlier turn was typed or edited, so the script as written may get another reply."
	}
	reply.Accepted = func(script eval.Script) { s.script = script }
	return accept.Ask(s.env, reply)
}

func (s *Screen) save() tea.Cmd {
	l, script := s.lanes[s.view.Column], s.script
	if s.chatting() {
		script = app.ChatScript(s.engine.Suite(), l.conversation.Target)
	}
	sent := slices.Clone(l.sent)
	saved, explored := func() { s.saved = append(s.saved, sent) }, app.Explored(script, sent, l.conversation)
	if s.route.Chat.HasOwnTargets() && len(explored.Interactions) > 0 {
		return accept.SaveChat(s.env, saved, s.route.Chat, explored)
	}
	return accept.SaveThen(s.env, saved, script.Source, explored)
}

// fromFile reports whether the script in play is one of the suite's.
func (s *Screen) fromFile() bool { return s.route.Turns == nil || s.script.ID != s.route.Turns.ID }
