package protocol

import (
	"cmp"
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
)

// Conversation is a conversation with a bot, with what every framework's client does in it.
type Conversation struct {
	*bot.Conversation
	// paths is nil where the target has no response paths.
	paths *mapping.Mapping
	kept  []mapping.Named
}

// NewDraft begins a reply, whose text is shown as it arrives.
func (c *Conversation) NewDraft() *compose.Draft {
	c.kept = nil // of an earlier try
	return compose.New(c.Show)
}

// Ask sends a request of the protocol's own, without the target's body, and gives the JSON of its answer.
func (c *Conversation) Ask(ctx context.Context, request bot.Request, body any) (_ gjson.Result, err error) {
	request = request.WithoutBody()
	if body != nil {
		request, err = request.WithJSON(body)
		if err != nil {
			return gjson.Result{}, err
		}
	}
	response, err := c.Fetch(ctx, request)
	if err == nil && !response.JSON.Exists() {
		err = c.Unexpected("the answer is not JSON", response.Text)
	}
	return response.JSON, err
}

// Events gives each event of a stream, or an error if the response is not a stream of JSON. Done is as for bot.ReadEvents.
func (c *Conversation) Events(try *transport.Try, request *bot.Request, draft *compose.Draft, each func(name string, data gjson.Result) error) (done bool, err error) {
	defer c.NoteDraft(draft)
	seen := false
	done, err = c.ReadEvents(try, request, transport.SSE, func(event transport.Event, data gjson.Result) error {
		switch {
		case !data.Exists() && event.Name == "error":
			return Reported(string(event.Data))
		case !data.Exists() && (len(event.Data) == 0 || event.Name == "ping"):
			return nil
		case !data.Exists():
			return c.Unexpected("an event is not JSON", string(event.Data))
		}
		seen = true
		c.KeepForPaths(event.Name, data)
		err := each(event.Name, data)
		return cmp.Or(draft.Overflow(), err)
	})
	if !seen && !IsStream(try) && (err == nil || transport.Cause(err) == transport.CauseBrokenStream) {
		return false, c.Unexpected("the answer is not a stream of events", string(try.Received()))
	}
	if err == nil {
		err = draft.Unread()
	}
	return done, err
}

// NoteDraft has the thinking and the arguments of a stream searched for secrets, as its text is.
func (c *Conversation) NoteDraft(draft *compose.Draft) {
	for _, text := range draft.Unshown() {
		c.NoteUnshown(text)
	}
}

// IsStream reports whether a response calls itself a stream of events.
func IsStream(try *transport.Try) bool {
	return strings.HasPrefix(strings.ToLower(try.Response.Header.Get("Content-Type")), "text/event-stream")
}

// NoteUnknown counts an event that a protocol does not have. One with a name and no type is the server's own, for response paths to read.
func NoteUnknown(draft *compose.Draft, name, kind string) {
	if kind != "" || name == "" {
		draft.Unknown(cmp.Or(kind, "no type"))
	}
}
