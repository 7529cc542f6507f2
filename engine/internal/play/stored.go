package play

import "audition/engine/eval"

// Stored is a session that is read a little at a time, as a store.Session is, so that its size does not matter.
type Stored interface {
	// Batches gives every conversation, a few at once.
	Batches(traces bool, visit func(part *eval.Session)) error
	// Conversation gives one, with its traces.
	Conversation(key eval.Key) (eval.Conversation, error)
}

// inMemory makes conversations that are at hand a Stored.
type inMemory struct {
	all   []eval.Conversation
	byKey map[eval.Key]*eval.Conversation
}

func newInMemory(conversations []eval.Conversation) inMemory {
	return inMemory{conversations, byKey(conversations)}
}

func (m inMemory) Batches(_ bool, visit func(*eval.Session)) error {
	visit(&eval.Session{Conversations: m.all})
	return nil
}

func (m inMemory) Conversation(key eval.Key) (eval.Conversation, error) { return *m.byKey[key], nil }

func byKey(conversations []eval.Conversation) map[eval.Key]*eval.Conversation {
	index := make(map[eval.Key]*eval.Conversation, len(conversations))
	for i := range conversations {
		index[conversations[i].Key] = &conversations[i]
	}
	return index
}

func eachStored(stored Stored, traces bool, visit func(*eval.Conversation)) error {
	return stored.Batches(traces, func(part *eval.Session) {
		for i := range part.Conversations {
			visit(&part.Conversations[i])
		}
	})
}
