package eval

import (
	"encoding/json"
	"slices"
)

// ToolResult is a prepared answer to a model's call of a tool.
type ToolResult struct {
	// When is an object that the call's arguments must fit; they may have further keys. Nil fits any call.
	When json.RawMessage `json:"when,omitempty" holds:"text"`
	// After, if set, must have been called with success before, as it changed what this tool answers.
	After *EarlierCall `json:"after,omitempty"`
	// Result is any JSON, a string for plain text. Error, if set, makes the call fail instead.
	Result json.RawMessage `json:"result,omitempty" holds:"text"`
	Error  string          `json:"error,omitempty" holds:"text"`
	// Once makes the entry answer one call in each conversation, so that a later entry can answer the next.
	Once bool `json:"once,omitempty"`
}

// EarlierCall picks calls of a tool, with When as in a ToolResult.
type EarlierCall struct {
	Tool string          `json:"tool" holds:"text"`
	When json.RawMessage `json:"when,omitempty" holds:"text"`
}

// ToolServer is an address or a program that really runs tools: one tool, or those of an MCP server.
type ToolServer struct {
	// URL and the values of Headers may hold ${VARIABLES}.
	URL     string            `json:"url,omitempty" holds:"url"`
	Headers map[string]string `json:"headers,omitempty" holds:"secret"`
	Command *CommandSpec      `json:"command,omitempty"`
	// Timeout bounds each call.
	Timeout Duration `json:"timeout,omitempty"`
}

// RunsTools reports whether a turn can have effects, so that the target has state as a bot has.
func (c *ChatSpec) RunsTools() bool {
	return len(c.MCP) > 0 || slices.ContainsFunc(c.Tools, func(t Tool) bool { return t.Server != nil })
}
