package store

import (
	"errors"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

// partSize is about how many bytes of conversations are read at once.
const partSize = 8 << 20

// Parts reads the session in input order, without traces, a few megabytes at a time. A part has the session's
// header, some of its scripts, and all of their conversations, so a script with many long attempts makes a larger one.
// A session with no scripts, as a shard can be, has one empty part. A live run goes on between parts.
func (x *Session) Parts(visit func(part *eval.Session)) error {
	return x.readParts(partReader{wholeScripts: true}, visit)
}

// PartsWithTraces is Parts with the requests, responses and judges' prompts, the long ones folded.
func (x *Session) PartsWithTraces(visit func(part *eval.Session)) error {
	return x.readParts(partReader{wholeScripts: true, withTraces: true}, visit)
}

// Batches is Parts for work that takes one conversation at a time. It never holds more than a few megabytes
// and one conversation, because the conversations of one script may come in several parts, each with that script.
func (x *Session) Batches(traces bool, visit func(part *eval.Session)) error {
	return x.readParts(partReader{withTraces: traces}, visit)
}

func (x *Session) readParts(r partReader, visit func(part *eval.Session)) error {
	if err := x.file.View(func(tx *boltfile.Tx) error { return r.begin(x, tx) }); err != nil {
		return err
	}
	for more := true; more; more = r.hasMore() {
		part, err := view(x.file, r.read)
		if err != nil {
			return err
		}
		visit(&part)
	}
	if r.due > 0 {
		return x.file.Damaged(errors.New("conversations are missing"))
	}
	return nil
}

type partReader struct {
	withTraces, wholeScripts bool

	header eval.Header
	plan   *plan
	// extras holds, by script, the slots of conversations that were not planned.
	extras map[string][]place
	// due counts the conversations that were stored at the start, less those read.
	due int

	// nextChunk is the first chunk of scripts that has not been read, and scripts what is left of the one before.
	nextChunk int
	scripts   []eval.Script
	// places holds what is left of the conversations of scripts[0], once they have been begun.
	places []place
}

type place struct {
	key  eval.Key
	slot int
}

func (r *partReader) begin(x *Session, tx *boltfile.Tx) (err error) {
	r.header, err = readHeader(tx)
	if err != nil {
		return err
	}
	r.plan, err = x.plan(tx)
	if err != nil {
		return err
	}
	extras, err := r.plan.extras(tx)
	if err != nil {
		return err
	}
	r.extras = map[string][]place{}
	for _, key := range slices.SortedFunc(maps.Keys(extras), r.plan.compare) {
		r.extras[key.Script] = append(r.extras[key.Script], place{key, extras[key]})
	}
	progress, err := readProgress(tx)
	r.due = progress.Stored
	return err
}

func (r *partReader) hasMore() bool {
	return len(r.scripts) > 0 || r.nextChunk*scriptsPerChunk < len(r.plan.scripts)
}

// read gives the next part, which ends with its chunk of scripts at the latest. Confirming attempts come last in it.
func (r *partReader) read(tx *boltfile.Tx) (eval.Session, error) {
	part := eval.Session{Header: r.header, Suite: r.plan.outline}
	if len(r.scripts) == 0 && r.hasMore() {
		r.scripts = nil // so that decoding leaves the scripts of earlier parts alone
		if err := tx.Need(scriptsBucket, boltfile.Key(r.nextChunk), &r.scripts); err != nil {
			return part, err
		}
		r.nextChunk++
	}
	var extras []eval.Conversation
	for size := 0; size < partSize && len(r.scripts) > 0; {
		part.Suite.Scripts = append(part.Suite.Scripts, r.scripts[0])
		if len(r.places) == 0 {
			r.places = r.placesOfFirstScript()
		}
		for len(r.places) > 0 && (size < partSize || r.wholeScripts) {
			c, err := r.conversation(tx, r.places[0])
			if err != nil {
				return part, err
			}
			if r.places[0].slot < r.plan.size {
				part.Conversations = append(part.Conversations, c)
			} else {
				extras = append(extras, c)
			}
			size += c.Size()
			r.places = r.places[1:]
		}
		if len(r.places) == 0 {
			r.scripts = r.scripts[1:]
		}
	}
	part.Conversations = append(part.Conversations, extras...)
	return part, nil
}

func (r *partReader) placesOfFirstScript() (places []place) {
	one := r.plan.outline
	one.Scripts = r.scripts[:1]
	for key := range one.Plan() {
		slot, _ := r.plan.slot(key)
		places = append(places, place{key, slot})
	}
	return append(places, r.extras[r.scripts[0].ID]...)
}

func (r *partReader) conversation(tx *boltfile.Tx, at place) (c eval.Conversation, err error) {
	found, err := tx.Get(conversationsBucket, boltfile.Key(at.slot), &c)
	if err != nil || !found {
		return notStarted(at.key), err
	}
	r.due--
	if r.withTraces {
		err = readTraces(tx, at.slot, &c)
	}
	return c, err
}
