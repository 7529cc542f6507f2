package splice

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"audition/internal/files"
)

// lineOpening matches what may stand before a value without being another value: indentation, a dash, a key.
var lineOpening = regexp.MustCompile(`^[\s-]*(?:["']?\w+["']?\s*:\s*)?$`)

// Diff is the unified diff that leads to d from an earlier content. Its context stays
// within the value at path, as the rest of a file may hold secrets.
func (d *Document) Diff(earlier []byte, path []string) (string, error) {
	before := files.Decode(earlier, "")
	start, end := 0, len(d.text)
	if n, found := d.find(path); found && n.kind != stream && len(earlier) > 0 {
		start, end = d.around(n, before)
	}
	old, current := before[start:len(before)-(len(d.text)-end)], d.text[start:end]
	if end < len(d.text) {
		old, current = old+"\n", current+"\n"
	}
	diff, err := udiff.ToUnifiedDiff(d.name, d.name, old, udiff.Lines(old, current), udiff.DefaultContextLines)
	skipped := strings.Count(d.text[:start], "\n")
	for _, hunk := range diff.Hunks {
		hunk.FromLine += skipped
		hunk.ToLine += skipped
	}
	return diff.String(), err
}

// around widens a node to all that differs from before, and to whole lines where that shows no other value.
func (d *Document) around(n *node, before string) (start, end int) {
	for start < min(n.start, len(before)) && before[start] == d.text[start] {
		start++
	}
	end = len(d.text)
	for old := len(before); end > n.end && old > start && before[old-1] == d.text[end-1]; old-- {
		end--
	}
	if opening := lineStart(d.text, start); lineOpening.MatchString(d.text[opening:start]) {
		start = opening
	}
	if closing := lineEnd(d.text, end); lineRest.MatchString(d.text[end:closing]) {
		end = closing
	}
	return start, end
}
