package play

import (
	"strings"
	"sync"
	"time"

	"audition/engine/eval"
)

// streamInterval merges a reply's pieces into about as many snapshots as a screen can show.
const streamInterval = 33 * time.Millisecond

// stream records a reply's text as it comes.
type stream struct {
	stage      *stage
	transcript *transcript
	index      int
	turn       eval.Turn

	mu    sync.Mutex
	text  strings.Builder
	timer *time.Timer
	ended bool
}

func (s *stream) add(piece string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text.WriteString(piece)
	if s.timer == nil {
		s.timer = time.AfterFunc(streamInterval, s.publish)
	}
}

func (s *stream) publish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return
	}
	s.timer, s.turn.Text = nil, s.text.String()
	s.transcript.change(s.stage, func(c *eval.Conversation) { c.Turns[s.index] = s.transcript.secrets.Turn(s.turn) })
}

// end keeps a late snapshot from replacing the whole reply.
func (s *stream) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
}
