package offline

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// spellNumeral writes the forms of one value alike: "$1,650.50" as "1650.5 $", and "17:00" as "5 pm".
func spellNumeral(written string) string {
	if date, err := time.Parse(time.DateOnly, written); err == nil {
		return strings.ToLower(date.Format("January 2 2006"))
	}
	if clock, err := time.Parse("15:04", written); err == nil {
		spelt := strings.TrimSuffix(clock.Format("3:04"), ":00")
		if clock.Hour() > 12 || written[0] == '0' {
			spelt += clock.Format(" pm")
		}
		return spelt
	}
	start := strings.IndexAny(written, "0123456789")
	currency := strings.TrimLeft(written[:start], "-−")
	// The digits stay text, so that a long id keeps all of them.
	whole, fraction, _ := strings.Cut(strings.ReplaceAll(strings.TrimRight(written[start:], "stndrh"), ",", ""), ".")
	spelt := strings.TrimSuffix(cmp.Or(strings.TrimLeft(whole, "0"), "0")+"."+strings.TrimRight(fraction, "0"), ".")
	if len(currency) < start {
		spelt = "-" + spelt
	}
	return spelt + " " + currency
}

// appendToken joins a token to those before it where they make one value: "twenty-one", "2 million", "5th of March".
func appendToken(clause sentence, t token) sentence {
	if len(clause) == 0 {
		return append(clause, t)
	}
	last := &clause[len(clause)-1]
	before, _ := strconv.ParseFloat(last.key, 64)
	value, _ := strconv.ParseFloat(t.key, 64)
	inWords := !strings.ContainsAny(last.written+t.written, "0123456789")
	switch {
	case last.kind == number && scales[t.key] > 0:
		value = before * scales[t.key]
	case last.kind == number && t.kind == number && inWords && before >= 20 && int(before)%10 == 0 && value < min(before, 100):
		value += before
	case last.kind == meridiem && t.kind == meridiem: // "05:00 pm" was read as a morning
		return append(clause[:len(clause)-1], t)
	case last.key == "of" && t.kind == month:
		return appendToken(clause[:len(clause)-1], t)
	case last.kind == number && t.kind == month && before <= 31:
		return append(clause[:len(clause)-1], t, *last)
	default:
		return append(clause, t)
	}
	last.key, last.written = strconv.FormatFloat(value, 'f', -1, 64), last.written+" "+t.written
	return clause
}
