package wording

import (
	"regexp"
	"strconv"
	"strings"

	"audition/internal/values"
)

var needsNoQuotes = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// YAMLName writes a name for a line that the user may paste into a suite. It has quotes only if it needs them.
func YAMLName(name string) string {
	if needsNoQuotes.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

// YAMLList writes such names as a list on one line.
func YAMLList(names []string) string {
	return "[" + strings.Join(values.Map(names, YAMLName), ", ") + "]"
}
