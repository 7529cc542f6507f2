package transport

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"audition/internal/files"
)

// The formats of a stream.
const (
	SSE    = "sse"
	NDJSON = "ndjson"
)

// doneMarker ends the streams of OpenAI, and of the many that imitate it.
const doneMarker = "[DONE]"

// Event is one message of a stream. Only SSE gives names.
type Event struct {
	Name string
	Data []byte
}

// Events reads a stream.
type Events struct {
	// Done means that the stream ended with [DONE].
	Done bool
	// NamesCount passes on an event that has only a name, which SSE's rules would drop. LangServe ends with one.
	NamesCount bool

	format string
	lines  *bufio.Scanner
	// searched is how much of the next line is known to hold no line break.
	searched int
	afterCR  bool
	// unfinished is what followed the last line break.
	unfinished []byte
}

// NewEvents reads SSE or NDJSON.
func NewEvents(body io.Reader, format string) *Events {
	e := &Events{format: format, lines: bufio.NewScanner(files.Text(body))}
	e.lines.Buffer(nil, 2*MaxResponse)
	e.lines.Split(e.splitLine)
	return e
}

// splitLine ends a line at LF, CR or CRLF, without waiting for the byte after a CR.
func (e *Events) splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if e.afterCR && bytes.HasPrefix(data, []byte("\n")) {
		start = 1
	}
	from := max(start, e.searched)
	i := bytes.IndexAny(data[from:], "\r\n")
	if i < 0 {
		e.searched = len(data)
		if atEOF {
			e.unfinished = data[start:]
		}
		return 0, nil, nil
	}
	end := from + i
	e.searched, e.afterCR = 0, data[end] == '\r'
	return end + 1, data[start:end], nil
}

// Next returns the next event, or io.EOF at a clean end.
func (e *Events) Next() (event Event, err error) {
	switch {
	case e.Done:
		return Event{}, io.EOF
	case e.format == NDJSON:
		event, err = e.nextLine()
	default:
		event, err = e.nextMessage()
	}
	if isDone(event.Data) {
		e.Done = true
		return Event{}, io.EOF
	}
	if err == nil {
		event.Data, err = WithinDepth(event.Data)
	}
	return event, err
}

func isDone(data []byte) bool { return string(bytes.TrimSpace(data)) == doneMarker }

func (e *Events) nextLine() (Event, error) {
	for e.unfinished == nil && e.lines.Scan() {
		if line := bytes.TrimSpace(e.lines.Bytes()); len(line) > 0 {
			return Event{Data: bytes.Clone(line)}, nil
		}
	}
	last := bytes.TrimSpace(e.unfinished)
	e.unfinished = []byte{}
	if e.lines.Err() == nil && (json.Valid(last) || isDone(last)) {
		return Event{Data: last}, nil
	}
	return Event{}, e.ending(len(last) > 0)
}

func (e *Events) nextMessage() (Event, error) {
	var event Event
	for e.lines.Scan() {
		if line := e.lines.Bytes(); len(line) > 0 {
			event.addField(line)
			continue
		}
		if event.Data != nil || e.NamesCount && event.Name != "" {
			return event, nil
		}
		event = Event{}
	}
	// Servers often end [DONE] with one line break or none.
	event.addField(e.unfinished)
	if isDone(event.Data) {
		return event, nil
	}
	return Event{}, e.ending(event.Data != nil || event.Name != "" || len(e.unfinished) > 0)
}

func (event *Event) addField(line []byte) {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "event":
		event.Name = string(value)
	case "data":
		if event.Data == nil {
			event.Data = make([]byte, 0, len(value))
		} else {
			event.Data = append(event.Data, '\n')
		}
		event.Data = append(event.Data, value...)
	}
}

func (e *Events) ending(midEvent bool) error {
	err := e.lines.Err()
	if failure, ok := errors.AsType[*Failure](err); ok && (failure.Cause == CauseTimeout || failure.Cause == CauseTooLarge) {
		return failure
	}
	switch {
	case err != nil:
		return BrokenStream("the stream broke off")
	case midEvent:
		return BrokenStream("the stream ended in the middle of an event")
	}
	return io.EOF
}

// BrokenStream is the failure of a stream that did not reach its end.
func BrokenStream(message string) *Failure {
	return &Failure{Cause: CauseBrokenStream, Message: message, Outlook: Transient}
}
