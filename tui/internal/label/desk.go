package label

import (
	"cmp"
	"slices"

	"audition/engine/eval"
	"audition/store"
)

// desk is one annotator's place in a queue. Its methods do I/O and return the desk that results, so
// the screen's copy never changes under it.
type desk struct {
	store     *store.Store
	queue     string
	annotator string
	stats     store.QueueStats
	// held is assigned to the annotator, the current item first; done was labelled or skipped here.
	held, done []store.Item
	// taken holds the ids that this desk assigned, as opposed to those that it found assigned.
	taken []int
}

func openDesk(s *store.Store, queue string) (desk, error) {
	return desk{store: s, queue: queue, annotator: annotator()}.reread()
}

// reread takes up the items that the store says the annotator holds.
func (d desk) reread() (desk, error) {
	items, err := d.store.Items(d.queue)
	if err != nil {
		return d, err
	}
	d.held = slices.DeleteFunc(items, func(item store.Item) bool { return item.State != store.ItemAssigned || item.Annotator != d.annotator })
	return d.refill()
}

// refill takes the next item if there is none in hand, and counts the queue.
func (d desk) refill() (desk, error) {
	var assignErr, err error
	if len(d.held) == 0 {
		if d.held, assignErr = d.store.Assign(d.queue, d.annotator, 1); len(d.held) > 0 {
			d.taken = append(slices.Clip(d.taken), d.held[0].ID)
		}
	}
	d.stats, err = d.store.QueueStats(d.queue)
	return d, cmp.Or(assignErr, err)
}

// settle completes the current item with a label, or skips it without one.
func (d desk) settle(label *eval.Label, skipReason string) (desk, error) {
	item := d.held[0]
	var err error
	if item.Label = label; label != nil {
		err = d.store.Complete(item.ID, *label)
	} else {
		err = d.store.Skip(item.ID, skipReason)
	}
	if err != nil {
		d, _ = d.reread() // someone else may have settled it, and then it must not stay in the way
		return d, err
	}
	d.held, d.done = d.held[1:], append(slices.Clip(d.done), item)
	return d.refill()
}

// undo makes the last item that was settled the current one again.
func (d desk) undo() (desk, error) {
	last := len(d.done) - 1
	if err := d.store.Reopen(d.done[last].ID); err != nil {
		return d, err
	}
	d.held, d.done = slices.Concat(d.done[last:], d.held), d.done[:last]
	return d.refill()
}

// Close hands back what the desk took and did not settle. Should that fail,
// the item stays assigned, and comes first when the queue is opened again.
func (d desk) Close() {
	for _, item := range d.held {
		if slices.Contains(d.taken, item.ID) {
			_ = d.store.Release(item.ID)
		}
	}
}
