package store

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

const commitInterval = 100 * time.Millisecond

// The disk has fallen behind once more than mostUnsaved bytes of played conversations wait for it.
// A few large ones do not count, or each of their verdicts would get a commit of its own.
const (
	mostUnsaved      = 16 << 20
	fewConversations = 8
)

var errClosed = errors.New("the session is closed for writing")

// Writer is the one owner of a running session, and its eval.Recorder.
type Writer struct {
	session *Session
	owner   *ownership
	wake    chan struct{}
	stop    chan struct{}

	// writing is held for each commit, and guards the committer.
	writing   sync.Mutex
	committer *committer

	// mu guards the rest, and is never held while the disk is busy.
	mu      sync.Mutex
	header  eval.Header
	waiting batch
	dirty   bool
	closed  bool
	failure error
}

// batch holds the newest snapshot of each conversation.
type batch struct {
	conversations []eval.Conversation
	places        map[eval.Key]int
	// bytes is the size of those that have all their replies. The others are held by their players anyway.
	bytes int
}

func playedSize(c *eval.Conversation) int {
	if c.Status == eval.Pending && !c.Played {
		return 0
	}
	return c.Size()
}

func (b *batch) add(c eval.Conversation) {
	b.bytes += playedSize(&c)
	if at, seen := b.places[c.Key]; seen {
		b.bytes -= playedSize(&b.conversations[at])
		b.conversations[at] = c
		return
	}
	if b.places == nil {
		b.places = map[eval.Key]int{}
	}
	b.places[c.Key] = len(b.conversations)
	b.conversations = append(b.conversations, c)
}

func startWriter(x *Session, owner *ownership, cm *committer, header eval.Header) *Writer {
	w := &Writer{session: x, owner: owner, committer: cm, header: header, wake: make(chan struct{}, 1), stop: make(chan struct{})}
	go w.commitRegularly()
	return w
}

// Resume makes this process the session's writer. It fails with ErrLive while there is another.
func (x *Session) Resume() (*Writer, error) {
	if _, err := x.Header(); err != nil {
		return nil, err
	}
	owner, err := lockSession(x.Path())
	if err != nil {
		return nil, err
	}
	var header eval.Header
	cm, err := view(x.file, func(tx *boltfile.Tx) (*committer, error) {
		p, err := x.plan(tx)
		if err != nil {
			return nil, err
		}
		header, err = readHeader(tx)
		if err != nil {
			return nil, err
		}
		return openCommitter(tx, p)
	})
	if err == nil {
		// What is added to an older session is in today's format.
		err = x.file.Update((*boltfile.Tx).PutFormat)
	}
	if err == nil {
		header.Status, header.StopReason, header.FinishedAt, header.Wait = eval.Running, "", time.Time{}, nil
		header.Gate = nil
		err = cm.write(header, nil)
	}
	if err != nil {
		owner.release()
		return nil, err
	}
	return startWriter(x, owner, cm, header), nil
}

// Session returns the session that is being written.
func (w *Writer) Session() *Session { return w.session }

// Record queues a snapshot for the next commit, and returns the failure of an earlier one.
// It waits for the disk only when that has fallen far behind.
func (w *Writer) Record(c eval.Conversation) error {
	behind, err := w.queue(c)
	if behind && err == nil {
		_ = w.Flush() // the next Record, or Close, reports a failure
	}
	return err
}

func (w *Writer) queue(c eval.Conversation) (behind bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return false, errClosed
	}
	w.waiting.add(c)
	w.markDirty()
	return w.waiting.bytes > mostUnsaved && len(w.waiting.conversations) > fewConversations, w.failure
}

// NoteWait shows a pause for a provider in the header.
func (w *Writer) NoteWait(wait eval.Wait) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.header.Wait = &wait
		w.markDirty()
	}
}

// NoteGate keeps the verdict of the session's gate, which Close saves.
func (w *Writer) NoteGate(result *eval.GateResult) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.header.Gate = result
}

func (w *Writer) markDirty() {
	if w.dirty {
		return
	}
	w.dirty = true
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Writer) commitRegularly() {
	for {
		select {
		case <-w.wake:
		case <-w.stop:
			return
		}
		select {
		case <-time.After(commitInterval):
			_ = w.Flush() // Record reports it
		case <-w.stop:
			return
		}
	}
}

// Flush returns once everything recorded so far is on the disk.
func (w *Writer) Flush() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.committer == nil {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	w.mu.Lock()
	taken, header, dirty := w.waiting, w.header, w.dirty
	w.waiting, w.dirty = batch{}, false
	w.mu.Unlock()
	if !dirty {
		return nil
	}
	err := w.committer.write(header, taken.conversations)
	if err != nil {
		err = fmt.Errorf("%w; what was saved before is safe, and `audition resume %s` goes on from there", err, header.ID)
		w.putBack(taken, err)
	}
	return err
}

// putBack keeps unsaved snapshots for another try. A slow reader only delays a run; any other failure stops it.
func (w *Writer) putBack(unsaved batch, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, newer := range w.waiting.conversations {
		unsaved.add(newer)
	}
	w.waiting = unsaved
	if errors.Is(err, boltfile.ErrBusy) {
		w.markDirty()
	} else {
		w.dirty, w.failure = true, err
	}
}

// Close saves what is left, sets the status and gives up the session.
// If something could not be saved, the session ends as interrupted.
func (w *Writer) Close(status eval.SessionStatus, stopReason string) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.committer == nil {
		return nil
	}
	w.mu.Lock()
	w.closed = true
	header := w.header
	w.mu.Unlock()
	close(w.stop)
	defer w.owner.release()

	header.Status, header.StopReason, header.FinishedAt, header.Wait = status, stopReason, time.Now().UTC(), nil
	err := w.flush()
	if err != nil {
		header.Status, header.StopReason = eval.Interrupted, "it could not be saved in full"
	}
	if finishErr := w.committer.finish(header); err == nil {
		err = finishErr
	}
	w.committer = nil
	return err
}
