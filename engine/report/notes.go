package report

import (
	"io"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/labels"
	"audition/internal/console"
)

// Category is the notes that share a category: a failure mode.
type Category = labels.Category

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
