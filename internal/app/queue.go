package app

import (
	"errors"
	"path/filepath"
	"slices"

	"audition/engine/eval"
	"audition/engine/mask"
	"audition/engine/report"
	"audition/engine/suite"
	"audition/store"
)

// QueueSummary is a queue with its counts.
type QueueSummary struct {
	store.QueueStats
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Queues lists the queues.
func (a *App) Queues() ([]QueueSummary, error) {
	queues, err := a.store.Queues()
	if err != nil {
		return nil, err
	}
	summaries := make([]QueueSummary, len(queues))
	for i, queue := range queues {
		stats, err := a.store.QueueStats(queue.Name)
		if err != nil {
			return nil, err
		}
		summaries[i] = QueueSummary{stats, queue.Name, queue.Description}
	}
	return summaries, nil
}

// Items makes queue items of some of a session's turns, with their scores.
// A last turn also has the scores of the whole conversation, as it may have been picked for one of those.
func (s *Loaded) Items(pick report.Pick) []store.Item {
	var items []store.Item
	for _, row := range report.Rows(&s.Session, pick) {
		c := s.ByKey[row.Ref.Key]
		scores := c.Turns[row.Ref.Turn-1].Scores
		if row.Ref.Turn == len(c.Turns) {
			scores = slices.Concat(scores, c.Scores)
		}
		items = append(items, store.Item{Row: row, Scores: scores})
	}
	return items
}

// SessionItems makes queue items of some turns of the session that ref names.
func (a *App) SessionItems(ref string, pick report.Pick) ([]store.Item, error) {
	stored, err := a.store.Find(ref)
	if err != nil {
		return nil, err
	}
	session, err := Load(stored)
	return session.Items(pick), err
}

// Table says how a file of rows is read, as suite.Options does.
type Table struct {
	Columns []string
	Sheet   string
}

// FileItems makes queue items of a file's rows.
func (a *App) FileItems(path string, table Table) ([]store.Item, error) {
	rows, warnings, err := suite.LoadRows(path, suite.Options{Columns: table.Columns, Sheet: table.Sheet})
	a.warn(warnings)
	items := make([]store.Item, len(rows))
	secrets := mask.Around(filepath.Dir(path))
	for i, row := range rows {
		items[i].Row = mask.In(secrets, row)
	}
	return items, err
}

// QueueTurns adds a session's items to a queue named after it, which is made if need be.
func (a *App) QueueTurns(session *eval.Header, items []store.Item) (queue string, err error) {
	queue = session.Name + "-" + session.ID
	if err := a.ensureQueue(queue, "Turns of session "+session.ID); err != nil {
		return "", err
	}
	_, err = a.store.Enqueue(queue, items)
	return queue, err
}

func (a *App) ensureQueue(name, description string) error {
	err := a.store.CreateQueue(store.Queue{Name: name, Description: description})
	if errors.Is(err, store.ErrQueueExists) {
		return nil
	}
	return err
}
