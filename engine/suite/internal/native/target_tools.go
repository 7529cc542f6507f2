package native

import (
	"slices"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

var (
	toolServerKeys = []string{"url", "command", "headers", "dir", "timeout"}
	toolKeys       = slices.Concat([]string{"name", "description", "parameters", "results"}, toolServerKeys)
	toolResultKeys = []string{"when", "after", "result", "error", "once"}
)

// Tools reads tools, whose parameters are a JSON Schema or sik-llm-eval's list, and tool_choice.
func (f File) Tools(n *doc.Node, spec *eval.ChatSpec) {
	choices := []string{"auto", "required", "none"}
	for _, item := range n.Get("tools").Items() {
		if function := item.Get("function"); function != nil {
			f.refuseSourceBeside(item)
			item = function
		}
		if f.Mapping(item, toolKeys) {
			tool := f.tool(item)
			if item.Get("parameters") == nil && n.Get("mcp") != nil {
				tool.Parameters = nil // a server may supply them
			}
			spec.Tools = append(spec.Tools, tool)
			choices = append(choices, tool.Name)
		}
	}
	if n.Get("mcp") != nil { // its tools are known only once it runs
		choices = append(choices, f.Text(n.Get("tool_choice")))
	}
	spec.ToolChoice = f.Choice(n.Get("tool_choice"), slices.Insert(choices, 3, "any")...)
	if spec.ToolChoice == "any" {
		spec.ToolChoice = "required"
	}
}

func (f File) refuseSourceBeside(item *doc.Node) {
	if source := item.Get("results", "url", "command"); source != nil {
		f.FailAt(source, "%s would be ignored here; move it into function, beside the tool's name", source.Key)
	}
}

func (f File) tool(n *doc.Node) eval.Tool {
	tool := eval.Tool{
		Name: f.Text(f.Require(n, "name", "get_weather")), Description: f.Text(n.Get("description")),
		Results: f.toolResults(n.Field("results")), Server: f.toolServer(n),
	}
	if parameters := n.Get("parameters"); parameters.Is(doc.Map) {
		tool.Parameters = parameters.JSON()
	} else {
		tool.Parameters = f.parameterSchema(parameters)
	}
	return tool
}

// toolServer reads a url or a command with its settings, and gives nil if there is neither.
func (f File) toolServer(n *doc.Node) *eval.ToolServer {
	refuse := func(needed string, keys ...string) {
		if setting := n.Get(keys...); setting != nil {
			f.FailAt(setting, "%s does nothing without %s; add that, or remove it", setting.Key, needed)
		}
	}
	switch {
	case n.Has("url") && n.Has("command"):
		f.FailAt(n, "give a url or a command, not both")
	case n.Has("url"):
		refuse("a command", "dir")
		address := f.HTTPAddress(f.Require(n, "url", "http://127.0.0.1:9000/refund"))
		f.refusePlaceholders(n.Get("url"), address, "conversation_id")
		return &eval.ToolServer{URL: address, Headers: f.fixedHeaders(n.Get("headers"), "conversation_id"), Timeout: f.Duration(n.Get("timeout"))}
	case n.Has("command"):
		refuse("a url", "headers")
		return &eval.ToolServer{Command: f.command(n, InSuite)}
	default:
		refuse("a url or a command", "headers", "dir", "timeout")
	}
	return nil
}

func (f File) mcpServers(n *doc.Node) (servers []eval.ToolServer) {
	for _, item := range n.Items() {
		if item.Kind == doc.String && read.IsURL(item.Text) {
			servers = append(servers, eval.ToolServer{URL: f.HTTPAddress(item)})
		} else if !f.Mapping(item, toolServerKeys) {
			continue
		} else if server := f.toolServer(item); server != nil {
			servers = append(servers, *server)
		} else if !item.Has("url", "command") {
			f.FailAt(item, "an MCP server needs a url or a command, such as command: [python3, server.py]")
		}
	}
	return servers
}

func (f File) resultsByTool(n *doc.Node) (byTool map[string][]eval.ToolResult) {
	for _, field := range f.Fields(n) {
		if byTool == nil {
			byTool = map[string][]eval.ToolResult{}
		}
		byTool[field.Key] = f.toolResults(field)
	}
	return byTool
}

func (f File) toolResults(n *doc.Node) (results []eval.ToolResult) {
	if n != nil && n.Blank() {
		f.FailAt(n, "%s has no entries; add one, such as [{result: ok}]", n.Key)
		return nil
	}
	for _, item := range n.Items() {
		if !f.Mapping(item, toolResultKeys) {
			continue
		}
		entry := eval.ToolResult{Error: item.Get("error").Flat(), Once: f.Flag(item.Get("once"))}
		if when := item.Get("when"); len(f.Fields(when)) > 0 {
			entry.When = when.JSON()
		}
		entry.After = f.earlierCall(item.Get("after"))
		switch {
		case entry.Error != "" && item.Get("result") != nil:
			f.FailAt(item, "give a result or an error, not both")
		case entry.Error == "" && !item.Has("result"):
			f.FailAt(item, "this entry answers nothing; add result: or error:")
		case entry.Error == "":
			entry.Result = item.Field("result").JSON()
		}
		results = append(results, entry)
	}
	return results
}

// earlierCall reads a tool's name, or a mapping that also picks its calls.
func (f File) earlierCall(n *doc.Node) *eval.EarlierCall {
	if n == nil {
		return nil
	}
	if !n.Is(doc.Map) {
		return &eval.EarlierCall{Tool: f.Text(n)}
	}
	f.refusingUnknownKeys().Mapping(n, []string{"tool", "when"})
	earlier := &eval.EarlierCall{Tool: f.Text(f.Require(n, "tool", "cancel_order"))}
	if when := n.Get("when"); len(f.Fields(when)) > 0 {
		earlier.When = when.JSON()
	}
	return earlier
}
