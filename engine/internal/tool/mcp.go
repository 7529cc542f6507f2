package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"audition/engine/eval"
	"audition/engine/internal/program"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// stopGrace is how long a server may take to end by itself.
const stopGrace = 2 * time.Second

// connection is one conversation's session with an MCP server.
type connection struct {
	*server
	session *mcp.ClientSession
	// process is nil over HTTP.
	process *sandbox.Process
}

func (s *server) connect(parent context.Context) (*connection, []eval.Tool, error) {
	c := &connection{server: s}
	channel, err := c.open()
	if err != nil {
		return nil, nil, (&transport.Failure{Cause: CauseBroken, Message: "the MCP server " + s.shown + ": " + err.Error()}).Masked(s.secrets)
	}
	ctx, done := c.limit(parent)
	defer done()
	client := mcp.NewClient(&mcp.Implementation{Name: "audition", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	var tools []eval.Tool
	c.session, err = client.Connect(ctx, channel, nil)
	if err == nil {
		tools, err = c.listTools(ctx)
	}
	if err != nil {
		failure := c.explain(ctx, err)
		c.close()
		return nil, nil, cmp.Or(parent.Err(), error(failure))
	}
	return c, tools, nil
}

func (c *connection) open() (_ mcp.Transport, err error) {
	if c.command == nil {
		client := *c.client
		client.Transport = withHeaders{c.client.Transport, c.header}
		// We ask for nothing that a server would send by itself.
		return &mcp.StreamableClientTransport{Endpoint: c.url, HTTPClient: &client, DisableStandaloneSSE: true}, nil
	}
	if c.process, err = sandbox.Start(*c.command); err != nil {
		return nil, err
	}
	return &mcp.IOTransport{Reader: c.process.Stdout, Writer: c.process.Stdin}, nil
}

// limit bounds a request. A program that outlasts it is ended, as a write to one that does not read would never return.
func (c *connection) limit(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	release := context.AfterFunc(ctx, func() {
		if c.process != nil {
			c.process.Stop(0)
		}
	})
	return ctx, func() {
		release()
		cancel()
	}
}

func (c *connection) listTools(ctx context.Context) (tools []eval.Tool, err error) {
	for listed, err := range c.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		tool := eval.Tool{Name: listed.Name, Description: listed.Description}
		if listed.InputSchema != nil {
			if tool.Parameters, err = json.Marshal(listed.InputSchema); err != nil {
				return nil, err
			}
		}
		tools = append(tools, tool)
	}
	if len(tools) == 0 { // "never calls refund" would hold for want of tools
		return nil, errors.New("it lists no tools")
	}
	return tools, nil
}

func (c *connection) call(ctx context.Context, call *eval.ToolCall) (eval.Exchange, error) {
	started := time.Now()
	ctx, done := c.limit(ctx)
	defer done()
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: call.Name, Arguments: call.Arguments})
	switch refusal, refused := errors.AsType[*jsonrpc.Error](err); {
	case refused && refusal.Code == jsonrpc.CodeInvalidParams:
		call.Error = cmp.Or(refusal.Message, "invalid arguments")
	case err != nil:
		exchange, failure := c.exchange(call, "", started), c.explain(ctx, err)
		exchange.Error = failure.Error()
		return exchange, failure
	case result.IsError:
		call.Error = cmp.Or(textOf(result), "the tool failed")
	default:
		call.Result = eval.JSONOrText(textOf(result))
	}
	return c.exchange(call, call.ResultText(), started), nil
}

func (c *connection) exchange(call *eval.ToolCall, answer string, started time.Time) eval.Exchange {
	exchange := program.Exchange(c.shown, call.Arguments, sandbox.Result{Stdout: []byte(answer)}, time.Since(started), c.secrets)
	exchange.Method = "MCP"
	return exchange
}

// textOf is what the model reads of a result. Content that is not text is only named.
func textOf(result *mcp.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, content.Text)
		case *mcp.ResourceLink:
			parts = append(parts, content.URI)
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				parts = append(parts, cmp.Or(content.Resource.Text, content.Resource.URI))
			}
		case *mcp.ImageContent:
			parts = append(parts, "["+content.MIMEType+"]")
		case *mcp.AudioContent:
			parts = append(parts, "["+content.MIMEType+"]")
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // it was decoded from JSON
		return string(structured)
	}
	return strings.Join(parts, "\n")
}

// explain says why a request failed. It ends the server's program, to learn its last words.
func (c *connection) explain(ctx context.Context, err error) *transport.Failure {
	failure := &transport.Failure{Cause: CauseBroken, Message: "the MCP server " + c.shown + " failed", Detail: err.Error()}
	switch {
	case ctx.Err() != nil:
		failure.Cause, failure.Detail, failure.Hint = CauseTimeout, "", "raise its timeout if it needs longer"
		failure.Message = "the MCP server " + c.shown + " did not answer within " + plain.Duration(c.timeout)
	case c.process != nil:
		if ended := c.process.Stop(stopGrace); ended.ExitCode > 0 {
			failure.Message = fmt.Sprintf("the MCP server %s ended with exit code %d", c.shown, ended.ExitCode)
			failure.Detail = cmp.Or(program.LastLine(ended.Stderr, c.secrets), failure.Detail)
		} else {
			failure.Hint = "it must keep running, and write only MCP to standard output"
		}
	}
	return failure.Masked(c.secrets)
}

func (c *connection) close() {
	if c.process != nil {
		c.process.Stop(stopGrace)
	}
	if c.session != nil {
		_ = c.session.Close() // the conversation is over, whatever the server says
	}
}

// withHeaders adds the user's headers to the SDK's requests, but to no redirect to another server.
type withHeaders struct {
	next   http.RoundTripper
	header http.Header
}

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	first := request
	for first.Response != nil {
		first = first.Response.Request
	}
	if first.URL.Host == request.URL.Host && first.URL.Scheme == request.URL.Scheme {
		request = request.Clone(request.Context())
		maps.Copy(request.Header, w.header)
	}
	return w.next.RoundTrip(request)
}
