package report

import (
	"cmp"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/compare"
	"audition/internal/attempts"
	"audition/internal/values"
)

func scriptChangeOf(m *compare.Pairing) ScriptChange {
	named := cmp.Or(m.After, m.Before)
	s := ScriptChange{
		Script: named.Script, Target: named.Target, Change: Change(m.Change()),
		Before: recordOf(m.Before), After: recordOf(m.After), Edits: m.Edits.Names(), CallsChanged: m.CallsChanged,
	}
	for _, check := range m.Unexcused {
		s.Unexcused = append(s.Unexcused, CheckChange{check.Turn, ScoreChange(check.ScoreChange)})
	}
	s.Suspect = s.Change == Flaky && m.Finding.Suspect
	if s.Change == Added || s.Change == Edited || s.Change == Unmeasured {
		s.NewFailure = m.NewFailure || (s.After.alwaysFailed() && !s.Before.alwaysFailed())
	}
	s.SameReplies = (s.Change == Edited || s.NewFailure) && m.SameReplies()
	if s.Change == Regressed || s.Change == Fixed || s.Change == Flaky || s.Change == Edited {
		s.Divergence = divergenceOf(m.Divergence(m.Change()))
	}
	if s.Divergence != nil && s.Divergence.Turn != eval.WholeConversation {
		s.FirstTurn = &s.Divergence.Turn
	}
	return s
}

func divergenceOf(d *compare.Divergence) *Divergence {
	if d == nil {
		return nil
	}
	before, after := attempts.TurnAt(d.Before, d.Turn), attempts.TurnAt(d.After, d.Turn)
	shown := &Divergence{
		Before: d.Before.Key, After: d.After.Key, Turn: d.Turn,
		UserMessage: after.UserMessage, BeforeReply: before.Text, AfterReply: after.Text,
		Metadata: fieldChanges(before.Metadata, after.Metadata), State: fieldChanges(before.State, after.State),
		Scores: values.Map(d.Scores, func(s compare.ScoreChange) ScoreChange { return ScoreChange(s) }),
	}
	if !compare.SameCalls(before.ToolCalls, after.ToolCalls) {
		shown.BeforeCalls, shown.AfterCalls = before.ToolCalls, after.ToolCalls
	}
	return shown
}

func fieldChanges(before, after eval.Object) []FieldChange {
	return values.Map(compare.FieldChanges(before, after), func(f compare.FieldChange) FieldChange { return FieldChange(f) })
}

// lostChecks names those that were measured before and are now skipped.
func (s *ScriptChange) lostChecks() (names []string) {
	for _, check := range s.Unexcused {
		if check.After == eval.Skipped {
			names = append(names, check.Name)
		}
	}
	return names
}

func recordOf(p *attempts.Set) Record {
	if p == nil {
		return Record{}
	}
	trials, confirming := attempts.Trials(p.Attempts), attempts.Trials(p.Confirming)
	partial := 0
	for _, c := range p.Attempts {
		partial += values.OneIf(c.Status == eval.Failed && c.Outcome().Scores.Errored > 0)
	}
	return Record{trials.Passed, trials.Failed(), len(p.Attempts) - trials.Total, partial, confirming.Passed, confirming.Failed()}
}

func (r Record) hasGaps() bool { return r.Unmeasured+r.Partial > 0 }

func (r Record) alwaysFailed() bool { return r.Failed > 0 && r.Passed+r.ConfirmingPassed == 0 }
