package export

import (
	"io"
	"strings"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/labels"
	"audition/internal/attempts"
)

type (
	lexResults struct {
		Evaluator string     `json:"evaluator"`
		Results   []lexRow   `json:"results"`
		Summary   lexSummary `json:"summary"`
	}
	lexRow struct {
		Score       *float64 `json:"score"`
		Passed      bool     `json:"passed"`
		RowIndex    int      `json:"row_index"`
		Explanation string   `json:"explanation"`
		Evidence    []string `json:"evidence"`
		Failures    []string `json:"failures"`
		eval.Key
		Status eval.Status   `json:"status"`
		Notes  []labels.Note `json:"notes,omitempty"`
	}
	lexSummary struct {
		Total    int      `json:"total"`
		Passed   int      `json:"passed"`
		Failed   int      `json:"failed"`
		AvgScore *float64 `json:"avg_score"`
		Errored  int      `json:"errored,omitempty"`
		Pending  int      `json:"pending,omitempty"`
	}
)

// writeLexEval gives a result for each conversation; its row is its script's place in the suite.
func writeLexEval(w io.Writer, from Source) error {
	results := lexResults{Results: []lexRow{}}
	rowIndex := make(map[string]int)
	var average mean
	view, err := survey(from, func(part *eval.Session) {
		for i := range part.Conversations {
			c := &part.Conversations[i]
			if c.Confirming {
				continue
			}
			if _, seen := rowIndex[c.Script]; !seen {
				rowIndex[c.Script] = len(rowIndex)
			}
			row := lexRowOf(c, rowIndex[c.Script])
			row.Notes = from.Labels.byKey[c.Key]
			if row.Score != nil {
				average = average.plus(*row.Score)
			}
			results.Results = append(results.Results, row)
		}
	})
	if err != nil {
		return err
	}
	results.Evaluator = evaluatorsOf(view)
	summary := view.Summary
	results.Summary = lexSummary{summary.Total, summary.Passed, summary.Failed, average.value(), summary.Errored, summary.Pending}
	return writeIndented(w, results)
}

func lexRowOf(c *eval.Conversation, index int) lexRow {
	row := lexRow{Passed: c.Status == eval.Passed, RowIndex: index, Evidence: []string{}, Failures: []string{}, Key: c.Key, Status: c.Status}
	var tally eval.Tally
	var reasons []string
	for _, score := range c.AllScores() {
		tally.Count(score)
		for _, field := range score.Fields {
			if field.Path == "evidence" && score.Judge != "" {
				row.Evidence = append(row.Evidence, field.Reason)
			}
		}
		if score.Advisory {
			continue
		}
		if score.Reason != "" && (row.Passed || score.Status != eval.Passed) {
			reasons = append(reasons, score.Reason)
		}
		if score.Status == eval.Failed {
			row.Failures = append(row.Failures, failedParts(score)...)
		}
	}
	if attempts.Decided(c.Status) {
		row.Score = tally.Mean()
	}
	row.Explanation = strings.Join(reasons, "\n")
	return row
}

// failedParts names the failed checks of a code evaluator, or else the score itself.
func failedParts(score *eval.Score) []string {
	var names []string
	for _, field := range attempts.CheckedFields(score) {
		if attempts.IsFailedField(field) {
			names = append(names, field.Path)
		}
	}
	if names == nil {
		return []string{score.Name}
	}
	return names
}

// evaluatorsOf names the deciding checks, target by target.
func evaluatorsOf(view *overview) string {
	var names []string
	seen := map[string]bool{eval.ScoreTarget: true}
	for _, target := range view.Targets {
		for _, check := range target.Checks {
			if !check.Advisory && !seen[check.Name] {
				seen[check.Name] = true
				names = append(names, check.Name)
			}
		}
	}
	return strings.Join(names, ", ")
}
