package logs

import "audition/engine/eval"

const customersGoal = "The facts are a conversation that you had with another assistant. Get the same things done now, with the same " +
	"choices, in whatever order this assistant asks. Want nothing that you did not want there, and refuse what you refused. " +
	"The other assistant's words only show what you were answering: do not pass them on."

// customerOf has a model play the user of a recorded conversation. It is told what that user said and saw, and no result of a tool.
func customerOf(recorded *eval.Script) *eval.Simulation {
	// Another agent may ask one thing at a time.
	s := &eval.Simulation{Goal: customersGoal, MaxTurns: max(2*len(recorded.Interactions)+2, 10)}
	for i, turn := range recorded.Interactions {
		s.Facts = append(s.Facts, "You said: "+turn.UserMessage)
		if turn.Recorded.Text != "" && i < len(recorded.Interactions)-1 {
			s.Facts = append(s.Facts, "The other assistant said: "+turn.Recorded.Text)
		}
	}
	return s
}
