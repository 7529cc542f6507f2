package labels

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/wording"
)

// Note is a label as reports give it.
type Note struct {
	eval.Key
	// Turn is eval.WholeConversation for a note on all of it.
	Turn int `json:"turn"`
	// Score is nil, and Verdict empty, for a note with no verdict.
	Score     *float64  `json:"label_score"`
	Verdict   string    `json:"verdict,omitempty"`
	Category  string    `json:"category,omitempty"`
	Text      string    `json:"note,omitempty"`
	Annotator string    `json:"annotator,omitempty"`
	At        time.Time `json:"at"`
}

// NoteOf gives a label as a note.
func NoteOf(l eval.Label) Note {
	note := Note{Key: l.Key, Turn: l.Turn, Verdict: l.Verdict(), Category: l.Category, Text: l.Note, Annotator: l.Annotator, At: l.At}
	if !l.NoVerdict {
		note.Score = &l.Score
	}
	return note
}

// Place names the conversation and the turn.
func (n Note) Place() string {
	place := wording.ScriptTitle(n.Script, n.Target)
	if n.Attempt > 1 {
		place += fmt.Sprintf(", attempt %d", n.Attempt)
	}
	return place + ", " + wording.Place(n.Turn)
}

// String is the verdict, the category and the text, on one line.
func (n Note) String() string {
	parts := slices.DeleteFunc([]string{n.Verdict, n.Category, n.Text}, func(part string) bool { return part == "" })
	return plain.Line(strings.Join(parts, ": "))
}

// Category is the notes that share a category: a failure mode. Its name is empty for those that have none.
type Category struct {
	Name string `json:"name"`
	// Count is the number of notes, of which a conversation may have several.
	Count         int    `json:"count"`
	Conversations int    `json:"conversations"`
	Notes         []Note `json:"notes"`
}

// Categories groups labels, whatever the letter case. The largest group comes first, and the one with no name last.
func Categories(labels []eval.Label) []Category {
	categories := []Category{}
	for _, label := range labels {
		at := slices.IndexFunc(categories, func(c Category) bool { return strings.EqualFold(c.Name, label.Category) })
		if at < 0 {
			at = len(categories)
			categories = append(categories, Category{Name: label.Category})
		}
		categories[at].Notes = append(categories[at].Notes, NoteOf(label))
	}
	for i := range categories {
		c, keys := &categories[i], map[eval.Key]bool{}
		for _, note := range c.Notes {
			keys[note.Key] = true
		}
		c.Count, c.Conversations = len(c.Notes), len(keys)
	}
	rank := func(c Category) int {
		if c.Name == "" {
			return 0
		}
		return c.Count
	}
	slices.SortFunc(categories, func(a, b Category) int { return cmp.Or(rank(b)-rank(a), strings.Compare(a.Name, b.Name)) })
	return categories
}

// Title is the name with the number of notes.
func (c Category) Title() string {
	return fmt.Sprintf("%s (%d)", cmp.Or(plain.Line(c.Name), NoCategory), c.Count)
}

// NoCategory stands for the name of the notes that have none.
const NoCategory = "no category"

// Lines lists categories with their notes.
func Lines(categories []Category) (lines []string) {
	for _, category := range categories {
		lines = append(lines, category.Title())
		for _, note := range category.Notes {
			note.Category = ""
			lines = append(lines, strings.TrimSuffix("  - "+note.Place()+": "+note.String(), ": "))
		}
	}
	return lines
}
