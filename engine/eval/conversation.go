package eval

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"time"
)

// Key identifies a conversation within a session. Attempt counts from 1.
type Key struct {
	Script  string `json:"script" holds:"keyword"`
	Target  string `json:"target" holds:"keyword"`
	Attempt int    `json:"attempt"`
}

// Conversation is one attempt at one script against one target.
type Conversation struct {
	Key
	Status Status `json:"status" holds:"keyword"`
	// Confirming marks an extra attempt, made to confirm a regression. It enters no summary or rate.
	Confirming bool   `json:"confirming,omitempty"`
	ID         string `json:"conversation_id,omitempty" holds:"keyword"`

	// Turns grows as they are sent; those after a target's error are skipped.
	Turns []Turn `json:"turns"`
	// Scores are about the whole conversation.
	Scores []Score `json:"scores,omitempty"`

	// Played means that every turn has its reply, though verdicts may be missing.
	Played bool `json:"played,omitempty"`
	// Ending says why a simulated user stopped: goal_met, gave_up or max_turns.
	Ending    string    `json:"ending,omitempty" holds:"keyword"`
	UserUsage Usage     `json:"user_usage,omitzero"`
	StartedAt time.Time `json:"started_at,omitzero"`
	Took      Millis    `json:"took_ms,omitempty"`
	// Unclosed is set from a bot's setup until its teardown has succeeded, so that a resume can send that.
	Unclosed *Unclosed `json:"unclosed,omitempty"`
}

// Unclosed is what a bot's teardown needs to know of a conversation. It holds no secret.
type Unclosed struct {
	ConversationID string                     `json:"conversation_id" holds:"keyword"`
	Captured       map[string]json.RawMessage `json:"captured,omitempty"`
	// HadCookies means that the bot set cookies, which are not stored.
	HadCookies bool `json:"had_cookies,omitempty"`
}

// Turn is a message, its reply and their scores.
type Turn struct {
	UserMessage string `json:"user_message"`
	Reply
	Status Status  `json:"status" holds:"keyword"`
	Scores []Score `json:"scores"`

	// Answered means that the whole reply is in. Until then Text holds what has streamed.
	Answered bool `json:"answered,omitempty"`
	// Simulated means that a model wrote the message.
	Simulated         bool    `json:"simulated,omitempty"`
	ReferenceReply    *string `json:"reference_reply,omitempty"`
	ReferenceMetadata Object  `json:"reference_metadata,omitempty"`
	// Masks says of each ${NAME} in the message and the reply whether it hides a secret, and whether that can be restored.
	Masks map[string]string `json:"masks,omitempty" holds:"keyword"`
}

// Verdict is the status to show for a turn. One on which nothing was measured is skipped, and not a pass.
func (t *Turn) Verdict() Status {
	if t.Status == Passed && !slices.ContainsFunc(t.Scores, Score.Measured) {
		return Skipped
	}
	return t.Status
}

// Recorder receives conversations as they change, from many goroutines.
type Recorder interface {
	// Record takes a snapshot that replaces earlier ones with its key. It must not change the
	// snapshot. The conversation waits for it, so it should not wait for a screen. An error stops the run.
	Record(Conversation) error
}

// RecorderFunc makes a function a Recorder.
type RecorderFunc func(Conversation) error

// Record calls f.
func (f RecorderFunc) Record(c Conversation) error { return f(c) }

// WholeConversation stands in place of a turn's number, which counts from 1.
const WholeConversation = 0

// AllScores yields each score with its turn's number, or WholeConversation for those that come last.
func (c *Conversation) AllScores() iter.Seq2[int, *Score] {
	return func(yield func(int, *Score) bool) {
		for t := range c.Turns {
			for s := range c.Turns[t].Scores {
				if !yield(t+1, &c.Turns[t].Scores[s]) {
					return
				}
			}
		}
		for s := range c.Scores {
			if !yield(WholeConversation, &c.Scores[s]) {
				return
			}
		}
	}
}

// Calls lists the tool calls of all turns.
func (c *Conversation) Calls() []ToolCall {
	var calls []ToolCall
	for i := range c.Turns {
		calls = append(calls, c.Turns[i].ToolCalls...)
	}
	return calls
}

// CallAt finds the call that a field is about, or returns nil if none was made. Turn is that of the field's score.
func (c *Conversation) CallAt(turn int, at *FieldCall) *ToolCall {
	turn = cmp.Or(at.Turn, turn)
	if at.Index == nil || turn < 1 || turn > len(c.Turns) {
		return nil
	}
	calls := c.Turns[turn-1].ToolCalls
	if *at.Index < 0 || *at.Index >= len(calls) {
		return nil
	}
	return &calls[*at.Index]
}

// Verdict is the status that a finished conversation has earned. Nothing measured is never a pass.
func (c *Conversation) Verdict() Status {
	status, measured := Passed, false
	onlyBans := c.missedItsPremise()
	for _, score := range c.AllScores() {
		if !score.Advisory && (!onlyBans || score.Ban || score.Status != Failed) {
			status = worse(status, score.Status)
			measured = measured || score.Measured()
		}
	}
	if !measured {
		return Errored
	}
	return status
}

// WithoutTraces returns a copy that lacks the bulky parts: exchanges and judges' traces.
func (c Conversation) WithoutTraces() Conversation {
	turns := make([]Turn, len(c.Turns))
	for i, turn := range c.Turns {
		turn.Exchanges = nil
		turn.Scores = withoutTraces(turn.Scores)
		turns[i] = turn
	}
	c.Turns, c.Scores = turns, withoutTraces(c.Scores)
	return c
}

func withoutTraces(scores []Score) []Score {
	lean := make([]Score, len(scores))
	for i, score := range scores {
		score.Trace = nil
		lean[i] = score
	}
	return lean
}
