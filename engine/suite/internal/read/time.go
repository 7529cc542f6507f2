package read

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"audition/internal/plain"
)

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

// LocalDate is a date as spreadsheets write it, with the day or the month first, and any time of day.
var LocalDate = regexp.MustCompile(`^(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?:,? +(.+))?$`)

// Time reads ISO 8601, in UTC unless it has a zone, or a count of seconds or their fractions since 1970.
func Time(written string) (time.Time, error) {
	written = strings.TrimSpace(written)
	if written == "" {
		return time.Time{}, nil
	}
	if seconds, err := strconv.ParseFloat(written, 64); err == nil && seconds >= 0 && seconds < 1e20 {
		for seconds > 1e11 {
			seconds /= 1000
		}
		return time.UnixMicro(int64(seconds * 1e6)), nil
	}
	spelt := strings.ReplaceAll(strings.Replace(strings.TrimSuffix(written, " UTC"), " ", "T", 1), " ", "")
	if strings.Index(spelt, "/") == len("2006") {
		spelt = strings.Replace(spelt, "/", "-", 2)
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, spelt); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("the time %q cannot be read; write it as 2026-01-31T09:30:00Z", plain.Excerpt(written, 40))
}
