package tuitest

import (
	"audition/engine/eval"
	"audition/store"
)

// Import stores a session as if it came from elsewhere.
func (w *World) Import(session eval.Session) *store.Session {
	w.t.Helper()
	stored, err := w.Store.Import(session)
	w.check(err)
	return stored
}

// Load reads a whole session.
func (w *World) Load(stored *store.Session) eval.Session {
	w.t.Helper()
	session, err := stored.LoadFolded()
	w.check(err)
	return session
}

// Steady plays a suite, and gives the session an id and even timings, so that its frames are always the same.
func (w *World) Steady(id string, s eval.Suite) eval.Session {
	w.t.Helper()
	played := w.Play(s)
	session := w.Load(played)
	w.check(w.Store.Delete(played))
	session.ID = id
	for _, c := range session.Conversations {
		for i := range c.Turns {
			c.Turns[i].Latency = eval.Millis(100 * (i + 1))
		}
	}
	return session
}
