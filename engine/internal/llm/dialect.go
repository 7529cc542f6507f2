package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/chat"
	"audition/engine/internal/llm/responses"
	"audition/engine/internal/transport"
)

// dialect is the form of request that a server accepts: an API, and which of
// Audition's own fields go into it. It never changes once made.
type dialect struct {
	api        *api.API
	parameters parameters
	// The headers are shared by all requests, which never change them.
	sentHeader, shownHeader http.Header

	// extras and formats are those that were not refused.
	extras                        []api.Extra
	formats                       []func(json.RawMessage) []byte
	limitField                    string
	limitRenamed, noLimit         bool
	noSystemRole, objectArguments bool
	notes                         []string
}

func (c *Client) newDialect(modelAPI *api.API) (*dialect, error) {
	p, err := c.parametersFor(modelAPI)
	d := &dialect{api: modelAPI, parameters: p, limitField: cmp.Or(modelAPI.LimitField, p.limitField, c.defaultLimitField())}
	d.sentHeader, d.shownHeader = c.headersFor(modelAPI)
	for _, extra := range append([]api.Extra{temperatureZero}, modelAPI.Extras...) {
		if !p.has(extra.Path) && !slices.Contains(c.provider.needless, extra.Path) {
			d.extras = append(d.extras, extra)
		}
	}
	if !p.has(modelAPI.FormatField) && !p.has(chat.API.FormatField) {
		d.formats = modelAPI.Formats
	}
	return d, err
}

func (c *Client) defaultLimitField() string {
	if c.model.BaseURL != "" && c.model.Provider == providerOpenAI {
		return fieldMaxTokens // compatible servers may ignore the newer name without a word
	}
	return c.provider.limitField
}

// adapt returns the dialect to try after a refusal of something that we chose, or else nil.
func (c *Client) adapt(d *dialect, request *Request, err error) *dialect {
	refusal, failed := errors.AsType[*transport.Failure](err)
	if !failed || refusal.StopsRun {
		return nil
	}
	next, note := *d, ""
	switch text := refusal.Detail + " " + refusal.Reported.Get("param").Str; {
	case c.model.API == "" && d.api == chat.API && pointsToResponses(refusal):
		if other, err := c.newDialect(responses.API); err == nil {
			next, note = *other, "Chat Completions was refused, so the Responses API is used"
		}
	case refusal.Status == http.StatusInternalServerError && refusal.Outlook == transport.Final:
		note = next.changeHistory(request, text)
	case refusal.Status == http.StatusBadRequest, refusal.Status == http.StatusUnprocessableEntity:
		note = next.changeFields(request, c.promptOf(request, d), text)
		if note == "" {
			note = next.changeHistory(request, text)
		}
	}
	if note == "" {
		return nil
	}
	next.notes = append(slices.Clip(d.notes), note)
	return &next
}

func pointsToResponses(refusal *transport.Failure) bool {
	return (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusNotFound) &&
		mentions(refusal.Detail, "v1/responses", "responses api", "/responses endpoint", "not supported in the v1/chat/completions")
}

func (d *dialect) changeFields(request *Request, prompt *api.Prompt, refusal string) (note string) {
	for i, extra := range d.extras {
		if extra.Wanted(prompt) && (mentions(refusal, extra.Path) || mentions(refusal, extra.Words...)) {
			d.extras = slices.Delete(slices.Clone(d.extras), i, i+1)
			return extra.Path + " was refused, so it is left out"
		}
	}
	switch field := d.api.FormatField; {
	case d.addsFormat(request) && mentions(refusal, field, "response_format", "response format", "output_config", "output format", "schema", "json_object", "grammar"):
		d.formats = d.formats[1:]
		if len(d.formats) > 0 {
			return field + " with a schema was refused, so any JSON is asked for"
		}
		return field + " was refused, so it is left out"
	case d.limit(request) != nil && mentions(refusal, d.limitField) && !mentions(refusal, "context length", "context window"):
		return d.moveLimit(refusal)
	}
	return ""
}

// moveLimit tries the limit's other name, and then no limit. A user's limit moves only where the server says so, and is never dropped.
func (d *dialect) moveLimit(refusal string) (note string) {
	refused, other := d.limitField, fieldMaxTokens
	if refused == fieldMaxTokens {
		other = fieldMaxCompletionTokens
	}
	isUsers := d.parameters.limit != nil
	switch {
	case d.api.LimitField == "" && !d.limitRenamed && (!isUsers || mentions(refusal, other)):
		d.limitField, d.limitRenamed = other, true
		return refused + " was refused, so " + other + " is sent"
	case isUsers || d.api.DefaultLimit > 0:
		return ""
	}
	d.noLimit = true
	return refused + " was refused, so it is left out"
}

func (d *dialect) changeHistory(request *Request, refusal string) (note string) {
	switch {
	case !d.noSystemRole && refusesSystemRole(refusal) && slices.ContainsFunc(request.Messages, isSystem):
		d.noSystemRole = true
		return "the system role was refused, so its text opens the user's message"
	case !d.objectArguments && slices.ContainsFunc(request.Messages, hasMalformedCall):
		d.objectArguments = true
		return "a history with malformed arguments was refused, so they are wrapped in an object"
	}
	return ""
}

func refusesSystemRole(refusal string) bool {
	return mentions(refusal, "roles must alternate", "developer instruction", "only user and assistant roles") ||
		mentions(refusal, "system") && mentions(refusal, "role", "system message", "system prompt", "system instruction") &&
			mentions(refusal, "support", "allow", "invalid", "unknown", "unexpected", "not enabled", "must be one of")
}

func isSystem(m eval.Message) bool { return m.Role == eval.RoleSystem }

func hasMalformedCall(m eval.Message) bool {
	return slices.ContainsFunc(m.Reply().ToolCalls, func(call eval.ToolCall) bool { return !api.HasObjectArguments(call) })
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
