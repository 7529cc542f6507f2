package report

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
)

// none stands for a figure that does not exist.
const none = "-"

// scoreboardTable has a column for each target and a row for each figure that any of them has.
func scoreboardTable(board []TargetStats) [][]string {
	var rows [][]string
	add := func(label string, cell func(*TargetStats) string) {
		row := []string{label}
		for i := range board {
			row = append(row, cell(&board[i]))
		}
		if slices.ContainsFunc(row[1:], func(text string) bool { return text != none }) {
			rows = append(rows, row)
		}
	}
	add("target", func(t *TargetStats) string { return t.Name })
	add("pass rate (95% interval)", passRateText)
	add("conversations", func(t *TargetStats) string { return countsText(t.Summary) })
	if k := mostAttempts(board); k > 1 {
		add(fmt.Sprintf("pass^%d (all pass)", k), func(t *TargetStats) string { return chanceText(t.PassHatK, k) })
		add(fmt.Sprintf("pass@%d (any passes)", k), func(t *TargetStats) string { return chanceText(t.PassAtK, k) })
	}
	add("mean score", func(t *TargetStats) string { return decimalText(t.Summary.AvgScore) })
	add("checks passed", func(t *TargetStats) string { return tallyText(t.Summary.Scores) })
	for _, name := range checkNames(board) {
		add("- "+name, func(t *TargetStats) string { return checkText(t, name) })
	}
	add("scores from 0 to 1", func(t *TargetStats) string { return sparkline(t.Histogram[:]) })
	add("latency p50 / p95", latencyText)
	add("target tokens, cost", func(t *TargetStats) string { return usageText(t.Summary.TargetUsage) })
	add("judge tokens, cost", func(t *TargetStats) string { return usageText(t.Summary.JudgeUsage) })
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

func countsText(s eval.Summary) string {
	return fmt.Sprintf("%d passed, %d failed", s.Passed, s.Failed) + ifAny(s.Errored, "errored") + ifAny(s.Pending, "pending")
}

func tallyText(t eval.Tally) string {
	return fmt.Sprintf("%d of %d", t.Passed, t.Measured) + ifAny(t.Errored, "errored") + ifAny(t.Skipped, "skipped")
}

func ifAny(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s", n, what)
}

func chanceText(byK map[int]float64, k int) string {
	chance, measured := byK[k]
	if !measured {
		return none
	}
	return plain.Percent(chance)
}

func checkText(t *TargetStats, name string) string {
	i := slices.IndexFunc(t.Checks, func(check CheckStats) bool { return check.Name == name })
	if i < 0 {
		return none
	}
	tally := t.Checks[i].Tally
	if tally.Measured == 0 {
		return tallyText(tally)
	}
	return tallyText(tally) + ", mean " + decimalText(tally.Mean())
}

func decimalText(value *float64) string {
	if value == nil {
		return none
	}
	return fmt.Sprintf("%.2f", *value)
}

func percentText(share *float64) string {
	if share == nil {
		return none
	}
	return plain.Percent(*share)
}

func sparkline(counts []int) string {
	tallest := slices.Max(counts)
	if tallest == 0 {
		return none
	}
	bars := []rune("·▁▂▃▄▅▆▇█")
	var out strings.Builder
	for _, count := range counts {
		out.WriteRune(bars[(count*(len(bars)-1)+tallest-1)/tallest])
	}
	return out.String()
}

func latencyText(t *TargetStats) string {
	if t.LatencyP95 == 0 {
		return none
	}
	return plain.Duration(t.LatencyP50.Duration()) + " / " + plain.Duration(t.LatencyP95.Duration())
}

func usageText(u eval.Usage) string {
	if u.Calls == 0 {
		return none
	}
	cost := plain.Cost(u.Cost)
	if u.Cost == nil {
		cost = "price unknown"
	}
	return fmt.Sprintf("%d in, %d out, %s", u.InputTokens, u.OutputTokens, cost)
}
