package leaderboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audition/internal/plain"
	"audition/internal/scoreboard"
	"audition/internal/wording"
)

// Legend explains the marks and the figures that the table has.
func Legend(b *scoreboard.Board) []string {
	var marks, figures []string
	explain := func(list *[]string, text string, applies func(row) bool) {
		if slices.ContainsFunc(b.Rows, applies) {
			*list = append(*list, text)
		}
	}
	explain(&marks, markBest+" best", func(r row) bool { return r.Place == 1 })
	explain(&marks, markLikeBest+" cannot be told from the best", func(r row) bool { return r.Place > 1 && r.LikeBest })
	explain(&marks, markUnbeaten+" unbeaten on quality and cost", func(r row) bool { return r.Unbeaten })
	explain(&figures, "95% intervals", func(r row) bool { return r.Pass != nil || r.Win != nil })
	explain(&figures, "median time to reply", func(r row) bool { return r.Latency > 0 })
	explain(&figures, "to first token", func(r row) bool { return r.FirstToken > 0 })
	unmeasuredMeans := "! not measured"
	if slices.ContainsFunc(b.Rows, func(r row) bool { return r.Summary.Errored > 0 && b.Quality(&r) != nil && b.Quality(&r).Lacking > 0 }) {
		unmeasuredMeans = "! errored, placed as 0"
	}
	explain(&figures, unmeasuredMeans, func(r row) bool { return unmeasured(&r) > 0 })
	return slices.DeleteFunc([]string{strings.Join(marks, "  "), strings.Join(figures, ", ")}, func(line string) bool { return line == "" })
}

// Findings sums up each key of a matrix, and says what the win rates rest on.
func Findings(b *scoreboard.Board) (lines []string) {
	for _, factor := range b.Factors {
		lines = append(lines, factorText(b, factor))
	}
	if b.Ranking == nil {
		return lines
	}
	ranked := b.Ranked
	return append(lines, fmt.Sprintf("%s judged %s on %s: %d changed with the order%s%s",
		plain.Excerpt(b.Ranking.Judge, wording.NameLimit), plain.Count(ranked.Judged, "pair"),
		cmp.Or(plain.Excerpt(b.Ranking.Criteria, wording.NameLimit), "helpfulness"), ranked.ChangedWithOrder,
		wording.IfAny(ranked.Errored, "more errored")+wording.IfAny(ranked.NotAsked, "more not asked"),
		wording.IfAny(b.Ranking.LeftOut, "unfinished left out")))
}

func factorText(b *scoreboard.Board, factor scoreboard.Factor) string {
	levels := slices.Clone(factor.Levels)
	slices.SortStableFunc(levels, func(x, y scoreboard.Level) int {
		return cmp.Compare(valueOr(y.Mean, -1), valueOr(x.Mean, -1))
	})
	texts := make([]string, len(levels))
	for i, level := range levels {
		texts[i] = plain.Excerpt(level.Label, wording.NameLimit) + " " + wording.Percent(level.Mean)
	}
	quality, key := "Pass", factor.Key
	if b.Ranking != nil {
		quality = "Win"
	}
	if key == "system" || key == "system_file" {
		key = "prompt"
	}
	if factor.Partial {
		key += " (" + plain.Count(factor.Shared, "shared script") + ")"
	}
	return fmt.Sprintf("%s rate by %s: %s", quality, plain.Line(key), strings.Join(texts, ", "))
}
