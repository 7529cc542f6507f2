// Package function reads the name of a Python function, as a suite or a command line gives it.
package function

import (
	"regexp"
	"strings"
)

const name = `[\pL_][\pL\pN_-]*`

var written = regexp.MustCompile(`^(?:\./)?(` + name + `(?:[./\\]` + name + `)*?)(?:\.py)?::?(` + name + `(?:\.` + name + `)*)$`)

// Parse gives MODULE:FUNCTION. The module may be written as its file, as in shop/support.py:reply.
func Parse(text string) (function string, ok bool) {
	parts := written.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return "", false
	}
	return strings.NewReplacer("/", ".", `\`, ".").Replace(parts[1]) + ":" + parts[2], true
}
