package spans

import (
	"cmp"
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// step is a text, or a call that a model asked for, a tool's span recorded, or both.
type step struct {
	at   time.Time
	text string
	call *eval.ToolCall
	// askedBy and ran are the spans of the model and of the tool. Either may be nil.
	askedBy, ran *node
	// told means that a model was given the call's result.
	told bool
}

var (
	labelWords = regexp.MustCompile(`(?i)^(?:execute_tool|running tool|tools/call|(?:tool|function)(?:[ _]call)?)(?::\s*|\s+)|^tool\.|\.tool$`)
	// genericLabel is one that names a framework's function, and no tool.
	genericLabel = regexp.MustCompile(`\s|^$|^(?:execute_tool|tool|ai\.toolCall)$|\.(?:a?call|_?a?run|_use|execute)$`)
)

func (s *Span) ownName() string {
	return s.attributes.first("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
}

// isHandOff holds for the span that the OpenAI Agents SDK writes, in place of a tool's, when it changes agents.
func (s *Span) isHandOff() bool {
	return s.Name == "handoff" || strings.HasPrefix(s.Name, "handoff to ")
}

// toolName is the tool's own name, or else what the span's label says of it.
func (s *Span) toolName() string {
	name := cmp.Or(s.ownName(), s.Name)
	if agent, found := strings.CutPrefix(name, "handoff to "); found {
		return "transfer_to_" + strings.Join(wordsOf(strings.ToLower(agent)), "_")
	}
	return labelWords.ReplaceAllString(name, "")
}

func wordsOf(label string) []string {
	return strings.FieldsFunc(label, func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// call reads a tool's span.
func (s *Span) call() eval.ToolCall {
	a := s.attributes
	call := eval.ToolCall{ID: a.first("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id"), Name: s.toolName()}
	if s.isHandOff() {
		return call
	}
	arguments := a.first("gen_ai.tool.call.arguments", "tool_arguments", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args", "ai.toolCall.input")
	result := a.first("gen_ai.tool.call.result", "tool_response", "gcp.vertex.agent.tool_response", "ai.toolCall.result", "ai.toolCall.output")
	// Strands has both in events.
	for _, e := range s.events {
		arguments = cmp.Or(arguments, e.attributes["gen_ai.input.messages"])
		result = cmp.Or(result, e.attributes["gen_ai.output.messages"])
		if e.name == "gen_ai.tool.message" {
			arguments = cmp.Or(arguments, e.attributes["content"])
		} else if isOutputEvent(e.name) {
			result = cmp.Or(result, objectOf(map[string]string{"id": call.ID, "message": e.attributes["message"]}).Raw)
		}
	}
	call.Arguments = argumentsOf(cmp.Or(arguments, s.written("input")))
	outcome := resultOf(cmp.Or(result, s.written("output")), call.Name)
	call.Result, call.Error = outcome.Value, cmp.Or(s.Error, outcome.Error)
	if call.Error == "" && message.IsFailedStatus(a["gen_ai.tool.status"]) {
		call.Error = cmp.Or(call.ResultText(), "the call failed")
	}
	if call.Error != "" {
		call.Result = nil
	}
	return call
}

// argumentsOf reads a tool's input. It is nil unless that has the arguments by their names.
func argumentsOf(written string) json.RawMessage {
	input := gjson.ParseBytes(message.Parsed(written))
	if message.IsList(input) {
		first, _ := message.Read(input.Get("0")) // One that cannot be read has no call.
		if calls := first.Calls(); len(calls) > 0 {
			return calls[0].Arguments
		}
		input = message.Unquoted(input.Get("0.content"))
	}
	f := message.FieldsOf(input)
	switch {
	case f.Has("kwargs") && f.Only("args", "kwargs", "sanitize_inputs_outputs") && f["args"].Get("0").Exists():
		return nil
	case f["kwargs"].IsObject() && f.Only("args", "kwargs", "sanitize_inputs_outputs"): // as decorators log them
		input = f["kwargs"]
	case f["input"].IsObject() && len(f) == 1: // as LangSmith logs them
		input = f["input"]
	case f.Text("type") == "tool_call":
		return message.Call(input).Arguments
	case f == nil:
		return nil
	}
	return json.RawMessage(input.Raw)
}

func resultOf(written, tool string) message.Result {
	if written == "" || written == hidden || isCut(written) {
		return message.Result{}
	}
	output := value(written)
	if message.IsList(output) {
		first, _ := message.Read(output.Get("0")) // One that cannot be read has no result.
		if results := first.Results(); len(results) > 0 {
			return *results[0]
		}
	}
	f := message.FieldsOf(output)
	if f.Text("name") == tool && f.Has("response") { // ADK's function response
		output = f["response"]
	}
	if last := f["update"].Get("messages.@reverse.0"); message.Is(last) { // LangGraph's Command
		output = last
	}
	return message.ReadResult(output)
}

// runsOf gives a step for each run of a tool, though a client and its server may both record it.
func runsOf(tools []*node) (runs []*step) {
	of, last := map[*node]*step{}, map[[2]string]*step{}
	for _, n := range tools {
		// Google's ADK repeats in one span the calls that it ran together, and LangGraph runs them in its node tools.
		if strings.HasPrefix(n.toolName(), "(merged") || n.Name == "tools" && n.ownName() == "" {
			continue
		}
		call := n.call()
		same := of[n.above(toolSpan, agentSpan)]
		if twin := last[[2]string{call.Name, call.ID}]; twin != nil && call.ID != "" && !n.Start.After(twin.ran.End) {
			same = twin
		}
		if same != nil && same.call.Name == call.Name && (same.call.ID == call.ID || same.call.ID == "" || call.ID == "") {
			fill(same.call, &call)
			of[n] = same
			continue
		}
		run := &step{at: n.Start, call: &call, ran: n}
		of[n], last[[2]string{call.Name, call.ID}] = run, run
		runs = append(runs, run)
	}
	return runs
}

// fill completes a call from another record of it.
func fill(call, from *eval.ToolCall) {
	call.ID = cmp.Or(call.ID, from.ID)
	if call.Arguments == nil {
		call.Arguments = from.Arguments
	}
	if !call.Answered() || from.Error != "" && call.Error == "" {
		call.Result, call.Error = from.Result, from.Error
	}
}

// pairings say whether a run is that of a call, the surest first.
var pairings = []func(asked *eval.ToolCall, run *step) bool{
	func(asked *eval.ToolCall, run *step) bool {
		return asked.ID != "" && asked.ID == run.call.ID && (asked.Name == run.call.Name || run.ran.ownName() == "")
	},
	func(asked *eval.ToolCall, run *step) bool { return SameCall(asked, run.call) },
	func(asked *eval.ToolCall, run *step) bool { return asked.Name == run.call.Name },
	func(asked *eval.ToolCall, run *step) bool { return asked.ID != "" && asked.ID == run.call.ID },
	func(asked *eval.ToolCall, run *step) bool {
		return run.ran.ownName() == "" && slices.Contains(wordsOf(run.ran.Name), asked.Name)
	},
	func(asked *eval.ToolCall, run *step) bool {
		return run.isNameless() && asked.Arguments != nil && message.SameJSON(asked.Arguments, run.call.Arguments)
	},
}

// isNameless reports whether only a label that is no tool's name tells of the step's call.
func (s *step) isNameless() bool {
	return s.askedBy == nil && s.ran != nil && s.ran.ownName() == "" && genericLabel.MatchString(s.call.Name)
}

// joinRuns pairs each run with the request for it. A run that has none is a step of its own.
func joinRuns(steps, runs []*step) []*step {
	pair := func(fits func(asked *eval.ToolCall, run *step) bool, among iterSteps) {
		runs = slices.DeleteFunc(runs, func(run *step) bool {
			for _, s := range among(steps) {
				if s.call != nil && s.ran == nil && !s.at.After(run.at) && fits(s.call, run) {
					fill(s.call, run.call)
					s.ran = run.ran
					return true
				}
			}
			return false
		})
	}
	for _, fits := range pairings {
		pair(fits, slices.All)
	}
	// A hand-off's tool may have any name, and is the last call that did not run.
	pair(func(_ *eval.ToolCall, run *step) bool { return run.ran.isHandOff() }, slices.Backward)
	return append(steps, runs...)
}

type iterSteps func([]*step) iter.Seq2[int, *step]

// SameCall reports whether two records are of one call.
func SameCall(a, b *eval.ToolCall) bool {
	return a.Name == b.Name && (a.ID != "" && a.ID == b.ID || message.SameJSON(a.Arguments, b.Arguments))
}

// addResults takes a result that no tool's span gave from what a later model was told, which also shows a failure.
func addResults(steps []*step, models []*node) {
	tell := func(model *node, result *message.Result) {
		at := slices.IndexFunc(steps, func(s *step) bool {
			if s.call == nil || s.told || s.askedBy == model || s.at.After(model.Start) {
				return false
			}
			if s.call.ID != "" && result.ID != "" {
				return s.call.ID == result.ID
			}
			return result.Name == s.call.Name || result.Name == "" && result.ID == ""
		})
		if at < 0 {
			return
		}
		call, told := steps[at].call, &eval.ToolCall{Result: result.Value, Error: result.Error}
		steps[at].told = true
		fill(call, told)
		// A replay should hear of a failure in the same words, and not a span's stack trace.
		if call.Error != "" {
			call.Error = cmp.Or(told.ResultText(), call.Error)
		}
	}
	for _, model := range models {
		for _, result := range lastResults(model.read().input) {
			tell(model, result)
		}
	}
	for _, model := range models {
		for _, call := range model.read().current().Reply.ToolCalls {
			if call.ID != "" && call.Answered() {
				tell(model, &message.Result{ID: call.ID, Name: call.Name, Value: call.Result, Error: call.Error})
			}
		}
	}
}
