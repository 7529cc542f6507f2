package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// parseYAML reads one document, or several as a list.
func parseYAML(text []byte) (*Node, error) {
	if len(text) > maxYAMLBytes {
		return nil, errorAt(0, "is larger than the limit of %d MiB for YAML; split it, or save it as JSON", maxYAMLBytes>>20)
	}
	if mostYAMLValues(text) > maxYAMLValues {
		return nil, errorAt(0, "holds more than %d values (counted by its commas, colons and dashes), which is the limit for YAML; split it into several files", maxYAMLValues)
	}
	var tree yamlTree
	list := Node{Kind: List, Line: 1}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, yamlError(err, text)
		}
		root, err := tree.node("", document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if root.Kind != Null {
			list.Kids = append(list.Kids, root)
		}
		if len(list.Kids) > maxItems {
			return nil, errTooLong(root.Line)
		}
	}
	switch len(list.Kids) {
	case 0:
		return nil, errorAt(0, "is empty")
	case 1:
		return &list.Kids[0], nil
	default:
		return &list, nil
	}
}

// mostYAMLValues counts the marks that may start a value. The library builds
// all of a document before it returns, so counting afterwards would be too late.
func mostYAMLValues(text []byte) int {
	count := 0
	for i, c := range text {
		switch c {
		case ',', '[', '{':
			count++
		case ':', '-', '?':
			if i+1 == len(text) || text[i+1] <= ' ' {
				count++
			}
		}
	}
	return count
}

// maxSearchedBytes bounds the files that are parsed again to find an error's line.
const maxSearchedBytes = 2 << 20

// yamlErrorLine finds the first line at which the text, cut there, has the error that all of it has.
// The library names the line where the broken list or mapping begins, and often counts it from 0.
func yamlErrorLine(text []byte, named int, reason string) int {
	if len(text) > maxSearchedBytes {
		if strings.HasPrefix(reason, "did not find expected") {
			return named + 1
		}
		return named
	}
	lines := bytes.SplitAfter(text, []byte("\n"))
	errorWithin := func(count int) string {
		// With an empty line in front, the line that the library names does not depend on the cut.
		decoder := yaml.NewDecoder(bytes.NewReader(append([]byte("\n"), bytes.Join(lines[:count], nil)...)))
		for {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return err.Error()
			}
		}
	}
	whole := errorWithin(len(lines))
	return 1 + sort.Search(len(lines), func(i int) bool { return errorWithin(i+1) == whole })
}

const (
	noBreakAfterKey = ":\u00a0"
	noBreakFix      = "replace the no-break space after the colon with a plain one"
)

var (
	yamlErrorParts = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	keyWithNoBreak = regexp.MustCompile(`^[a-z_]+` + noBreakAfterKey)
	// numberSign matches a comment that was probably meant as text, as in: Where is order #12?
	numberSign = regexp.MustCompile(`^#\d`)
)

func yamlError(err error, text []byte) error {
	parts := yamlErrorParts.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	line = yamlErrorLine(text, line, parts[2])
	fix := "check the indentation here and just above, and put quotes around text that holds ': ' or starts with a symbol"
	switch reason := parts[2]; {
	case strings.Contains(reason, "max depth"):
		return errTooDeep(int32(line))
	case bytes.Contains(text, []byte(noBreakAfterKey)):
		line, fix = lineAt(text, bytes.Index(text, []byte(noBreakAfterKey))), noBreakFix
	case strings.Contains(reason, "tab character"), strings.Contains(reason, "cannot start any token"):
		fix = "indent with spaces, not tabs, and put quotes around text that starts with a symbol"
	case strings.Contains(reason, "escape"), strings.Contains(reason, "hexdecimal"):
		fix = "put single quotes around text that holds a backslash"
	case strings.Contains(reason, "',' or"):
		fix = `close the bracket, and put quotes around text that holds a comma, "?" or "${...}"`
	}
	return errorAt(line, "is not valid YAML: %s; %s", parts[2], fix)
}

// yamlTree converts YAML nodes, copying what aliases point to within a budget.
type yamlTree struct {
	inAlias       int
	aliasedValues int
	aliasedBytes  int
}

func (t *yamlTree) node(key string, y *yaml.Node, depth int) (Node, error) {
	n := Node{Key: key, Line: int32(y.Line)}
	if err := t.spend(y); err != nil {
		return n, err
	}
	if y.Kind == yaml.ScalarNode {
		return scalar(n, y)
	}
	if depth >= maxDepth {
		return n, errTooDeep(n.Line)
	}
	switch y.Kind {
	case yaml.AliasNode:
		t.inAlias++
		defer func() { t.inAlias-- }()
		return t.node(key, y.Alias, depth+1)
	case yaml.MappingNode:
		return t.mapping(n, y, depth)
	default:
		if len(y.Content) > maxItems {
			return n, errTooLong(n.Line)
		}
		n.Kind, n.Kids = List, make([]Node, len(y.Content))
		for i, item := range y.Content {
			var err error
			if n.Kids[i], err = t.node(key, item, depth+1); err != nil {
				return n, err
			}
		}
		return n, nil
	}
}

func (t *yamlTree) spend(y *yaml.Node) error {
	if t.inAlias == 0 {
		return nil
	}
	t.aliasedValues++
	t.aliasedBytes += len(y.Value)
	if t.aliasedValues > maxAliased || t.aliasedBytes > MaxBytes {
		return errorAt(y.Line, "YAML aliases repeat more than %d values or %d MiB, which is the limit; use fewer", maxAliased, MaxBytes>>20)
	}
	return nil
}

// scalar makes text of whatever JSON would spell otherwise, such as 0123, 0x1F or a date.
func scalar(n Node, y *yaml.Node) (Node, error) {
	n.Kind, n.Text = String, y.Value
	switch tag := y.ShortTag(); {
	case tag == "!!null":
		n.Kind, n.Text = Null, ""
	case tag == "!!bool":
		n.Kind = Bool
	case tag == "!!int" || tag == "!!float":
		if json.Valid([]byte(jsonNumber(y.Value))) && strings.Trim(y.Value, "0123456789+-.eE") == "" {
			n.Kind = Number
		}
	case y.Style == 0 && numberSign.MatchString(y.LineComment):
		return n, errorAt(n.Line, "YAML ends this text at the #; put quotes around all of it, or a space after the # if a comment is meant")
	case !strings.HasPrefix(tag, "!!"):
		return n, errorAt(n.Line, "YAML reads %s as a tag, which Audition does not support; put quotes around the text", tag)
	}
	return n, nil
}

func (t *yamlTree) mapping(n Node, y *yaml.Node, depth int) (Node, error) {
	n.Kind, n.Kids = Map, make([]Node, 0, len(y.Content)/2)
	var merged []*Node
	for i := 0; i < len(y.Content); i += 2 {
		key := y.Content[i]
		if key.Kind != yaml.ScalarNode {
			return n, errorAt(key.Line, `a key must be text; put quotes around a placeholder, as in "{{user_message}}"`)
		}
		if err := t.spend(key); err != nil {
			return n, err
		}
		if value := y.Content[i+1]; value.Style == 0 && value.Line > key.Line && keyWithNoBreak.MatchString(value.Value) {
			return n, errorAt(value.Line, "YAML reads this key and its value as one text; %s", noBreakFix)
		}
		kid, err := t.node(key.Value, y.Content[i+1], depth+1)
		if err != nil {
			return n, err
		}
		kid.Line = int32(key.Line)
		if key.ShortTag() == "!!merge" {
			merged = append(merged, kid.Items()...)
		} else {
			n.Kids = append(n.Kids, kid)
		}
	}
	if err := distinctKeys(n.Kids); err != nil {
		return n, err
	}
	return merge(n, merged)
}

// merge adds the keys that n lacks from the mappings given under <<.
func merge(n Node, sources []*Node) (Node, error) {
	if len(sources) == 0 {
		return n, nil
	}
	present := make(map[string]bool, len(n.Kids))
	for _, kid := range n.Kids {
		present[kid.Key] = true
	}
	for _, source := range sources {
		if source.Kind != Map {
			return n, errorAt(source.Line, "<< merges mappings, but this is %s", source.Kind)
		}
		for _, kid := range source.Kids {
			if !present[kid.Key] {
				present[kid.Key] = true
				n.Kids = append(n.Kids, kid)
			}
		}
	}
	return n, nil
}
