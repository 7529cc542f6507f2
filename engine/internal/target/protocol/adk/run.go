package adk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/protocol"
)

// The calls by which the framework itself asks the user.
const (
	askConfirmation = "adk_request_confirmation"
	askInput        = "adk_request_input"
	askCredential   = "adk_request_credential"
)

// run reads the events of one invocation.
type run struct {
	*compose.Draft
	// streaming has each author's message under way.
	streaming map[string]*partial
	asked     []gjson.Result
	// direct is the result of a tool that skips the model's summary, while nothing has followed it.
	direct string
	// final says that the latest event may end a run. ADK sends no mark of its own.
	final bool
	// failure stands unless failedAuthor goes on to answer, as after a retry.
	failure      error
	failedAuthor string
}

// partial is a message that has come only in pieces so far.
type partial struct {
	text    *compose.Text
	thought strings.Builder
}

func (r *run) add(_ string, event gjson.Result) error {
	if reported := event.Get("error"); reported.Type != gjson.Null {
		return protocol.Reported(reported.String())
	}
	author, parts := event.Get("author").Str, event.Get("content.parts").Array()
	if len(parts) > 0 {
		r.direct = directResult(event, parts)
	}
	var text, thought strings.Builder
	for _, part := range parts {
		if part.Get("thought").Bool() {
			thought.WriteString(part.Get("text").Str)
		} else if event.Get("content.role").Str != eval.RoleUser {
			text.WriteString(part.Get("text").Str)
		}
	}
	m := r.streaming[author]
	if m == nil {
		m = &partial{text: r.NewText(author)}
	}
	if event.Get("partial").Bool() {
		r.streaming[author] = m
		m.text.Add(text.String())
		m.thought.WriteString(thought.String())
	} else {
		if len(parts) > 0 || event.Get("finishReason").Exists() || event.Get("turnComplete").Bool() {
			m.text.Set(cmp.Or(text.String(), m.text.String()))
			if thinking := cmp.Or(thought.String(), m.thought.String()); thinking != "" {
				r.Think(thinking + "\n")
			}
			delete(r.streaming, author)
			r.final = true
		}
		r.addWhole(event, parts)
		// An AgentTool's answer comes as text beside its result, and stands whatever follows.
		if r.direct != "" && event.Get("content.parts.#(text)").Exists() {
			r.answerByResult()
		}
	}
	r.noteFailure(event, len(parts) > 0)
	return nil
}

// directResult is what the user gets of a tool with skip_summarization, or "".
func directResult(event gjson.Result, parts []gjson.Result) string {
	actions := event.Get("actions")
	if event.Get("content.role").Str != eval.RoleUser || !actions.Get("skipSummarization").Bool() || actions.Get("escalate").Bool() {
		return ""
	}
	var texts, results []string
	for _, part := range parts {
		if text := part.Get("text").Str; text != "" {
			texts = append(texts, text)
		}
		result := part.Get("functionResponse.response")
		if fields := result.Map(); len(fields) == 1 && fields["result"].Exists() { // how ADK wraps what is no object
			result = fields["result"]
		}
		if text := result.String(); text != "" && text != "{}" {
			results = append(results, text)
		}
	}
	return cmp.Or(strings.Join(texts, "\n\n"), strings.Join(results, "\n\n"))
}

// answerByResult makes the reply of such a result, unless it only tells of a pause.
func (r *run) answerByResult() {
	if len(r.asked) == 0 {
		r.NewText("").Set(r.direct)
	}
	r.direct = ""
}

func (r *run) addWhole(event gjson.Result, parts []gjson.Result) {
	usage, actions := event.Get("usageMetadata"), event.Get("actions")
	r.Count(usage.Get("promptTokenCount").Int(), usage.Get("candidatesTokenCount").Int()+usage.Get("thoughtsTokenCount").Int())
	r.MergeMetadata(actions.Get("stateDelta"))
	r.NewRound()
	for _, part := range parts {
		if call := part.Get("functionCall"); call.IsObject() {
			r.addCall(call)
			r.final = len(event.Get("longRunningToolIds").Array()) > 0
		}
		if response := part.Get("functionResponse"); response.IsObject() {
			r.addResult(response)
			r.final = false
		}
	}
	if output := event.Get("output"); output.Type != gjson.Null {
		r.SetMetadata("output", output)
		r.final = true
	}
	r.final = r.final || actions.Get("skipSummarization").Bool() || actions.Get("escalate").Bool() || actions.Get("endOfAgent").Bool()
}

func (r *run) addCall(call gjson.Result) {
	switch name := call.Get("name").Str; name {
	case askConfirmation, askInput:
		r.asked = append(r.asked, call)
	case askCredential:
		r.failure, r.failedAuthor = protocol.Reported("a tool waits for the user to sign in", askCredential), ""
	default:
		r.AddCall(eval.ToolCall{ID: call.Get("id").Str, Name: name, Arguments: message.Arguments(call.Get("args").Raw)})
	}
}

func (r *run) addResult(response gjson.Result) {
	content := response.Get("response")
	result := message.ReadResult(content)
	// ADK tells of an error under that key alone. A result that says more is kept whole, for checks to read.
	if content.IsObject() && message.FieldsOf(content).Only("error") && message.Failed(&eval.ToolCall{Result: result.Value}) {
		result.Error = content.Get("error").String()
	}
	r.Answer(response.Get("id").Str, result.Value, result.Error)
}

func (r *run) noteFailure(event gjson.Result, hasContent bool) {
	code, words, author := event.Get("errorCode").String(), event.Get("errorMessage").Str, event.Get("author").Str
	switch ending := api.CheckEnding(event.Get("finishReason").Str); {
	case code != "" && code != "STOP" || words != "":
		r.failure, r.failedAuthor = protocol.Reported(code, words), author
	case ending != nil:
		r.failure, r.failedAuthor = ending, author
	case event.Get("interrupted").Bool():
		r.failure, r.failedAuthor = protocol.Reported("the run was interrupted"), author
	case hasContent && author != "" && author == r.failedAuthor && event.Get("finishReason").Exists():
		r.failure = nil
	}
}

func (r *run) ending() error {
	if r.failure == nil && (len(r.streaming) > 0 || !r.final && len(r.asked) == 0) {
		return protocol.Unfinished("before the agent's final response")
	}
	return r.failure
}

// pause shows what the agent asks, and returns the calls that wait for the answer.
func (r *run) pause() []eval.ToolCall {
	var waiting []string
	for _, ask := range r.asked {
		arguments := ask.Get("args")
		question := protocol.Question(arguments)
		if call := arguments.Get("originalFunctionCall"); call.Exists() {
			waiting = append(waiting, call.Get("id").Str)
			// The default hint is addressed to the client's programmer.
			question = arguments.Get("toolConfirmation.hint").Str
			if question == "" || strings.Contains(question, "FunctionResponse") {
				question = protocol.AskApproval(call.Get("name").Str, cmp.Or(call.Get("args").Raw, "{}"))
			}
		}
		r.NewText("").Set(question)
	}
	return r.Hold(func(call *compose.Call) bool { return slices.Contains(waiting, call.ID) })
}
