// Package tool answers a model's tool calls: from prepared results, a URL, a command or MCP servers.
// What really runs has effects, so nothing here is ever tried twice.
package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/program"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

// Causes of a call that got no answer. Users' known marks hold them, so they never change.
const (
	CauseNoResult = "no tool result"
	CauseBroken   = "tool error"
	CauseTimeout  = "tool timeout"
)

const defaultTimeout = 60 * time.Second

// Env is what tools need from their run.
type Env struct {
	Suite   *eval.Suite
	Secrets *secret.Set
	Code    eval.CodePolicy
}

// Set is the tools of a target. It is safe for concurrent use.
type Set struct {
	tools, inParameters []eval.Tool
	// own has the tools with a URL or a command of their own, by name.
	own map[string]*server
	mcp []*server
	// lookups are the suite's.
	lookups map[string][]eval.ToolResult
}

// runner gives a call its result or error. Its own error means that the tool gave neither.
type runner func(context.Context, *eval.ToolCall) (eval.Exchange, error)

// server is an eval.ToolServer with its variables filled in.
type server struct {
	// shown is the address or the command line, with the names of its variables.
	shown   string
	url     string
	header  http.Header
	client  *http.Client
	command *eval.CommandSpec
	timeout time.Duration
	secrets *secret.Set
}

// New prepares a target's tools. It starts and sends nothing.
func New(spec *eval.ChatSpec, env Env) (*Set, error) {
	set := &Set{tools: spec.Tools, inParameters: InParameters(spec), own: map[string]*server{}}
	if env.Suite != nil {
		set.lookups = env.Suite.Lookups
	}
	for _, tool := range spec.Tools {
		if tool.Server == nil {
			continue
		}
		s, err := newServer(*tool.Server, env)
		if err != nil {
			return nil, fmt.Errorf("the tool %s: %w", tool.Name, err)
		}
		set.own[tool.Name] = s
	}
	for _, spec := range spec.MCP {
		s, err := newServer(spec, env)
		if err != nil {
			return nil, fmt.Errorf("mcp: %w", err)
		}
		set.mcp = append(set.mcp, s)
	}
	return set, nil
}

// InParameters lists the tools that a model is given in the provider's own form, such as a web search.
func InParameters(spec *eval.ChatSpec) []eval.Tool {
	written, _ := json.Marshal(spec.Model.Parameters["tools"]) // the client refuses parameters that are not JSON
	return message.Tools(gjson.ParseBytes(written))
}

// withID returns a copy whose address, headers and arguments hold the conversation's id, so that a backend can keep
// conversations apart. The id needs no escaping.
func (s server) withID(id string) *server {
	fill := func(texts []string) []string {
		texts = slices.Clone(texts)
		for i := range texts {
			texts[i] = idPlaceholder.ReplaceAllLiteralString(texts[i], id)
		}
		return texts
	}
	s.url, s.header = idPlaceholder.ReplaceAllLiteralString(s.url, id), s.header.Clone()
	for name, values := range s.header {
		s.header[name] = fill(values)
	}
	if s.command != nil {
		s.command = &eval.CommandSpec{Args: fill(s.command.Args), Dir: s.command.Dir, Timeout: s.command.Timeout}
	}
	return &s
}

var idPlaceholder = regexp.MustCompile(`\{\{\s*conversation_id\s*\}\}`)

func newServer(spec eval.ToolServer, env Env) (s *server, err error) {
	s = &server{shown: spec.URL, timeout: cmp.Or(time.Duration(spec.Timeout), defaultTimeout), secrets: env.Secrets}
	if spec.Command == nil {
		s.url, err = placeholder.ExpandURL(spec.URL, env.Suite.Lookup)
		if err != nil {
			return nil, fmt.Errorf("url: %w", err)
		}
		s.client = transport.ForBot(env.Suite, false)
		s.header, err = transport.ExpandHeaders(spec.Headers, env.Suite.Lookup)
		return s, err
	}
	s.command, s.timeout = &eval.CommandSpec{}, cmp.Or(time.Duration(spec.Command.Timeout), s.timeout)
	*s.command, s.shown, err = program.Prepare(*spec.Command, env.Suite, env.Code)
	s.command.Timeout = eval.Duration(s.timeout)
	return s, err
}
