package mapping

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// The values of stream_text.
const (
	textPieces     = "pieces"
	textCumulative = "cumulative"
	textLast       = "last"
)

// piece is some of a reply's text, and the place of its event.
type piece struct {
	text  string
	event int
}

func textOfPieces(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.text)
	}
	return text.String()
}

// replySources has one source with no path where the whole text of each event is the reply.
func (m *Mapping) replySources() []source {
	if m.parts[partReply] == nil {
		return []source{{}}
	}
	return m.parts[partReply]
}

func (m *Mapping) hasReplyPath() bool { return m.replySources()[0].path != nil }

// textIn gives the text that an event has at a source. Unless a where picks them, events about tools hold none, and thinking is told apart.
func (s source) textIn(e *event) (text string, has, thinking bool) {
	switch {
	case !s.where.Holds(e.name, e.data):
	case s.path == nil:
		text, has = e.text, len(s.where) > 0 || !isBookkeeping(e.name)
	default:
		text, has = s.path.Text(e.data)
	}
	if len(s.where) > 0 || !has {
		return text, has, false
	}
	thinking = e.kindHas("reasoning", "thinking", "thought") || e.kinds != nil && firstOf(e.data, "thought").Type == gjson.True
	return text, !e.kindHas("tool", "functioncall"), thinking
}

// pieces gives the texts at the first source that has any, and keeps their thinking apart. HasText tells an empty reply from none.
func (d *reading) pieces() (pieces []piece, hasText bool) {
	for _, s := range d.replySources() {
		var thoughts []piece
		for i := range d.events {
			switch text, has, thinking := s.textIn(&d.events[i]); {
			case has && thinking:
				thoughts = append(thoughts, piece{text, i})
			case has && text != "":
				pieces = append(pieces, piece{text, i})
				hasText = true
			case has:
				hasText = true
			}
		}
		if d.streamText == textCumulative {
			thoughts = newParts(thoughts)
		}
		if d.reply.Reasoning == "" {
			d.reply.Reasoning = textOfPieces(thoughts)
		}
		if len(pieces) > 0 {
			break
		}
	}
	return pieces, hasText
}

// joinAs turns the texts of events into pieces that add up to the reply.
func joinAs(mode string, pieces []piece) ([]piece, error) {
	const hint = "set stream_text: %s, or stream_text: pieces if the bot does say this"
	switch {
	case len(pieces) < 2, mode == textPieces:
	case mode == textLast:
		return pieces[len(pieces)-1:], nil
	case mode == textCumulative:
		return newParts(pieces), nil
	case eachHoldsTheEarlier(pieces):
		return nil, Failure(strings.Replace(hint, "%s", textCumulative, 1), "each event of the stream repeats the text so far")
	case lastRepeatsAll(pieces):
		return nil, Failure(strings.Replace(hint, "%s", textLast, 1), "the last event of the stream repeats the whole text")
	}
	return pieces, nil
}

// newParts keeps of each text what it adds. One that starts afresh is a further message, and one that changes only the end is a correction.
func newParts(texts []piece) (pieces []piece) {
	// whole is every message so far, without what parts them. The latest begins at pieces[start], and at whole[offset].
	var whole []byte
	start, offset := 0, 0
	for _, t := range texts {
		text, latest := []byte(t.text), whole[offset:]
		switch {
		case bytes.HasPrefix(text, whole):
			if start > 0 {
				pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.event < 0 })
			}
			pieces = append(pieces, piece{t.text[len(whole):], t.event})
			start, offset = 0, 0
		case bytes.HasPrefix(text, latest):
			pieces = append(pieces, piece{t.text[len(latest):], t.event})
		case len(latest) > 8 && bytes.HasPrefix(text, latest[:len(latest)-4]):
			pieces = append(pieces[:start], t)
		default:
			pieces = append(pieces, piece{paragraph, -1}, t)
			start, offset = len(pieces)-1, len(whole)
		}
		whole = append(whole[:offset], text...)
	}
	return pieces
}

const paragraph = "\n\n"

// eachHoldsTheEarlier leaves alone short pieces that do so by chance, such as "1" and "10", or "ha" and "ha".
func eachHoldsTheEarlier(pieces []piece) bool {
	for i := 1; i < len(pieces); i++ {
		if !strings.HasPrefix(pieces[i].text, pieces[i-1].text) {
			return false
		}
	}
	first, last := strings.TrimSpace(pieces[0].text), strings.TrimSpace(pieces[len(pieces)-1].text)
	return first != "" && strings.ReplaceAll(last, first, "") != "" && (len(pieces) > 2 || utf8.RuneCountInString(first) > 1 && len(last) > 4)
}

func lastRepeatsAll(pieces []piece) bool {
	earlier, last := strings.TrimSpace(textOfPieces(pieces[:len(pieces)-1])), strings.TrimSpace(pieces[len(pieces)-1].text)
	return earlier == last && len(last) > 3 && strings.ReplaceAll(last, last[:2], "") != ""
}

// isBookkeeping reports whether an event's name says that it holds no text of the reply.
func isBookkeeping(name string) bool {
	switch name {
	case "ping", "heartbeat", "keepalive", "keep-alive", "start", "end", "done", "close", "metadata":
		return true
	}
	return false
}
