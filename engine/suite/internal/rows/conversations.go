package rows

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

// conversation is the rows that make one script, by their places in the file.
type conversation struct {
	id   string
	rows []int
}

// conversations groups rows by conversation_id, wherever they stand, in turn order.
func (f file) conversations(rows []*doc.Node) []conversation {
	f.checkIDs(rows)
	var found []conversation
	places, turns, last := map[string]int{}, make([]float64, len(rows)), ""
	for i, n := range rows {
		id := strings.TrimSpace(f.Text(n.Get("conversation_id")))
		if f.layout.has("conversation_id") && f.layout.has("turn") && (id != "" || n.Get("turn") != nil) {
			turns[i] = f.turnNumber(n)
		}
		// People write the id only beside the first turn.
		if id == "" && last != "" && turns[i] > turns[i-1] {
			id = last
		} else if id == "" && last != "" && !f.layout.has("turn") {
			f.WarnAt(n, "this row has no conversation_id, so it stands alone; if it goes on with %q, fill that in", last)
		}
		place, met := places[id]
		last = id
		if !met || id == "" {
			place = len(found)
			places[id] = len(found)
			found = append(found, conversation{id: id})
		}
		found[place].rows = append(found[place].rows, i)
	}
	var readers []timeReader
	if len(rows) > 1 && f.layout.has("timestamp") && !f.layout.has("turn") {
		readers = timeReaders(rows)
	}
	for _, c := range found {
		if len(c.rows) > 1 && readers != nil {
			f.orderByTime(c, rows, readers)
		}
		slices.SortStableFunc(c.rows, func(a, b int) int { return cmp.Compare(turns[a], turns[b]) })
		for i := 1; i < len(c.rows) && f.layout.has("turn") && f.Failures == 0; i++ {
			if turns[c.rows[i]] == turns[c.rows[i-1]] {
				f.FailAt(rows[c.rows[i]], "line %d is also turn %v of %q; number its turns apart", rows[c.rows[i-1]].Line, turns[c.rows[i]], c.id)
			}
		}
	}
	return found
}

// checkIDs refuses ids that a spreadsheet has rounded, as that joins conversations.
func (f file) checkIDs(rows []*doc.Node) {
	ids := make([]*doc.Node, len(rows))
	for i, row := range rows {
		ids[i] = row.Get("conversation_id")
	}
	if id, problem := doc.LostDigits(ids); id != nil {
		f.FailAt(id, "%s", problem)
	}
}

func (f file) turnNumber(row *doc.Node) float64 {
	typed := row.Get("turn").Flat()
	number, err := strconv.ParseFloat(strings.Replace(strings.Trim(strings.ToLower(typed), "turn #\t\u00a0"), ",", ".", 1), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		f.FailAt(row, "turn must be a number, which orders the rows of a conversation, not %.40q", typed)
	}
	return number
}

// script joins a conversation's rows. The history of a later row is the rows before it.
func (f file) script(c conversation, rows []*doc.Node, labels []*float64) eval.Script {
	var script eval.Script
	for place, i := range c.rows {
		part := f.rowScript(rows[i])
		if turns := part.Interactions; len(turns) > 0 {
			turns[len(turns)-1].Label = labels[i]
			if c.id != "" {
				turns[0].ID = part.ID
			}
		}
		if place == 0 {
			script = part
			continue
		}
		script.Interactions = append(script.Interactions, part.Interactions...)
		script.ConversationChecks = append(script.ConversationChecks, part.ConversationChecks...)
		for _, tag := range part.Tags {
			if !slices.Contains(script.Tags, tag) {
				script.Tags = append(script.Tags, tag)
			}
		}
	}
	script.ID = cmp.Or(c.id, script.ID)
	return script
}

func (f file) warnOfRepeatedIDs(scripts []eval.Script) {
	lines := map[string]int{}
	for _, script := range scripts {
		if line, twice := lines[script.ID]; twice && script.ID != "" {
			f.Warn(script.Source.Position, "the id %q is also on line %d, but each row is a conversation of its own; "+
				"if they are turns of one, name the column conversation_id, or add --column conversation_id=id", script.ID, line)
			return
		}
		lines[script.ID] = script.Source.Line
	}
}
