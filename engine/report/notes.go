package report

import (
	"io"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/report/internal/analysis/labels"
	"audition/internal/console"
)

// Each of these is documented where it is defined.
type (
	Note     = labels.Note
	Category = labels.Category
)

// NoCategory stands for the name of the notes that have none.
const NoCategory = labels.NoCategory

// Notes is a session's labels and notes by category, the largest first.
type Notes struct {
	Categories []Category `json:"categories"`
}

// NotesOf groups labels by category, and keeps their order within each.
func NotesOf(given []eval.Label) Notes { return Notes{labels.Categories(given)} }

// WriteText lists each category with its notes.
func (n Notes) WriteText(w io.Writer) error {
	out := console.New(w)
	if len(n.Categories) == 0 {
		out.Line("This session has no notes. Open it with `audition show`, and press # on a turn.")
	}
	for _, line := range labels.Lines(n.Categories) {
		out.Line("%s", line)
	}
	return out.Flush()
}

// CallFailure gives the words of a tool's error, also where only the text of its result shows one.
func CallFailure(call *eval.ToolCall) (words string, failed bool) { return message.Failure(call) }
