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
	// failedBefore is an earlier play of this conversation that failed, and that this one replaces only by failing alike.
	failedBefore *eval.Conversation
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
	// failures are those that the turn had before a resume. They stay on record until all of its checks have ended.
	failures []eval.Score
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
	s.record(standing(t.failedBefore, t.state))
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
func (t *transcript) expectScores(turn, checks int, failures []eval.Score) {
	if t.scoring == nil {
		t.scoring = map[int]*turnScores{}
	}
	t.scoring[turn] = &turnScores{byCheck: make([][]eval.Score, checks), due: checks, failures: failures}
	t.due += checks
	if turn == eval.WholeConversation {
		t.state.Scores = lastingScores(t.state.Scores)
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
	t.showScores(turn)
}

// showScores writes a turn's scores so far into the conversation.
func (t *transcript) showScores(turn int) {
	coming := t.scoring[turn]
	if coming == nil {
		return
	}
	all := []eval.Score{}
	for _, scores := range coming.byCheck {
		all = append(all, scores...)
	}
	for _, failure := range coming.failures {
		isBack := slices.ContainsFunc(all, func(s eval.Score) bool { return s.IsFailure() && s.Name == failure.Name })
		if coming.due > 0 && !isBack {
			all = append(all, failure)
		}
	}
	if turn == eval.WholeConversation {
		t.state.Scores = append(all, lastingScores(t.state.Scores)...)
		return
	}
	t.state.Turns[turn-1].Scores = all
	if coming.due == 0 {
		t.state.Turns[turn-1].Status = eval.StatusOf(all)
		delete(t.scoring, turn)
	}
}

// lastingScores picks out what no new scoring can undo: a failure to close the dialogue, and one of another play.
func lastingScores(scores []eval.Score) (kept []eval.Score) {
	for _, score := range scores {
		if isTeardownFailure(score) || score.OtherPlay {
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
