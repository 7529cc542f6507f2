package report

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"

	"audition/engine/eval"
)

// sessionHead is a session's JSON up to its conversations.
type sessionHead struct {
	eval.Header
	Targets    []TargetStats `json:"targets"`
	Comparison *Comparison   `json:"comparison,omitempty"`
	Suite      *eval.Suite   `json:"suite,omitempty"`
}

// writeSessionJSON writes a conversation a line, so that a large session is never held twice in memory.
func writeSessionJSON(w io.Writer, s *eval.Session, o ExportOptions) error {
	head := sessionHead{Header: s.Header, Targets: Scoreboard(s), Comparison: o.comparison(s)}
	head.Summary = eval.Summarize(s.Conversations)
	if o.Suite {
		head.Suite = &s.Suite
	}
	var opening bytes.Buffer
	if err := jsonEncoder(&opening).Encode(head); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintf(out, "%s,\"conversations\":[\n", bytes.TrimSuffix(opening.Bytes(), []byte("}\n")))
	encoder := jsonEncoder(out)
	for i := range s.Conversations {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		if err := encoder.Encode(exported(s.Conversations[i], o.Traces)); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}

// exported is a copy whose turns and scores are never null.
func exported(c eval.Conversation, traces bool) *eval.Conversation {
	if !traces {
		return new(c.WithoutTraces())
	}
	c.Turns = orEmpty(slices.Clone(c.Turns))
	for i := range c.Turns {
		c.Turns[i].Scores = orEmpty(c.Turns[i].Scores)
	}
	return &c
}
