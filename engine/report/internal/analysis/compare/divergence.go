package compare

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/values"
)

// Divergence is where an attempt of each side part ways.
type Divergence struct {
	Before, After *eval.Conversation
	Turn          int
	Scores        []ScoreChange
}

// ScoreChange is a check whose status differs.
type ScoreChange struct {
	Name          string
	Before, After eval.Status
	Reason        string
}

// FieldChange is a metadata field that differs, as JSON text.
type FieldChange struct{ Path, Before, After string }

// Divergence picks the attempt of each side that shows the change best, and finds where they part.
func (m *Pairing) Divergence(change string) *Divergence {
	was, now := eval.Passed, eval.Failed
	before, after := attempts.Trials(m.Before.All()), attempts.Trials(m.After.All())
	if change != Regressed && after.Rate() > before.Rate() {
		was, now = now, was
	}
	a, b := m.example(m.Before, was), m.example(m.After, now)
	turn, found := m.partingTurn(a, b, change)
	if !found {
		return nil
	}
	d := &Divergence{a, b, turn, scoreChanges(a, b, turn)}
	if p := m.broken; p != nil && (p.field != "" || p.simulated) && p.score(b) != nil {
		d.Scores = append(d.Scores, ScoreChange{p.label(), p.status(a), p.status(b), p.score(b).Reason})
	}
	if turn == eval.WholeConversation {
		d.Turn = firstOtherReply(a, b)
	}
	return d
}

// example is the first attempt with a status, judged by the part that broke if there is one, else the first measured one.
func (m *Pairing) example(side *attempts.Set, status eval.Status) *eval.Conversation {
	all := side.All()
	i := slices.IndexFunc(all, func(c *eval.Conversation) bool {
		if m.broken != nil {
			return m.broken.status(c) == status
		}
		return c.Status == status
	})
	if i < 0 {
		i = slices.IndexFunc(all, func(c *eval.Conversation) bool { return attempts.Decided(c.Status) })
	}
	return all[max(i, 0)]
}

// partingTurn is the first turn with a check that fails on one side only. Wording alone does not count, as a model's always differs.
func (m *Pairing) partingTurn(a, b *eval.Conversation, change string) (first int, found bool) {
	if m.broken != nil {
		return m.broken.turn, true
	}
	sides := [][2]*eval.Conversation{{b, a}, {a, b}}
	if change == Regressed {
		sides = sides[:1]
	}
	for _, side := range sides {
		for p, score := range FailedChecks(side[0]) {
			if p.status(side[1]) == eval.Failed || (change == Regressed && m.Edits.touches(side[0], p.turn, score)) {
				continue
			}
			if first == eval.WholeConversation || (p.turn != eval.WholeConversation && p.turn < first) {
				first, found = p.turn, true
			}
			break
		}
	}
	return first, found
}

func firstOtherReply(a, b *eval.Conversation) int {
	for turn := 1; turn <= max(len(a.Turns), len(b.Turns)); turn++ {
		x, y := attempts.TurnAt(a, turn), attempts.TurnAt(b, turn)
		if x.Text != y.Text || !SameCalls(x.ToolCalls, y.ToolCalls) {
			return turn
		}
	}
	return eval.WholeConversation
}

// scoreChanges lists the checks of a turn that fail on one side only.
func scoreChanges(a, b *eval.Conversation, turn int) []ScoreChange {
	var changes []ScoreChange
	for _, side := range []*eval.Conversation{b, a} {
		for p, score := range FailedChecks(side) {
			if p.turn == turn && p.status(a) != p.status(b) {
				if p.status(b) == eval.Skipped {
					score = p.score(b)
				}
				changes = append(changes, ScoreChange{score.Name, p.status(a), p.status(b), score.Reason})
			}
		}
	}
	return changes
}

// FieldChanges lists the leaves that differ, by path.
func FieldChanges(before, after eval.Object) []FieldChange {
	was, now := make(map[string]string), make(map[string]string)
	flatten(was, "", map[string]any(before))
	flatten(now, "", map[string]any(after))
	paths := maps.Clone(was)
	maps.Copy(paths, now)
	var changes []FieldChange
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if was[path] != now[path] {
			changes = append(changes, FieldChange{path, was[path], now[path]})
		}
	}
	return changes
}

// flatten gives each leaf of a user's JSON by its path.
func flatten(leaves map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		if path != "" {
			path += "."
		}
		for key, item := range value {
			flatten(leaves, path+key, item)
		}
	case []any:
		for i, item := range value {
			flatten(leaves, path+"["+strconv.Itoa(i)+"]", item)
		}
	default:
		leaves[path] = values.JSONText(value)
	}
}

// SameReplies reports whether the bot did nothing on the later side that it had not done on the earlier.
func (m *Pairing) SameReplies() bool {
	sameTurn := func(a, b eval.Turn) bool {
		return a.Text == b.Text && SameCalls(a.ToolCalls, b.ToolCalls) && reflect.DeepEqual(
			[]any{a.Metadata, a.State, a.Contexts, a.Guardrail}, []any{b.Metadata, b.State, b.Contexts, b.Guardrail})
	}
	return m.Paired() && !slices.ContainsFunc(m.After.All(), func(now *eval.Conversation) bool {
		return !slices.ContainsFunc(m.Before.All(), func(was *eval.Conversation) bool { return slices.EqualFunc(was.Turns, now.Turns, sameTurn) })
	})
}
