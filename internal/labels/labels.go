// Package labels finds the labels that apply to a session, for the command line and the screen alike.
package labels

import (
	"audition/engine/eval"
	"audition/engine/report"
	"audition/store"
)

// For returns a session's own labels, and those that carry over from the sessions it was made from, where these are still here.
func For(s *store.Store, session *eval.Session) ([]eval.Label, error) {
	return gather(s, session, map[string]bool{})
}

func gather(s *store.Store, session *eval.Session, seen map[string]bool) ([]eval.Label, error) {
	seen[session.ID] = true
	labels, err := s.Labels(session.ID)
	if err != nil {
		return nil, err
	}
	for _, id := range session.From {
		stored, gone := s.Find(id)
		if seen[id] || gone != nil {
			continue
		}
		origin, err := stored.Load(false)
		if err != nil {
			return nil, err
		}
		earlier, err := gather(s, &origin, seen)
		if err != nil {
			return nil, err
		}
		labels = append(labels, report.CarryLabels(earlier, &origin, session)...)
	}
	return labels, nil
}
