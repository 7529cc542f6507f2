// Package starter writes a first suite: for the demo's bot, or for one that was found running.
package starter

import (
	"net/http"

	"audition/engine/eval"
)

// Hello is the one message that a bot is sent.
const Hello = "hello"

// Request is one that a browser sent to a bot.
type Request struct {
	Method, URL, Body string
	Header            http.Header
}

// Lead is what the user knows of a running bot: its URL, a Request to it, or its Python Function.
type Lead struct {
	URL      string
	Request  *Request
	Function string
	// Agent, MessagePath and ReplyPath answer questions ahead.
	Agent, MessagePath, ReplyPath string
	// Ask shows numbered options and returns what was typed. With nil, a question is an error.
	Ask func(question string) string
	// Env gives the variables that are set, some of them by EnvFiles.
	Env      func(name string) (string, bool)
	EnvFiles []string
	// Quietly leaves out the hello where the protocol is known without it.
	Quietly bool
}

// Bot is what was found.
type Bot struct {
	Target
	// Reply is its answer to Hello.
	Reply string
	// System is the system message of a copied request.
	System string
	// Secrets are the variables that Target needs and that are not set yet.
	Secrets map[string]string
	// Notes say what the user should look over.
	Notes []string
}

// Target is a target as a suite file writes it.
type Target struct {
	Python string   `json:"python,omitempty"`
	Dir    string   `json:"dir,omitempty"`
	Tap    []string `json:"tap,omitempty"`

	URL        string            `json:"url,omitempty"`
	Protocol   string            `json:"protocol,omitempty"`
	Agent      string            `json:"agent,omitempty"`
	Method     string            `json:"method,omitempty"`
	Headers    map[string]string `json:"headers,omitempty"`
	Body       any               `json:"body,omitempty"`
	Stream     string            `json:"stream,omitempty"`
	StreamText string            `json:"stream_text,omitempty"`
	Greeting   eval.Object       `json:"greeting,omitempty"`
	Until      eval.Object       `json:"until,omitempty"`
	Response   eval.Object       `json:"response,omitempty"`
	Capture    map[string]string `json:"capture,omitempty"`
}
