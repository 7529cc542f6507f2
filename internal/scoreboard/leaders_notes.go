package scoreboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

// Notes is the legend, then the findings.
func (b *Board) Notes() []string { return append(b.Legend(), b.Findings()...) }

// Legend explains the marks and the figures that the table has.
func (b *Board) Legend() []string {
	var marks, figures []string
	explain := func(list *[]string, text string, applies func(Standing) bool) {
		if slices.ContainsFunc(b.Rows, applies) {
			*list = append(*list, text)
		}
	}
	explain(&marks, markBest+" best", func(r Standing) bool { return r.Place == 1 })
	explain(&marks, markLikeBest+" cannot be told from the best", func(r Standing) bool { return r.Place > 1 && r.LikeBest })
	explain(&marks, markUnbeaten+" unbeaten on quality and cost", func(r Standing) bool { return r.Unbeaten })
	explain(&figures, "95% intervals", func(r Standing) bool { return r.Pass != nil || r.Win != nil })
	explain(&figures, "median time to reply", func(r Standing) bool { return r.Latency > 0 })
	explain(&figures, "to first token", func(r Standing) bool { return r.FirstToken > 0 })
	unmeasuredMeans := "! not measured"
	if slices.ContainsFunc(b.Rows, func(r Standing) bool {
		return r.Summary.Errored > 0 && b.Quality(&r) != nil && b.Quality(&r).Lacking > 0
	}) {
		unmeasuredMeans = "! errored, placed as 0"
	}
	explain(&figures, unmeasuredMeans, func(r Standing) bool { return unmeasured(&r) > 0 })
	return slices.DeleteFunc([]string{strings.Join(marks, "  "), strings.Join(figures, ", ")}, func(line string) bool { return line == "" })
}

// Findings sums up each key of a matrix, and says what the win rates rest on.
func (b *Board) Findings() (lines []string) {
	for _, factor := range b.Factors {
		lines = append(lines, factorText(b, factor))
	}
	if b.Ranking == nil {
		return lines
	}
	ranked := b.Ranked
	for _, wins := range ranked.Targets {
		if lost := b.Ranking.Walkovers[wins.Name].Lost; lost > 0 {
			lines = append(lines, fmt.Sprintf("%s did not finish %s that its rival did, which are placed as lost.",
				plain.Excerpt(wins.Name, wording.NameLimit), plain.Count(lost, "pair")))
		}
	}
	return append(lines, fmt.Sprintf("%s judged %s on %s: %d changed with the order%s%s",
		plain.Excerpt(b.Ranking.Judge, wording.NameLimit), plain.Count(ranked.Judged, "pair"),
		cmp.Or(plain.Excerpt(b.Ranking.Criteria, wording.NameLimit), "helpfulness"), ranked.ChangedWithOrder,
		wording.IfAny(ranked.Errored, "more errored")+wording.IfAny(ranked.NotAsked, "more not asked"),
		wording.IfAny(b.Ranking.LeftOut, "unfinished left out")))
}

func factorText(b *Board, factor Factor) string {
	levels := slices.Clone(factor.Levels)
	slices.SortStableFunc(levels, func(x, y Level) int {
		return cmp.Compare(values.Or(y.Mean, -1), values.Or(x.Mean, -1))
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
