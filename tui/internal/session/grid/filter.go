package grid

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
)

// Filter picks scripts. Terms of one kind are alternatives, and different kinds must all hold for one conversation.
type Filter struct {
	// Query is the filter as it was typed.
	Query string
	// Text is what is left to be searched for.
	Text                            string
	statuses, targets, tags, checks []string
	labels, categories              []string
	split                           bool
}

var term = regexp.MustCompile(`(?i)(?:^|\s)(status|target|tag|check|label|category|is):("[^"]*"|\S+)`)

// Statuses lists what status: accepts.
func Statuses() []string {
	return []string{string(eval.Failed), string(eval.Errored), string(Flaky), string(eval.Passed), string(eval.Pending)}
}

// Term writes a term so that Parse reads it back.
func Term(kind, value string) string {
	if strings.ContainsAny(value, " \t") {
		value = `"` + value + `"`
	}
	return kind + ":" + value
}

// Parse reads a query, such as `status:failed target:v2 refund`.
func (g *Grid) Parse(query string) (Filter, error) {
	f := Filter{Query: strings.TrimSpace(query), Text: strings.TrimSpace(term.ReplaceAllString(query, ""))}
	for _, match := range term.FindAllStringSubmatch(query, -1) {
		kind, value := strings.ToLower(match[1]), strings.Trim(match[2], `"`)
		switch lower := strings.ToLower(value); {
		case kind == "tag":
			f.tags = append(f.tags, value)
		case kind == "category":
			f.categories = append(f.categories, lower)
		case kind == "label" && !slices.Contains(LabelKinds(), lower):
			return f, fmt.Errorf("%q is not a kind of label; use %s", value, strings.Join(LabelKinds(), ", "))
		case kind == "label":
			f.labels = append(f.labels, lower)
		case kind == "check":
			f.checks = append(f.checks, lower)
		case kind == "target" && !holds(g.Targets(Filter{}), value):
			return f, fmt.Errorf("there is no target %q; this session has %s", value, strings.Join(g.Targets(Filter{}), ", "))
		case kind == "target":
			f.targets = append(f.targets, value)
		case lower == "split":
			f.split = true
		case slices.Contains(Statuses(), lower):
			f.statuses = append(f.statuses, lower)
		default:
			return f, fmt.Errorf("%q is not a status; use %s or split", value, strings.Join(Statuses(), ", "))
		}
	}
	return f, nil
}

func holds(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// Targets lists those that a filter leaves.
func (g *Grid) Targets(f Filter) []string {
	var names []string
	for i := range g.Outline.Targets {
		if name := g.Outline.Targets[i].Name; len(f.targets) == 0 || holds(f.targets, name) {
			names = append(names, name)
		}
	}
	return names
}

// Select returns the rows that pass a filter. Where it has text, found names the scripts that hold it.
func (g *Grid) Select(f Filter, found map[string]Hit) []*Row {
	targets := g.Targets(f)
	rows := make([]*Row, 0, len(g.Rows))
	for r := range g.Rows {
		row := &g.Rows[r]
		if f.Text != "" {
			_, said := found[row.ID]
			if _, noted := g.FindLabel(&f, row); !said && !noted {
				continue
			}
		}
		if len(f.tags) > 0 && !slices.ContainsFunc(row.Tags, func(tag string) bool { return holds(f.tags, tag) }) {
			continue
		}
		if slices.ContainsFunc(targets, func(target string) bool { return g.admits(&f, row, target) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (g *Grid) admits(f *Filter, row *Row, target string) bool {
	if len(f.statuses) == 0 && len(f.checks) == 0 && !f.split && !f.UsesLabels() {
		return g.Planned(row, target) > 0
	}
	outcomes := row.Of(target)
	if len(outcomes) < g.Planned(row, target) && !f.UsesLabels() && f.Admits(row, &Outcome{Status: eval.Pending}) {
		return true
	}
	for i := range outcomes {
		if !outcomes[i].Confirming && f.Admits(row, &outcomes[i]) && f.admitsLabels(g.Labels[outcomes[i].Key]) {
			return true
		}
	}
	return false
}

// Admits reports whether a conversation has the status, failed check and split that the filter asks for.
func (f *Filter) Admits(row *Row, o *Outcome) bool {
	if len(f.statuses) > 0 && !slices.Contains(f.statuses, string(o.Status)) {
		passed, failed, _ := row.Tally(o.Target)
		if passed == 0 || failed == 0 || o.Status != eval.Failed || !slices.Contains(f.statuses, string(Flaky)) {
			return false
		}
	}
	return (!f.split || o.Split) && (len(f.checks) == 0 || slices.ContainsFunc(o.Faults, func(name string) bool {
		return slices.ContainsFunc(f.checks, func(check string) bool { return strings.Contains(strings.ToLower(name), check) })
	}))
}

// SortByWorst puts the rows with the lowest score first, then the lowest mean; those with nothing measured go last.
func SortByWorst(rows []*Row, targets []string) {
	type ranked struct {
		worst, mean float64
		place       int
		row         *Row
	}
	const unmeasured = 2
	ranks := make([]ranked, len(rows))
	for r, row := range rows {
		rank, sum, measured := ranked{worst: unmeasured, place: r, row: row}, 0.0, 0
		for i := range row.Outcomes {
			if o := &row.Outcomes[i]; o.measured > 0 && !o.Confirming && slices.Contains(targets, o.Target) {
				rank.worst, sum, measured = min(rank.worst, o.worst), sum+o.sum, measured+o.measured
			}
		}
		rank.mean = sum / float64(max(measured, 1))
		ranks[r] = rank
	}
	slices.SortFunc(ranks, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(a.worst, b.worst), cmp.Compare(a.mean, b.mean), a.place-b.place)
	})
	for r := range ranks {
		rows[r] = ranks[r].row
	}
}
