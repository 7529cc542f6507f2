package scoreboard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

// The marks beside a target's place.
const (
	markBest     = "★"
	markLikeBest = "≈"
	markUnbeaten = "◆"
)

type column struct {
	title string
	cell  func(*Standing) string
	// order puts the better row first.
	order func(a, b *Standing) int
}

// columns leaves out a figure that no target has.
func columns(b *Board) []column {
	figures := []column{
		rateColumn("win rate", func(r *Standing) *Rate { return r.Win }),
		rateColumn("pass rate", func(r *Standing) *Rate { return r.Pass }),
		{fmt.Sprintf("pass^%d", b.Attempts), func(r *Standing) string { return wording.Percent(r.AllPass) },
			func(a, b *Standing) int { return cmp.Compare(values.Or(b.AllPass, -1), values.Or(a.AllPass, -1)) }},
		timeColumn("time", func(r *Standing) eval.Millis { return r.Latency }),
		timeColumn("first", func(r *Standing) eval.Millis { return r.FirstToken }),
		{"$/pass", costText, func(a, b *Standing) int {
			return cmp.Compare(values.Or(a.Cost, math.Inf(1)), values.Or(b.Cost, math.Inf(1)))
		}},
		{"!", func(r *Standing) string { return countText(unmeasured(r)) }, func(x, y *Standing) int { return cmp.Compare(unmeasured(x), unmeasured(y)) }},
	}
	return append([]column{
		{"#", placeText, func(_, _ *Standing) int { return 0 }},
		{"target", func(r *Standing) string { return plain.Excerpt(r.Name, wording.NameLimit) }, func(a, b *Standing) int { return cmp.Compare(a.Name, b.Name) }},
	}, slices.DeleteFunc(figures, func(c column) bool {
		return !slices.ContainsFunc(b.Rows, func(r Standing) bool { return c.cell(&r) != wording.None })
	})...)
}

// Table has the titles, then a row for each target, sorted by a column with the best first. Names has the rows' targets.
func (b *Board) Table(sortBy int) (table [][]string, names []string) {
	shown, rows := columns(b), slices.Clone(b.Rows)
	slices.SortStableFunc(rows, func(x, y Standing) int { return shown[sortBy%len(shown)].order(&x, &y) })
	table = make([][]string, len(rows)+1)
	for _, c := range shown {
		table[0] = append(table[0], c.title)
		for i := range rows {
			table[i+1] = append(table[i+1], c.cell(&rows[i]))
		}
	}
	for i := range rows {
		names = append(names, rows[i].Name)
	}
	return table, names
}

func placeText(r *Standing) string {
	if r.Place == 0 {
		return " " + wording.None
	}
	standing, value := " ", ""
	if r.Place == 1 {
		standing = markBest
	} else if r.LikeBest {
		standing = markLikeBest
	}
	if r.Unbeaten {
		value = markUnbeaten
	}
	return strings.TrimRight(fmt.Sprintf("%2d%s%s", r.Place, standing, value), " ")
}

func rateColumn(title string, of func(*Standing) *Rate) column {
	return column{title, func(r *Standing) string {
		rate := of(r)
		if rate == nil {
			return wording.None
		}
		bound := func(share float64) string { return strings.TrimSuffix(plain.Percent(share), "%") }
		return fmt.Sprintf("%4s %s-%s", plain.Percent(rate.Value), bound(rate.Low), bound(rate.High))
	}, func(a, b *Standing) int { return BetterFirst(of(a), of(b)) }}
}

func timeColumn(title string, of func(*Standing) eval.Millis) column {
	return column{title, func(r *Standing) string {
		if of(r) == 0 {
			return wording.None
		}
		return plain.Duration(of(r).Duration())
	}, func(a, b *Standing) int {
		return cmp.Compare(cmp.Or(float64(of(a)), math.Inf(1)), cmp.Or(float64(of(b)), math.Inf(1)))
	}}
}

// costText keeps two digits of a small cost, as cheap models would otherwise all look alike.
func costText(r *Standing) string {
	switch {
	case r.Pass == nil || r.Summary.TargetUsage.Calls == 0:
		return wording.None
	case r.Cost == nil:
		return "unknown"
	case math.IsInf(*r.Cost, 1):
		return "no pass"
	case *r.Cost == 0 || *r.Cost >= 0.1:
		return fmt.Sprintf("%.2f", *r.Cost)
	}
	return strconv.FormatFloat(*r.Cost, 'f', min(1-int(math.Floor(math.Log10(*r.Cost))), 9), 64)
}

// unmeasured counts the conversations that are in no rate.
func unmeasured(r *Standing) int { return r.Summary.Errored + r.Summary.Pending }

func countText(n int) string {
	if n == 0 {
		return wording.None
	}
	return strconv.Itoa(n)
}

// Ordered is Table in the order of the places.
func (b *Board) Ordered() [][]string {
	table, _ := b.Table(0)
	return table
}

// Print writes the table and its notes for a terminal or a log.
func (b *Board) Print(out *console.Printer) {
	out.Line("Leaderboard")
	out.TightTable(b.Ordered(), 1)
	for _, note := range b.Notes() {
		out.Note(note)
	}
}
