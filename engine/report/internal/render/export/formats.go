// Package export writes a session out, with a file for each format.
package export

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"audition/engine/eval"
	"audition/internal/gate"
	"audition/internal/values"
	"audition/internal/wording"
)

// Source is what a format draws on. No format holds all of the session at once.
type Source struct {
	Header eval.Header
	// Outline is the suite without its scripts.
	Outline eval.Suite
	// Batches reads the session a few megabytes at a time. It may be called more than once.
	Batches func(traces bool, visit func(batch *eval.Session)) error
	// Comparison and Ranking may be nil.
	Comparison *gate.Comparison
	Ranking    *eval.Ranking
	Labels     Labels
	// Causes groups a session's failures and errors.
	Causes func(faults *eval.Session) []Cause
	// WithSuite and WithTraces add to json.
	WithSuite, WithTraces bool
}

// eachConversation reads the session once more.
func (s Source) eachConversation(traces bool, visit func(*eval.Conversation)) error {
	return s.Batches(traces, func(batch *eval.Session) {
		for i := range batch.Conversations {
			visit(&batch.Conversations[i])
		}
	})
}

type format struct {
	name       string
	extensions []string
	write      func(io.Writer, Source) error
}

func formats() []format {
	return []format{
		{"json", []string{".json"}, writeSessionJSON},
		{"levelapp", []string{".levelapp.json"}, writeLevelApp},
		{"lex-eval", []string{".lex-eval.json"}, writeLexEval},
		{"junit", []string{".xml"}, writeJUnit},
		{"markdown", []string{".md", ".markdown"}, writeMarkdown},
		{"csv", []string{".csv"}, writeCSV},
		{"html", []string{".html", ".htm"}, writeHTML},
	}
}

// Formats lists the formats.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// FormatFor picks the format with the longest extension that fits.
func FormatFor(path string) (string, error) {
	var known []string
	name, longest := "", 0
	for _, f := range formats() {
		known = append(known, f.extensions[0])
		for _, extension := range f.extensions {
			if len(extension) > longest && strings.HasSuffix(strings.ToLower(path), extension) {
				name, longest = f.name, len(extension)
			}
		}
	}
	if name == "" {
		return "", fmt.Errorf("cannot tell a format from the name %q; end it in one of %s", filepath.Base(path), strings.Join(known, ", "))
	}
	return name, nil
}

// Write writes a session in the named format.
func Write(w io.Writer, format string, from Source) error {
	for _, f := range formats() {
		if strings.EqualFold(f.name, format) {
			return f.write(w, from)
		}
	}
	return fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats(), ", "))
}

func writeIndented[T any](w io.Writer, value T) error {
	encoder := values.JSONEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// mean averages values as LevelApp and lex-eval do, to three decimals.
type mean struct {
	sum   float64
	count int
}

func (m mean) plus(value float64) mean { return mean{m.sum + value, m.count + 1} }

func (m mean) value() *float64 {
	if m.count == 0 {
		return nil
	}
	return new(wording.Rounded(m.sum/float64(m.count), 3))
}

// stepsOf orders the text and calls of a turn that has calls, without what only the target's protocol reads.
func stepsOf(reply *eval.Reply) []eval.Step {
	if len(reply.ToolCalls) == 0 {
		return nil
	}
	return values.Map(reply.AllSteps(), func(step eval.Step) eval.Step {
		step.Native = nil
		return step
	})
}
