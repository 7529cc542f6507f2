package gate

import (
	"maps"
	"slices"
	"strconv"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/values"
)

// divergence picks the attempt of each side that shows the change best, and finds where they part.
// worst is the check that looks most to blame, if one does. The result is nil if the same checks fail on both sides.
func (p *pair) divergence(e *evidence, worst *check) *Divergence {
	whole := e.whole()
	fell := worst != nil || (whole.Before.Total > 0 && whole.After.Total > 0 && whole.After.Rate() < whole.Before.Rate())
	was, now := eval.Passed, eval.Failed
	if !fell && e.all.After.Rate() > e.all.Before.Rate() {
		was, now = now, was
	}
	a, b := example(p.before, was, worst), example(p.after, now, worst)

	var turn int
	var found bool
	switch {
	case worst != nil:
		turn, found = worst.turn, true
	case fell:
		turn, found = firstOwnFailure(b, a, p.edits)
	}
	if !found {
		turn, found = firstDifferentVerdict(a, b)
	}
	if !found {
		return nil
	}

	scores := scoreChanges(a, b, turn)
	if worst != nil && (worst.field != "" || worst.anySimulatedTurn) && worst.score(b) != nil {
		scores = append(scores, ScoreChange{worst.label(), worst.status(a), worst.status(b), worst.score(b).Reason})
	}
	if turn == eval.WholeConversation {
		turn = firstOtherReply(a, b)
	}
	before, after := attempts.TurnAt(a, turn), attempts.TurnAt(b, turn)
	d := &Divergence{
		Before: a.Key, After: b.Key, Turn: turn, Scores: scores,
		UserMessage: after.UserMessage, BeforeReply: before.Text, AfterReply: after.Text,
		Metadata: fieldChanges(before.Metadata, after.Metadata), State: fieldChanges(before.State, after.State),
	}
	if !sameCalls(before.ToolCalls, after.ToolCalls) {
		d.BeforeCalls, d.AfterCalls = before.ToolCalls, after.ToolCalls
	}
	return d
}

// showsOtherReply is false where only the verdicts differ. The divergence may be nil.
func (d *Divergence) showsOtherReply() bool {
	return d != nil && (d.BeforeReply != d.AfterReply || len(d.Metadata)+len(d.State)+len(d.BeforeCalls)+len(d.AfterCalls) > 0)
}

// example is the first attempt in which the check, or without one the conversation, has a status. Failing that, it is the first measured one.
func example(side *attempts.Set, status eval.Status, by *check) *eval.Conversation {
	all := side.All()
	i := slices.IndexFunc(all, func(c *eval.Conversation) bool {
		if by != nil {
			return by.status(c) == status
		}
		return c.Status == status
	})
	if i < 0 {
		i = slices.IndexFunc(all, func(c *eval.Conversation) bool { return attempts.Decided(c.Status) })
	}
	return all[max(i, 0)]
}

// firstOwnFailure is the first turn at which one conversation fails a check that the other does not, and that no edit touches.
func firstOwnFailure(one, other *eval.Conversation, edited *edits) (turn int, found bool) {
	for c, score := range checksWith(one, eval.Failed) {
		if c.status(other) != eval.Failed && !edited.touches(one, c.turn, score) {
			return c.turn, true
		}
	}
	return 0, false
}

// firstDifferentVerdict is the first turn with a check that fails on one side only. Wording alone does not count, as a model's always differs.
func firstDifferentVerdict(a, b *eval.Conversation) (turn int, found bool) {
	inA, foundInA := firstOwnFailure(a, b, noEdits)
	inB, foundInB := firstOwnFailure(b, a, noEdits)
	if inA == eval.WholeConversation || inB == eval.WholeConversation {
		return max(inA, inB), foundInA || foundInB
	}
	return min(inA, inB), true
}

func firstOtherReply(a, b *eval.Conversation) int {
	for turn := 1; turn <= max(len(a.Turns), len(b.Turns)); turn++ {
		x, y := attempts.TurnAt(a, turn), attempts.TurnAt(b, turn)
		if x.Text != y.Text || !sameCalls(x.ToolCalls, y.ToolCalls) {
			return turn
		}
	}
	return eval.WholeConversation
}

// scoreChanges lists the checks of a turn that fail on one side only.
func scoreChanges(a, b *eval.Conversation, turn int) []ScoreChange {
	changes := []ScoreChange{}
	for _, side := range []*eval.Conversation{b, a} {
		for c, score := range checksWith(side, eval.Failed) {
			if c.turn != turn || c.status(a) == c.status(b) {
				continue
			}
			if c.status(b) == eval.Skipped {
				score = c.score(b)
			}
			changes = append(changes, ScoreChange{score.Name, c.status(a), c.status(b), score.Reason})
		}
	}
	return changes
}

// fieldChanges lists the leaves that differ, by path.
func fieldChanges(before, after eval.Object) []FieldChange {
	was, now := make(map[string]string), make(map[string]string)
	flatten(was, "", map[string]any(before))
	flatten(now, "", map[string]any(after))
	paths := maps.Clone(was)
	maps.Copy(paths, now)
	changes := []FieldChange{}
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
