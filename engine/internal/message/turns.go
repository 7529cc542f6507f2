package message

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/plain"
)

// Transcript is messages as the turns of a conversation.
type Transcript struct {
	// Opening is what stands before the first turn: the system prompt, and any greeting.
	Opening []eval.Message
	Turns   []Turn
	// LeftOut is what belongs to no turn and is not kept.
	LeftOut []Omission
}

// Turn is what a user said, and all that the assistant said and did before the user spoke again.
type Turn struct {
	User string
	// Reply has its tool calls marked unseen where something that was not read may be one.
	Reply eval.Reply
	// Answered means that the assistant has a message.
	Answered bool
	LeftOut  []Omission

	// answers are the calls that delivered the reply, whose results mean nothing.
	answers []eval.ToolCall
}

// Omission is a kind of thing that a transcript does not keep, in words that can be counted.
type Omission struct{ Noun, Detail string }

// What is left out, beside attachments and unknown parts.
var (
	LateSystemMessage = Omission{"system message", " after the first turn"}
	StrayResult       = Omission{"tool result", " with no logged call"}
)

// OmissionOf names a part that was not read.
func OmissionOf(kind string) Omission {
	switch name := medium(kind); {
	case kind == UnreadMessage:
		return Omission{"message", " in an unknown form"}
	case name == "":
		return Omission{"part", " of the type " + plain.Excerpt(kind, 40)}
	case name == "audio":
		return Omission{Noun: "audio clip"}
	default:
		return Omission{Noun: name}
	}
}

// TranscriptOf splits messages into turns. Messages that a user sent in a row are one turn's.
func TranscriptOf(messages []Message) Transcript {
	var t Transcript
	// A greeting is read as the reply of a turn that has no user.
	var greeting Turn
	current := &greeting
	for _, m := range messages {
		switch {
		case m.Role == eval.RoleSystem && len(t.Turns) > 0:
			current.LeftOut = append(current.LeftOut, LateSystemMessage)
		case m.Role == eval.RoleSystem:
			if text := m.Text(); text != "" {
				t.Opening = append(t.Opening, eval.Message{Role: m.Role, Content: text})
			}
		case m.Role != eval.RoleUser:
			current.Add(m)
		default:
			said, spoke := current.takeResults(m)
			if !spoke {
				continue
			}
			if current == &greeting || current.Answered {
				t.Turns = append(t.Turns, Turn{})
				current = &t.Turns[len(t.Turns)-1]
			}
			current.addUserMessage(said)
		}
	}
	t.LeftOut = greeting.LeftOut
	if greeting.Answered {
		t.Opening = append(t.Opening, greeting.Reply.Message())
	}
	if why, unseen := greeting.Reply.Unseen[eval.ObserveToolCalls]; unseen && len(t.Turns) > 0 {
		t.Turns[0].Reply.MarkUnseen(eval.ObserveToolCalls, why)
	}
	return t
}

// History is the opening and the first so many turns, as a script's opening messages.
func (t *Transcript) History(turns int) []eval.Message {
	history := slices.Clone(t.Opening)
	for i := range t.Turns[:turns] {
		turn := &t.Turns[i]
		history = append(history, eval.Message{Role: eval.RoleUser, Content: turn.User})
		if turn.Answered {
			history = append(history, turn.Reply.Message())
		}
	}
	return history
}

// takeResults takes the results that Anthropic and Gemini put into a user's message, and gives what the user said, if anything.
func (t *Turn) takeResults(m Message) (said Message, spoke bool) {
	for _, part := range m.Parts {
		if part.Result != nil || part.MayBeCall() {
			t.Add(Message{Parts: []Part{part}})
		} else {
			said.Parts = append(said.Parts, part)
		}
	}
	if said.Text() == "" && len(said.Parts) < len(m.Parts) {
		t.Add(said)
		return said, false
	}
	return said, true
}

func (t *Turn) addUserMessage(m Message) {
	text := m.Text()
	for _, part := range m.Parts {
		if part.Unread != "" {
			omission := OmissionOf(part.Unread)
			t.LeftOut = append(t.LeftOut, omission)
			text = cmp.Or(text, "["+omission.Noun+omission.Detail+"]")
		}
	}
	if t.User != "" && text != "" {
		t.User += "\n\n"
	}
	t.User += text
}

// Add takes a message of the assistant or of a tool into the reply.
func (t *Turn) Add(m Message) {
	t.Answered = t.Answered || m.Role == eval.RoleAssistant
	parallel := false
	for _, part := range m.Parts {
		switch {
		case part.Call != nil:
			t.addCall(part, parallel)
			parallel = true
		case part.Result != nil:
			t.addResult(part.Result)
			parallel = false
		case part.Unread != "":
			t.LeftOut = append(t.LeftOut, OmissionOf(part.Unread))
			if part.MayBeCall() {
				t.Reply.MarkUnseen(eval.ObserveToolCalls, "a part of the type "+part.Unread+" may be a call, and was not read")
			}
		case strings.TrimSpace(part.Text) != "":
			t.Reply.AddText(part.Text)
			if HasCallInText(part.Text) {
				t.Reply.MarkUnseen(eval.ObserveToolCalls, "a tool call stands in the reply's text")
			}
			parallel = false
		}
	}
}

func (t *Turn) addCall(part Part, parallel bool) {
	if text, isAnswer := FinalAnswer(part.Call); isAnswer {
		t.answers = append(t.answers, *part.Call)
		t.Reply.AddText(text)
		return
	}
	if part.Approved {
		asked := slices.IndexFunc(t.Reply.ToolCalls, func(call eval.ToolCall) bool { return call.ID == part.Call.ID })
		if asked >= 0 {
			t.Reply.ToolCalls[asked] = *part.Call
			return
		}
	}
	t.Reply.AddCall(*part.Call, parallel)
}

func (t *Turn) addResult(result *Result) {
	if result.ForAll && t.answerAll(result) || result.Answer(t.Reply.ToolCalls) || result.Answer(t.answers) {
		return
	}
	t.LeftOut = append(t.LeftOut, StrayResult)
	t.Reply.MarkUnseen(eval.ObserveToolCalls, "the log has a tool's result, but not its call")
}

// answerAll takes ShareGPT's one observation for several calls, if it is a list with an item for each.
func (t *Turn) answerAll(result *Result) bool {
	open := 0
	for i := range t.Reply.ToolCalls {
		if !t.Reply.ToolCalls[i].Answered() {
			open++
		}
	}
	items := gjson.ParseBytes(result.Value).Array()
	if open < 2 || len(items) != open {
		return false
	}
	for _, item := range items {
		one := ReadResult(item)
		one.Answer(t.Reply.ToolCalls)
	}
	return true
}

// EndsInCall reports whether the last thing in a reply is a call, so that its text may be still to come.
func EndsInCall(reply *eval.Reply) bool {
	steps := reply.AllSteps()
	return len(steps) > 0 && steps[len(steps)-1].Type == eval.StepTool
}
