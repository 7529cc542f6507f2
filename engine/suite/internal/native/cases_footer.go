package native

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

var totalLabel = regexp.MustCompile(`(?i)^(?:(?:grand |sub-? ?)?totals?|sum|average|(?:gesamt)?summe|gesamt|totale|totaal|suma|合計|合计):?$`)

// refuseFooters finds the rows that sum up or annotate a table, which would be played as cases.
// A total shows two of three signs: its label, a gap, and the sum of the numbers above it.
func refuseFooters(table *read.File, rows []*doc.Node, used []string) {
	sums := map[string]float64{}
	for i, row := range rows {
		labelled, addsUp, filled := false, false, 0
		for _, cell := range row.Children() {
			text := strings.TrimSpace(cell.Flat())
			if text != "" {
				filled++
			}
			labelled = labelled || totalLabel.MatchString(text)
			number, err := strconv.ParseFloat(cell.CellValue(), 64)
			if err == nil {
				addsUp = addsUp || (number != 0 && math.Abs(number-sums[cell.Key]) < 0.005)
				sums[cell.Key] += number
			}
		}
		// A gap is in a column that the row above fills.
		hasGap := i > 0 && slices.ContainsFunc(used, func(name string) bool { return isEmptyIn(row, name) && !isEmptyIn(rows[i-1], name) })
		endsTable := i > 1 && i == len(rows)-1 && len(rows[0].Kids) > 0
		switch {
		case labelled && (hasGap || addsUp), endsTable && hasGap && addsUp && isEmptyIn(row, rows[0].Kids[0].Key):
			table.FailAt(row, "this row is a total, and would be played as a case; remove it, or if it is a case, write the cases as YAML or JSON")
		case endsTable && hasGap && filled == 1 && len(row.Kids) > 2:
			table.FailAt(row, "this last row has only one cell, like a note, and would be played as a case; remove it, or fill it in")
		}
	}
}

func isEmptyIn(row *doc.Node, column string) bool {
	return strings.TrimSpace(cellOf(row, column).Flat()) == ""
}
