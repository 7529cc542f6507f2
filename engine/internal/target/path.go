package target

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

var stepPattern = regexp.MustCompile(`^(?:\.?\[(-?\d+)\]|\.?\["([^"]*)"\]|\.?\['([^']*)'\]|\.([^.\[\]]+))`)

// path leads to a value in JSON, as in choices[0].text. No character in a key is special.
type path struct {
	written string
	steps   []string
}

// parsePath returns nil for no path. A lone $ is the whole value.
func parsePath(written string) (*path, error) {
	rest := strings.TrimSpace(written)
	switch {
	case rest == "":
		return nil, nil
	case rest == "$" || strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$["):
		rest = rest[1:]
	case rest[0] != '.':
		rest = "." + rest
	}
	p := &path{written: written}
	for rest != "" {
		match := stepPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("%q is not a path; write it like choices[0].message.content", written)
		}
		p.steps, rest = append(p.steps, strings.Join(match[1:], "")), rest[len(match[0]):]
	}
	return p, nil
}

// find returns the value, which does not exist if the path is nil or leads nowhere.
func (p *path) find(root gjson.Result) gjson.Result {
	if p == nil {
		return gjson.Result{}
	}
	for _, step := range p.steps {
		root = child(root, step)
	}
	return root
}

func child(parent gjson.Result, step string) (found gjson.Result) {
	switch {
	case parent.IsObject():
		parent.ForEach(func(key, value gjson.Result) bool {
			if key.Str == step {
				found = value
			}
			return !found.Exists()
		})
	case parent.IsArray():
		items := parent.Array()
		index, err := strconv.Atoi(step)
		if index < 0 {
			index += len(items)
		}
		if err == nil && index >= 0 && index < len(items) {
			found = items[index]
		}
	}
	return found
}

// whatIsThere describes the last value that the path does reach.
func (p *path) whatIsThere(root gjson.Result) string {
	place := "the top level"
	for i, step := range p.steps {
		next := child(root, step)
		if !next.Exists() {
			break
		}
		root, place = next, strings.Join(p.steps[:i+1], ".")
	}
	switch {
	case root.IsArray():
		return fmt.Sprintf("%s is a list of %d", place, len(root.Array()))
	case !root.IsObject():
		return place + " is " + root.Raw
	}
	var keys []string
	root.ForEach(func(key, _ gjson.Result) bool {
		keys = append(keys, key.Str)
		return true
	})
	if keys == nil {
		return place + " is an empty object"
	}
	return place + " has the keys " + strings.Join(keys, ", ")
}

// set puts text at the path, making objects and lists on the way.
func (p *path) set(document []byte, text string) ([]byte, error) {
	steps := make([]string, len(p.steps))
	node := gjson.ParseBytes(document)
	for i, step := range p.steps {
		steps[i] = gjson.Escape(step)
		if index, err := strconv.Atoi(step); err == nil && index < 0 && node.IsArray() {
			steps[i] = strconv.Itoa(max(index+len(node.Array()), 0))
		}
		node = child(node, step)
	}
	return sjson.SetBytes(document, strings.Join(steps, "."), text)
}
