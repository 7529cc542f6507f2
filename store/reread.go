package store

import (
	"slices"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

// mostReread bounds the bytes of conversations that Reread holds at once.
const mostReread = 2 << 20

// Reread gives the latest snapshots of some conversations, with their traces, in the session's order. Visit may record.
func (w *Writer) Reread(keys []eval.Key, visit func(eval.Conversation) error) error {
	if err := w.Flush(); err != nil {
		return err
	}
	x := w.session
	p, err := view(x.file, x.plan)
	if err != nil {
		return err
	}
	// Neighbours share pages of the file.
	slots := make(map[eval.Key]int, len(keys))
	for _, key := range keys {
		slots[key], _ = p.slot(key)
	}
	keys = slices.Clone(keys)
	slices.SortFunc(keys, func(a, b eval.Key) int { return slots[a] - slots[b] })

	for len(keys) > 0 {
		part, err := view(x.file, func(tx *boltfile.Tx) ([]eval.Conversation, error) { return x.firstConversations(tx, keys) })
		if err != nil {
			return err
		}
		keys = keys[len(part):]
		for _, c := range part {
			if err := visit(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *Session) firstConversations(tx *boltfile.Tx, keys []eval.Key) (part []eval.Conversation, err error) {
	for size := 0; size < mostReread && len(part) < len(keys); {
		c, err := x.conversation(tx, keys[len(part)], true)
		if err != nil {
			return nil, err
		}
		size += c.Size()
		part = append(part, c)
	}
	return part, nil
}
