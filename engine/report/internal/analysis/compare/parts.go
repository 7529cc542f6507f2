package compare

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
)

// part is the smallest thing in a conversation that passes or fails: one check, or one of its fields.
type part struct {
	checkAt
	// nth tells apart a turn's checks of one name, from 0.
	nth int
	// field is empty for the check as a whole.
	field string
	// simulated stands for the check on any turn that a model wrote, since those differ in every attempt. It has no turn.
	simulated bool
}

// FailedChecks yields a conversation's failed deciding scores, in order.
func FailedChecks(c *eval.Conversation) iter.Seq2[part, *eval.Score] {
	return checksWith(c, eval.Failed)
}

func checksWith(c *eval.Conversation, status eval.Status) iter.Seq2[part, *eval.Score] {
	return func(yield func(part, *eval.Score) bool) {
		for turn, score := range c.AllScores() {
			if score.Advisory || score.Status != status {
				continue
			}
			p := part{checkAt: checkAt{turn, score.Name}}
			for p.score(c) != score {
				p.nth++
			}
			if !yield(p, score) {
				return
			}
		}
	}
}

// score is nil where the conversation lacks the check.
func (p part) score(c *eval.Conversation) *eval.Score {
	if p.simulated {
		return p.worstSimulated(c)
	}
	scores, skip := attempts.ScoresAt(c, p.turn), p.nth
	for i := range scores {
		if scores[i].Name == p.name {
			if skip == 0 {
				return &scores[i]
			}
			skip--
		}
	}
	return nil
}

// worstSimulated prefers a failure, and then a score that was measured.
func (p part) worstSimulated(c *eval.Conversation) (worst *eval.Score) {
	for i := range c.Turns {
		if !c.Turns[i].Simulated {
			continue
		}
		score := part{checkAt: checkAt{i + 1, p.name}, nth: p.nth}.score(c)
		if score != nil && (worst == nil || score.Status == eval.Failed || !attempts.Decided(worst.Status)) {
			worst = score
		}
	}
	return worst
}

// status is empty where the conversation lacks the check. A field that a check does not list as wrong has passed.
func (p part) status(c *eval.Conversation) eval.Status {
	score := p.score(c)
	if score == nil {
		return ""
	}
	if p.field != "" && score.Status == eval.Failed && len(score.Fields) > 0 &&
		!slices.ContainsFunc(score.Fields, func(f eval.Field) bool { return wrongField(f) == p.field }) {
		return eval.Passed
	}
	return score.Status
}

// wrongField names a field that is wrong, and is empty for any other. A call goes by its tool
// as well as its place, or a known extra lookup would excuse a refund made in its stead.
func wrongField(f eval.Field) string {
	if !attempts.IsFailedField(f) && f.Status != "out_of_order" {
		return ""
	}
	if tool, _, _ := strings.Cut(f.Actual, " "); tool != "" && callPath.MatchString(f.Path) {
		return f.Path + " " + tool
	}
	return f.Path
}

var callPath = regexp.MustCompile(`^(turns\[\d+\]\.)?tool_calls\[\d+\]$`)

func (p part) trials(side *attempts.Set) stats.Trials {
	var trials stats.Trials
	for _, c := range side.All() {
		if status := p.status(c); attempts.Decided(status) {
			trials.Add(status == eval.Passed)
		}
	}
	return trials
}

// sighting is a part, with the first score that it has on the later side and that score's turn.
type sighting struct {
	part
	seenAt int
	first  *eval.Score
	// edited means that an edit could have changed the score.
	edited bool
}

// partsWith lists the parts that have a status at least once on the later side, in order.
func (m *Pairing) partsWith(status eval.Status) []sighting {
	var parts []sighting
	seen := make(map[part]bool)
	for _, c := range m.After.All() {
		for p, score := range checksWith(c, status) {
			add := func(q part) {
				if !seen[q] {
					seen[q], parts = true, append(parts, sighting{q, p.turn, score, m.Edits.touches(c, p.turn, score)})
				}
			}
			add(p)
			for _, field := range attempts.CheckedFields(score) {
				if name := wrongField(field); name != "" {
					add(part{checkAt: p.checkAt, nth: p.nth, field: name})
				}
			}
			if attempts.TurnAt(c, p.turn).Simulated {
				add(part{checkAt: checkAt{name: p.name}, nth: p.nth, simulated: true})
			}
		}
	}
	return parts
}

// label names the check, and the field if it is one.
func (p part) label() string { return strings.TrimSuffix(p.name+" "+p.field, " ") }
