package transcript

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/plain"
	"audition/internal/wording"
	"audition/tui/internal/widget"
)

// checks is verdicts under its name in the margin. A turn that nothing checked has only its figures, and no name.
func (b *builder) checks(n int) {
	speaker := ""
	for c := range b.columns {
		if len(scoresOf(&b.columns[c], n)) > 0 {
			speaker = b.Bold("check")
		}
	}
	b.says(speaker, func() { b.verdicts(n) })
}

// verdicts lays out the scores of turn n, or of eval.WholeConversation: what went wrong, then one line for the rest.
func (b *builder) verdicts(n int) {
	entries := func(column *Column) []entry {
		entries := b.scores(column, n)
		if turn := turnOf(column, n); turn != nil {
			if b.details {
				entries = append(entries, b.unscoredFields(turn)...)
			}
			entries = append(entries, b.slips(turn)...)
		}
		if label, ok := column.Labels[n]; ok {
			entries = append(entries, b.label(label))
		}
		return entries
	}
	if b.details {
		b.table(entries)
		b.side(func(column *Column) []string { return b.summary(column, n) })
		return
	}
	b.side(func(column *Column) []string { return append(b.list(entries(column)), b.summary(column, n)...) })
}

// slips notes the judges that got an obvious case wrong, as their other verdicts may mean little.
func (b *builder) slips(turn *eval.Turn) []entry {
	var entries []entry
	for i := range turn.Scores {
		if score := &turn.Scores[i]; report.MissesTheObvious(turn, score) {
			what := " passed an empty reply"
			if score.Status == eval.Failed {
				what = " failed a copy of the reference"
			}
			entries = append(entries, entry{mark: b.Errored("?"), name: "weak judge", ink: b.Errored, detail: []widget.Span{{Text: score.Judge + what}}})
		}
	}
	return entries
}

func scoresOf(column *Column, n int) []eval.Score {
	if n == eval.WholeConversation {
		return column.Conversation.Scores
	}
	if turn := turnOf(column, n); turn != nil {
		return wording.ScoresToShow(turn)
	}
	return nil
}

// standsOut reports whether score i keeps its own line: it went wrong, or its judges disagree. One of several judges goes with their mean.
func standsOut(scores []eval.Score, i int) bool {
	for ; i < len(scores); i++ {
		score := &scores[i]
		if score.Status.IsFault() || score.Split {
			return true
		}
		if !score.Advisory {
			break
		}
	}
	return false
}

// leastForFigures is the column width below which a reply shows only its first figure.
const leastForFigures = len("100ms 1.7k tok $0.0021") + 2

// summary is the line for the scores that are folded, and for what the reply took.
func (b *builder) summary(column *Column, n int) []string {
	turn := turnOf(column, n)
	if turn != nil && turn.Status == eval.Skipped && !turn.Answered {
		return b.notSent(&column.Conversation)
	}
	var figures []string
	if turn != nil {
		figures = figuresOf(turn)
	}
	if b.cell < leastForFigures && !b.details {
		figures = figures[:min(len(figures), 1)]
	}
	took := strings.Join(figures, " ")
	needs := len(took) + 2
	if turn != nil && turn.Latency > 0 { // columns are laid out alike, however fast each was
		needs += max(len("100ms")-len(figures[0]), 0)
	}
	line := ""
	if !b.details {
		line = b.passes(scoresOf(column, n), b.cell-needs)
	}
	if turn != nil && turn.Answered && turn.Status == eval.Pending {
		line = b.Muted("· no verdict yet")
	}
	switch {
	case line == "" && took == "":
		return nil
	case took == "":
		return []string{widget.Clip(line, b.cell)}
	case line == "":
		return widget.Wrap(took, b.cell, b.Muted)
	case widget.Width(line)+needs <= b.cell:
		return []string{line + "  " + b.Muted(took)}
	}
	return append([]string{widget.Clip(line, b.cell)}, widget.Wrap(took, b.cell, b.Muted)...)
}

// passes names the scores that passed where they fit, and else counts them.
func (b *builder) passes(scores []eval.Score, room int) string {
	var names, others []string
	skipped := 0
	for i := range scores {
		switch score := &scores[i]; {
		case standsOut(scores, i):
			others = append(others, b.nameOf(score))
		case score.Advisory:
		case score.Status == eval.Skipped:
			skipped++
		case score.Status == eval.Passed:
			names = append(names, strings.TrimSpace(b.nameOf(score)+" "+figureOf(score, score.Value)))
		}
	}
	var parts []string
	if len(names) > 0 {
		text, counted := strings.Join(names, ", "), plain.Count(len(names), "check")
		if len(others) > 0 {
			counted = fmt.Sprintf("%d more", len(names))
		}
		alsoFailed := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(others, name) })
		if alsoFailed || widget.Width(text) > max(room-2, len(counted)+1) {
			text = counted
		}
		parts = append(parts, b.Mark(eval.Passed)+" "+b.Muted(text))
	}
	if skipped > 0 && len(names) == 0 && len(others) == 0 {
		return b.Muted("– nothing checked")
	}
	if skipped > 0 {
		parts = append(parts, b.Muted(fmt.Sprintf("– %d skipped", skipped)))
	}
	return strings.Join(parts, " ")
}

// figuresOf gives a reply's latency, tokens and cost, as far as they are known.
func figuresOf(turn *eval.Turn) []string {
	var figures []string
	if turn.Latency > 0 {
		figures = append(figures, plain.Duration(turn.Latency.Duration()))
	}
	switch tokens := turn.Usage.InputTokens + turn.Usage.OutputTokens; {
	case tokens >= 1000:
		figures = append(figures, fmt.Sprintf("%.1fk tok", float64(tokens)/1000))
	case tokens > 0:
		figures = append(figures, fmt.Sprintf("%d tok", tokens))
	}
	if cost := turn.Usage.Cost; cost != nil && *cost > 0 {
		figures = append(figures, plain.Cost(cost))
	}
	return figures
}

// notSent repeats the error that ended the conversation, as its turn may be out of view.
func (b *builder) notSent(c *eval.Conversation) []string {
	lines := []string{b.Muted("– not sent")}
	if n, score := firstError(c); score != nil {
		lines = append(lines, b.aside(b.Mark(eval.Errored)+" ", errorAt(n, b.reasonOf(score)), b.cell, b.Muted, messageLines)...)
	}
	return lines
}

// firstError gives the target's error, or else the first of a check.
func firstError(c *eval.Conversation) (turn int, first *eval.Score) {
	for n, score := range c.AllScores() {
		if score.Status == eval.Errored && !score.Advisory && (first == nil || score.Name == eval.ScoreTarget) {
			turn, first = n, score
		}
	}
	return turn, first
}

func errorAt(turn int, what string) string {
	if turn == eval.WholeConversation {
		return what
	}
	return fmt.Sprintf("turn %d: %s", turn, what)
}

// list stacks one column's entries.
func (b *builder) list(entries []entry) []string {
	var lines []string
	for _, e := range entries {
		lines = append(lines, b.entry(e, 0)...)
	}
	return lines
}
