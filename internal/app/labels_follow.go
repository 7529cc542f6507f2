package app

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"sync"

	"audition/engine/eval"
	"audition/store"
)

// fingerprints gives one for each turn, of what was said and called up to it. The ids of calls differ in every run, and do not count.
func fingerprints(c *eval.Conversation) []string {
	hash := sha256.New()
	prints := make([]string, len(c.Turns))
	for i := range c.Turns {
		turn := &c.Turns[i]
		fmt.Fprintf(hash, "%d:%s%d:%s", len(turn.UserMessage), turn.UserMessage, len(turn.Text), turn.Text)
		for _, call := range turn.ToolCalls {
			fmt.Fprintf(hash, "%q%q", call.Name, call.ArgumentsText())
		}
		prints[i] = hex.EncodeToString(hash.Sum(nil)[:12])
	}
	return prints
}

// fingerprint is zero if the conversation has no such turn.
func fingerprint(c *eval.Conversation, turn int) eval.Fingerprint {
	prints := fingerprints(c)
	if len(prints) == 0 || turn > len(prints) {
		return eval.Fingerprint{}
	}
	return eval.Fingerprint{UpToTurn: prints[cmp.Or(turn, len(prints))-1], Whole: prints[len(prints)-1]}
}

// followedLabels remembers where other sessions' labels belong in each finished session, as finding out reads all of it.
type followedLabels struct {
	mu sync.Mutex
	// places holds the zero key for a label whose conversation the session lacks.
	places map[followedLabel]eval.Key
}

type followedLabel struct {
	// session changes when a resume plays conversations again.
	session string
	label   eval.TurnRef
	seen    eval.Fingerprint
}

// placeLabels gives the conversation of a session that each label is about, if it has one.
func (a *App) placeLabels(stored *store.Session, header *eval.Header, labels []eval.Label) (map[eval.TurnRef]eval.Key, error) {
	a.followed.mu.Lock()
	defer a.followed.mu.Unlock()
	version := header.ID + header.FinishedAt.String()
	places := map[eval.TurnRef]eval.Key{}
	var unplaced []eval.Label
	for _, label := range labels {
		key, known := a.followed.places[followedLabel{version, label.TurnRef, label.Seen}]
		switch {
		case label.Session == header.ID:
			places[label.TurnRef] = label.Key
		case !known:
			unplaced = append(unplaced, label)
		case key != eval.Key{}:
			places[label.TurnRef] = key
		}
	}
	if len(unplaced) == 0 {
		return places, nil
	}
	found, err := findConversations(stored, a.withFingerprints(unplaced))
	if err != nil {
		return nil, err
	}
	maps.Copy(places, found)
	if a.followed.places == nil {
		a.followed.places = map[followedLabel]eval.Key{}
	}
	for _, label := range unplaced {
		if header.Status != eval.Running {
			a.followed.places[followedLabel{version, label.TurnRef, label.Seen}] = found[label.TurnRef]
		}
	}
	return places, nil
}

// withFingerprints reads the conversations of the labels that were stored without one, as a queue's are.
// A label whose session has gone, or cannot be read, follows nowhere.
func (a *App) withFingerprints(labels []eval.Label) []eval.Label {
	labels = slices.Clone(labels)
	sessions := map[string]*store.Session{}
	for i, label := range labels {
		if label.Seen != (eval.Fingerprint{}) {
			continue
		}
		session, looked := sessions[label.Session]
		if !looked {
			session, _ = a.store.Find(label.Session)
			sessions[label.Session] = session
		}
		if session == nil {
			continue
		}
		if c, err := session.Conversation(label.Key); err == nil {
			labels[i].Seen = fingerprint(&c, label.Turn)
		}
	}
	return labels
}

// findConversations gives each label one conversation, so that it never counts twice. That is the one with the label's
// own key, if it is the same up to the labelled turn, and else the first that is the same from start to end.
func findConversations(stored *store.Session, labels []eval.Label) (map[eval.TurnRef]eval.Key, error) {
	byKey, byWhole := map[eval.Key][]eval.Label{}, map[string][]eval.Label{}
	for _, label := range labels {
		byKey[label.Key] = append(byKey[label.Key], label)
		byWhole[label.Seen.Whole] = append(byWhole[label.Seen.Whole], label)
	}
	found := map[eval.TurnRef]eval.Key{}
	return found, stored.Batches(false, func(part *eval.Session) {
		for i := range part.Conversations {
			c := &part.Conversations[i]
			prints := fingerprints(c)
			if len(prints) == 0 {
				continue
			}
			whole := prints[len(prints)-1]
			for _, label := range byWhole[whole] {
				found[label.TurnRef] = c.Key
			}
			delete(byWhole, whole)
			for _, label := range byKey[c.Key] {
				if label.Turn <= len(prints) && prints[cmp.Or(label.Turn, len(prints))-1] == label.Seen.UpToTurn {
					found[label.TurnRef] = c.Key
					byWhole[label.Seen.Whole] = slices.DeleteFunc(byWhole[label.Seen.Whole], func(l eval.Label) bool { return l.TurnRef == label.TurnRef })
				}
			}
		}
	})
}
