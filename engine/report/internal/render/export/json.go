package export

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/report/internal/analysis/labels"
	"audition/internal/gate"
	"audition/internal/scoreboard"
	"audition/internal/values"
)

// sessionHead is a session's JSON up to its conversations.
type sessionHead struct {
	eval.Header
	// Summary hides the header's own.
	Summary    *eval.Summary    `json:"summary,omitempty"`
	Comparison *gate.Comparison `json:"comparison,omitempty"`
	Notes      []labels.Note    `json:"notes,omitempty"`
}

// sessionTail is counted while the conversations are written, so the two agree even in a session that still runs.
type sessionTail struct {
	Targets  []scoreboard.TargetStats `json:"targets"`
	Warnings []string                 `json:"warnings,omitempty"`
	Summary  eval.Summary             `json:"summary"`
}

// writeSessionJSON writes a script or a conversation at a time.
func writeSessionJSON(w io.Writer, from Source) error {
	out := &jsonStream{Writer: bufio.NewWriterSize(w, 64<<10)}
	leaveOpen(out, sessionHead{Header: from.Header, Comparison: from.Comparison, Notes: from.Labels.All})
	if from.WithSuite {
		writeSuite(out, from)
	}

	out.openList("conversations")
	view, err := surveyBatches(from, from.WithTraces, func(*eval.Session) {}, func(batch *eval.Session) {
		for i := range batch.Conversations {
			if c := &batch.Conversations[i]; !c.Confirming {
				writeConversation(out, *c, from.WithTraces)
			}
		}
	})
	if err == nil && view.confirming > 0 {
		err = from.eachConversation(from.WithTraces, func(c *eval.Conversation) {
			if c.Confirming {
				writeConversation(out, *c, from.WithTraces)
			}
		})
	}
	if err != nil {
		return err
	}
	tail, err := values.EncodeJSON(sessionTail{view.Targets, view.warnings(), view.Summary})
	fmt.Fprintf(out, "],%s\n", bytes.TrimPrefix(tail, []byte("{")))
	return cmp.Or(err, out.err, out.Flush())
}

// writeSuite masks the suite, which may never have been stored, or by a release that did not mask it.
func writeSuite(out *jsonStream, from Source) {
	fmt.Fprint(out, `,"suite":`)
	leaveOpen(out, secret.MaskSuite(from.Outline))
	out.openList("scripts")
	previous := ""
	err := from.Batches(false, func(batch *eval.Session) {
		secrets := secret.Of(&batch.Suite)
		for _, script := range batch.Suite.Scripts {
			if out.empty || script.ID != previous {
				writeItem(out, secrets.Script(script))
			}
			previous = script.ID
		}
	})
	out.err = cmp.Or(out.err, err)
	fmt.Fprint(out, "]}")
}

func writeConversation(out *jsonStream, c eval.Conversation, traces bool) {
	c = exported(c, traces)
	if !traces {
		writeItem(out, &c)
		return
	}
	// Each turn's request repeats the history, so only one turn is encoded at a time.
	out.nextItem()
	leaveOpen(out, struct {
		*eval.Conversation
		Turns []eval.Turn `json:"turns,omitempty"`
	}{Conversation: &c})
	out.openList("turns")
	for i := range c.Turns {
		writeItem(out, &c.Turns[i])
	}
	fmt.Fprintln(out, "]}")
	out.empty = false
}

// jsonStream keeps the first error of a document that is written in pieces.
type jsonStream struct {
	*bufio.Writer
	err error
	// empty means that the open list has no item yet.
	empty bool
}

// leaveOpen writes an object without its closing brace.
func leaveOpen[T any](out *jsonStream, object T) {
	var text bytes.Buffer
	out.err = cmp.Or(out.err, values.JSONEncoder(&text).Encode(object))
	fmt.Fprintf(out, "%s", bytes.TrimSuffix(text.Bytes(), []byte("}\n")))
}

// openList adds a list to an open object.
func (s *jsonStream) openList(name string) {
	fmt.Fprintf(s, ",%q:[\n", name)
	s.empty = true
}

func (s *jsonStream) nextItem() {
	if !s.empty {
		fmt.Fprint(s, ",")
	}
	s.empty = false
}

// writeItem adds a line to the open list.
func writeItem[T any](out *jsonStream, item T) {
	out.nextItem()
	out.err = cmp.Or(out.err, values.JSONEncoder(out).Encode(item))
}

// exported is a copy whose turns and scores are never null, and whose calls always have steps.
func exported(c eval.Conversation, traces bool) eval.Conversation {
	if traces {
		c.Turns = values.OrEmpty(slices.Clone(c.Turns))
	} else {
		c = c.WithoutTraces()
	}
	for i := range c.Turns {
		turn := &c.Turns[i]
		turn.Scores = values.OrEmpty(turn.Scores)
		if len(turn.ToolCalls) > 0 {
			turn.Steps = turn.AllSteps()
		}
	}
	return c
}
