package stats

import "math"

// Kappa is Cohen's kappa for a square table of counts. It is nil where both
// raters always gave the same single answer, as chance then explains everything.
func Kappa(table [][]int) *float64 {
	var total, agreed, byChance float64
	for i := range table {
		var row, column float64
		for j := range table {
			row += float64(table[i][j])
			column += float64(table[j][i])
		}
		total += row
		agreed += float64(table[i][i])
		byChance += row * column
	}
	if byChance == total*total {
		return nil
	}
	return new((total*agreed - byChance) / (total*total - byChance))
}

// Spearman is the rank correlation, or nil if either side never varies.
func Spearman(x, y []float64) *float64 {
	xRanks, yRanks := ranks(x), ranks(y)
	mean := float64(len(x)-1) / 2
	var xy, xx, yy float64
	for i := range xRanks {
		dx, dy := xRanks[i]-mean, yRanks[i]-mean
		xy, xx, yy = xy+dx*dy, xx+dx*dx, yy+dy*dy
	}
	if xx == 0 || yy == 0 {
		return nil
	}
	return new(xy / math.Sqrt(xx*yy))
}

// ranks counts from 0; equal values share the mean of their places.
func ranks(values []float64) []float64 {
	order := ascending(values)
	out := make([]float64, len(values))
	for start := 0; start < len(order); {
		end := start + 1
		for end < len(order) && values[order[end]] == values[order[start]] {
			end++
		}
		for _, i := range order[start:end] {
			out[i] = float64(start+end-1) / 2
		}
		start = end
	}
	return out
}
