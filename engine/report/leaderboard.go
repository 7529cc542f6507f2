package report

import (
	"io"

	"audition/engine/eval"
	"audition/engine/report/internal/render/export"
	"audition/engine/report/internal/render/leaderboard"
	"audition/internal/console"
	"audition/internal/scoreboard"
	"audition/internal/values"
)

// Leaderboard sets a session's targets against each other, in harmless text.
type Leaderboard struct{ board *scoreboard.Board }

// Leaderboard orders all that was added by win rate or, if ranking is nil, by pass rate.
func (t *Totals) Leaderboard(ranking *eval.Ranking) *Leaderboard {
	return &Leaderboard{scoreboard.Lead(t.targets, ranking)}
}

// Table has the titles, then a row for each target: its place and marks, its name, and its figures.
// The rows are sorted by a column, counted from 0, with the best first; targets names them in that order.
func (l *Leaderboard) Table(sortBy int) (table [][]string, targets []string) {
	return leaderboard.Table(l.board, sortBy)
}

// Quality is the rate that orders the leaderboard, with its interval, which is nil for a target that lacks the rate.
func (l *Leaderboard) Quality(target string) (float64, *Interval) {
	for i := range l.board.Rows {
		if rate := l.board.Quality(&l.board.Rows[i]); rate != nil && l.board.Rows[i].Name == target {
			return rate.Value, &Interval{rate.Low, rate.High}
		}
	}
	return 0, nil
}

// Legend explains the table's marks.
func (l *Leaderboard) Legend() []string { return leaderboard.Legend(l.board) }

// Findings sums up a matrix by each key that it varies, and says what the win rates rest on.
func (l *Leaderboard) Findings() []string { return leaderboard.Findings(l.board) }

// WriteText writes the leaderboard for a terminal or a log.
func (l *Leaderboard) WriteText(w io.Writer) error {
	out := console.New(w)
	export.WriteLeaderboard(out, l.view())
	return out.Flush()
}

func (l *Leaderboard) view() *export.Leaderboard {
	table, _ := l.Table(0)
	return &export.Leaderboard{Table: table, Notes: append(l.Legend(), l.Findings()...)}
}

// WinRates is a ranking added up.
type WinRates struct {
	// Targets has the best first.
	Targets  []WinRate `json:"targets"`
	Judge    string    `json:"judge"`
	Criteria string    `json:"criteria,omitempty"`
	// Judged counts the pairs with both verdicts, and ChangedWithOrder those of them whose verdicts disagree.
	Judged           int `json:"judged"`
	ChangedWithOrder int `json:"changed_with_order"`
	// Errored pairs, and those NotAsked, are in no rate; the latter include all of a script that was asked about in part. LeftOut counts unfinished conversations.
	Errored  int `json:"errored"`
	NotAsked int `json:"not_asked"`
	LeftOut  int `json:"left_out"`
}

// WinRate is how one target did in its pairs.
type WinRate struct {
	Name string `json:"name"`
	// WinRate is the mean over scripts of the share of pairs won, where a tie counts half. It is nil if no pair was judged.
	WinRate *float64 `json:"win_rate"`
	// Interval is the 95% interval of WinRate, with a script as the unit.
	Interval *Interval `json:"interval"`
	Wins     int       `json:"wins"`
	Losses   int       `json:"losses"`
	Ties     int       `json:"ties"`
}

// Wins adds a ranking up.
func Wins(ranking *eval.Ranking) WinRates {
	r := scoreboard.Rank(ranking)
	return WinRates{
		Judge: ranking.Judge, Criteria: ranking.Criteria, LeftOut: ranking.LeftOut,
		Judged: r.Judged, ChangedWithOrder: r.ChangedWithOrder, Errored: r.Errored, NotAsked: r.NotAsked,
		Targets: values.Map(r.Targets, func(w *scoreboard.Wins) WinRate {
			target := WinRate{Name: w.Name, Wins: w.Won, Losses: w.Lost, Ties: w.Tied}
			if rate := w.Rate(); rate != nil {
				target.WinRate, target.Interval = &rate.Value, &Interval{rate.Low, rate.High}
			}
			return target
		}),
	}
}
