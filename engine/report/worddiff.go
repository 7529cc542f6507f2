package report

import "audition/engine/report/internal/render/worddiff"

// Span is a stretch of text in a diff.
type Span = worddiff.Span

// The kinds of a span that is in only one of the two texts.
const (
	SpanRemoved = worddiff.Removed
	SpanAdded   = worddiff.Added
)

// WordDiff compares two texts word by word. Without the added spans they join
// to give before, and without the removed ones to give after.
func WordDiff(before, after string) []Span { return worddiff.Diff(before, after) }
