package mapping

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

// Frames is the format of a socket's messages, beside transport.SSE and transport.NDJSON.
const Frames = "frames"

// Stream gathers one reply from events.
type Stream struct {
	reading
	format string
	show   func(piece string)
	// shown is the text passed on so far, all from the source at shownFrom.
	shown     strings.Builder
	shownFrom int
	readable  bool
}

// Stream begins a reply. Show gets each new piece of its text.
func (m *Mapping) Stream(format string, show func(piece string)) *Stream {
	return &Stream{reading: reading{Mapping: m, streamed: true}, format: format, show: show}
}

// HasText reports whether an event has held some of the reply's text.
func (s *Stream) HasText() bool { return s.shown.Len() > 0 }

// Text is the text so far, as it came.
func (s *Stream) Text() string { return s.shown.String() }

// Unshown is what else the events spell out piece by piece: thinking, and the arguments of calls.
func (s *Stream) Unshown() string {
	again := reading{Mapping: s.Mapping, events: s.events, streamed: true}
	again.pieces()
	texts := []string{again.reply.Reasoning}
	for _, call := range again.callsSoFar().ToolCalls {
		texts = append(texts, call.ArgumentsText())
	}
	return strings.Join(texts, "\n")
}

// Empty reports whether no event could be read at all.
func (s *Stream) Empty() bool { return !s.readable }

// CallsSoFar is the reply to give beside the error of a stream that failed.
func (s *Stream) CallsSoFar() eval.Reply { return s.callsSoFar() }

// Finish gives the reply. Done says that the stream's own end was seen.
func (s *Stream) Finish(done bool) (eval.Reply, error) {
	if missing := s.missingEnd(); missing != "" && !done {
		return s.callsSoFar(), transport.BrokenStream("the stream ended " + missing)
	}
	return s.finish()
}

func eventOf(message transport.Event) event {
	e := event{name: message.Name, text: string(message.Data)}
	e.data = JSONOf(e.text)
	e.kinds = []string{plainWord(e.name), plainWord(firstOf(e.data, "type").Str), plainWord(firstOf(e.data, "event").Str)}
	return e
}

// Add takes an event. It fails for one that reports an error.
func (s *Stream) Add(message transport.Event) error {
	e := eventOf(message)
	if failure := s.reported(&e, true); failure != nil {
		return failure
	}
	switch hasPath := s.hasReplyPath(); {
	case isBookkeeping(e.name) && (!hasPath || !e.data.Exists()):
	case !hasPath && s.format == transport.NDJSON && e.data.Type != gjson.String:
		failure := Failure("set response."+partReply+" to the path of the text in each line", "a line of the stream is not a JSON string")
		failure.Detail = e.text
		return failure
	case !hasPath && s.format == transport.NDJSON:
		e.text, s.readable = e.data.Str, true
	case hasPath && !e.data.Exists() && e.text != "" && s.mayHoldText(&e):
		return &transport.Failure{Cause: transport.CauseBrokenStream, Message: "an event is not JSON", Detail: e.text}
	default:
		s.readable = s.readable || !hasPath || e.data.Exists()
	}
	s.events = append(s.events, e)
	s.showText(&e)
	return nil
}

// AddLast takes the event that until picks. With no path an event is all text, but the mark of the end is not.
func (s *Stream) AddLast(message transport.Event) error {
	if s.parts[partReply] != nil && (!s.hasReplyPath() || JSONOf(string(message.Data)).Exists()) {
		return s.Add(message)
	}
	e := eventOf(message)
	if failure := s.reported(&e, true); failure != nil {
		return failure
	}
	s.readable = true
	return nil
}

// mayHoldText is false for a named event that every where passes over.
func (s *Stream) mayHoldText(e *event) bool {
	return e.name == "" || slices.ContainsFunc(s.parts[partReply], func(from source) bool { return from.where.Holds(e.name, e.data) })
}

func (s *Stream) showText(e *event) {
	for i, from := range s.replySources() {
		text, has, thinking := from.textIn(e)
		if !has || thinking || text == "" || s.HasText() && i != s.shownFrom {
			continue
		}
		if s.streamText == textCumulative || s.streamText == textLast {
			rest, extends := strings.CutPrefix(text, s.shown.String())
			if !extends {
				return
			}
			text = rest
		}
		s.shownFrom = i
		s.shown.WriteString(text)
		s.show(text)
		return
	}
}

func (e *event) kindHas(words ...string) bool {
	return slices.ContainsFunc(e.kinds, func(kind string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(kind, word) })
	})
}
