package report

import (
	"maps"
	"slices"
	"strconv"

	"audition/engine/eval"
)

func (m *matchup) scriptChange() ScriptChange {
	s := ScriptChange{Before: recordOf(m.before), After: recordOf(m.after), Edits: m.edits.names(), Change: m.change()}
	named := m.after
	if named == nil {
		named = m.before
	}
	s.Script, s.Target = named.script, named.target
	s.Suspect = s.Change == Flaky && m.finding.Suspect
	if s.Change == Added || s.Change == Edited || s.Change == Unmeasured {
		s.NewFailure = s.After.alwaysFailed() && !s.Before.alwaysFailed()
	}
	if s.Change == Regressed || s.Change == Fixed || s.Change == Flaky || s.Change == Edited {
		s.Divergence = m.divergence(s.Change)
	}
	if s.Divergence != nil && s.Divergence.Turn > 0 {
		s.FirstTurn = &s.Divergence.Turn
	}
	return s
}

func (m *matchup) change() Change {
	switch {
	case m.before == nil:
		return Added
	case m.after == nil:
		return Removed
	case m.finding.Regressed:
		return Regressed
	}
	before, after := trialsOf(m.before.all()), trialsOf(m.after.all())
	switch {
	case before.Total == 0 || after.Total == 0:
		return Unmeasured
	case m.finding.Fixed && after.Passed > 0:
		return Fixed
	case m.finding.Suspect:
		return Flaky
	case !before.Plus(after).Mixed():
		return Same
	case m.edits.none() || m.evidence.Before.Mixed() || m.evidence.After.Mixed() || (before.Mixed() && after.Mixed()):
		return Flaky
	}
	return Edited
}

func recordOf(p *play) Record {
	if p == nil {
		return Record{}
	}
	trials, confirming := trialsOf(p.attempts), trialsOf(p.confirming)
	partial := 0
	for _, c := range p.attempts {
		partial += oneIf(c.Status == eval.Failed && c.Outcome().Scores.Errored > 0)
	}
	return Record{trials.Passed, trials.Failed(), len(p.attempts) - trials.Total, partial, confirming.Passed, confirming.Failed()}
}

func (r Record) hasGaps() bool { return r.Unmeasured+r.Partial > 0 }

func (r Record) alwaysFailed() bool { return r.Failed > 0 && r.Passed+r.ConfirmingPassed == 0 }

// divergence picks the attempt of each side that shows the change best, and finds where they part.
func (m *matchup) divergence(change Change) *Divergence {
	was, now := eval.Passed, eval.Failed
	before, after := trialsOf(m.before.all()), trialsOf(m.after.all())
	if change != Regressed && after.Rate() > before.Rate() {
		was, now = now, was
	}
	a, b := m.example(m.before, was), m.example(m.after, now)
	turn, found := m.partingTurn(a, b, change)
	if !found {
		return nil
	}
	d := &Divergence{Before: a.Key, After: b.Key, Turn: turn, Metadata: []FieldChange{}, Scores: scoreChanges(a, b, turn)}
	if p := m.broken; p != nil && p.field != "" && p.score(b) != nil {
		d.Scores = append(d.Scores, ScoreChange{p.name + " " + p.field, p.status(a), p.status(b), p.score(b).Reason})
	}
	if turn == 0 {
		d.Turn = firstOtherReply(a, b)
	}
	if d.Turn > 0 {
		x, y := turnAt(a, d.Turn), turnAt(b, d.Turn)
		d.UserMessage, d.BeforeReply, d.AfterReply = y.UserMessage, x.Text, y.Text
		d.Metadata = fieldChanges(x.Metadata, y.Metadata)
	}
	return d
}

// example is the first attempt with a status, judged by the part that broke if there is one, else the first measured one.
func (m *matchup) example(side *play, status eval.Status) *eval.Conversation {
	attempts := side.all()
	i := slices.IndexFunc(attempts, func(c *eval.Conversation) bool {
		if m.broken != nil {
			return m.broken.status(c) == status
		}
		return c.Status == status
	})
	if i < 0 {
		i = slices.IndexFunc(attempts, func(c *eval.Conversation) bool { return decided(c.Status) })
	}
	return attempts[max(i, 0)]
}

// partingTurn is the first turn with a check that fails on one side only. Wording alone does not count, as a model's always differs.
func (m *matchup) partingTurn(a, b *eval.Conversation, change Change) (first int, found bool) {
	if m.broken != nil {
		return m.broken.turn, true
	}
	sides := [][2]*eval.Conversation{{b, a}, {a, b}}
	if change == Regressed {
		sides = sides[:1]
	}
	for _, side := range sides {
		for p, score := range failedChecks(side[0]) {
			if p.status(side[1]) == eval.Failed || (change == Regressed && m.edits.touches(side[0], p.turn, score)) {
				continue
			}
			if first == 0 || (p.turn > 0 && p.turn < first) {
				first, found = p.turn, true
			}
			break
		}
	}
	return first, found
}

func firstOtherReply(a, b *eval.Conversation) int {
	for turn := 1; turn <= max(len(a.Turns), len(b.Turns)); turn++ {
		x, y := turnAt(a, turn), turnAt(b, turn)
		if x.Text != y.Text || !sameJSON(orEmpty(x.ToolCalls), orEmpty(y.ToolCalls)) {
			return turn
		}
	}
	return 0
}

func turnAt(c *eval.Conversation, turn int) *eval.Turn {
	if turn > len(c.Turns) {
		return &eval.Turn{}
	}
	return &c.Turns[turn-1]
}

// scoreChanges lists the checks of a turn that fail on one side only.
func scoreChanges(a, b *eval.Conversation, turn int) []ScoreChange {
	changes := []ScoreChange{}
	for _, side := range []*eval.Conversation{b, a} {
		for p, score := range failedChecks(side) {
			if p.turn == turn && p.status(a) != p.status(b) {
				changes = append(changes, ScoreChange{score.Name, p.status(a), p.status(b), score.Reason})
			}
		}
	}
	return changes
}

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
		leaves[path] = jsonText(value)
	}
}
