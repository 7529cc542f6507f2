package act

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/store"
	"audition/tui/internal/screen"
)

// Loaded is a whole session without its traces, with its conversations by key.
type Loaded struct {
	eval.Session
	ByKey map[eval.Key]*eval.Conversation
}

// Load reads a session. It belongs in the background.
func Load(stored *store.Session) (*Loaded, error) {
	session, err := stored.Load(false)
	loaded := &Loaded{session, make(map[eval.Key]*eval.Conversation, len(session.Conversations))}
	for i := range session.Conversations {
		loaded.ByKey[session.Conversations[i].Key] = &session.Conversations[i]
	}
	return loaded, err
}

// Write changes a label or a known failure in the background, then tells every screen, and the user.
func Write(env screen.Env, write func() error, done string) tea.Cmd {
	return screen.Try(env, func() (string, error) { return done, write() }, func(done string) tea.Cmd {
		return tea.Batch(env.Changed(), env.Notify(done))
	})
}

// Earlier finds a session's baseline, or else the last one of its name before it that is no partial rerun. It is nil if there is none.
func Earlier(sessions *store.Store, later *eval.Header) (*store.Session, error) {
	listings, err := sessions.List()
	at := slices.IndexFunc(listings, func(l store.Listing) bool { return l.Err == nil && l.ID == later.Baseline })
	if at < 0 {
		at = slices.IndexFunc(listings, func(l store.Listing) bool {
			partial := len(l.From) > 0 && l.Summary.Total < later.Summary.Total
			return l.Err == nil && l.Name == later.Name && l.StartedAt.Before(later.StartedAt) && !partial
		})
	}
	if at < 0 {
		return nil, err
	}
	return sessions.Find(listings[at].Path)
}
