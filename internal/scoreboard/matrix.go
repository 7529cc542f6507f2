package scoreboard

import (
	"maps"
	"slices"
)

// Factor is a key that a matrix varies, with its values in the file's order.
type Factor struct {
	Matrix, Key string
	Levels      []Level
	// Shared counts the scripts that the means are over: those that all of the matrix's measured targets have. Partial means that some have more.
	Shared  int
	Partial bool
}

// Level is one value of a key.
type Level struct {
	Label string
	// Mean is the quality of the targets that have the value. It is nil if one was not measured, as the rest would not be a fair match for other levels.
	Mean *float64
	rows []Standing
}

// factors leaves out a matrix with one key, whose rows say it all, and one of which only some combinations were run.
func (b *Board) factors() (all []Factor) {
	targets := map[string]int{}
	for _, row := range b.Rows {
		if row.Cell == nil || len(row.Cell.Choices) < 2 {
			continue
		}
		targets[row.Cell.Matrix]++
		for _, choice := range row.Cell.Choices {
			at := slices.IndexFunc(all, func(f Factor) bool { return f.Matrix == row.Cell.Matrix && f.Key == choice.Key })
			if at < 0 {
				at = len(all)
				all = append(all, Factor{Matrix: row.Cell.Matrix, Key: choice.Key})
			}
			all[at].add(choice.Label, row)
		}
	}
	combinations := map[string]int{}
	for _, factor := range all {
		combinations[factor.Matrix] = max(combinations[factor.Matrix], 1) * len(factor.Levels)
	}
	all = slices.DeleteFunc(all, func(f Factor) bool { return len(f.Levels) < 2 || combinations[f.Matrix] != targets[f.Matrix] })
	for i := range all {
		b.sumUp(&all[i])
	}
	return all
}

func (b *Board) sumUp(f *Factor) {
	holders, measured := map[string]int{}, 0
	for _, level := range f.Levels {
		for i := range level.rows {
			scripts := b.byScript(&level.rows[i])
			measured += min(len(scripts), 1)
			for script := range scripts {
				holders[script]++
			}
		}
	}
	shared := slices.DeleteFunc(slices.Sorted(maps.Keys(holders)), func(script string) bool { return holders[script] < measured })
	f.Shared, f.Partial = len(shared), len(shared) < len(holders)
	for i := range f.Levels {
		f.Levels[i].Mean = b.meanOver(shared, f.Levels[i].rows)
	}
}

func (b *Board) meanOver(scripts []string, rows []Standing) *float64 {
	var sum float64
	for i := range rows {
		trials := b.byScript(&rows[i])
		if len(trials) == 0 || len(scripts) == 0 {
			return nil
		}
		for _, script := range scripts {
			sum += trials[script].Rate()
		}
	}
	return new(rounded(sum / float64(len(rows)*len(scripts))))
}

func (f *Factor) add(label string, row Standing) {
	at := slices.IndexFunc(f.Levels, func(l Level) bool { return l.Label == label })
	if at < 0 {
		at = len(f.Levels)
		f.Levels = append(f.Levels, Level{Label: label})
	}
	f.Levels[at].rows = append(f.Levels[at].rows, row)
}
