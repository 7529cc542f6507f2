package llm

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"audition/engine/internal/transport"
)

// The ways of asking for JSON, from the strongest.
const (
	bySchema = iota
	anyJSON
	noFormat
)

// dialect is which of Audition's own fields a server accepts. It never changes once made.
type dialect struct {
	noTemperature, noStreamOptions bool
	format                         int
	limitField                     string
	limitRenamed, noLimit          bool
	notes                          []string
}

// adapt returns the dialect to try after a refusal that names a field which we added, or else nil.
func (c *Client) adapt(d *dialect, request *Request, err error) *dialect {
	refusal, failed := errors.AsType[*transport.Failure](err)
	if !failed || refusal.StopsRun || (refusal.Status != http.StatusBadRequest && refusal.Status != http.StatusUnprocessableEntity) {
		return nil
	}
	next, note := *d, ""
	switch text := refusal.Detail; {
	case c.addsTemperature(request, d) && mentions(text, fieldTemperature):
		next.noTemperature, note = true, "temperature was refused, so it is left out"
	case c.addsStreamOptions(request, d) && mentions(text, fieldStreamOptions, "include_usage"):
		next.noStreamOptions, note = true, "stream_options was refused, so it is left out"
	case c.addsFormat(request, d) && mentions(text, fieldResponseFormat, "response format", fieldOutputConfig, "output format", "schema", "json_object", "grammar"):
		note = c.weakenFormat(&next)
	case c.limit(request, d) != nil && mentions(text, d.limitField) && !mentions(text, "context length", "context window"):
		note = c.moveLimit(&next, text)
	}
	if note == "" {
		return nil
	}
	next.notes = append(slices.Clip(d.notes), note)
	return &next
}

func (c *Client) weakenFormat(d *dialect) (note string) {
	switch {
	case c.model.Provider == providerAnthropic:
		d.format = noFormat
		return "output_config was refused, so it is left out"
	case d.format == bySchema:
		d.format = anyJSON
		return "response_format with a schema was refused, so any JSON is asked for"
	}
	d.format = noFormat
	return "response_format was refused, so it is left out"
}

// moveLimit tries the cap's other name, and then no cap. A user's cap moves only where the server says so, and is never dropped.
func (c *Client) moveLimit(d *dialect, refusal string) (note string) {
	refused, other := d.limitField, fieldMaxTokens
	if refused == fieldMaxTokens {
		other = fieldMaxCompletionTokens
	}
	isUsers := c.parameters.limit != nil
	switch {
	case c.model.Provider == providerAnthropic:
		return ""
	case !d.limitRenamed && (!isUsers || mentions(refusal, other)):
		d.limitField, d.limitRenamed = other, true
		return refused + " was refused, so " + other + " is sent"
	case isUsers:
		return ""
	}
	d.noLimit = true
	return refused + " was refused, so it is left out"
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
