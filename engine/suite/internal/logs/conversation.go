package logs

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// Conversation is a script whose turns have their recorded replies. Its id is empty if the log gives none.
type Conversation struct {
	eval.Script
	// Tools are those that the model was offered, where the log says so.
	Tools []eval.Tool
	// LeftOut is what the log had that the script has not.
	LeftOut []Omission

	order int
}

// Omission is something that was left out, with its place.
type Omission struct {
	eval.Position
	kind message.Omission
}

// What is left out of a log, beside what message leaves out of a transcript.
var (
	unansweredMessage = message.Omission{Noun: "user message", Detail: " with no reply"}
	emptyConversation = message.Omission{Noun: "conversation", Detail: " with no answered turn"}
	silentTrace       = message.Omission{Noun: "trace", Detail: " without the user's message"}
	lostHistory       = message.Omission{Noun: "earlier response", Detail: " that previous_response_id names and the log lacks"}
	lonelyAnswer      = message.Omission{Noun: "batch answer", Detail: " whose request is in none of the files; give the batch's input file too"}
)

// conversationsOf puts together the entries that have one id.
func (r *Reader) conversationsOf(entries []entry) []Conversation {
	slices.SortFunc(entries, func(a, b entry) int { return a.order - b.order })
	first := entries[0]
	if first.trace != "" {
		whole, firstTrace := fromTraces(entries)
		for i := range entries {
			first.id = cmp.Or(first.id, entries[i].id)
		}
		first.id = cmp.Or(first.id, firstTrace)
		return []Conversation{conversationOf(whole, &first)}
	}
	entries, all := withBatchAnswers(entries)
	if len(entries) == 0 {
		return all
	}
	first = entries[0]
	timed := r.putInOrder(entries)
	if first.isLinked() {
		first.id = entries[0].id
	}
	var whole transcript
	var before time.Time
	for i, e := range joinMessages(entries) {
		next := r.transcriptIn(&e)
		// Data sets number their records from the same start, so a record's own id alone does not make it a sequel.
		if i > 0 && e.ownID && !timed && !next.beginsWith(&whole) && !whole.beginsWith(&next) {
			all = append(all, conversationOf(whole, &first))
			whole, first = transcript{}, e
		}
		whole.extend(next, timed && e.time.After(before))
		before = e.time
	}
	return append(all, conversationOf(whole, &first))
}

func (r *Reader) transcriptIn(e *entry) transcript {
	t := transcriptOf(e.messages)
	t.tools = e.tools
	t.LeftOut = append(t.LeftOut, e.attached...)
	if e.previousID != "" {
		t.LeftOut = append(t.LeftOut, lostHistory)
	}
	for i := range t.Turns {
		if reply := &t.Turns[i].Reply; reply.Unseen == nil && !r.showsTools[e.at.File] && len(reply.ToolCalls) == 0 {
			reply.MarkUnseen(eval.ObserveToolCalls, "nothing in this log calls or lists a tool, so it may not record calls; give one of its records the tools that the model had")
		}
	}
	if e.cut != "" && len(t.Turns) > 0 {
		t.Turns[len(t.Turns)-1].Reply.MarkUnseen(eval.ObserveReply, e.cut)
	}
	return t
}

// withBatchAnswers gives each answer of a batch to the first request that has none. Lonely are those that are left over.
func withBatchAnswers(entries []entry) (requests []entry, lonely []Conversation) {
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.batchAnswer }) {
		return entries, nil
	}
	requests = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.batchAnswer })
	answered := 0
	for _, answer := range entries {
		switch {
		case !answer.batchAnswer:
		case answered == len(requests):
			lonely = append(lonely, Conversation{LeftOut: []Omission{{answer.at, lonelyAnswer}}, order: answer.order})
		default:
			request := &requests[answered]
			request.messages = append(request.messages, answer.messages...)
			request.cut = answer.cut
			answered++
		}
	}
	return requests, lonely
}

// putInOrder sorts a conversation's entries by their times, then their numbers, and reports whether all have a time.
func (r *Reader) putInOrder(entries []entry) (timed bool) {
	untimed := slices.IndexFunc(entries, func(e entry) bool { return e.time.IsZero() })
	timed = untimed < 0
	byTime := func(a, b entry) int { return a.time.Compare(b.time) }
	// In a log that has the newest first, messages of the same second are reversed too.
	newestFirst := !slices.IsSortedFunc(entries, byTime) && slices.IsSortedFunc(entries, func(a, b entry) int { return byTime(b, a) })
	if oldest := entries[len(entries)-1].messages; timed && newestFirst && len(oldest) > 0 && oldest[0].Role != eval.RoleAssistant {
		slices.Reverse(entries)
	}
	numbered := (!entries[0].ownID || entries[0].isLinked()) && !slices.ContainsFunc(entries, func(e entry) bool { return e.number.Type != gjson.Number })
	if numbered {
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.number.Num, b.number.Num) })
	}
	withTime := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.time.IsZero() })
	switch {
	case timed:
		slices.SortStableFunc(entries, byTime)
	case numbered || len(withTime) == 0:
	case !slices.IsSortedFunc(withTime, byTime):
		r.Fail(entries[untimed].at, "this record has no time, and the others of its conversation are out of order; give it one, or number them under turn")
	case !r.warnedOfOrder:
		r.warnedOfOrder = true
		r.Warn(entries[untimed].at, "this record has no time, though others of its conversation have; such conversations stay in the files' order")
	}
	return timed
}

// joinMessages adds to the entry before it each that cannot stand alone: a single message, the rest of a turn,
// or a request whose history the provider kept.
func joinMessages(entries []entry) (joined []entry) {
	for _, e := range entries {
		if len(joined) == 0 || !e.single && !e.sequel && (e.ownID || !goesOn(e.messages)) {
			joined = append(joined, e)
			continue
		}
		last := &joined[len(joined)-1]
		// Such a request gives its instructions again.
		if e.sequel && len(e.messages) > 0 && len(last.messages) > 0 && e.messages[0].Role == eval.RoleSystem && e.messages[0].Text() == last.messages[0].Text() {
			e.messages = e.messages[1:]
		}
		last.messages = append(last.messages, e.messages...)
		last.tools = append(last.tools, e.tools...)
		last.cut = e.cut
	}
	return joined
}

func goesOn(messages []message.Message) bool {
	return !slices.ContainsFunc(messages, func(m message.Message) bool { return m.Role == eval.RoleUser }) || len(messages[0].Results()) > 0
}

func conversationOf(t transcript, first *entry) Conversation {
	c := Conversation{Script: eval.Script{ID: first.id, Messages: t.Opening, Source: eval.Source{Position: first.at}}, order: first.order}
	leave := func(kinds ...message.Omission) {
		for _, kind := range kinds {
			c.LeftOut = append(c.LeftOut, Omission{first.at, kind})
		}
	}
	leave(t.LeftOut...)
	for _, turn := range t.Turns {
		leave(turn.LeftOut...)
		if !turn.Answered {
			leave(unansweredMessage)
			continue
		}
		reply := turn.Reply
		if why, unreadable := reply.Unseen[eval.ObserveReply]; unreadable {
			leave(message.Omission{Noun: "turn", Detail: " that the log does not hold whole (" + why + ")"})
		}
		if len(reply.ToolCalls) == 0 {
			reply.Steps = nil
		}
		c.Interactions = append(c.Interactions, eval.Interaction{UserMessage: turn.User, Recorded: &reply})
	}
	if len(c.Interactions) == 0 && (first.trace == "" || len(t.Turns) > 0) {
		c.LeftOut = []Omission{{first.at, emptyConversation}}
	}
	for _, tool := range t.tools {
		if !slices.ContainsFunc(c.Tools, func(known eval.Tool) bool { return known.Name == tool.Name }) {
			c.Tools = append(c.Tools, tool)
		}
	}
	if len(c.Interactions) > 0 {
		for _, tool := range c.Tools {
			c.Interactions[0].Recorded.Offer(tool.Name, tool.Parameters)
		}
	}
	return c
}

// DropUnreadable drops the turns from the first that the log does not hold whole, as no script can be made of those.
// It counts the turns after that one.
func (c *Conversation) DropUnreadable() (following int) {
	cut := slices.IndexFunc(c.Interactions, func(turn eval.Interaction) bool { return turn.Recorded.Unseen[eval.ObserveReply] != "" })
	if cut >= 0 {
		following = len(c.Interactions) - cut - 1
		c.Interactions = c.Interactions[:cut]
	}
	return following
}
