package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

// Session is the tools of one conversation. It shares no MCP session with any other.
type Session struct {
	// Tools is what the model is offered: the suite's tools, then those of the MCP servers.
	Tools []eval.Tool
	// Instructions are what the MCP servers want the model to be told.
	Instructions []string

	// inParameters are the tools that the model's parameters add, in the provider's own form.
	inParameters []eval.Tool
	lookups      map[string][]eval.ToolResult
	runners      map[string]runner
	connections  []*connection
}

// Open connects to the MCP servers, and lists their tools. Close must follow, unless it fails.
func (set *Set) Open(ctx context.Context, conversationID string) (*Session, error) {
	s := &Session{Tools: slices.Clone(set.tools), inParameters: set.inParameters, lookups: set.lookups, runners: map[string]runner{}}
	for name, server := range set.own {
		server = server.withID(conversationID)
		s.runners[name] = server.post
		if server.command != nil {
			s.runners[name] = server.exec
		}
	}
	for _, server := range set.mcp {
		if err := s.connect(ctx, server.withID(conversationID)); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Session) connect(ctx context.Context, server *server) error {
	c, tools, err := server.connect(ctx)
	if err != nil {
		return err
	}
	s.connections = append(s.connections, c)
	if instructions := strings.TrimSpace(c.session.InitializeResult().Instructions); instructions != "" {
		s.Instructions = append(s.Instructions, instructions)
	}
	for _, tool := range tools {
		if s.runners[tool.Name] != nil {
			return (&transport.Failure{
				Cause: CauseBroken, Message: fmt.Sprintf("the MCP server %s offers %s, which already has a url, a command or a server", server.shown, tool.Name),
				Hint: "keep one of them",
			}).Masked(server.secrets)
		}
		s.runners[tool.Name] = c.call
		// The suite may name a server's tool, to give it results or another description.
		if own := s.find(tool.Name); own == nil {
			s.Tools = append(s.Tools, tool)
		} else if own.Description = cmp.Or(own.Description, tool.Description); len(own.Parameters) == 0 {
			own.Parameters = tool.Parameters
		}
	}
	return nil
}

func (s *Session) find(name string) *eval.Tool {
	if i := slices.IndexFunc(s.Tools, func(tool eval.Tool) bool { return tool.Name == name }); i >= 0 {
		return &s.Tools[i]
	}
	return nil
}

// Offered lists every tool that the model may call.
func (s *Session) Offered() []eval.Tool { return slices.Concat(s.Tools, s.inParameters) }

func (s *Session) offers(name string) bool {
	return slices.ContainsFunc(s.Offered(), func(tool eval.Tool) bool { return tool.Name == name })
}

// Close ends the MCP sessions, and the programs that serve them.
func (s *Session) Close() {
	for _, c := range s.connections {
		c.close()
	}
	s.connections = nil
}

// Turn answers the calls of one turn.
type Turn struct {
	session *Session
	results results
	// answered are the conversation's calls so far.
	answered []eval.ToolCall
	// outcome is set for a script that was imported from a log, in which every call gets an answer.
	outcome *eval.CheckSpec
}

// Turn begins a turn. Results that answer once are counted from the history, so that a fork finds them as they were.
func (s *Session) Turn(request *eval.Request) *Turn {
	t := &Turn{session: s, results: results{}}
	played := request.History
	if script := request.Script; script != nil {
		played = played[min(len(script.Messages), len(played)):]
		t.outcome = script.Outcome()
		for name, list := range script.ToolResults {
			t.results[name] = slices.Clone(list)
		}
	}
	for _, tool := range s.Tools {
		if len(tool.Results) > 0 {
			t.results[tool.Name] = append(t.results[tool.Name], tool.Results...)
		}
	}
	for _, message := range played {
		for _, call := range message.Reply().ToolCalls {
			if call.Answered() && hasObject(&call) {
				t.results.useUp(&call, t.answered)
				t.answered = append(t.answered, call)
			}
		}
	}
	return t
}

func hasObject(call *eval.ToolCall) bool { return gjson.ParseBytes(call.Arguments).IsObject() }

// EndsTurn reports that a call gets no answer, as its tool has no source of results.
func (t *Turn) EndsTurn(call eval.ToolCall) bool {
	return !t.hasSource(call.Name) && (t.session.offers(call.Name) || !t.HasSources())
}

// HasSources reports whether any tool has a source of results.
func (t *Turn) HasSources() bool {
	return len(t.results)+len(t.session.runners) > 0 || t.outcome != nil
}

func (t *Turn) hasSource(name string) bool {
	_, prepared := t.results[name]
	return prepared || t.session.runners[name] != nil || t.outcome != nil && t.session.offers(name)
}

// Answer gives a call its result or error, unless it ends the turn. The exchange is nil unless a tool really ran.
// A model's own mistake is told to the model, as an agent's framework would.
func (t *Turn) Answer(ctx context.Context, call *eval.ToolCall) (*eval.Exchange, error) {
	switch {
	case t.EndsTurn(*call):
	case !t.hasSource(call.Name):
		call.Error = "there is no tool named " + call.Name + "; the tools are: " + t.session.names()
	case !hasObject(call):
		call.Error = "the arguments are not a valid JSON object"
	default:
		return t.fromSource(ctx, call)
	}
	return nil, nil
}

func (t *Turn) fromSource(ctx context.Context, call *eval.ToolCall) (*eval.Exchange, error) {
	defer func() { t.answered = append(t.answered, *call) }()
	if entry, found := t.results.take(call, t.answered); found {
		give(call, entry)
		return nil, nil
	}
	run := t.session.runners[call.Name]
	if run == nil && t.outcome != nil {
		t.replay(call)
		return nil, nil
	}
	if run == nil {
		return nil, &transport.Failure{
			Cause: CauseNoResult, Message: "no result fits the call " + call.Name + " " + call.ArgumentsText(),
			Hint: "add one to the script's tool_results or the tool's results; one with no `when` fits every call",
		}
	}
	exchange, err := run(ctx, call)
	return &exchange, cmp.Or(ctx.Err(), nameTool(call.Name, err))
}

// nameTool keeps a tool's failure apart from the model's, in the message and in triage.
func nameTool(name string, err error) error {
	failure, failed := errors.AsType[*transport.Failure](err)
	if !failed {
		return err
	}
	cause := CauseBroken
	if failure.Cause == transport.CauseTimeout || failure.Cause == CauseTimeout {
		cause = CauseTimeout
	}
	return &transport.Failure{Cause: cause, Message: "the tool " + name + " gave no result: " + failure.Message, Detail: failure.Detail, Hint: failure.Hint}
}

func (s *Session) names() string {
	names := make([]string, len(s.Tools))
	for i, tool := range s.Tools {
		names[i] = tool.Name
	}
	return strings.Join(names, ", ")
}
