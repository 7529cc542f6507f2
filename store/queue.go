package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"audition/store/internal/boltfile"
)

// ErrQueueExists means that a queue already has the name.
var ErrQueueExists = errors.New("already exists")

// Queue is a list of replies that wait for a person's label.
type Queue struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// ItemsPerAnnotator bounds the items that one annotator holds at once; 0 means no bound.
	ItemsPerAnnotator int       `json:"items_per_annotator,omitempty"`
	CreatedAt         time.Time `json:"created_at"`
}

// QueueStats counts a queue's items by state.
type QueueStats struct {
	Queue     string `json:"queue"`
	Total     int    `json:"total"`
	Pending   int    `json:"pending"`
	Assigned  int    `json:"assigned"`
	Completed int    `json:"completed"`
	Skipped   int    `json:"skipped"`
}

// CreateQueue makes an empty queue, or fails with ErrQueueExists.
func (s *Store) CreateQueue(queue Queue) error {
	if strings.TrimSpace(queue.Name) == "" {
		return errors.New("a queue needs a name")
	}
	if queue.ItemsPerAnnotator < 0 {
		return fmt.Errorf("items per annotator cannot be %d; give 0 for no bound", queue.ItemsPerAnnotator)
	}
	queue.CreatedAt = orNow(queue.CreatedAt)
	return s.updateReview(func(tx *boltfile.Tx) error {
		if data, err := tx.Bytes(queuesBucket, digest(queue.Name)); data != nil || err != nil {
			return cmp.Or(err, fmt.Errorf("the queue %q %w; add to it, or choose another name", queue.Name, ErrQueueExists))
		}
		return tx.Put(queuesBucket, digest(queue.Name), queue)
	})
}

// Queues lists the queues by name.
func (s *Store) Queues() ([]Queue, error) {
	queues := []Queue{}
	err := s.viewReview(func(tx *boltfile.Tx) error {
		return tx.Each(queuesBucket, nil, func(_, data []byte) error {
			queues = append(queues, Queue{})
			return tx.Decode(data, &queues[len(queues)-1])
		})
	})
	slices.SortFunc(queues, func(a, b Queue) int { return cmp.Compare(a.Name, b.Name) })
	return queues, err
}

// inQueue runs a transaction, through File.View or File.Update, on a queue that exists.
func (s *Store) inQueue(name string, transact func(boltfile.File, func(*boltfile.Tx) error) error, work func(*boltfile.Tx, Queue) error) error {
	missing := notFound(fmt.Sprintf("there is no queue %q; `audition queue list` shows the queues, and `audition queue create NAME` makes one", name))
	if isAbsent(s.reviewFile().Path) {
		return missing
	}
	return transact(s.reviewFile(), func(tx *boltfile.Tx) error {
		var queue Queue
		if found, err := tx.Get(queuesBucket, digest(name), &queue); !found || err != nil {
			return cmp.Or(err, error(missing))
		}
		return work(tx, queue)
	})
}

// Enqueue adds pending items and returns them with their ids. It leaves out
// an item whose Ref is already in the queue. Only Row, Priority, Scores and Review are read.
func (s *Store) Enqueue(name string, items []Item) (added []Item, err error) {
	err = s.inQueue(name, boltfile.File.Update, func(tx *boltfile.Tx, _ Queue) (err error) {
		if added, err = claimTurns(tx, name, items); err != nil {
			return err
		}
		var lastID int
		if _, err := tx.Get(metaBucket, []byte(lastItemKey), &lastID); err != nil {
			return err
		}
		order := keySet{}
		for i := range added {
			lastID++
			added[i] = newItem(lastID, name, added[i])
			order[string(added[i].orderKey())] = true
			if err := tx.Put(itemsBucket, boltfile.Key(lastID), &storedItem{Item: added[i]}); err != nil {
				return err
			}
		}
		return errors.Join(order.put(tx, orderBucket), tx.Put(metaBucket, []byte(lastItemKey), lastID))
	})
	if err != nil {
		return nil, err
	}
	return added, nil
}

// claimTurns returns the items that are new to the queue. Only turns of sessions can repeat.
func claimTurns(tx *boltfile.Tx, queue string, items []Item) ([]Item, error) {
	fresh, claimed := make([]Item, 0, len(items)), keySet{}
	for _, item := range items {
		if item.Ref != nil {
			key := append(digest(queue), turnKey(*item.Ref)...)
			data, err := tx.Bytes(queuedBucket, key)
			if err != nil {
				return nil, err
			}
			if data != nil || claimed[string(key)] {
				continue
			}
			claimed[string(key)] = true
		}
		fresh = append(fresh, item)
	}
	return fresh, claimed.put(tx, queuedBucket)
}

type keySet map[string]bool

// put sorts the keys, as bbolt takes quadratic time over many unsorted ones in one transaction.
func (keys keySet) put(tx *boltfile.Tx, bucket string) error {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if err := tx.PutBytes(bucket, []byte(key), nil); err != nil {
			return err
		}
	}
	return nil
}

// Assign gives an annotator up to count pending items: higher priority first, then oldest first.
func (s *Store) Assign(name, annotator string, count int) ([]Item, error) {
	if strings.TrimSpace(annotator) == "" {
		return nil, errors.New("an annotator needs a name")
	}
	if count < 1 {
		return nil, fmt.Errorf("cannot assign %d items; ask for 1 or more", count)
	}
	assigned := []Item{}
	err := s.inQueue(name, boltfile.File.Update, func(tx *boltfile.Tx, queue Queue) error {
		room, err := roomFor(tx, queue, annotator, count)
		if err != nil {
			return err
		}
		pending, err := readItems(tx, statePrefix(name, ItemPending), room)
		if err != nil {
			return err
		}
		for _, item := range pending {
			item.Annotator = annotator
			if err := moveItem(tx, item, ItemAssigned); err != nil {
				return err
			}
			assigned = append(assigned, item.Item)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return assigned, nil
}

func roomFor(tx *boltfile.Tx, queue Queue, annotator string, wanted int) (int, error) {
	if queue.ItemsPerAnnotator == 0 {
		return wanted, nil
	}
	assigned, err := readItems(tx, statePrefix(queue.Name, ItemAssigned), allItems)
	if err != nil {
		return 0, err
	}
	held := len(slices.DeleteFunc(assigned, func(item *storedItem) bool { return item.Annotator != annotator }))
	if held >= queue.ItemsPerAnnotator {
		return 0, fmt.Errorf("%q already holds %d of the items of %q, the most that it allows; complete, skip or release one first", annotator, held, queue.Name)
	}
	return min(wanted, queue.ItemsPerAnnotator-held), nil
}

// QueueStats counts a queue's items.
func (s *Store) QueueStats(name string) (QueueStats, error) {
	stats := QueueStats{Queue: name}
	counts := map[ItemState]*int{ItemPending: &stats.Pending, ItemAssigned: &stats.Assigned, ItemCompleted: &stats.Completed, ItemSkipped: &stats.Skipped}
	err := s.inQueue(name, boltfile.File.View, func(tx *boltfile.Tx, _ Queue) error {
		for state, count := range counts {
			if err := tx.Each(orderBucket, statePrefix(name, state), func(_, _ []byte) error { *count++; return nil }); err != nil {
				return err
			}
			stats.Total += *count
		}
		return nil
	})
	return stats, err
}

// Items returns all of a queue's items, by id.
func (s *Store) Items(name string) ([]Item, error) {
	items := []Item{}
	err := s.inQueue(name, boltfile.File.View, func(tx *boltfile.Tx, _ Queue) error {
		stored, err := readItems(tx, digest(name), allItems)
		for _, item := range stored {
			items = append(items, item.Item)
		}
		return err
	})
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(a.ID, b.ID) })
	return items, err
}
