package wording

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
)

// Number has at most that many decimals, and no exponent.
func Number(value float64, decimals int) string {
	return strconv.FormatFloat(Rounded(value, decimals), 'f', -1, 64)
}

// Rounded rounds to a number of decimals.
func Rounded(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}

// None stands for a figure that does not exist.
const None = "-"

// Counts counts conversations by status.
func Counts(s eval.Summary) string {
	if s.Unjudged > 0 {
		return "not judged" + IfAny(s.Pending, "pending")
	}
	return fmt.Sprintf("%d passed, %d failed", s.Passed, s.Failed) + IfAny(s.Errored, "errored") + IfAny(s.Pending, "pending")
}

// Tally counts scores.
func Tally(t eval.Tally) string {
	return fmt.Sprintf("%d of %d", t.Passed, t.Measured) + IfAny(t.Errored, "errored") + IfAny(t.Skipped, "skipped")
}

// IfAny continues a list of counts, unless n is 0.
func IfAny(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s", n, what)
}

// Decimal has two decimals.
func Decimal(value *float64) string {
	if value == nil {
		return None
	}
	return fmt.Sprintf("%.2f", *value)
}

// Percent writes a share that may not exist.
func Percent(share *float64) string {
	if share == nil {
		return None
	}
	return plain.Percent(*share)
}

// Sparkline draws counts as bars.
func Sparkline(counts []int) string {
	tallest := slices.Max(counts)
	if tallest == 0 {
		return None
	}
	bars := []rune("·▁▂▃▄▅▆▇█")
	var out strings.Builder
	for _, count := range counts {
		out.WriteRune(bars[(count*(len(bars)-1)+tallest-1)/tallest])
	}
	return out.String()
}

// Usage gives tokens and cost.
func Usage(u eval.Usage) string {
	if u.Calls == 0 {
		return None
	}
	cost := plain.Cost(u.Cost)
	if u.Cost == nil {
		cost = "price unknown"
	}
	return Tokens(u) + ", " + cost
}

// Tokens gives the tokens of some calls. A provider that counted none has not said that there were none.
func Tokens(u eval.Usage) string {
	if u.InputTokens+u.OutputTokens == 0 {
		return "tokens unknown"
	}
	return fmt.Sprintf("%d in, %d out", u.InputTokens, u.OutputTokens)
}
