package export

import (
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/labels"
	"audition/internal/wording"
)

// Labels is what people have said of a session, in the shapes that the formats need.
type Labels struct {
	All        []labels.Note
	Categories []labels.Category
	byKey      map[eval.Key][]labels.Note
}

// LabelsOf arranges a session's labels.
func LabelsOf(given []eval.Label) Labels {
	l := Labels{Categories: labels.Categories(given), byKey: map[eval.Key][]labels.Note{}}
	for _, label := range given {
		note := labels.NoteOf(label)
		l.All = append(l.All, note)
		l.byKey[label.Key] = append(l.byKey[label.Key], note)
	}
	return l
}

// At gives the note of a turn or of eval.WholeConversation, or nil.
func (l Labels) At(key eval.Key, turn int) *labels.Note {
	notes := l.byKey[key]
	if at := slices.IndexFunc(notes, func(note labels.Note) bool { return note.Turn == turn }); at >= 0 {
		return &notes[at]
	}
	return nil
}

// linesOf gives a line for each note of a conversation.
func (l Labels) linesOf(key eval.Key) (lines []string) {
	for _, note := range l.byKey[key] {
		lines = append(lines, wording.Place(note.Turn)+": "+note.String())
	}
	return lines
}

func (l Labels) lines() []string { return labels.Lines(l.Categories) }
