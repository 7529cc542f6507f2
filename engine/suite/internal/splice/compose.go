package splice

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"audition/engine/suite/internal/doc"
)

// Lengths in bytes: a collection up to maxInline stands on one line, and a text from minShared is written once.
const maxInline, minShared = 100, 200

// ErrTooLarge refuses a file that could not be read again.
var ErrTooLarge = fmt.Errorf("would be larger than the limit of %d MiB", doc.MaxBytes>>20)

// Compose writes a new file for people to read, as JSON or YAML by its name. Where a list or a long text recurs
// under one of the keys of anchors, YAML writes it once, with that key's anchor.
func Compose(name string, root *doc.Node, anchors map[string]string) ([]byte, error) {
	c := composer{writer: writer{layout: layout{step: defaultStep}, isJSON: strings.HasSuffix(strings.ToLower(name), ".json")}, names: anchors}
	if c.isJSON {
		c.out.WriteString(c.spread(root, ""))
	} else {
		c.uses, c.anchors, c.taken = map[string]int{}, map[string]string{}, map[string]int{}
		c.count(root)
		c.entries(root, "")
	}
	written := []byte(c.out.String() + "\n")
	if len(written) > doc.MaxBytes {
		return nil, ErrTooLarge
	}
	if c.isJSON {
		return written, nil
	}
	readBack, err := doc.Parse(name, written, nil)
	if err != nil {
		return nil, err
	}
	if !reflect.DeepEqual(readBack.Value(), root.Value()) {
		return nil, errors.New("would not read back as it was written; give it a name that ends in .json")
	}
	return written, nil
}

type composer struct {
	writer
	out strings.Builder
	// names has the anchors' names by key, and taken how often each was given.
	names map[string]string
	taken map[string]int
	// uses and anchors go by a value's identity.
	uses    map[string]int
	anchors map[string]string
}

// identity is the same for equal values that may share an anchor, and "" for any other.
func (c *composer) identity(n *doc.Node) string {
	switch {
	case c.names[n.Key] == "" || n.Blank():
		return ""
	case n.Is(doc.List), n.Is(doc.String) && (len(n.Text) >= minShared || n.Key == "system"):
		return n.Key + n.Flat()
	}
	return ""
}

// count goes no deeper than a script's messages and checks, as the same keys mean other things in a tool's result.
func (c *composer) count(root *doc.Node) {
	for _, script := range root.Field("scripts").Children() {
		c.countIn(script.Field("messages").Children())
		c.countIn(script.Field("conversation_checks").Children())
	}
	c.countIn(root.Field("targets").Children())
}

func (c *composer) countIn(holders []*doc.Node) {
	for _, holder := range holders {
		for _, field := range holder.Children() {
			if identity := c.identity(field); identity != "" {
				c.uses[identity]++
			}
		}
	}
}

// anchor writes a value's anchor, or its alias, and reports whether it was the alias.
func (c *composer) anchor(n *doc.Node) (isAlias bool) {
	identity := c.identity(n)
	if c.uses[identity] < 2 {
		return false
	}
	if name := c.anchors[identity]; name != "" {
		c.out.WriteString(" *" + name)
		return true
	}
	name := c.names[n.Key]
	c.taken[name]++
	if c.taken[name] > 1 {
		name += strconv.Itoa(c.taken[name])
	}
	c.anchors[identity] = name
	c.out.WriteString(" &" + name)
	return false
}

// entries writes a block collection. All lines but the first start with margin.
func (c *composer) entries(n *doc.Node, margin string) {
	for i, item := range n.Children() {
		if i > 0 {
			if len(margin) <= len(c.step) { // a blank line between the items of the top lists
				c.out.WriteString("\n")
			}
			c.out.WriteString("\n" + margin)
		}
		if n.Is(doc.Map) {
			c.out.WriteString(c.text(item.Key, true) + ":")
			c.value(item, margin+c.step, "\n"+margin+c.step)
		} else {
			c.out.WriteString("-")
			c.value(item, margin+c.step, " ")
		}
	}
}

// value writes what follows a key or a dash. Lead stands before a block collection.
func (c *composer) value(n *doc.Node, margin, lead string) {
	// An item of a list has its list's key.
	if lead != " " && c.anchor(n) {
		return
	}
	if n.Kind >= doc.List {
		// A list's mappings are records, which read and diff best with a key on each line.
		isRecord := lead == " " && n.Is(doc.Map) && len(margin) <= 4*len(c.step)
		if len(n.Kids) == 0 || !isRecord && len(margin) > 3*len(c.step) && roomAfter(n, maxInline) >= 0 {
			c.out.WriteString(" " + c.inline(n))
		} else {
			c.out.WriteString(lead)
			c.entries(n, margin)
		}
		return
	}
	if fitsBlock(n.Text) {
		c.out.WriteString(" " + literal(n.Text, margin))
	} else {
		c.out.WriteString(" " + c.scalar(n, false))
	}
}

// fitsBlock allows spaces at the ends of lines, which Markdown uses and which would put a long reply on one line.
func fitsBlock(text string) bool {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if trimmed := strings.TrimRight(line, " "); trimmed != "" || i > 0 && i < len(lines)-2 {
			lines[i] = trimmed
		}
	}
	return fitsLiteral(strings.Join(lines, "\n"))
}

// roomAfter is about how much of room is left once a value is written on one line.
func roomAfter(n *doc.Node, room int) int {
	if strings.Contains(n.Text, "\n") {
		return -1
	}
	room -= len(n.Text) + 2
	for i := 0; i < len(n.Kids) && room >= 0; i++ {
		if n.Is(doc.Map) {
			room -= len(n.Kids[i].Key) + 2
		}
		room = roomAfter(&n.Kids[i], room)
	}
	return room
}
