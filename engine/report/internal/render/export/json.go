package export

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/internal/values"
)

// sessionHead is a session's JSON up to its conversations.
type sessionHead struct {
	eval.Header
	Warnings   []string        `json:"warnings,omitempty"`
	Targets    json.RawMessage `json:"targets"`
	Comparison json.RawMessage `json:"comparison,omitempty"`
}

// writeSessionJSON writes a script or a conversation at a time, so that a large session is never held twice in memory.
func writeSessionJSON(w io.Writer, from Source) error {
	s := from.Session
	targets, comparison, err := from.Figures()
	if err != nil {
		return err
	}
	head := sessionHead{Header: s.Header, Warnings: Warnings(s), Targets: targets, Comparison: comparison}
	head.Summary = eval.Summarize(s.Conversations)
	out := &jsonStream{Writer: bufio.NewWriterSize(w, 64<<10)}
	leaveOpen(out, head)
	if from.WithSuite {
		outline := s.Suite
		outline.Scripts = nil
		fmt.Fprint(out, `,"suite":`)
		// The suite may never have been stored, or by a release that did not mask it.
		leaveOpen(out, secret.MaskSuite(outline))
		secrets := secret.Of(&s.Suite)
		writeList(out, "scripts", from.Parts, func(part *eval.Session, add func(*eval.Script)) {
			for i := range part.Suite.Scripts {
				add(new(secrets.Script(part.Suite.Scripts[i])))
			}
		})
		fmt.Fprint(out, "}")
	}
	parts := from.Parts
	if !from.WithTraces {
		parts = OnePart(s)
	}
	writeList(out, "conversations", parts, func(part *eval.Session, add func(*eval.Conversation)) {
		for _, c := range part.Conversations {
			add(exported(c, from.WithTraces))
		}
	})
	fmt.Fprintln(out, "}")
	return cmp.Or(out.err, out.Flush())
}

// jsonStream keeps the first error of a document that is written in pieces.
type jsonStream struct {
	*bufio.Writer
	err error
}

// leaveOpen writes an object without its closing brace.
func leaveOpen[T any](out *jsonStream, object T) {
	var text bytes.Buffer
	out.err = cmp.Or(out.err, values.JSONEncoder(&text).Encode(object))
	fmt.Fprintf(out, "%s", bytes.TrimSuffix(text.Bytes(), []byte("}\n")))
}

// writeList adds a field to an open object, with an item a line.
func writeList[T any](out *jsonStream, name string, parts Parts, items func(part *eval.Session, add func(T))) {
	fmt.Fprintf(out, ",%q:[\n", name)
	encoder, separator := values.JSONEncoder(out), ""
	err := parts(func(part *eval.Session) {
		items(part, func(item T) {
			fmt.Fprint(out, separator)
			separator, out.err = ",", cmp.Or(out.err, encoder.Encode(item))
		})
	})
	out.err = cmp.Or(out.err, err)
	fmt.Fprint(out, "]")
}

// exported is a copy whose turns and scores are never null, and whose calls always have steps.
func exported(c eval.Conversation, traces bool) *eval.Conversation {
	if traces {
		c.Turns = values.OrEmpty(slices.Clone(c.Turns))
	} else {
		c = c.WithoutTraces()
	}
	for i := range c.Turns {
		turn := &c.Turns[i]
		if turn.Scores = values.OrEmpty(turn.Scores); len(turn.ToolCalls) > 0 {
			turn.Steps = turn.AllSteps()
		}
	}
	return &c
}
