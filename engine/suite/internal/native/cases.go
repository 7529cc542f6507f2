package native

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

// CasesPointer ends the source pointer of a script that was made from a case.
const CasesPointer = "/cases"

// caseScripts makes one script for each of the cases of the script at n.
func (f File) caseScripts(n *doc.Node, pointer string) []eval.Script {
	template := templateOf(n)
	used := placeholdersIn(&template)
	if len(used) == 0 {
		f.FailAt(n.Field("cases"), "this script has cases but no {{placeholder}}, so all would be alike; use a column, as in user_message: \"Refund {{order}}\"")
		return nil
	}
	table, cases := f.cases(n.Field("cases"), used)
	ids := caseIDs(table, cases, used, spokenPlaceholders(&template))
	filler := caseFiller{script: f.File, table: table}
	var scripts []eval.Script
	for i, values := range cases {
		before := f.Failures
		filler.values, filler.all = values, cases
		filled := filler.fill(&template, inScript)
		if f.FromCases.Bytes > maxFilledBytes {
			f.FailAt(n, "the cases make more than %d MiB of scripts, which is the limit; use fewer rows, or split the suite", maxFilledBytes>>20)
			return nil
		}
		if f.Failures > before {
			if filler.noColumn {
				return nil
			}
			continue
		}
		script := f.script(&filled, pointer+CasesPointer)
		if f.Failures > before {
			table.FailAt(values, "the script on line %d of %s cannot be made from this case", n.Line, read.ShownPath(f.Path))
			return nil
		}
		if !placeholderPattern.MatchString(n.Get("id").Flat()) {
			script.ID = cmp.Or(script.ID, read.FileStem(table.Path)) + "/" + ids[i]
		}
		script.Source.Digest = ""
		scripts = append(scripts, script)
	}
	return scripts
}

// cases returns the mappings that n holds or names, and their file.
func (f File) cases(n *doc.Node, used []string) (*read.File, []*doc.Node) {
	table, list := f.File, n
	switch {
	case !n.Is(doc.String) || n.Blank():
	case f.Remote:
		f.FailAt(n, "remote scripts cannot name a file on this machine; write the cases as a list")
		return table, nil
	default:
		table = f.OpenCases(read.JoinPath(f.Dir(), n.Text), f.At(n), used)
		if table == nil {
			return f.File, nil
		}
		list = table.Root
	}
	if list.Blank() {
		table.FailAt(list, "there are no cases here, so nothing would be checked; add at least one")
	}
	cases := list.Items()
	for _, values := range cases {
		if !values.Is(doc.Map) {
			table.FailAt(values, "each case must be a mapping, such as {order: 42, total: 25}; a table's name must end in .csv, .tsv or .xlsx")
			return table, nil
		}
		seen := map[string]string{}
		for _, cell := range values.Children() {
			key := read.ColumnKey(cell.Key)
			if earlier, twice := seen[key]; twice && (key == "id" || slices.Contains(used, key)) {
				table.FailAt(list, "%q and %q name the same column; rename one", earlier, cell.Key)
				return table, nil
			}
			seen[key] = cell.Key
		}
	}
	if doc.IsTable(table.Path) {
		refuseFooters(table, cases, used)
	}
	ids := make([]*doc.Node, len(cases))
	for i, values := range cases {
		ids[i] = cellOf(values, "id")
	}
	if id, problem := doc.LostDigits(ids); id != nil {
		table.FailAt(id, "%s", problem)
	}
	return table, cases
}

func cellOf(values *doc.Node, name string) *doc.Node {
	if cell := values.Field(name); cell != nil {
		return cell
	}
	key := read.ColumnKey(name)
	for i := range values.Kids {
		if read.ColumnKey(values.Kids[i].Key) == key {
			return &values.Kids[i]
		}
	}
	return nil
}

// placeholdersIn lists the columns that are used at or below nodes, sorted.
func placeholdersIn(nodes ...*doc.Node) []string {
	names := map[string]bool{}
	for len(nodes) > 0 {
		n := nodes[0]
		nodes = append(nodes[1:], n.Children()...)
		if n == nil {
			continue
		}
		for _, match := range placeholderPattern.FindAllStringSubmatch(n.Key+" "+n.Text, -1) {
			if match[1] != "" {
				names[read.ColumnKey(match[1])] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func spokenPlaceholders(script *doc.Node) []string {
	spoken := []*doc.Node{script.Get("messages"), script.Get("simulate").Get("goal"), script.Get("simulate").Get("persona")}
	for _, turn := range script.Get("interactions").Items() {
		spoken = append(spoken, turn.Get("user_message"))
	}
	return placeholdersIn(spoken...)
}

// caseIDs names a case by its id, else by what the user says in it, so that a corrected reference keeps
// the name. Cases that say the same are told apart by their other values.
func caseIDs(table *read.File, cases []*doc.Node, used, spoken []string) []string {
	ids, given, saying := make([]string, len(cases)), map[string]*doc.Node{}, map[string]int{}
	said := make([]string, len(cases))
	for i, values := range cases {
		said[i] = idOfValues(table, values, spoken)
		saying[said[i]]++
	}
	for i, values := range cases {
		ids[i] = cellOf(values, "id").CellID()
		switch {
		case given[ids[i]] != nil:
			table.FailAt(values, "the case on line %d has the id %q too; give each its own", given[ids[i]].Line, ids[i])
		case ids[i] != "":
			given[ids[i]] = values
		case saying[said[i]] == 1 && len(spoken) > 0:
			ids[i] = said[i]
		default:
			ids[i] = idOfValues(table, values, used)
		}
	}
	return ids
}

func idOfValues(table *read.File, values *doc.Node, columns []string) string {
	var texts []string
	for _, name := range columns {
		texts = append(texts, cellOf(values, name).Flat())
	}
	all := strings.Join(texts, "\x00")
	words := strings.FieldsFunc(strings.ToLower(fmt.Sprintf("%.20s", table.Secrets().Mask(all))), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	digest := sha256.Sum256([]byte(all))
	return strings.Join(append(words, fmt.Sprintf("%x", digest[:3])), "-")
}
