package app

import (
	"audition/engine/eval"
	"audition/store"
)

// Loaded is a whole session without its traces, with its conversations by key.
type Loaded struct {
	eval.Session
	Stored *store.Session
	ByKey  map[eval.Key]*eval.Conversation
}

// Load reads a session, which for a large one takes a while.
func Load(stored *store.Session) (*Loaded, error) {
	session, err := stored.Load(false)
	loaded := &Loaded{session, stored, make(map[eval.Key]*eval.Conversation, len(session.Conversations))}
	for i := range session.Conversations {
		loaded.ByKey[session.Conversations[i].Key] = &session.Conversations[i]
	}
	return loaded, err
}

// loadPart reads only some conversations of a session.
func loadPart(stored *store.Session, keys []eval.Key) (*eval.Session, error) {
	header, err := stored.Header()
	if err != nil {
		return nil, err
	}
	part, seen := &eval.Session{Header: header}, map[eval.Key]bool{}
	for _, key := range keys {
		if seen[key] {
			continue
		}
		seen[key] = true
		conversation, err := stored.Conversation(key)
		if err != nil {
			return nil, err
		}
		part.Conversations = append(part.Conversations, conversation.WithoutTraces())
	}
	return part, nil
}
