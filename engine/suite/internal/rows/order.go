package rows

import (
	"slices"
	"strings"
	"time"

	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

var (
	clockLayouts      = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	namedMonthLayouts = []string{"2 Jan 2006", "2 January 2006", "2 Jan 06", "Jan 2 2006", "January 2 2006"}
)

// timeReader reads a row's time in one of the ways that a file may mean it.
type timeReader func(written string) (at time.Time, ok bool)

func readerWith(dayFirst bool) timeReader {
	return func(written string) (time.Time, bool) {
		written = strings.TrimSpace(written)
		if at, err := read.Time(written); err == nil {
			return at, written != ""
		}
		parts := read.LocalDate.FindStringSubmatch(written)
		if parts == nil {
			return namedMonth(written)
		}
		month, day, year, layout := parts[1], parts[2], parts[3], "1/2/2006"
		if dayFirst {
			month, day = day, month
		}
		if len(year) == 2 {
			layout = "1/2/06"
		}
		date, err := time.Parse(layout, month+"/"+day+"/"+year)
		at, ok := onDate(date, parts[4])
		return at, ok && err == nil
	}
}

// namedMonth reads a date whose month is an English name, or a time of day alone.
func namedMonth(written string) (time.Time, bool) {
	words := strings.Fields(strings.NewReplacer(",", " ", "-", " ").Replace(written))
	for _, layout := range namedMonthLayouts {
		date, err := time.Parse(layout, strings.Join(words[:min(len(words), 3)], " "))
		if err == nil {
			return onDate(date, strings.Join(words[3:], " "))
		}
	}
	return clock(written)
}

func onDate(date time.Time, timeOfDay string) (time.Time, bool) {
	if timeOfDay == "" {
		return date, true
	}
	at, ok := clock(timeOfDay)
	return at.AddDate(date.Year(), int(date.Month())-1, date.Day()-1), ok
}

// clock reads a time of day, which it puts on the first day of the year 0.
func clock(written string) (time.Time, bool) {
	written = strings.ToUpper(strings.Join(strings.Fields(written), ""))
	for _, layout := range clockLayouts {
		if at, err := time.Parse(layout, written); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// timeReaders gives the ways that read the most of a file's times: two, if no date shows whether the day comes first.
func timeReaders(rows []*doc.Node) []timeReader {
	monthFirst, dayFirst := readerWith(false), readerWith(true)
	lead := 0
	for _, row := range rows {
		written := row.Get("timestamp").CellValue()
		if !read.LocalDate.MatchString(strings.TrimSpace(written)) {
			continue
		}
		if _, ok := monthFirst(written); ok {
			lead++
		}
		if _, ok := dayFirst(written); ok {
			lead--
		}
	}
	switch {
	case lead > 0:
		return []timeReader{monthFirst}
	case lead < 0:
		return []timeReader{dayFirst}
	}
	return []timeReader{monthFirst, dayFirst}
}

// orderByTime sorts a conversation's rows, or says why their order cannot be known.
func (f file) orderByTime(c conversation, rows []*doc.Node, readers []timeReader) {
	const numberThem = "add a column turn that numbers them"
	var agreed []int
	for _, readTime := range readers {
		times := map[int]time.Time{}
		var timed []int
		untimed := -1
		for _, i := range c.rows {
			written := strings.TrimSpace(rows[i].Get("timestamp").CellValue())
			at, ok := readTime(written)
			switch {
			case ok:
				times[i] = at
				timed = append(timed, i)
			case written != "":
				f.FailAt(rows[i], "the time %.40q cannot be read, so the order of %q is not known; write it like 2026-01-31 09:30, or %s. "+
					"To keep the file's order, give --column timestamp=", written, c.id, numberThem)
				return
			case untimed < 0:
				untimed = i
			}
		}
		byTime := func(a, b int) int { return times[a].Compare(times[b]) }
		inOrder := slices.IsSortedFunc(timed, byTime)
		slices.SortStableFunc(timed, byTime)
		tied := len(slices.CompactFunc(slices.Clone(timed), func(a, b int) bool { return byTime(a, b) == 0 })) < len(timed)
		switch {
		case untimed >= 0 && inOrder:
			f.WarnOnceAt(rows[untimed], "this row has no time like 2026-01-31T09:30:00Z, so its conversation stays in the file's order")
			return
		case untimed >= 0:
			f.FailAt(rows[untimed], "this row has no time like 2026-01-31T09:30:00Z, and the others of %q are out of order; fill it in, or %s", c.id, numberThem)
			return
		case tied && !inOrder:
			f.FailAt(rows[c.rows[0]], "the rows of %q are out of order, and some have the same time; give the seconds too, or %s", c.id, numberThem)
			return
		case agreed != nil && !slices.Equal(agreed, timed):
			f.FailAt(rows[c.rows[0]], "the order of %q depends on whether its dates have the day or the month first; write them like 2026-01-31 09:30, or %s", c.id, numberThem)
			return
		}
		agreed = timed
	}
	copy(c.rows, agreed)
}
