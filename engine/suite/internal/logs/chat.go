package logs

import (
	"cmp"
	"errors"
	"maps"
	"reflect"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
	"audition/engine/suite/internal/read"
)

// This file reads a record that holds messages, or a request with its response.

// requestOf is the part of a record that has the messages.
func requestOf(o message.Fields) message.Fields {
	if message.IsList(message.Unquoted(o.Get(messageKeys...))) {
		return o
	}
	request := message.FieldsOf(message.Unquoted(o.Get("request", "body", "input")))
	if request.Has("messages") || o.Has("request", "body") && request.Has("input", "contents") {
		return request
	}
	return o
}

func hasMessages(o message.Fields) bool {
	request := requestOf(o)
	// An input alone is a row's, unless it stands in a request or beside a whole response.
	isRequest := o.Has("request", "body") && !request.Has("request", "body") || isWholeResponse(o.Object("response"))
	return message.IsList(message.Unquoted(request.Get(messageKeys...))) || isRequest && request.Has("input", "contents")
}

func isWholeResponse(response message.Fields) bool {
	return response.Text("object") == "response" || response.Has("id") && response["output"].IsArray()
}

func chatEntries(o message.Fields, raw string) (_ []entry, err error) {
	request := requestOf(o)
	e := entry{raw: raw, number: o.Get("turn", "turn_index", "turn_number", "sequence", "seq")}
	e.number.Raw, e.number.Str = "", "" // They would hold on to the whole record.
	e.id = cmp.Or(o.Text(conversationKeys...), o.Object("metadata").Text(conversationKeys...), request.Object("metadata").Text(conversationKeys...))
	written := o.Get(timeKeys...)
	if list := message.Unquoted(request.Get(messageKeys...)); !written.Exists() && e.id != "" && list.IsArray() {
		written = message.FieldsOf(list.Get("@reverse.0")).Get(timeKeys...)
	}
	e.time, e.badTime = read.Time(cmp.Or(written.Get("$date").String(), written.String())) // MongoDB's exports wrap a time.
	e.single = o.IsMessage() && !hasMessages(o) && !o.Has(messageKeys...)
	if e.single {
		m, err := o.Message()
		if err != nil {
			return nil, errors.New("this message " + err.Error())
		}
		e.messages = []message.Message{m}
		return []entry{e}, nil
	}
	given, err := request.Request()
	if err != nil && !errors.Is(err, message.ErrNoMessages) {
		return nil, err
	}
	e.messages, e.tools, e.previousID = given.Messages, given.Tools, given.PreviousID
	// Responses also keeps the history of a conversation that the request names.
	stored := ""
	if request.Has("input") {
		stored = cmp.Or(request["conversation"].Str, request.Object("conversation").Text("id"))
	}
	e.id, e.sequel = cmp.Or(e.id, stored), stored != "" || e.previousID != ""
	if e.id == "" {
		e.id, e.ownID = o.Text("custom_id", "id"), true
	}
	for _, medium := range []string{"image", "video", "audio"} {
		for range o.Get(medium+"s", medium).Array() {
			e.attached = append(e.attached, message.OmissionOf(medium))
		}
	}
	e.addResponse(o, request.Has("input"))
	return []entry{e}, nil
}

// unknownResponse says why a turn is errored whose answer stands in a structure that is not read.
const unknownResponse = "its response is in a form that Audition does not know"

// addResponse reads the answer that a record has beside its messages, unless they end with it already.
func (e *entry) addResponse(o message.Fields, toResponses bool) {
	written := o.Get(responseKeys...)
	body := message.Unquoted(written)
	if o["choices"].IsArray() {
		body = gjson.Parse(`{"choices":` + o["choices"].Raw + `}`)
	}
	fields := message.FieldsOf(body)
	if fields.Has("status_code") && fields.Has("body") { // as a batch has it
		body = fields["body"]
		fields = message.FieldsOf(body)
	}
	response, err := message.ReadResponse(body)
	if errors.Is(err, message.ErrNoMessages) {
		if text := cmp.Or(written.Str, fields["content"].Str, fields["text"].Str); text != "" {
			response.Messages = []message.Message{message.Said(eval.RoleAssistant, text)}
		} else if isUnknownAnswer(fields) && !e.endsWithAnswer() {
			response.Messages, e.cut = []message.Message{{Role: eval.RoleAssistant}}, unknownResponse
		}
	}
	if api.EndingOf(response.Ending).IsFault() && api.EndingOf(response.Ending) != api.Paused {
		e.cut = api.CheckEnding(response.Ending).Error()
	}
	if toResponses {
		e.responseID = response.ID
	}
	if asked := e.messages; len(asked) == 0 || !reflect.DeepEqual(asked[len(asked)-1:], response.Messages) {
		e.messages = append(asked, response.Messages...)
	}
}

// isUnknownAnswer is false for a response that is empty or an error, which answered nothing.
func isUnknownAnswer(response message.Fields) bool {
	rest := maps.Clone(response)
	maps.DeleteFunc(rest, func(_ string, value gjson.Result) bool { return !message.IsSet(value) })
	return len(rest) > 0 && !rest.Has("error")
}

func (e *entry) endsWithAnswer() bool {
	return len(e.messages) > 0 && e.messages[len(e.messages)-1].Role == eval.RoleAssistant
}

// isBatchAnswer holds for a line of the file that OpenAI's Batch API gives back.
func isBatchAnswer(o message.Fields) bool {
	return o.Has("custom_id") && o.Has("response") && (o.Has("error") || o.Object("response").Has("body")) && !o.Has("input")
}

func batchAnswer(o message.Fields, raw string) []entry {
	e := entry{raw: raw, id: o.Text("custom_id"), ownID: true, batchAnswer: true}
	e.addResponse(o, false)
	return []entry{e}
}
