package app

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/store"
)

// Annotator is the name that this user's labels are given under.
func Annotator() string {
	return cmp.Or(strings.TrimSpace(os.Getenv("AUDITION_ANNOTATOR")), os.Getenv("USER"), os.Getenv("USERNAME"), "anonymous")
}

// Label is a person's label as it applies to a session.
type Label struct {
	eval.Label
	// CarriedFrom is the id of the session in which it was given, if that is another.
	CarriedFrom string
	// stored holds every label of this turn as the store has it, in whichever session.
	stored []eval.Label
}

// Labels gives the newest label of each turn. A label follows its conversation into every session that holds the same one.
func (a *App) Labels(stored *store.Session) (map[eval.TurnRef]Label, error) {
	header, err := stored.Header()
	if err != nil {
		return nil, err
	}
	all, err := a.store.Labels("")
	if err != nil {
		return nil, err
	}
	places, err := a.placeLabels(stored, &header, all)
	if err != nil {
		return nil, err
	}
	labels := map[eval.TurnRef]Label{}
	for _, given := range all { // oldest first
		key, found := places[given.TurnRef]
		if !found {
			continue
		}
		label := Label{Label: given}
		label.Session, label.Key = header.ID, key
		label.stored = append(labels[label.TurnRef].stored, given)
		if given.Session != header.ID {
			label.CarriedFrom = given.Session
		}
		labels[label.TurnRef] = label
	}
	return labels, nil
}

// LabelList is Labels in the order of the session's scripts and turns.
func (a *App) LabelList(stored *store.Session) ([]eval.Label, error) {
	labels, err := a.Labels(stored)
	if err != nil || len(labels) == 0 {
		return nil, err
	}
	index, err := stored.Index()
	places := make(map[string]int, len(index))
	for i := range index {
		places[index[i].ID] = i
	}
	var list []eval.Label
	for label := range maps.Values(labels) {
		list = append(list, label.Label)
	}
	slices.SortFunc(list, func(a, b eval.Label) int {
		return cmp.Or(places[a.Script]-places[b.Script], strings.Compare(a.Target, b.Target), a.Attempt-b.Attempt, a.Turn-b.Turn)
	})
	return list, err
}

// LabelsToShow is LabelList for a report, which is written even if the labels cannot be read.
func (a *App) LabelsToShow(stored *store.Session) []eval.Label {
	labels, err := a.LabelList(stored)
	if err != nil {
		a.notice("warning: labels and notes are left out: %s", err)
	}
	return labels
}

// SetLabel stores this user's label of a conversation's turn. One that says nothing removes the label instead.
func (a *App) SetLabel(stored *store.Session, c *eval.Conversation, label eval.Label) error {
	if label.NoVerdict && label.Remarks() == "" {
		return a.RemoveLabel(stored, label.TurnRef)
	}
	label.Seen, label.Annotator, label.At = fingerprint(c, label.Turn), Annotator(), time.Time{}
	return a.store.SetLabel(label)
}

// RemoveLabel takes a turn's label away, also in the sessions that it followed the conversation from.
func (a *App) RemoveLabel(stored *store.Session, ref eval.TurnRef) error {
	labels, err := a.Labels(stored)
	for _, given := range labels[ref].stored {
		err = cmp.Or(err, a.store.RemoveLabel(given.TurnRef))
	}
	return err
}

// RenameCategory gives a session's labels of one category another. Where that one is in use, the two are merged.
func (a *App) RenameCategory(stored *store.Session, from, to string) error {
	to = strings.TrimSpace(to)
	if to == "" {
		return errors.New("a category needs a name")
	}
	labels, err := a.Labels(stored)
	renamed := 0
	for _, label := range labels {
		if strings.EqualFold(label.Category, from) {
			given := label.stored[len(label.stored)-1]
			given.Category = to
			err = cmp.Or(err, a.store.SetLabel(given))
			renamed++
		}
	}
	if err == nil && renamed == 0 {
		return errors.New("no note of this session has the category " + from)
	}
	return err
}

// Categories lists those in use in any session, the commonest first.
func (a *App) Categories() (names []string, err error) {
	all, err := a.store.Labels("")
	for _, category := range report.NotesOf(all).Categories {
		if category.Name != "" {
			names = append(names, category.Name)
		}
	}
	return names, err
}

// LabelledItems lists a session's turns that have a verdict.
func (a *App) LabelledItems(stored *store.Session) (items []store.Item, err error) {
	session, err := stored.Load(false)
	if err != nil {
		return nil, err
	}
	labels, err := a.Labels(stored)
	for _, row := range report.Rows(&session, report.Pick{}) {
		if label, found := labels[*row.Ref]; found && !label.NoVerdict {
			items = append(items, store.Item{Row: row, Label: &label.Label})
		}
	}
	return items, err
}
