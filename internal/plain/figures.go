package plain

import (
	"fmt"
	"math"
	"time"

	"audition/engine/eval"
)

// Count writes a number with a noun that takes an s in the plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Percent writes a share from 0 to 1. Only all is 100%, and only none is 0%.
func Percent(share float64) string {
	percent := math.Round(share * 100)
	if share > 0 && share < 1 {
		percent = min(max(percent, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", percent)
}

// Cost writes US dollars; nil is an unknown price.
func Cost(dollars *float64) string {
	switch {
	case dollars == nil:
		return "unknown"
	case *dollars > 0 && *dollars < 0.0001:
		return "<$0.0001"
	case *dollars > 0 && *dollars < 0.01:
		return fmt.Sprintf("$%.4f", *dollars)
	}
	return fmt.Sprintf("$%.2f", *dollars)
}

// Duration writes a length of time with about three digits.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1fms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Sign is the one-cell sign of a status, so that colour never speaks alone.
func Sign(status eval.Status) string {
	switch status {
	case eval.Passed:
		return "✓"
	case eval.Failed:
		return "✗"
	case eval.Errored:
		return "!"
	case eval.Skipped:
		return "–"
	}
	return "·"
}
