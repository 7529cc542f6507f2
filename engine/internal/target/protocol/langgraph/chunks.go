package langgraph

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/transport"
)

// streams are the calls of models within a run, as their tokens tell of them.
type streams struct {
	all  []*stream
	byID map[string]*stream
	// latest has each task's last call of a model. A task is one run of one node.
	latest map[string]*stream
	// usage is by message, as its chunks and its whole may both have it.
	usage map[string]tokens
}

type stream struct {
	id, task string
	depth    int
	text     *compose.Text
	answer   api.Answer
}

type tokens struct{ input, output int64 }

func newStreams() streams {
	return streams{byID: map[string]*stream{}, latest: map[string]*stream{}, usage: map[string]tokens{}}
}

func tokensOf(m gjson.Result) tokens {
	usage := m.Get("usage_metadata")
	return tokens{usage.Get("input_tokens").Int(), usage.Get("output_tokens").Int()}
}

func (r *run) addChunk(chunk, about gjson.Result) error {
	id := chunk.Get("id").Str
	if roleOf(chunk) != eval.RoleAssistant || id == "" || r.known[id] != unread {
		return nil
	}
	r.answered = false
	s := r.streamOf(id, about, chunk)
	isPiece := chunk.Get("type").Str == "AIMessageChunk"
	if piece := message.Text(chunk.Get("content")); isPiece || s.text.String() == "" || !strings.HasPrefix(piece, s.text.String()) {
		s.text.Add(piece)
	}
	sum, more := r.usage[id], tokensOf(chunk)
	r.usage[id] = tokens{sum.input + more.input, sum.output + more.output}

	items := chunk.Get("tool_call_chunks").Array()
	if len(items) == 0 && !isPiece { // a model that does not stream gives its message whole
		items = chunk.Get("tool_calls").Array()
		if len(items) > 0 {
			s.answer = api.Answer{}
		}
	}
	for i, item := range items {
		if index := item.Get("index"); index.Type == gjson.Number {
			i = int(index.Int())
		}
		if s.answer.AddCall(i, item.Get("id").Str, item.Get("name").Str, item.Get("args").String()) >= transport.MaxCalls {
			return transport.TooManyCalls()
		}
	}
	return nil
}

func (r *run) streamOf(id string, about, chunk gjson.Result) *stream {
	if s := r.byID[id]; s != nil {
		return s
	}
	s := &stream{id: id, task: cmp.Or(about.Get("langgraph_checkpoint_ns").Str, about.Get("langgraph_node").Str), depth: r.innerDepth(), text: r.Text(id)}
	s.text.Hidden = true
	r.all = append(r.all, s)
	r.byID[id] = s
	// The message that a node returns is sent here too, but no model wrote it.
	if chunk.Get("type").Str == "AIMessageChunk" || about.Get("ls_model_type").Exists() {
		r.latest[s.task] = s
	}
	return s
}

// addUnkept adds the tokens, and the calls in messages that never reached a state: those of a node with a loop of its own.
// If the node asked its model again, it has run them. If not, nothing shows whether it did.
func (r *run) addUnkept() {
	for _, used := range r.usage {
		r.Count(used.input, used.output)
	}
	kept := map[string]bool{}
	for _, call := range r.Calls() {
		kept[call.ID] = call.ID != ""
	}
	for _, s := range r.all {
		if r.known[s.id] != unread {
			continue
		}
		isLast := r.latest[s.task] == s || r.latest[s.task] == nil
		var calls []eval.ToolCall
		for _, call := range s.answer.ToolCalls() {
			call.Depth, call.Unconfirmed = s.depth, isLast
			switch {
			case call.Name == "" || kept[call.ID] || isLast && !gjson.ParseBytes(call.Arguments).IsObject():
			case isLast && isSchemaName(call.Name):
				r.AddMaybeCall(call)
			default:
				calls = append(calls, call)
			}
		}
		r.AddCallsAfter(s.text, calls)
	}
}

// isSchemaName knows the call by which with_structured_output gets a router's or a grader's answer. It has the name of a class, as a tool may too.
func isSchemaName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}
