package scoreboard

import (
	"fmt"
	"slices"

	"audition/internal/plain"
	"audition/internal/wording"
)

// Table has a column for each target and a row for each figure that any of them has.
func Table(board []TargetStats) [][]string {
	t := newTable(board)
	t.add("pass rate (95% interval)", (*TargetStats).PassRateText)
	t.add("conversations", func(s *TargetStats) string { return wording.Counts(s.Summary) })
	if k := mostAttempts(board); k > 1 {
		t.add(fmt.Sprintf("pass^%d (all pass)", k), func(s *TargetStats) string { return chanceText(s.PassHatK, k) })
		t.add(fmt.Sprintf("pass@%d (any passes)", k), func(s *TargetStats) string { return chanceText(s.PassAtK, k) })
	}
	t.addChecks()
	t.add("latency p50 / p95", latencyText)
	t.addUsage()
	return t.rows
}

// Details is Table without the figures that a leaderboard has.
func Details(board []TargetStats) [][]string {
	t := newTable(board)
	t.addChecks()
	t.addUsage()
	return t.rows
}

type table struct {
	board []TargetStats
	rows  [][]string
}

func newTable(board []TargetStats) *table {
	t := &table{board: board}
	t.add("target", func(s *TargetStats) string { return s.Name })
	return t
}

func (t *table) add(label string, cell func(*TargetStats) string) {
	row := []string{label}
	for i := range t.board {
		row = append(row, cell(&t.board[i]))
	}
	if slices.ContainsFunc(row[1:], func(text string) bool { return text != wording.None }) {
		t.rows = append(t.rows, row)
	}
}

func (t *table) addChecks() {
	t.add("mean score", func(s *TargetStats) string { return wording.Decimal(s.Summary.AvgScore) })
	t.add("checks passed", func(s *TargetStats) string {
		all := s.Summary.Scores
		all.Skipped = 0 // they say something only beside the check that skipped them
		return wording.Tally(all)
	})
	for _, name := range checkNames(t.board) {
		t.add("- "+name, func(s *TargetStats) string { return checkText(s, name) })
	}
	if slices.ContainsFunc(t.board, TargetStats.Graded) {
		t.add("scores from 0 to 1", func(s *TargetStats) string { return wording.Sparkline(s.Histogram[:]) })
	}
}

func (t *table) addUsage() {
	t.add("target tokens, cost", func(s *TargetStats) string { return wording.Usage(s.Summary.TargetUsage) })
	t.add("judge tokens, cost", func(s *TargetStats) string { return wording.Usage(s.Summary.JudgeUsage) })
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
			if len(names) < most && !check.Idle() && !slices.Contains(names, check.Name) {
				names = append(names, check.Name)
			}
		}
	}
	return names
}

// PassRateText is the pass rate with its interval.
func (t *TargetStats) PassRateText() string {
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
	if tally.Measured == 0 || t.PassRate == nil {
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
