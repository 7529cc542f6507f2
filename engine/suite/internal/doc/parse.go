package doc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"audition/internal/files"
)

// Limits on one file.
const (
	MaxBytes     = 128 << 20
	maxYAMLBytes = 32 << 20
	maxDepth     = 100
	// The limits on values keep a file of tiny ones within about 2 GiB of memory.
	maxValues     = 3_000_000
	maxYAMLValues = 2_000_000
	// maxItems bounds one list, as each item may become a script, which is far larger.
	maxItems = 500_000
	// maxAliased bounds the values that YAML aliases may repeat.
	maxAliased = 1_000_000
)

// Limits gives the most bytes and values that a file of JSON or YAML may have, by its name.
func Limits(name string) (size, values int) {
	if strings.HasSuffix(strings.ToLower(name), ".json") {
		return MaxBytes, maxValues
	}
	return maxYAMLBytes, maxYAMLValues
}

// Error is a reason why a file cannot be read. Line is 0 if unknown.
type Error struct {
	Line    int
	Message string
	// NoHeader is set for a table in which no line names a column.
	NoHeader bool
}

func (e *Error) Error() string { return e.Message }

func errorAt[L int | int32](line L, format string, args ...any) error {
	return &Error{Line: int(line), Message: fmt.Sprintf(format, args...)}
}

func errTooDeep(line int32) error {
	return errorAt(line, "values are nested more than %d deep, which is the limit; flatten them", maxDepth)
}

func errTooLong(line int32) error {
	return errorAt(line, "holds more than %d rows or items in one list, which is the limit; split it into several files", maxItems)
}

// ReadAll reads up to MaxBytes. Size is the expected length, or not positive if unknown.
func ReadAll(r io.Reader, size int64) ([]byte, error) {
	tooLarge := errorAt(0, "is larger than the limit of %d MiB; split it into several files", MaxBytes>>20)
	if size > MaxBytes {
		return nil, tooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, MaxBytes+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > MaxBytes {
		return nil, tooLarge
	}
	return buffer.Bytes(), nil
}

// Decode turns a file's bytes into UTF-8, following a byte-order mark.
func Decode(data []byte) ([]byte, error) {
	decoded := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	_, err := decoded.ReadFrom(files.Text(bytes.NewReader(data)))
	text := decoded.Bytes()
	const fix = `save it with the encoding UTF-8 (in a spreadsheet, as "CSV UTF-8")`
	if err != nil || !utf8.Valid(text) {
		return nil, errorAt(lineAt(text, bytes.IndexRune(text, utf8.RuneError)), "is not UTF-8 text; %s", fix)
	}
	if nul := bytes.IndexByte(text, 0); nul >= 0 {
		return nil, errorAt(lineAt(text, nul), "holds a NUL byte, as UTF-16 and binary files do; remove it, or %s", fix)
	}
	return text, nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}

// Parse reads a file as its name suggests. Several JSON values in a row, and
// the rows of a table, become a list. A table's header is the first line with
// cells that isColumn knows.
func Parse(name string, data []byte, isColumn func(string) bool) (*Node, error) {
	if IsWorkbook(name) {
		return ParseWorkbook(data, "", isColumn)
	}
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	content := bytes.TrimSpace(text)
	if len(content) == 0 {
		return nil, errorAt(0, "is empty")
	}
	if bytes.HasPrefix(content, []byte("```")) {
		return nil, errorAt(1, "starts with a Markdown fence; remove the lines with ```")
	}
	bracketed := content[0] == '{' || content[0] == '['
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case IsTable(name):
		return parseTable(string(text), isColumn)
	case bracketed && json.Valid(text):
		return parseJSON(text)
	case extension == ".json" || extension == ".jsonl" || extension == ".ndjson":
		return parseJSONValues(text)
	case bracketed && extension != ".yaml" && extension != ".yml":
		return parseJSONValues(text)
	default:
		return parseYAML(text)
	}
}

// distinctKeys refuses a mapping that has a key twice, as one value would be lost.
func distinctKeys(fields []Node) error {
	seen := make(map[string]int32)
	for i := range fields {
		field := &fields[i]
		if first, twice := seen[field.Key]; twice {
			return errorAt(field.Line, "the key %q is given twice (first on line %d); keep one", field.Key, first)
		}
		seen[field.Key] = field.Line
	}
	return nil
}
