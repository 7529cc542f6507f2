package accept

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/store"
	"audition/tui/internal/screen"
)

// Labelled offers to save labelled replies as regression scripts. load runs in the background.
func Labelled(env screen.Env, load func() ([]store.Item, error)) tea.Cmd {
	return screen.Try(env, func() (*harvest, error) {
		items, err := load()
		h := &harvest{store: env.Store, sessions: map[string]*store.Session{}}
		for _, item := range distinctLabelled(items) {
			h.add(item)
		}
		return h, err
	}, func(h *harvest) tea.Cmd {
		if len(h.scripts) == 0 {
			return env.Notify("There is nothing to save yet: label some replies first.")
		}
		return Save(env, h.near, h.scripts...)
	})
}

// harvest gathers the scripts that labels give.
type harvest struct {
	store    *store.Store
	sessions map[string]*store.Session
	scripts  []eval.Script
	// near is where the first of them came from, in a trusted session.
	near eval.Source
}

func (h *harvest) add(item store.Item) {
	script, found := h.played(item.Ref)
	if found {
		script = suite.WithLabel(script, item.Output, *item.Label)
	} else {
		script = suite.FromLabel(item.Row, *item.Label)
	}
	script.ID = fmt.Sprintf("item-%d-labelled", item.ID)
	if item.Ref != nil {
		script.ID = fmt.Sprintf("%s-turn-%d-labelled", item.Ref.Script, item.Ref.Turn)
	}
	h.scripts = append(h.scripts, script)
}

// played is the script up to a turn, with its payloads and checks, if its session is still there and trusted.
func (h *harvest) played(ref *eval.TurnRef) (eval.Script, bool) {
	if ref == nil {
		return eval.Script{}, false
	}
	session, looked := h.sessions[ref.Session]
	if !looked {
		if found, err := h.store.Find(ref.Session); err == nil && h.store.Trusted(found) {
			session = found
		}
		h.sessions[ref.Session] = session
	}
	if session == nil {
		return eval.Script{}, false
	}
	script, scriptErr := session.Script(ref.Script)
	conversation, conversationErr := session.Conversation(ref.Key)
	if scriptErr != nil || conversationErr != nil || ref.Turn > len(conversation.Turns) {
		return eval.Script{}, false
	}
	if h.near.Digest == "" {
		h.near = script.Source
	}
	conversation.Turns = conversation.Turns[:ref.Turn]
	frozen := suite.Freeze(script, conversation)
	frozen.ConversationChecks = nil // they are about turns that may now be missing
	return frozen, true
}

// distinctLabelled keeps one labelled item of each wording for each side of the labels' pass mark.
func distinctLabelled(items []store.Item) []store.Item {
	seen := make(map[string]bool)
	return slices.DeleteFunc(items, func(item store.Item) bool {
		if item.Label == nil {
			return true
		}
		said := fmt.Sprint(item.Wording(), item.Label.Score >= eval.LabelPassMark)
		repeated := seen[said]
		seen[said] = true
		return repeated
	})
}
