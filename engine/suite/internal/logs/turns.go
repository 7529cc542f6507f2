package logs

import (
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// This file joins the records of a conversation, which may each repeat its history.

// transcript is a conversation, or the stretch of it that one record holds.
type transcript struct {
	message.Transcript
	tools []eval.Tool
	// repeatsHistory means that a record had several turns, so that the log is not one of a turn a record.
	repeatsHistory bool
}

func transcriptOf(messages []message.Message) transcript {
	return transcript{Transcript: message.TranscriptOf(messages)}
}

// goesOnFrom reports whether a turn is the earlier one, or that one at a later stage.
func goesOnFrom(t, earlier *message.Turn) bool {
	calls := earlier.Reply.ToolCalls
	sameCall := func(a, b eval.ToolCall) bool { return a.ID == b.ID && a.Name == b.Name }
	sameText := t.Reply.Text == earlier.Reply.Text || isOpen(earlier) && strings.HasPrefix(t.Reply.Text, earlier.Reply.Text)
	sameCalls := len(t.Reply.ToolCalls) >= len(calls) && slices.EqualFunc(t.Reply.ToolCalls[:len(calls)], calls, sameCall)
	return t.User == earlier.User && sameText && sameCalls
}

func (t *transcript) hasGreeting() bool {
	return slices.ContainsFunc(t.Opening, func(m eval.Message) bool { return m.Role == eval.RoleAssistant })
}

func isOpen(t *message.Turn) bool { return !t.Answered || message.EndsInCall(&t.Reply) }

func (t *transcript) beginsWith(earlier *transcript) bool {
	return len(earlier.Turns) <= len(t.Turns) &&
		slices.EqualFunc(t.Turns[:len(earlier.Turns)], earlier.Turns, func(a, b message.Turn) bool { return goesOnFrom(&a, &b) })
}

// extend adds the next record of a conversation. A log of requests repeats the history, or the end of it, in each.
// Later means that the record has a later time, so that a turn which it says again did happen again.
func (t *transcript) extend(next transcript, later bool) {
	// A record of the agent's greeting stands, unless the next one repeats it.
	if len(t.Turns) == 0 && (next.hasGreeting() || !t.hasGreeting()) {
		t.Opening, t.LeftOut = next.Opening, next.LeftOut
	}
	t.tools = append(t.tools, next.tools...)
	if !later && len(next.Turns) < len(t.Turns) && t.beginsWith(&next) && (len(next.Turns) > 1 || t.repeatsHistory) {
		return // an earlier request, logged late
	}
	t.repeatsHistory = t.repeatsHistory || len(next.Turns) > 1
	repeated := t.overlap(next.Turns)
	if known := t.recall(next.Turns[:max(len(next.Turns)-1, 0)]); known > repeated {
		next.Turns = next.Turns[known:]
		repeated = t.overlap(next.Turns)
	}
	if repeated > 0 && repeated == len(next.Turns) {
		last, again := &t.Turns[len(t.Turns)-1], &next.Turns[repeated-1]
		if !goesOnFrom(again, last) || (later || !t.repeatsHistory) && repeated == 1 && !isOpen(last) {
			t.Turns = append(t.Turns, *again) // asked once more
			return
		}
	}
	first := len(t.Turns) - repeated
	for i, again := range next.Turns {
		if i >= repeated {
			t.Turns = append(t.Turns, again)
		} else if known := &t.Turns[first+i]; isOpen(known) && goesOnFrom(&again, known) {
			*known = again
		}
	}
}

// overlap is how many of the last turns the next record begins with.
func (t *transcript) overlap(next []message.Turn) int {
	sameUser := func(a, b message.Turn) bool { return a.User == b.User }
	repeated := min(len(t.Turns), len(next))
	for !slices.EqualFunc(t.Turns[len(t.Turns)-repeated:], next[:repeated], sameUser) {
		repeated--
	}
	return repeated
}

// recall is how many of a history's first turns are known, and completes those that were open. A history skips
// the turns that were retried or edited, and has a message without the passages that it was first sent with.
func (t *transcript) recall(history []message.Turn) (count int) {
	for i := 0; i < len(t.Turns) && count < len(history); i++ {
		known, again := &t.Turns[i], &history[count]
		// A history may keep only the last text of a reply.
		sameReply := strings.HasSuffix(known.Reply.Text, again.Reply.Text) && again.Reply.Text != ""
		switch {
		case !strings.Contains(known.User, again.User):
			continue
		case !known.Answered && i == len(t.Turns)-1, isOpen(known) && known.Answered && goesOnFrom(again, known):
			*known = *again
		case !sameReply && !goesOnFrom(again, known) || !known.Answered:
			continue
		}
		count++
	}
	return count
}
