package message

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"audition/internal/values"
)

// Python turns what Python prints for a value into JSON. Beside literals it reads the repr of a dataclass or a
// Pydantic model, Order(id=7), and the str of the latter, id=7 total=2.5, as objects. It reports false for other text.
func Python(text string) (json.RawMessage, bool) {
	p := pythonReader{rest: strings.TrimSpace(text)}
	var ok bool
	if keyword.MatchString(p.rest) {
		ok = p.keywords("", 0)
	} else {
		ok = p.value(0)
	}
	if !ok || strings.TrimSpace(p.rest) != "" || !json.Valid(p.json) {
		return nil, false
	}
	return p.json, true
}

// pythonReader writes JSON as it reads.
type pythonReader struct {
	rest string
	json []byte
}

const maxPythonDepth = 100

var (
	number    = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?\b`)
	constant  = regexp.MustCompile(`^(?:None|True|False)\b`)
	keyword   = regexp.MustCompile(`^([A-Za-z_]\w*)=`)
	className = regexp.MustCompile(`^(?:[a-z_]\w*\.)*(?:[A-Z]\w*|(?:float|int)\d+|str_)\(`)
	enumName  = regexp.MustCompile(`^<[\w.]+: `)
	opaque    = regexp.MustCompile(`^<[\w.]+ object at 0x[\da-f]+>`)
	date      = regexp.MustCompile(`^datetime\.date(?:time)?\((\d+), (\d+), (\d+)(?:, (\d+), (\d+)(?:, (\d+))?(?:, \d+)?)?(, tzinfo=(?:datetime\.timezone\.utc|TzInfo\((?:UTC|0)\)))?\)`)
	constants = map[string]string{"None": "null", "True": "true", "False": "false"}
)

func (p *pythonReader) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *pythonReader) take(mark string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

// match takes what a pattern matches, and gives its groups, or nil.
func (p *pythonReader) match(pattern *regexp.Regexp) []string {
	p.skipSpace()
	// A regular expression is quicker on a short text.
	groups := pattern.FindStringSubmatch(p.rest[:min(len(p.rest), 200)])
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

func (p *pythonReader) write(text string) { p.json = append(p.json, text...) }

func (p *pythonReader) value(depth int) bool {
	switch {
	case depth > maxPythonDepth:
		return false
	case p.take("'"):
		return p.text('\'')
	case p.take(`"`):
		return p.text('"')
	case p.take("["):
		return p.list("]", depth)
	case p.take("("):
		// Text in brackets, such as (5), is no tuple.
		return (depth > 0 || strings.Contains(p.rest, ",")) && p.list(")", depth)
	case p.take("{"):
		return p.dict(depth)
	}
	if found := p.match(number); found != nil {
		p.write(found[0])
		return true
	}
	if found := p.match(constant); found != nil {
		p.write(constants[found[0]])
		return true
	}
	return p.object(depth)
}

// object reads a date, a member of an enum, or the repr of a class.
func (p *pythonReader) object(depth int) bool {
	if found := p.match(date); found != nil {
		p.write(isoDate(found))
		return true
	}
	if p.match(enumName) != nil {
		return p.value(depth+1) && p.take(">")
	}
	if depth > 0 && p.match(opaque) != nil {
		p.write("null")
		return true
	}
	class := p.match(className)
	switch {
	case class == nil:
		return false
	case keyword.MatchString(p.rest[:min(len(p.rest), 200)]):
		return p.keywords(")", depth)
	case strings.HasSuffix(class[0], "Decimal("):
		quoted := p.take("'")
		return quoted && p.value(depth+1) && p.take("')")
	default: // one that wraps a value, as UUID does
		return depth > 0 && p.value(depth+1) && p.take(")")
	}
}

func isoDate(found []string) string {
	text := fmt.Sprintf("%04s-%02s-%02s", found[1], found[2], found[3])
	if found[4] != "" {
		text += fmt.Sprintf("T%02s:%02s:%02s", found[4], found[5], found[6])
	}
	if found[7] != "" {
		text += "Z"
	}
	return `"` + text + `"`
}

// items reads up to end, or to the end of the text if that is "".
func (p *pythonReader) items(end string, item func() bool) bool {
	for first := true; ; first = false {
		p.skipSpace()
		if end == "" && p.rest == "" || end != "" && p.take(end) {
			return true
		}
		if !first {
			p.write(",")
		}
		if !item() {
			return false
		}
		// NumPy and Pydantic part items by a space alone.
		parted := p.rest == "" || strings.ContainsAny(p.rest[:1], ", \t\r\n"+end)
		if !parted {
			return false
		}
		p.take(",")
	}
}

func (p *pythonReader) list(end string, depth int) bool {
	p.write("[")
	defer p.write("]")
	return p.items(end, func() bool { return p.value(depth + 1) })
}

func (p *pythonReader) dict(depth int) bool {
	p.write("{")
	defer p.write("}")
	return p.items("}", func() bool {
		start := len(p.json)
		if !p.value(depth+1) || !p.take(":") {
			return false
		}
		if p.json[start] != '"' {
			key := strconv.Quote(string(p.json[start:]))
			p.json = append(p.json[:start], key...)
		}
		p.write(":")
		return p.value(depth + 1)
	})
}

func (p *pythonReader) keywords(end string, depth int) bool {
	p.write("{")
	defer p.write("}")
	return p.items(end, func() bool {
		found := p.match(keyword)
		if found == nil {
			return false
		}
		p.write(`"` + found[1] + `":`)
		return p.value(depth + 1)
	})
}

func (p *pythonReader) text(quote byte) bool {
	var text strings.Builder
	for p.rest != "" && p.rest[0] != quote {
		char, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		if err != nil {
			return false
		}
		text.WriteRune(char)
		p.rest = rest
	}
	p.write(values.JSONText(text.String()))
	return p.take(string(quote))
}
