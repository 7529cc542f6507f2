package transcript

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/widget"
)

const (
	// roomy is the column width from which judges are named in full.
	roomy      = 56
	judgeScale = 5
	// fewFields is how many wrong fields of a score show without details.
	fewFields = 8
)

// scores gives the entries of those that stand out, or with details, of all.
func (b *builder) scores(column *Column, n int) []entry {
	scores := scoresOf(column, n)
	var entries []entry
	for i := range scores {
		if !b.details && !standsOut(scores, i) {
			continue
		}
		score := &scores[i]
		e := b.score(score)
		if isMean := i > 0 && scores[i-1].Advisory && !score.Advisory; isMean && score.Measured() && !b.details {
			e.detail = nil // it only repeats the judges above it
		}
		switch {
		case !slices.ContainsFunc(score.Fields, isCall):
			entries = append(append(entries, e), b.fields(score)...)
			continue
		case b.details:
			e.below = b.callDiff(score.Fields)
		case score.Status == eval.Failed && slices.ContainsFunc(score.Fields, isDueCall):
			e.detail = []widget.Span{{Text: callsInWords(&column.Conversation, n, score.Fields)}}
		}
		entries = append(entries, e)
	}
	return entries
}

// fields lists a score's wrong fields first.
func (b *builder) fields(score *eval.Score) []entry {
	var wrong, right []entry
	for _, field := range score.Fields {
		if field.Status != string(eval.Passed) {
			wrong = append(wrong, b.field(field))
		} else if b.details {
			right = append(right, b.field(field))
		}
	}
	if !b.details && len(wrong) > fewFields {
		return append(wrong[:fewFields-1], entry{part: true, mark: " ", name: fmt.Sprintf("… %d more (%s)", len(wrong)-fewFields+1, keys.Details.Label()), ink: b.Muted})
	}
	return append(wrong, right...)
}

func (b *builder) score(score *eval.Score) entry {
	e := entry{mark: b.Mark(score.Status), name: b.nameOf(score), value: b.valueOf(score), ink: b.Muted}
	if score.IsFault() {
		e.ink = b.Of(score.Status)
	}
	passed := score.Status == eval.Passed
	isField := strings.HasPrefix(score.Name, eval.MetadataPrefix)
	if isField && score.Value != nil && (score.Expected != "" || score.Actual != "") {
		e.value, e.detail = "", b.change(passed, score.Expected, score.Actual, score.Cause == "missing")
		if b.details && !passed && score.Cause != "missing" {
			e.detail = append(e.detail, widget.Span{Text: " " + score.Reason, Ink: b.Muted})
		}
		return e
	}
	switch {
	case score.Reason == "":
	case score.Status == eval.Failed && !b.details:
		if reason := withoutFields(score); reason != "" {
			e.detail = []widget.Span{{Text: reason}}
		}
	case score.Status.IsFault():
		e.detail = []widget.Span{{Text: b.reasonOf(score)}}
	case b.details || isField || b.explains(score):
		e.detail = []widget.Span{{Text: score.Reason, Ink: b.Muted}}
	}
	return e
}

// withoutFields is a reason up to where it lists the wrong fields, which have lines of their own.
func withoutFields(score *eval.Score) string {
	for _, field := range score.Fields {
		if field.Status == string(eval.Passed) || field.Path == "" || field.Reason == "" || isCall(field) {
			continue
		}
		if before, _, found := strings.Cut(score.Reason, field.Path+": "+field.Reason); found {
			return strings.TrimRight(before, ":; ")
		}
	}
	return score.Reason
}

// requestLine begins the reason of a failed request.
var requestLine = regexp.MustCompile(`^[A-Z]+ \w+://\S+: `)

// reasonOf leaves out an error's address where it would take the room of what went wrong.
func (b *builder) reasonOf(score *eval.Score) string {
	if score.Status != eval.Errored || b.details || b.cell >= roomy {
		return score.Reason
	}
	return requestLine.ReplaceAllString(score.Reason, "")
}

// explains reports whether the reason of a score that did not go wrong is worth its room.
func (b *builder) explains(score *eval.Score) bool {
	if score.Judge != "" && score.Value != nil && *score.Value < 1 {
		return true
	}
	return b.cell >= roomy && (score.Judge != "" || score.Status == eval.Skipped)
}

func (b *builder) nameOf(score *eval.Score) string {
	name := strings.TrimPrefix(score.Name, eval.MetadataPrefix)
	if score.FromReferenceJudge() && b.cell < roomy {
		name = eval.ScoreJudge
		if score.Advisory || score.Name == eval.JudgePrefix+eval.Offline {
			name = score.Name[strings.LastIndexAny(score.Name, ":/")+1:]
		}
	}
	if score.Advisory {
		return "(" + plain.Line(name) + ")"
	}
	return plain.Line(name)
}

// figureOf writes a value on a score's own scale, and nothing for a score that only passes or fails.
func figureOf(score *eval.Score, value *float64) string {
	switch {
	case value == nil, score.Judge == eval.Offline && !score.OnScale():
		return ""
	case score.FromReferenceJudge():
		return fmt.Sprintf("%g/%d", roundDown(*value*judgeScale, 10), judgeScale)
	case score.Threshold != nil:
		return fmt.Sprintf("%.2f", roundDown(*value, 100))
	}
	return ""
}

// valueOf draws a graded score, and its pass mark where it fell short.
func (b *builder) valueOf(score *eval.Score) string {
	figure := figureOf(score, score.Value)
	if figure == "" {
		return ""
	}
	ink := b.Of(score.Status)
	value := widget.Bar(b.Look, ink, *score.Value, judgeScale) + " " + ink(figure)
	if score.Threshold != nil && score.Status == eval.Failed && (b.details || b.cell >= roomy*2/3) {
		value += b.Muted(" needs " + figureOf(score, score.Threshold))
	}
	if score.Split {
		value += b.Errored(" split")
	}
	if score.Reused {
		value += b.Muted(" reused")
	}
	return value
}

// roundDown keeps a value that just missed its pass mark from being shown as equal to it.
func roundDown(value, steps float64) float64 { return math.Floor(value*steps+1e-6) / steps }

// change shows a field's value, or how it differs from what was expected.
func (b *builder) change(passed bool, expected, actual string, missing bool) []widget.Span {
	switch {
	case passed && (expected == actual || !b.details):
		return []widget.Span{{Text: actual, Ink: b.Muted}}
	case passed:
		return []widget.Span{{Text: expected + " ≈ " + actual, Ink: b.Muted}}
	case missing:
		actual = "(missing)"
	case actual == "":
		actual = "(empty)"
	}
	return []widget.Span{{Text: expected}, {Text: " → ", Ink: b.Muted}, {Text: actual, Ink: b.Failed}}
}

func (b *builder) field(field eval.Field) entry {
	status := eval.Status(field.Status)
	e := entry{part: true, mark: " " + b.Mark(status), name: plain.Line(field.Path), ink: b.Muted}
	switch {
	case field.Status == eval.FieldExtra:
		e.mark, e.detail = b.Muted(" +"), []widget.Span{{Text: field.Actual + " (extra)", Ink: b.Muted}}
	case field.Status == eval.FieldMissing:
		e.mark, e.detail = " "+b.Mark(eval.Failed), b.change(false, field.Expected, "", true)
	case status != eval.Errored && (field.Expected != "" || field.Actual != ""):
		e.detail = b.change(status == eval.Passed, field.Expected, field.Actual, false)
	case field.Reason != "":
		e.detail = []widget.Span{{Text: field.Reason, Ink: b.Muted}}
	}
	return e
}

// unscoredFields lists generated metadata that no score covers; + marks what the reference lacks.
func (b *builder) unscoredFields(turn *eval.Turn) []entry {
	var entries []entry
	var walk func(prefix string, object map[string]any)
	walk = func(prefix string, object map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			path := prefix + key
			if slices.ContainsFunc(turn.Scores, func(s eval.Score) bool { return s.Name == eval.MetadataPrefix+path }) {
				continue
			}
			if nested, ok := object[key].(map[string]any); ok && len(nested) > 0 {
				walk(path+".", nested)
				continue
			}
			entries = append(entries, entry{mark: b.Muted("+"), name: plain.Line(path), ink: b.Muted, detail: []widget.Span{{Text: widget.Written(object[key]), Ink: b.Muted}}})
		}
	}
	if turn.Status != eval.Pending {
		walk("", turn.Metadata)
	}
	return entries
}

func (b *builder) label(label eval.Label) entry {
	e := entry{mark: b.Accent("◆"), name: "label", ink: b.Accent, value: label.Verdict()}
	if label.NoVerdict {
		e.mark, e.name = b.Accent("✎"), "note"
	}
	if about := plain.Line(label.Remarks()); about != "" {
		e.detail = widget.Highlight(b.Look, []widget.Span{{Text: about}}, b.content.Highlight)
	}
	return e
}
