package play

import (
	"slices"
	"sync"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/secret"
)

// transcript is a conversation being written, by its player and by judges at once.
// It holds only masked text, and records a snapshot at each change.
type transcript struct {
	mu      sync.Mutex
	state   eval.Conversation
	secrets *secret.Set
	// folds means that long traces are kept folded.
	folds bool
	// queued counts the checks that wait for a judging slot, or have one.
	queued sync.WaitGroup
	// scoring holds, by the turn's number, the turns whose scores are coming in.
	scoring map[int]*turnScores
	// due counts the checks that have not ended; closed means that no more will start.
	due    int
	closed bool
}

// turnScores keeps each check's scores apart, so that their order does not depend on timing.
type turnScores struct {
	byCheck [][]eval.Score
	due     int
}

// change applies an edit and records the result.
func (t *transcript) change(s *stage, edit func(*eval.Conversation)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.Turns = slices.Clone(t.state.Turns) // the last snapshot keeps the old ones
	edit(&t.state)
	if t.closed && t.due == 0 && t.state.Status == eval.Pending {
		t.state.Status = t.state.Verdict()
		if !t.state.Confirming && s.witness.Failed(t.state) {
			s.limits.fail()
		}
	}
	s.record(t.state)
}

// masked gives a turn as it is recorded.
func (t *transcript) masked(turn eval.Turn) eval.Turn {
	turn = t.secrets.Turn(turn.UnfoldTraces())
	if t.folds {
		return turn.FoldTraces()
	}
	return turn
}

// maskedScores gives scores as they are recorded.
func (t *transcript) maskedScores(scores []eval.Score) []eval.Score {
	scores = t.secrets.Scores(eval.UnfoldPrompts(scores))
	if t.folds {
		return eval.FoldPrompts(scores)
	}
	return scores
}

func (t *transcript) snapshot() eval.Conversation {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state
}

// close says that the last turn has been played. Like expectScores and addScores, it belongs inside change.
func (t *transcript) close(played bool) {
	t.closed, t.state.Played = true, played
	if t.state.Took == 0 && !t.state.StartedAt.IsZero() {
		t.state.Took = eval.MillisOf(time.Since(t.state.StartedAt))
	}
}

// expectScores announces how many checks are put to a turn.
func (t *transcript) expectScores(turn, checks int) {
	if t.scoring == nil {
		t.scoring = map[int]*turnScores{}
	}
	t.scoring[turn] = &turnScores{byCheck: make([][]eval.Score, checks), due: checks}
	t.due += checks
	if turn == eval.WholeConversation {
		t.state.Scores = teardownScores(t.state.Scores)
	} else if checks == 0 {
		t.state.Turns[turn-1].Status = eval.Passed
	}
}

// addScores takes the scores of the check at that place among a turn's.
func (t *transcript) addScores(turn, place int, scores []eval.Score) {
	coming := t.scoring[turn]
	coming.byCheck[place] = t.maskedScores(scores)
	coming.due--
	t.due--

	all := []eval.Score{}
	for _, scores := range coming.byCheck {
		all = append(all, scores...)
	}
	if turn == eval.WholeConversation {
		t.state.Scores = append(all, teardownScores(t.state.Scores)...)
		return
	}
	t.state.Turns[turn-1].Scores = all
	if coming.due == 0 {
		t.state.Turns[turn-1].Status = eval.StatusOf(all)
		delete(t.scoring, turn)
	}
}

// teardownScores picks out a failure to close the dialogue, which no new scoring can undo.
func teardownScores(scores []eval.Score) (kept []eval.Score) {
	for _, score := range scores {
		if score.Name == eval.ScoreTeardown && score.Cause == causeTeardown {
			kept = append(kept, score)
		}
	}
	return kept
}

// reopen lets a finished conversation take another turn, which outdates its verdict.
func (t *transcript) reopen() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = false
	t.state.Status, t.state.Scores, t.state.Played, t.state.Took = eval.Pending, nil, false, 0
}
