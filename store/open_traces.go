package store

import (
	"cmp"
	"maps"
	"slices"

	"audition/engine/eval"
)

// mostRemembered bounds the bytes of played conversations in openTraces, as a rescore opens all of them at once.
// Each counts for leastRemembered or more.
const (
	mostRemembered  = 64 << 20
	leastRemembered = 8 << 10
)

// openTraces remembers what is stored of pending conversations, so that a commit writes only the turns that have changed.
// One that is forgotten has its traces written whole the next time.
type openTraces struct {
	bySlot map[int]remembered
	size   int
}

type remembered struct {
	traces []turnTraces
	// size is 0 while the conversation's player holds the same memory.
	size     int
	revision uint64
}

func (o *openTraces) remember(changes []change, revision uint64) {
	for _, c := range changes {
		o.forget(c.slot)
		if c.Status != eval.Pending {
			continue
		}
		entry := remembered{traces: c.traces, revision: revision}
		if c.Played {
			entry.size = max(c.Size(), leastRemembered)
		}
		o.bySlot[c.slot] = entry
		o.size += entry.size
	}
	if o.size > mostRemembered {
		o.forgetOldest(revision)
	}
}

func (o *openTraces) forget(slot int) {
	o.size -= o.bySlot[slot].size
	delete(o.bySlot, slot)
}

// forgetOldest makes room for a while. It keeps what the latest commit wrote, as that is likely to change again.
func (o *openTraces) forgetOldest(latest uint64) {
	byAge := func(a, b int) int { return cmp.Compare(o.bySlot[a].revision, o.bySlot[b].revision) }
	for _, slot := range slices.SortedFunc(maps.Keys(o.bySlot), byAge) {
		entry := o.bySlot[slot]
		if o.size <= mostRemembered*3/4 || entry.revision == latest {
			return
		}
		if entry.size > 0 {
			o.forget(slot)
		}
	}
}
