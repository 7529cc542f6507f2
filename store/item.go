package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"audition/engine/eval"
	"audition/engine/mask"
	"audition/store/internal/boltfile"
)

// ItemState is where an item is on its way: pending, assigned, then completed or skipped.
type ItemState string

// The states of an item.
const (
	ItemPending   ItemState = "pending"
	ItemAssigned  ItemState = "assigned"
	ItemCompleted ItemState = "completed"
	ItemSkipped   ItemState = "skipped"
)

const allItems = math.MaxInt

// Item is a reply in a queue.
type Item struct {
	// ID is unique across queues.
	ID    int       `json:"id"`
	Queue string    `json:"queue"`
	State ItemState `json:"status"`
	eval.Row
	// Priority is "high", "low", or empty for between the two.
	Priority string `json:"priority,omitempty"`
	// Scores are what the judges made of the turn, and Review is a reviewing model's opinion.
	Scores []eval.Score `json:"scores,omitempty"`
	Review *eval.Review `json:"review,omitempty"`

	Annotator string `json:"assigned_to,omitempty"`
	// Label is set once the item is completed.
	Label      *eval.Label `json:"annotation,omitempty"`
	SkipReason string      `json:"skip_reason,omitempty"`
	AddedAt    time.Time   `json:"created_at"`
}

type storedItem struct {
	Item
	// Replaced is the label that the turn had before the item was completed.
	Replaced *eval.Label `json:"replaced,omitempty"`
}

func newItem(id int, queue string, given Item) Item {
	scores := slices.Clone(given.Scores)
	for i := range scores {
		scores[i].Trace = nil
	}
	return Item{
		ID: id, Queue: queue, State: ItemPending, AddedAt: time.Now().UTC(),
		Row: given.Row, Priority: given.Priority, Scores: scores, Review: given.Review,
	}
}

func statePrefix(queue string, state ItemState) []byte { return append(digest(queue), state[0]) }

// orderKey sorts the items of a queue and a state in the order in which they are assigned.
func (i *Item) orderKey() []byte {
	rank := 1
	switch i.Priority {
	case "high":
		rank = 0
	case "low":
		rank = 2
	}
	return append(statePrefix(i.Queue, i.State), boltfile.Key(rank, i.ID)...)
}

func moveItem(tx *boltfile.Tx, item *storedItem, state ItemState) error {
	if err := tx.Delete(orderBucket, item.orderKey()); err != nil {
		return err
	}
	item.State = state
	if err := tx.PutBytes(orderBucket, item.orderKey(), nil); err != nil {
		return err
	}
	return tx.Put(itemsBucket, boltfile.Key(item.ID), item)
}

func readItems(tx *boltfile.Tx, prefix []byte, limit int) (items []*storedItem, err error) {
	err = tx.Each(orderBucket, prefix, func(key, _ []byte) error {
		if len(items) == limit {
			return boltfile.ErrStop
		}
		items = append(items, &storedItem{})
		return tx.Need(itemsBucket, boltfile.Key(boltfile.LastNumber(key)), items[len(items)-1])
	})
	return items, err
}

// changeItem moves an item from one of some states to another, after edit has seen it.
func (s *Store) changeItem(id int, from []ItemState, to ItemState, edit func(*boltfile.Tx, *storedItem) error) error {
	missing := notFound(fmt.Sprintf("there is no item %d; `audition queue assign` and `audition queue list NAME` show the ids", id))
	if id < 1 || id > math.MaxInt32 || isAbsent(s.reviewFile().Path) {
		return missing
	}
	return s.reviewFile().Update(func(tx *boltfile.Tx) error {
		var item storedItem
		if found, err := tx.Get(itemsBucket, boltfile.Key(id), &item); !found || err != nil {
			return cmp.Or(err, error(missing))
		}
		if !slices.Contains(from, item.State) {
			return wrongState(item.Item, from[0])
		}
		if err := edit(tx, &item); err != nil {
			return err
		}
		return moveItem(tx, &item, to)
	})
}

func wrongState(item Item, wanted ItemState) error {
	fix := fmt.Sprintf("`audition queue reopen %d` undoes that", item.ID)
	switch item.State {
	case ItemPending:
		fix = "take it first with `audition queue assign`"
	case ItemAssigned:
		fix = "it can be completed, skipped or released"
	}
	return fmt.Errorf("item %d is %s, not %s; %s", item.ID, item.State, wanted, fix)
}

// Complete labels an assigned item, and the turn that it came from, if any.
// The label's TurnRef, and an empty Annotator or At, are filled in.
func (s *Store) Complete(id int, label eval.Label) error {
	if err := checkLabelScore(label.Score); err != nil {
		return err
	}
	label = mask.In(mask.Around(), label)
	return s.changeItem(id, []ItemState{ItemAssigned}, ItemCompleted, func(tx *boltfile.Tx, item *storedItem) error {
		label.TurnRef, label.Annotator, label.At = eval.TurnRef{}, cmp.Or(label.Annotator, item.Annotator), orNow(label.At)
		item.Label = &label
		if item.Ref == nil {
			return nil
		}
		label.TurnRef = *item.Ref
		earlier, found, err := labelMarks().get(tx, label)
		if err != nil {
			return err
		}
		if found && !earlier.Removed {
			item.Replaced = &earlier.Value
		}
		return labelMarks().set(tx, label, false)
	})
}

// Skip sets an assigned item aside.
func (s *Store) Skip(id int, reason string) error {
	return s.changeItem(id, []ItemState{ItemAssigned}, ItemSkipped, func(_ *boltfile.Tx, item *storedItem) error {
		item.SkipReason = mask.Around().Mask(reason)
		return nil
	})
}

// Release makes an assigned item pending again, for anyone to take.
func (s *Store) Release(id int) error {
	return s.changeItem(id, []ItemState{ItemAssigned}, ItemPending, func(_ *boltfile.Tx, item *storedItem) error {
		item.Annotator = ""
		return nil
	})
}

// Reopen undoes Complete or Skip: the item is assigned to its annotator again,
// and its turn gets back the label that it had, unless it was labelled since.
func (s *Store) Reopen(id int) error {
	return s.changeItem(id, []ItemState{ItemCompleted, ItemSkipped}, ItemAssigned, func(tx *boltfile.Tx, item *storedItem) error {
		given, replaced := item.Label, item.Replaced
		item.Label, item.Replaced, item.SkipReason = nil, nil, ""
		if given == nil || item.Ref == nil {
			return nil
		}
		current, _, err := labelMarks().get(tx, *given)
		switch {
		case err != nil || current.Removed || !current.Value.At.Equal(given.At):
			return err
		case replaced != nil:
			return labelMarks().set(tx, *replaced, false)
		}
		return labelMarks().set(tx, eval.Label{TurnRef: *item.Ref}, true)
	})
}
