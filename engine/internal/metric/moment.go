package metric

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"
)

const (
	monthName = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`
	dayNumber = `(\d{1,2})(?:st|nd|rd|th|\.)?`
	andYear   = `(?:[ ,-]+(\d{4})\b)?`
	zone      = `(?: ?(z|utc|gmt)\b)?(?: ?([-+])(\d\d):?(\d\d)\b)?`
	halfDay   = `([ap])\.? ?m\b\.?|in the (morning|afternoon|evening)|at (night)`
	count     = `(?:\d+|an?|one|two|three|four|five|six|seven|eight|nine|ten)`
	period    = `(?:minute|hour|day|week|weekend|month|year)s?`
	dayName   = `(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?`
)

var (
	dateThenTime = regexp.MustCompile(`(\d)t(\d)`)
	yearFirst    = regexp.MustCompile(`\b(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})(?:日|\b)`)
	packedDate   = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)$`)
	yearLast     = regexp.MustCompile(`\b(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b`)
	yearless     = regexp.MustCompile(`\b(\d{1,2})/(\d{1,2})\b()`)
	yearMonth    = regexp.MustCompile(`\b(\d{4})[-/](0[1-9]|1[0-2])\b`)
	dayMonth     = regexp.MustCompile(`\b` + dayNumber + `(?: of |[ -])?` + monthName + andYear)
	monthDay     = regexp.MustCompile(`\b` + monthName + `(?: the)?[ -]` + dayNumber + `\b` + andYear)
	monthYear    = regexp.MustCompile(`\b` + monthName + `,? (\d{4})\b`)
	ordinalDay   = regexp.MustCompile(`\b(\d{1,2})(?:st|nd|rd|th)\b`)
	clock12      = regexp.MustCompile(`\b(\d{1,2})(?:[:.](\d\d)(?::(\d\d))?)? ?(?:o'?clock )?(?:` + halfDay + `)` + zone)
	clock24      = regexp.MustCompile(`\b(\d{1,2})(?:[:h](\d\d)(?::(\d\d)(?:\.\d+)?)?| ?o'?clock)` + zone)
	namedHour    = regexp.MustCompile(`\b(?:12 )?(noon|midday|midnight)\b`)
	weekday      = regexp.MustCompile(`\b` + dayName + `\b`)
	fraction     = regexp.MustCompile(`\b(half past|(?:a )?quarter (?:past|to)) (\d{1,2})\b`)
	// notWeekday is "sat" or "sun" as a word of a sentence.
	notWeekday  = regexp.MustCompile(`\b(?:(?:i|we|you|he|she|they|it) sat|the sun)\b`)
	relativeDay = regexp.MustCompile(`\b(?:day (?:after tomorrow|before yesterday)|today|tonight|tomorrow|yesterday|` +
		`(?:next|last|this|coming) (?:` + period + `|` + dayName + `)|in ` + count + ` ` + period + `|` + count + ` ` + period + ` (?:ago|from))\b`)

	fillerWords = []string{"at", "on", "the", "of"}
)

// day is a date of which any part may be unknown, and then is 0.
type day struct{ year, month, day int }

// clock is a time of day, with its distance from UTC if it names one. Both are in seconds.
type clock struct {
	seconds, offset int
	zoned           bool
	// eitherHalf marks a time such as 3:00, which a 24-hour clock would write as 03:00.
	eitherHalf bool
}

// moment is all that a text says about when.
type moment struct {
	days     []day
	clocks   []clock
	weekdays []time.Weekday
	relative []string
	// rest is the other words.
	rest []string
	// ambiguous and impossible quote a part that has two meanings, or none.
	ambiguous, impossible string

	unread string
}

func readMoment(text string) *moment {
	text = strings.ReplaceAll(joined(words(width.Narrow.String(Fold(text)))), "’", "'")
	text = notWeekday.ReplaceAllString(fraction.ReplaceAllStringFunc(text, inDigits), "other words")
	m := &moment{unread: dateThenTime.ReplaceAllString(text, "$1 $2")}
	for _, pattern := range []*regexp.Regexp{packedDate, yearFirst} {
		m.take(pattern, func(p []string) { m.addDay(p[0], day{integer(p[1]), integer(p[2]), integer(p[3])}) })
	}
	m.take(yearLast, m.addEitherOrder)
	m.take(clock12, m.addClock12)
	m.take(clock24, m.addClock24)
	m.take(namedHour, m.addNamedHour)
	m.take(yearMonth, func(p []string) { m.days = append(m.days, day{year: integer(p[1]), month: integer(p[2])}) })
	m.take(yearless, m.addEitherOrder)
	m.take(dayMonth, func(p []string) { m.addDay(p[0], day{integer(p[3]), monthNamed(p[2]), integer(p[1])}) })
	m.take(monthDay, func(p []string) { m.addDay(p[0], day{integer(p[3]), monthNamed(p[1]), integer(p[2])}) })
	m.take(monthYear, func(p []string) { m.days = append(m.days, day{year: integer(p[2]), month: monthNamed(p[1])}) })
	if len(m.days) == 0 { // Beside a date, "2nd" counts something else.
		m.take(ordinalDay, func(p []string) { m.addDay(p[0], day{day: integer(p[1])}) })
	}
	m.take(relativeDay, func(p []string) {
		m.relative = append(m.relative, weekday.ReplaceAllStringFunc(p[0], func(name string) string { return name[:3] }))
	})
	m.take(weekday, func(p []string) {
		m.weekdays = append(m.weekdays, time.Weekday(strings.Index("sun mon tue wed thu fri sat", p[0][:3])/4))
	})
	m.rest = slices.DeleteFunc(
		strings.FieldsFunc(m.unread, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }),
		func(word string) bool { return slices.Contains(fillerWords, word) })
	slices.Sort(m.relative)
	m.days, m.clocks = slices.Compact(m.days), slices.Compact(m.clocks)
	m.weekdays, m.relative = slices.Compact(m.weekdays), slices.Compact(m.relative)
	return m
}

// inDigits turns "half past 10" into "10:30".
func inDigits(phrase string) string {
	parts := fraction.FindStringSubmatch(phrase)
	switch hour := integer(parts[2]); {
	case parts[1] == "half past":
		return parts[2] + ":30"
	case strings.HasSuffix(parts[1], "past"):
		return parts[2] + ":15"
	case hour <= 1:
		return "12:45"
	default:
		return strconv.Itoa(hour-1) + ":45"
	}
}

// take hands over each match and blots it out, so that no later pattern reads it again.
func (m *moment) take(pattern *regexp.Regexp, read func(parts []string)) {
	for _, parts := range pattern.FindAllStringSubmatch(m.unread, -1) {
		read(parts)
	}
	m.unread = pattern.ReplaceAllLiteralString(m.unread, " | ")
}

func (m *moment) addDay(written string, d day) {
	const leapYear = 2000
	year, month := d.year, max(d.month, 1)
	if year == 0 {
		year = leapYear
	}
	if t := (day{year, month, d.day}).midnight(); t.Day() != d.day || int(t.Month()) != month || (d.year != 0 && d.month == 0) {
		m.impossible = written
	}
	m.days = append(m.days, d)
}

// addEitherOrder reads day and month in whichever order is possible.
func (m *moment) addEitherOrder(parts []string) {
	first, second, year := integer(parts[1]), integer(parts[2]), integer(parts[3])
	if len(parts[3]) == 2 {
		year += 2000
	}
	if first <= 12 && second <= 12 && first != second {
		m.ambiguous = fmt.Sprintf("%s is ambiguous: day or month may come first; write it as YYYY-MM-DD, or name the month", parts[0])
	}
	m.addDay(parts[0], day{year, min(first, second), max(first, second)})
}

func (m *moment) addClock12(parts []string) {
	hour := integer(parts[1])
	if hour > 12 {
		m.addClock(parts[0], hour, parts[2], parts[3], parts[7:])
		if parts[4] == "a" || parts[5] == "morning" {
			m.impossible = parts[0]
		}
		return
	}
	hour %= 12
	const smallHours = 5
	if morning := parts[4] == "a" || parts[5] == "morning" || (parts[6] == "night" && hour <= smallHours); !morning {
		hour += 12
	}
	m.addClock(parts[0], hour, parts[2], parts[3], parts[7:])
}

func (m *moment) addClock24(parts []string) {
	first := len(m.clocks)
	m.addClock(parts[0], integer(parts[1]), parts[2], parts[3], parts[4:])
	m.clocks[first].eitherHalf = (len(parts[1]) == 1 && parts[1] != "0") || parts[2] == ""
}

func (m *moment) addNamedHour(parts []string) {
	if parts[1] == "midnight" {
		m.clocks = append(m.clocks, clock{})
	} else {
		m.clocks = append(m.clocks, clock{seconds: 12 * 3600})
	}
}

// addClock takes the zone as its name, sign, hours and minutes.
func (m *moment) addClock(written string, hour int, minute, second string, zone []string) {
	if hour > 23 || integer(minute) > 59 || integer(second) > 59 {
		m.impossible = written
	}
	c := clock{seconds: hour*3600 + integer(minute)*60 + integer(second), zoned: zone[0] != "" || zone[1] != ""}
	c.offset = integer(zone[2])*3600 + integer(zone[3])*60
	switch {
	case zone[1] == "-" && zone[0] == "" && second == "" && len(m.days) == 0:
		// 10:00-11:00 is a span, not a zone.
		m.clocks = append(m.clocks, clock{seconds: c.seconds})
		c = clock{seconds: c.offset}
	case zone[1] == "-":
		c.offset = -c.offset
	}
	m.clocks = append(m.clocks, c)
}

func (m *moment) empty() bool {
	return len(m.days)+len(m.clocks)+len(m.weekdays)+len(m.relative) == 0
}

func (d day) complete() bool { return d.year != 0 && d.month != 0 && d.day != 0 }

func (d day) midnight() time.Time {
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}

func monthNamed(name string) int {
	return strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", name[:3])/4 + 1
}

// integer reads digits that a pattern matched; an absent part is 0.
func integer(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
