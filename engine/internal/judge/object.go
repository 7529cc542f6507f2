package judge

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"audition/internal/plain"
)

// object is a JSON object of a model's answer, by lower-cased key.
type object map[string]gjson.Result

// readObject finds the one object in an answer that has the first of the deciding keys.
// Prose and code fences around it do no harm. Whatever leaves a doubt is an error:
// a broken object, two that differ in a deciding key, or one copied from the data under review.
func readObject(answer string, data []string, deciding ...string) (object, error) {
	var found object
	problem := fmt.Errorf("it has no JSON object with %q", deciding[0])
	copies := squeezedWithBraces(data)
	for _, text := range braced(answer) {
		if !strings.Contains(strings.ToLower(text), deciding[0]) {
			continue
		}
		if isCopy(text, copies) {
			problem = errors.New("its only verdict is copied from the text under review")
			continue
		}
		candidate, err := parseObject(text, deciding)
		switch {
		case err != nil:
			return nil, err
		case !candidate[deciding[0]].Exists():
		case candidate.hasBlank():
			problem = errors.New("it copies the shape of an answer without filling it in")
		case found == nil:
			found = candidate
		case slices.ContainsFunc(deciding, func(key string) bool { return differ(found[key], candidate[key]) }):
			return nil, errors.New("it has several verdicts that disagree")
		}
	}
	if found == nil {
		return nil, problem
	}
	return found, nil
}

// Blanks in the shapes that prompts show. A small model may copy one, and then its other fields mean nothing.
const (
	blankSentences = "<one or two sentences>"
	blankMessage   = "<your next message>"
)

func (o object) hasBlank() bool {
	for _, value := range o {
		if text := strings.TrimSpace(value.Str); text == blankSentences || text == blankMessage {
			return true
		}
	}
	return false
}

func differ(a, b gjson.Result) bool { return a.String() != b.String() }

func isCopy(text string, squeezed []string) bool {
	if len(squeezed) == 0 {
		return false
	}
	text = squeeze(text)
	return slices.ContainsFunc(squeezed, func(data string) bool { return strings.Contains(data, text) })
}

func squeezedWithBraces(data []string) (squeezed []string) {
	for _, text := range data {
		if strings.Contains(text, "{") {
			squeezed = append(squeezed, squeeze(text))
		}
	}
	return squeezed
}

// squeeze drops what a model may change as it quotes: spacing, case, quotes and escapes.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`\"'`, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// braced returns the outermost stretches that open like an object. One that never closes runs to the end.
func braced(answer string) (stretches []string) {
	for {
		start := strings.IndexByte(answer, '{')
		if start < 0 {
			return stretches
		}
		length := 1
		if opensObject(answer[start+1:]) {
			length = objectLength(answer[start:])
			stretches = append(stretches, answer[start:start+length])
		}
		answer = answer[start+length:]
	}
}

// opensObject tells a key, quoted or not, from a brace in prose such as {date}.
func opensObject(afterBrace string) bool {
	key := strings.TrimLeftFunc(afterBrace, unicode.IsSpace)
	afterKey := strings.TrimLeftFunc(key, unicode.IsLetter)
	return strings.HasPrefix(key, `"`) || strings.HasPrefix(key, "'") || strings.HasPrefix(afterKey, ":")
}

func objectLength(text string) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && c == '{':
			depth++
		case !inString && c == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func parseObject(text string, deciding []string) (object, error) {
	if !gjson.Valid(text) {
		if text = mend(text); !gjson.Valid(text) {
			return nil, errors.New("its JSON is broken")
		}
	}
	return membersOf(gjson.Parse(text), deciding...)
}

// membersOf refuses a deciding key that is given twice with different values.
func membersOf(value gjson.Result, deciding ...string) (members object, err error) {
	members = make(object, 4)
	value.ForEach(func(name, member gjson.Result) bool {
		key := strings.ToLower(name.Str)
		if earlier, twice := members[key]; twice && differ(earlier, member) && slices.Contains(deciding, key) {
			err = fmt.Errorf("it gives %q twice", key)
		}
		members[key] = member
		return err == nil
	})
	return members, err
}

// mend corrects the slips that cannot change a meaning: a raw line break or a
// stray backslash in a string, and a comma before a closing bracket.
func mend(text string) string {
	var out strings.Builder
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\' && i+1 < len(text) && strings.IndexByte(`"\/bfnrtu`, text[i+1]) >= 0:
			out.WriteString(text[i : i+2])
			i++
		case inString && (c < ' ' || c == '\\'):
			fmt.Fprintf(&out, `\u%04x`, c)
		case !inString && c == ',' && closesNext(text[i+1:]):
		default:
			inString = inString != (c == '"')
			out.WriteByte(c)
		}
	}
	return out.String()
}

func closesNext(rest string) bool {
	rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	return strings.HasPrefix(rest, "}") || strings.HasPrefix(rest, "]")
}

// number reads a number or a numeric string from 0 to most. Any other value is an error, never clamped.
func (o object) number(key string, most float64) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(o[key].String()), 64)
	if err != nil || math.IsNaN(value) || value < 0 || value > most {
		return 0, fmt.Errorf("%q is %s, not a number from 0 to %g", key, o.shown(key), most)
	}
	return math.Abs(value), nil // -0 would be printed with its sign
}

// label reads one of the allowed labels, whatever its case and punctuation.
func (o object) label(key string, allowed ...string) (string, error) {
	words := strings.FieldsFunc(strings.ToLower(o[key].String()), func(r rune) bool { return !unicode.IsLetter(r) })
	if label := strings.Join(words, "_"); !o[key].IsArray() && !o[key].IsObject() && slices.Contains(allowed, label) {
		return label, nil
	}
	return "", fmt.Errorf("%q is %s, not one of %s", key, o.shown(key), strings.Join(allowed, ", "))
}

// text reads the first of the keys that has any.
func (o object) text(keys ...string) string {
	for _, key := range keys {
		if text := strings.TrimSpace(o[key].String()); text != "" {
			return text
		}
	}
	return ""
}

func (o object) shown(key string) string {
	if !o[key].Exists() {
		return "missing"
	}
	return plain.Excerpt(o[key].Raw, 40)
}
