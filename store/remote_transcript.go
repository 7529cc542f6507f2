package store

import (
	"unicode/utf8"

	"audition/engine/eval"
	"audition/store/internal/delta"
)

// transcript is a session as it is pushed. Texts that repeat earlier ones are empty in it.
type transcript struct {
	eval.Session
	// Repeats holds those texts, by the conversation's place and the turn.
	Repeats map[int]map[int][]repeat `json:"repeats,omitempty"`
}

// transcriptOf takes over the session's traces.
func transcriptOf(session *eval.Session) transcript {
	t := transcript{*session, map[int]map[int][]repeat{}}
	for i := range t.Conversations {
		c := &t.Conversations[i]
		// JSON replaces invalid bytes, which would shift the offsets into a text. So that comes first.
		for _, traces := range tracesOf(c) {
			for _, text := range traces.texts() {
				whole := text.String()
				if !utf8.ValidString(whole) {
					text.Set(string([]rune(whole)))
					text.Fold()
				}
			}
		}
		for turn, traces := range tracesOf(c) {
			short := traces.shortened()
			if len(short.Repeats) == 0 {
				continue
			}
			if t.Repeats[i] == nil {
				t.Repeats[i] = map[int][]repeat{}
			}
			t.Repeats[i][turn] = short.Repeats
			short.attach(c, turn)
		}
	}
	return t
}

// restore makes the session's texts whole again.
func (t *transcript) restore() error {
	for i, turns := range t.Repeats {
		if i < 0 || i >= len(t.Conversations) {
			return delta.ErrMisfit
		}
		traces := tracesOf(&t.Conversations[i])
		for turn, repeats := range turns {
			if turn < 0 || turn >= len(traces) {
				return delta.ErrMisfit
			}
			traces[turn].Repeats = repeats
		}
		if err := restoreRepeats(traces); err != nil {
			return err
		}
	}
	return nil
}
