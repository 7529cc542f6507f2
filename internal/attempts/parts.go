package attempts

import (
	"slices"
	"strings"

	"audition/engine/eval"
)

// resultBytes is as much of a tool's result as any analysis or summary shows.
const resultBytes = 2000

// Joiner joins the batches in which a session is read, so that Visit gets all conversations of a script in one part.
type Joiner struct {
	Visit func(part *eval.Session)
	// WholeResults keeps long results of tools. Without it they are cut, so that a script with many attempts takes little memory.
	WholeResults bool

	held *eval.Session
}

// Add takes the next batch, and leaves it as it is.
func (j *Joiner) Add(batch *eval.Session) {
	next := *batch
	if !j.WholeResults {
		next.Conversations = slices.Clone(next.Conversations)
		for i := range next.Conversations {
			next.Conversations[i].Turns = withShortResults(next.Conversations[i].Turns)
		}
	}
	if j.continuedBy(&next) {
		next.Conversations = append(j.takeLastScript(), next.Conversations...)
	}
	j.Flush()
	j.held = &next
}

// Flush passes on what is still held. Call it after the last batch.
func (j *Joiner) Flush() {
	if j.held != nil {
		j.Visit(j.held)
		j.held = nil
	}
}

func (j *Joiner) continuedBy(next *eval.Session) bool {
	if j.held == nil || len(j.held.Suite.Scripts) == 0 || len(next.Suite.Scripts) == 0 {
		return false
	}
	return j.held.Suite.Scripts[len(j.held.Suite.Scripts)-1].ID == next.Suite.Scripts[0].ID
}

func (j *Joiner) takeLastScript() (taken []eval.Conversation) {
	last := len(j.held.Suite.Scripts) - 1
	var others []eval.Conversation
	for _, c := range j.held.Conversations {
		if c.Script == j.held.Suite.Scripts[last].ID {
			taken = append(taken, c)
		} else {
			others = append(others, c)
		}
	}
	j.held.Suite.Scripts = j.held.Suite.Scripts[:last]
	j.held.Conversations = others
	return taken
}

func withShortResults(turns []eval.Turn) []eval.Turn {
	long := func(call eval.ToolCall) bool { return len(call.Result) > resultBytes }
	if !slices.ContainsFunc(turns, func(turn eval.Turn) bool { return slices.ContainsFunc(turn.ToolCalls, long) }) {
		return turns
	}
	turns = slices.Clone(turns)
	for t := range turns {
		calls := slices.Clone(turns[t].ToolCalls)
		for i := range calls {
			if text := calls[i].ResultText(); len(text) > resultBytes {
				calls[i].Result = eval.JSONOrText(strings.ToValidUTF8(text[:resultBytes], "") + "…")
			}
		}
		turns[t].ToolCalls = calls
	}
	return turns
}

// AddFaults adds the failed and errored conversations of a part to a session, with their scores and none of their words.
func AddFaults(into, part *eval.Session) {
	into.Header = part.Header
	into.Suite = part.Suite
	into.Suite.Scripts = nil
	for _, c := range part.Conversations {
		if !c.Status.IsFault() {
			continue
		}
		turns := make([]eval.Turn, len(c.Turns))
		for i := range c.Turns {
			turns[i] = eval.Turn{Status: c.Turns[i].Status, Scores: c.Turns[i].Scores, Simulated: c.Turns[i].Simulated}
		}
		c.Turns = turns
		into.Conversations = append(into.Conversations, c)
	}
}
