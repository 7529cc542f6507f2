package edit

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/internal/plain"
)

// StopCounting adds a tool to the except of every outcome in a file, and of its other trajectories that have an except.
func StopCounting(file, tool string) (Edit, error) {
	edit := Edit{File: file}
	var err error
	edit.before, err = readToEdit(file, os.O_RDONLY)
	if err != nil {
		return Edit{}, err
	}
	document, err := edit.parse()
	if err != nil {
		return Edit{}, err
	}
	var lists [][]string
	var walk func(n *doc.Node, path []string)
	walk = func(n *doc.Node, path []string) {
		if countsAllBut(n, tool) {
			lists = append(lists, append(slices.Clone(path), "except"))
		}
		for i, child := range n.Children() {
			if n.Is(doc.List) {
				walk(child, append(path, strconv.Itoa(i)))
			} else if child.Key == "scripts" || child.Key == "conversation_checks" {
				walk(child, append(path, child.Key))
			}
		}
	}
	walk(document.At(), nil)
	if len(lists) == 0 {
		return Edit{}, fmt.Errorf("no outcome in %s counts %s; if the file has changed since this run, run it again", file, tool)
	}
	name, _ := json.Marshal(tool) // a string always encodes
	document, err = document.AppendToEach(lists, name)
	if err != nil {
		return Edit{}, fmt.Errorf("%s: %w", file, err)
	}
	edit.Warnings = []string{fmt.Sprintf("%s will no longer fail for any call of %s, made or missing.", plain.Count(len(lists), "check"), tool)}
	return edit.finish(document, lists[0][:len(lists[0])-1], nil)
}

func countsAllBut(check *doc.Node, tool string) bool {
	if check.Get("type").Flat() != "trajectory" || check.Has("only") {
		return false
	}
	isListed := slices.ContainsFunc(check.Get("except").Items(), func(name *doc.Node) bool { return name.Text == tool })
	return !isListed && (check.Has("except") || check.Get("name").Flat() == eval.ScoreOutcome)
}
