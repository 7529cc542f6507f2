package engine

import (
	"slices"
	"sync"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/secret"
)

// wholeConversation stands in place of a turn's index.
const wholeConversation = -1

// transcript is a conversation being written, by its player and by judges at once.
// It holds only masked text, and records a snapshot at each change.
type transcript struct {
	mu      sync.Mutex
	state   eval.Conversation
	secrets *secret.Set
	// answers keeps each question's scores apart, so that their order does not depend on timing.
	answers map[int]*answers
	// due counts questions not yet answered; closed means that no more will be asked.
	due    int
	closed bool
}

type answers struct {
	byQuestion [][]eval.Score
	due        int
}

// change applies an edit and records the result.
func (t *transcript) change(s *stage, edit func(*eval.Conversation)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.Turns = slices.Clone(t.state.Turns) // the last snapshot keeps the old ones
	edit(&t.state)
	if t.closed && t.due == 0 && t.state.Status == eval.Pending {
		t.state.Status = t.state.Verdict()
		if t.state.Status == eval.Failed && !t.state.Confirming {
			s.limits.fail()
		}
	}
	s.record(t.state)
}

func (t *transcript) snapshot() eval.Conversation {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state
}

// close says that the last turn has been played. Like expect and answer, it belongs inside change.
func (t *transcript) close(played bool) {
	t.closed, t.state.Played = true, played
	if t.state.Took == 0 && !t.state.StartedAt.IsZero() {
		t.state.Took = eval.MillisOf(time.Since(t.state.StartedAt))
	}
}

// expect announces how many questions are put to a turn.
func (t *transcript) expect(turn, questions int) {
	if t.answers == nil {
		t.answers = map[int]*answers{}
	}
	t.answers[turn] = &answers{byQuestion: make([][]eval.Score, questions), due: questions}
	t.due += questions
	if turn == wholeConversation {
		t.state.Scores = nil
	} else if questions == 0 {
		t.state.Turns[turn].Status = eval.Passed
	}
}

func (t *transcript) answer(turn, question int, scores []eval.Score) {
	a := t.answers[turn]
	a.byQuestion[question] = t.secrets.Scores(scores)
	a.due--
	t.due--

	all := []eval.Score{}
	for _, scores := range a.byQuestion {
		all = append(all, scores...)
	}
	if turn == wholeConversation {
		t.state.Scores = all
		return
	}
	t.state.Turns[turn].Scores = all
	if a.due == 0 {
		t.state.Turns[turn].Status = eval.StatusOf(all)
		delete(t.answers, turn)
	}
}

// reopen lets a finished conversation take another turn, which outdates its verdict.
func (t *transcript) reopen() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = false
	t.state.Status, t.state.Scores, t.state.Played, t.state.Took = eval.Pending, nil, false, 0
}
