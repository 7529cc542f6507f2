package report

import (
	"fmt"
	"slices"

	"audition/internal/plain"
	"audition/internal/wording"
)

// scoreboardTable has a column for each target and a row for each figure that any of them has.
func scoreboardTable(board []TargetStats) [][]string {
	var rows [][]string
	add := func(label string, cell func(*TargetStats) string) {
		row := []string{label}
		for i := range board {
			row = append(row, cell(&board[i]))
		}
		if slices.ContainsFunc(row[1:], func(text string) bool { return text != wording.None }) {
			rows = append(rows, row)
		}
	}
	add("target", func(t *TargetStats) string { return t.Name })
	add("pass rate (95% interval)", passRateText)
	add("conversations", func(t *TargetStats) string { return wording.Counts(t.Summary) })
	if k := mostAttempts(board); k > 1 {
		add(fmt.Sprintf("pass^%d (all pass)", k), func(t *TargetStats) string { return chanceText(t.PassHatK, k) })
		add(fmt.Sprintf("pass@%d (any passes)", k), func(t *TargetStats) string { return chanceText(t.PassAtK, k) })
	}
	add("mean score", func(t *TargetStats) string { return wording.Decimal(t.Summary.AvgScore) })
	add("checks passed", func(t *TargetStats) string { return wording.Tally(t.Summary.Scores) })
	for _, name := range checkNames(board) {
		add("- "+name, func(t *TargetStats) string { return checkText(t, name) })
	}
	add("scores from 0 to 1", func(t *TargetStats) string { return wording.Sparkline(t.Histogram[:]) })
	add("latency p50 / p95", latencyText)
	add("target tokens, cost", func(t *TargetStats) string { return wording.Usage(t.Summary.TargetUsage) })
	add("judge tokens, cost", func(t *TargetStats) string { return wording.Usage(t.Summary.JudgeUsage) })
	return rows
}

func mostAttempts(board []TargetStats) (most int) {
	for i := range board {
		most = max(most, len(board[i].PassHatK))
	}
	return most
}

// checkNames lists the first checks; a suite may name a new one in every script.
func checkNames(board []TargetStats) []string {
	const most = 40
	var names []string
	for i := range board {
		for _, check := range board[i].Checks {
			if len(names) < most && !slices.Contains(names, check.Name) {
				names = append(names, check.Name)
			}
		}
	}
	return names
}

func passRateText(t *TargetStats) string {
	if t.PassRate == nil {
		return "not measured"
	}
	return fmt.Sprintf("%s (%s)", plain.Percent(*t.PassRate), t.Interval)
}

// String writes the range in percent.
func (i Interval) String() string { return plain.Percent(i.Low) + " to " + plain.Percent(i.High) }

func chanceText(byK map[int]float64, k int) string {
	chance, measured := byK[k]
	if !measured {
		return wording.None
	}
	return plain.Percent(chance)
}

func checkText(t *TargetStats, name string) string {
	i := slices.IndexFunc(t.Checks, func(check CheckStats) bool { return check.Name == name })
	if i < 0 {
		return wording.None
	}
	tally := t.Checks[i].Tally
	if tally.Measured == 0 {
		return wording.Tally(tally)
	}
	return wording.Tally(tally) + ", mean " + wording.Decimal(tally.Mean())
}

func latencyText(t *TargetStats) string {
	if t.LatencyP95 == 0 {
		return wording.None
	}
	return plain.Duration(t.LatencyP50.Duration()) + " / " + plain.Duration(t.LatencyP95.Duration())
}
