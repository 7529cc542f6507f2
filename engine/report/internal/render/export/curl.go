package export

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
)

var (
	maskedSecret = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)
	controlCode  = regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f]`)
)

// Curl writes a request as a shell command.
func Curl(x eval.Exchange) string {
	x.Request().Unfold()
	if x.Method == "EXEC" {
		return "printf %s " + shellQuote(x.RequestBody) + " | " + x.URL
	}
	method := cmp.Or(x.Method, http.MethodGet)
	parts := []string{"curl --globoff -X " + shellQuote(method) + " --url " + shellTemplate(x.URL)}
	for _, name := range slices.Sorted(maps.Keys(x.RequestHeaders)) {
		// curl works these two out for itself.
		if !strings.EqualFold(name, "Content-Length") && !strings.EqualFold(name, "Accept-Encoding") {
			parts = append(parts, "-H "+shellTemplate(name+": "+x.RequestHeaders[name]))
		}
	}
	if x.RequestBody != "" {
		parts = append(parts, "--data-raw "+shellQuote(x.RequestBody))
	}
	return strings.Join(parts, " \\\n  ")
}

// shellQuote makes one shell word, which is also safe to paste into a terminal.
func shellQuote(text string) string {
	if text != "" && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		return text
	}
	quoted := "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	return controlCode.ReplaceAllStringFunc(quoted, func(code string) string {
		return fmt.Sprintf(`'"$(printf '\%03o')"'`, code[0])
	})
}

// shellTemplate is shellQuote with each ${NAME} left to be expanded.
func shellTemplate(text string) string {
	return maskedSecret.ReplaceAllString(shellQuote(text), `'"$0"'`)
}
