package placeholder

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// Values gives the JSON value of a placeholder, and whether there is one by that name.
type Values func(name string) (any, bool)

// ErrUnknown marks a placeholder that Values does not know.
var ErrUnknown = errors.New("has no value")

var wholeHostPattern = regexp.MustCompile(`^[^/]*//[^/?#]+[/?#]`)

// Text is a template whose variables are already filled in.
type Text struct {
	parts []part
	isURL bool
}

// Compile reads a template and fills in its variables.
func Compile(template string, lookup func(string) (string, bool)) (Text, error) {
	parts, err := parse(template, true)
	if err != nil {
		return Text{}, err
	}
	return bind(parts, lookup, false)
}

// CompileURL is Compile for an address. Placeholders, and variables in the query, are escaped.
func CompileURL(template string, lookup func(string) (string, bool)) (Text, error) {
	parts, err := parse(template, true)
	if err != nil {
		return Text{}, err
	}
	text, err := bind(parts, lookup, true)
	if err != nil {
		return Text{}, err
	}
	fixed := ""
	for _, p := range text.parts {
		if p.kind == placeholder && !wholeHostPattern.MatchString(fixed) {
			return Text{}, fmt.Errorf("{{%s}} would let a script choose the host; put it in the path or the query", p.text)
		}
		fixed += p.text
	}
	return text, nil
}

func bind(parts []part, lookup func(string) (string, bool), isURL bool) (Text, error) {
	inQuery := false
	for i, p := range parts {
		if p.kind == variable {
			value, found := lookup(p.text)
			switch {
			case !found && !p.optional:
				return Text{}, fmt.Errorf("the variable %s is not set; export it, or add it to .env", p.text)
			case !found:
				parts[i] = part{kind: unset}
			case isURL && inQuery && value != "${"+p.text+"}": // a name shown in place of a secret stays readable
				parts[i] = part{text: url.QueryEscape(value)}
			default:
				parts[i] = part{text: value}
			}
		}
		inQuery = inQuery || parts[i].opensQuery()
	}
	return Text{parts: parts, isURL: isURL}, nil
}

func (p part) opensQuery() bool { return p.kind == literal && strings.Contains(p.text, "?") }

// Fill returns the text. A null gives no text, and makes complete false.
func (t Text) Fill(values Values) (text string, complete bool, err error) {
	if len(t.parts) == 1 && t.parts[0].kind == literal {
		return t.parts[0].text, true, nil
	}
	var out strings.Builder
	var inPath []filled
	complete, inQuery := true, false
	for _, p := range t.parts {
		value, err := p.value(values)
		if err != nil {
			return "", false, err
		}
		if value == nil {
			complete = false
			continue
		}
		piece, err := asText(value)
		if err != nil {
			return "", false, err
		}
		if t.isURL && p.kind == placeholder {
			piece = escapeInURL(piece, inQuery)
			if !inQuery {
				inPath = append(inPath, filled{p.text, out.Len(), out.Len() + len(piece)})
			}
		}
		inQuery = inQuery || p.opensQuery()
		out.WriteString(piece)
	}
	for _, place := range inPath {
		if LeavesRoute(place.segmentIn(out.String())) {
			return "", false, fmt.Errorf("{{%s}} %w; put it in the query or the body", place.name, ErrLeavesRoute)
		}
	}
	return out.String(), complete, nil
}

// filled is where a placeholder's value stands in an address.
type filled struct {
	name       string
	start, end int
}

// segmentIn gives the whole segment of the path that holds the value, as a server decodes it.
func (f filled) segmentIn(address string) string {
	start := strings.LastIndexByte(address[:f.start], '/') + 1
	end := len(address)
	if next := strings.IndexAny(address[f.end:], "/?#"); next >= 0 {
		end = f.end + next
	}
	decoded, err := url.PathUnescape(address[start:end])
	if err != nil {
		return address[start:end]
	}
	return decoded
}

// ErrLeavesRoute marks a value that may not stand in an address's path.
var ErrLeavesRoute = errors.New(`puts "." or ".." into the path, which would reach another route`)

var dotSegment = regexp.MustCompile(`(?i)(^|[/\\]|%2f|%5c)(\.|%2e){1,2}($|[/\\;]|%2f|%5c)`)

// LeavesRoute reports whether a segment of a path steps to another folder. Escaping does
// not prevent that, since proxies decode a path, some of them twice, before they resolve it.
func LeavesRoute(segment string) bool { return dotSegment.MatchString(segment) }

func escapeInURL(text string, inQuery bool) string {
	if inQuery {
		return url.QueryEscape(text)
	}
	return url.PathEscape(text)
}

func (p part) value(values Values) (any, error) {
	switch p.kind {
	case literal:
		return p.text, nil
	case unset:
		return nil, nil
	}
	value, found := values(p.text)
	if !found && !p.optional {
		return nil, fmt.Errorf("{{%s}} %w", p.text, ErrUnknown)
	}
	if value == nil && p.notNull {
		return nil, fmt.Errorf("{{%s}} is required, but is null", p.text)
	}
	return value, nil
}

func asText(value any) (string, error) {
	if text, ok := value.(string); ok {
		return text, nil
	}
	encoded, err := AppendJSON(nil, value)
	return string(encoded), err
}
