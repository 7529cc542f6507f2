package step

import (
	"context"
	"slices"

	"audition/engine"
	"audition/engine/eval"
)

// move is a turn that has been sent, or is to be.
type move struct {
	turn eval.Interaction
	// extra means that it takes the place of none of the script's turns.
	extra bool
	// origin is its number in the script, or 0 if it was typed, edited or simulated.
	origin int
}

// lane is a column: a conversation being played or, without a stepper, the stored one that was forked.
type lane struct {
	title        string
	branch       *branch
	stepper      *engine.Stepper
	conversation eval.Conversation
	// todo is sent without waiting for the user, and next when they ask. next is nil at the end.
	sent, todo []move
	next       *move
	// stopped means that the engine gave up, as when a provider refuses its key.
	busy, stopped bool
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
}

// storedLane shows a conversation of a session, and knows how to replay it.
func storedLane(script *eval.Script, c eval.Conversation) *lane {
	l := &lane{title: c.Target + " · original", conversation: c, close: func() {}}
	for _, turn := range c.Turns {
		l.sent = append(l.sent, l.upcoming(script, eval.Interaction{UserMessage: turn.UserMessage, Type: "simulated"}))
	}
	return l
}

// taken counts the moves that stood for one of the script's turns.
func taken(moves []move) (count int) {
	for _, m := range moves {
		if !m.extra {
			count++
		}
	}
	return count
}

// upcoming is the script's next turn, or else what a simulated user says.
func (l *lane) upcoming(script *eval.Script, simulated eval.Interaction) move {
	if index := taken(l.sent); index < len(script.Interactions) {
		return move{turn: script.Interactions[index], origin: index + 1}
	}
	return move{turn: simulated}
}

// course is the whole of the lane's conversation, as far as it is known: past, then future.
func (l *lane) course(script *eval.Script) []move {
	moves := slices.Concat(l.sent, l.todo)
	if l.next != nil {
		moves = append(moves, *l.next)
	}
	for index := taken(moves); index < len(script.Interactions); index++ {
		moves = append(moves, move{origin: index + 1})
	}
	for i, m := range moves {
		if m.origin > 0 {
			moves[i].turn = script.Interactions[m.origin-1] // a reference may have been accepted since
		}
	}
	return moves
}

// faulty reports whether the last turn that was sent failed or could not be measured.
func (l *lane) faulty() bool {
	last := min(len(l.sent), len(l.conversation.Turns)) - 1
	return last >= 0 && (l.conversation.Turns[last].Status == eval.Failed || l.conversation.Turns[last].Status == eval.Errored)
}

// cutOff reports whether a fault has ended the conversation early.
func (l *lane) cutOff() bool {
	return l.stopped || l.conversation.Status != eval.Pending && !l.conversation.Played
}

func scriptWith(script eval.Script, moves []move) eval.Script {
	script.Interactions = make([]eval.Interaction, len(moves))
	for i, m := range moves {
		script.Interactions[i] = m.turn
	}
	return script
}
