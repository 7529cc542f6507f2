// Package blame is the screen that finds the fewest changes between two model targets that break a script.
package blame

import (
	"fmt"
	"slices"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/internal/wording"
	"audition/store"
	"audition/tui/internal/act"
	"audition/tui/internal/dialog"
	"audition/tui/internal/keys"
	"audition/tui/internal/screen"
	"audition/tui/internal/widget"
)

// Screen shows the replays as they come, then the changes as a diff.
type Screen struct {
	env    screen.Env
	broken *app.Broken
	// result and err are both nil until the search has ended.
	result *engine.Blamed
	err    error
	text   widget.Scroll

	// replays is filled by the search, which must never wait for the screen.
	mu      sync.Mutex
	replays []string
	changed chan struct{}
}

// Open goes to the screen if blame can help, once the user trusts both sessions.
func Open(env screen.Env, before, after app.Side, script string) tea.Cmd {
	trusted := func(session *store.Session, then func() tea.Cmd) tea.Cmd {
		return dialog.Trusted(env, session, func() (*store.Session, error) { return session, env.App.CheckTrust(session) },
			func(*store.Session) tea.Cmd { return then() })
	}
	return screen.TryAndWait(env, "Reading both sessions", func() (*app.Broken, error) { return app.FindBroken(before, after, script) }, func(broken *app.Broken) tea.Cmd {
		return trusted(before.Stored, func() tea.Cmd {
			return trusted(after.Stored, func() tea.Cmd { return env.Open(routes.Blame{Broken: broken}) })
		})
	})
}

// New returns the screen.
func New(env screen.Env, route routes.Blame) *Screen {
	return &Screen{env: env, broken: route.Broken, changed: make(chan struct{}, 1)}
}

func (s *Screen) Init() tea.Cmd {
	s.text.Set(s.lines)
	return tea.Batch(s.awaitReplays(), screen.Slow(screen.Do(func() (engine.Blamed, error) {
		return s.env.App.Blame(s.env.Ctx, s.broken, engine.BlameOptions{OnReplay: s.note})
	}, func(result engine.Blamed, err error) tea.Cmd {
		s.err = err
		if err == nil {
			s.result = &result
		}
		s.text.Set(s.lines)
		s.text.Rewind()
		return nil
	})))
}

func (s *Screen) note(changes, of int, status eval.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replays = append(s.replays, fmt.Sprintf("%3d %s %s", len(s.replays)+1, plain.Sign(status), app.ReplayText(changes, of, status)))
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Screen) awaitReplays() tea.Cmd {
	return screen.Await(s.env.Ctx, s.changed, func(struct{}, bool) tea.Cmd {
		s.text.Set(s.lines)
		return s.awaitReplays()
	})
}

func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	if s.result != nil && (keys.Copy.Is(msg) || keys.CopyMarkdown.Is(msg)) {
		return act.Copy(s.env, msg, &s.result.Conversation, s.result.Turn)
	}
	s.text.Update(msg)
	return nil
}

func (s *Screen) View(area widget.Rect) []string {
	l, b := s.env.Look, s.broken
	title := " " + l.Badge(" Blame ") + " " + l.Bold(plain.Line(b.Failed.Script)) + " · " + plain.Line(b.Before.Target) + " → " + plain.Line(b.After.Target)
	_, rest := area.CutTop(1)
	return append([]string{title}, widget.Pane{Title: "What broke it", Focused: true, Scroller: &s.text}.Draw(l, rest, s.text.Draw)...)
}

func (s *Screen) lines(width int) (lines []string) {
	l := s.env.Look
	switch {
	case s.err != nil:
		lines = widget.Wrap("! "+s.err.Error(), width, l.Errored)
	case s.result == nil:
		lines = widget.Wrap("… Replaying the script against the live model, with some of the changes.", width, l.Accent)
	default:
		lines = s.resultLines(width)
	}
	lines = append(lines, "", widget.Heading(l, "Replays, the latest first", width))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, replay := range slices.Backward(s.replays) {
		lines = append(lines, l.Muted(replay))
	}
	return lines
}

func (s *Screen) resultLines(width int) (lines []string) {
	l := s.env.Look
	for _, finding := range app.BlameFindings(s.result) {
		lines = append(lines, widget.Wrap(finding, width, l.Bold)...)
	}
	for _, change := range s.result.Changes {
		title, removed, added := wording.ChangeDiff(change)
		lines = append(lines, "", l.Accent("@@ "+title))
		for _, line := range removed {
			lines = append(lines, widget.Wrap(line, width, l.Removed)...)
		}
		for _, line := range added {
			lines = append(lines, widget.Wrap(line, width, l.Added)...)
		}
	}
	if turns := s.result.Conversation.Turns; s.result.Turn != eval.WholeConversation && s.result.Turn <= len(turns) {
		const excerpt = 400
		turn := &turns[s.result.Turn-1]
		lines = append(append(lines, ""), widget.Hang(l.User(fmt.Sprintf("%d › ", s.result.Turn)), widget.Wrap(plain.Excerpt(turn.UserMessage, excerpt), width-5, l.User))...)
		lines = append(lines, widget.Wrap(plain.Excerpt(turn.Text, excerpt), width, nil)...)
	}
	return lines
}

func (s *Screen) Hints() []keys.Binding {
	if s.result == nil && s.err == nil {
		return []keys.Binding{keys.Back.As("cancel")}
	}
	return []keys.Binding{keys.Back, keys.Down.As("scroll")}
}

func (s *Screen) Help() []keys.Group { return []keys.Group{keys.Copying} }
