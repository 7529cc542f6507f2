package step

import (
	"context"
	"slices"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
)

// simulated is the type of a turn that a model wrote.
const simulated = "simulated"

// lane is a column: a conversation being played or, without a stepper, one that has ended.
type lane struct {
	title        string
	branch       *branch
	stepper      *engine.Stepper
	conversation eval.Conversation
	// todo is sent without waiting for the user, and next when they ask. next is nil at the end.
	sent, todo []app.Move
	next       *app.Move
	// stopped means that the engine gave up, as when a provider refuses its key.
	busy, stopped bool
	// idle is closed once the last work on the stepper has returned.
	idle chan struct{}
	// original means that it is from a session, and replaced that a retry has taken its place.
	original, replaced bool
	// close cancels the lane's work.
	ctx   context.Context
	close context.CancelFunc
}

// branch is lanes that move together.
type branch struct {
	name string
	// wanted is how many more turns the user has asked for.
	wanted       int
	untilFailure bool
	// moved holds the lanes that were sent the turn in flight; a replay does not count.
	moved []*lane
	// retried is the turn that the branch was opened to send again, until it goes on from there.
	retried *int
}

// storedLane shows a conversation of a session, and knows how to replay it.
func storedLane(script *eval.Script, c eval.Conversation) *lane {
	l := &lane{title: c.Target + " · original", conversation: c, original: true, close: func() {}}
	for _, turn := range c.Turns {
		l.sent = append(l.sent, l.upcoming(script, eval.Interaction{UserMessage: turn.UserMessage, Type: simulated}))
	}
	return l
}

// taken counts the moves that stood for one of the script's turns.
func taken(moves []app.Move) (count int) {
	for _, m := range moves {
		if !m.Extra {
			count++
		}
	}
	return count
}

// upcoming is the script's next turn, or else what a simulated user says.
func (l *lane) upcoming(script *eval.Script, said eval.Interaction) app.Move {
	if index := taken(l.sent); index < len(script.Interactions) {
		return app.Move{Turn: script.Interactions[index], Origin: index + 1}
	}
	return app.Move{Turn: said}
}

// course is the whole of the lane's conversation, as far as it is known: past, then future.
func (l *lane) course(script *eval.Script) []app.Move {
	moves := slices.Concat(l.sent, l.todo)
	if l.next != nil {
		moves = append(moves, *l.next)
	}
	moves = slices.DeleteFunc(moves, func(m app.Move) bool { return m.Origin > len(script.Interactions) }) // an edit took them out
	for index := taken(moves); index < len(script.Interactions); index++ {
		moves = append(moves, app.Move{Origin: index + 1})
	}
	for i, m := range moves {
		if m.Origin > 0 {
			moves[i].Turn = script.Interactions[m.Origin-1] // a reference may have been accepted since
		}
	}
	return moves
}

// moved reports whether an edit has put the message of a turn that was sent at another place in the script.
func (l *lane) moved(turn int, script *eval.Script) bool {
	if turn == eval.WholeConversation || turn > len(l.sent) || l.sent[turn-1].Origin == 0 {
		return false
	}
	was := l.sent[turn-1]
	same := func(now eval.Interaction) bool { return now.UserMessage == was.Turn.UserMessage }
	inPlace := was.Origin <= len(script.Interactions) && same(script.Interactions[was.Origin-1])
	return !inPlace && slices.ContainsFunc(script.Interactions, same)
}

// faulty reports whether the last turn that was sent failed or could not be measured.
func (l *lane) faulty() bool {
	last := min(len(l.sent), len(l.conversation.Turns)) - 1
	return last >= 0 && l.conversation.Turns[last].Status.IsFault()
}

// statusAt is how a turn, or eval.WholeConversation, came out. A turn that nothing checked has not passed, and counts as skipped.
func (l *lane) statusAt(turn int) eval.Status {
	if turn == eval.WholeConversation {
		return l.conversation.Status
	}
	checked := func(score eval.Score) bool { return score.Status != eval.Skipped }
	if turn > len(l.conversation.Turns) || !slices.ContainsFunc(l.conversation.Turns[turn-1].Scores, checked) {
		return eval.Skipped
	}
	return l.conversation.Turns[turn-1].Verdict()
}

// cutOff reports whether a fault has ended the conversation early.
func (l *lane) cutOff() bool {
	return l.stopped || l.conversation.Status != eval.Pending && !l.conversation.Played
}

// typedTurns counts the turns that the user typed or reworded.
func (l *lane) typedTurns() (count int) {
	for _, m := range l.sent {
		if m.Origin == 0 && m.Turn.Type != simulated {
			count++
		}
	}
	return count
}

// freeze leaves only what was said. Whoever calls it closes the engine.
func (l *lane) freeze() {
	l.close()
	if l.stepper != nil {
		l.conversation = l.stepper.Conversation()
	}
	l.stepper, l.branch, l.busy = nil, nil, false
}
