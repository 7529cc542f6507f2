package gate

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
)

// checkAt is the checks of one name at one turn, or at eval.WholeConversation.
type checkAt struct {
	turn int
	name string
}

// check is the smallest thing in a conversation that passes or fails: one check at one turn, or one of its fields.
type check struct {
	checkAt
	// nth tells apart a turn's checks of one name, from 0.
	nth int
	// field is empty for the check as a whole.
	field string
	ban   bool
	// anySimulatedTurn stands for the check on every turn that a model wrote, since those differ in each attempt. It has no turn.
	anySimulatedTurn bool
}

// label names the check, and the field if it is one.
func (c check) label() string { return strings.TrimSuffix(c.name+" "+c.field, " ") }

// checksWith yields a conversation's deciding scores that have a status, in order.
func checksWith(conversation *eval.Conversation, status eval.Status) iter.Seq2[check, *eval.Score] {
	return func(yield func(check, *eval.Score) bool) {
		for turn, score := range conversation.AllScores() {
			if score.Advisory || score.Status != status {
				continue
			}
			c := check{checkAt: checkAt{turn, score.Name}, ban: score.Ban}
			for c.score(conversation) != score {
				c.nth++
			}
			if !yield(c, score) {
				return
			}
		}
	}
}

// score is nil where the conversation lacks the check.
func (c check) score(conversation *eval.Conversation) *eval.Score {
	if c.anySimulatedTurn {
		return c.worstSimulated(conversation)
	}
	scores := attempts.ScoresAt(conversation, c.turn)
	skip := c.nth
	for i := range scores {
		if scores[i].Name != c.name {
			continue
		}
		if skip == 0 {
			return &scores[i]
		}
		skip--
	}
	return nil
}

// worstSimulated prefers a failure, and then a score that was measured.
func (c check) worstSimulated(conversation *eval.Conversation) (worst *eval.Score) {
	for i := range conversation.Turns {
		if !conversation.Turns[i].Simulated {
			continue
		}
		score := check{checkAt: checkAt{i + 1, c.name}, nth: c.nth}.score(conversation)
		if score != nil && (worst == nil || score.Status == eval.Failed || !attempts.Decided(worst.Status)) {
			worst = score
		}
	}
	return worst
}

// status is empty where the conversation lacks the check. A field that a check does not list as wrong has passed.
func (c check) status(conversation *eval.Conversation) eval.Status {
	score := c.score(conversation)
	if score == nil {
		return ""
	}
	if c.field == "" || score.Status != eval.Failed || len(score.Fields) == 0 {
		return score.Status
	}
	if slices.Contains(wrongFields(score.Fields, c.ban), c.field) {
		return eval.Failed
	}
	return eval.Passed
}

var callPath = regexp.MustCompile(`^(turns\[\d+\]\.)?tool_calls\[\d+\]$`)

// wrongFields names the fields that are wrong. A call goes by its tool as well as its place, or a known extra
// lookup would excuse a refund made in its stead. A banned call is the same breach in any place.
func wrongFields(fields []eval.Field, ban bool) (names []string) {
	met := make(map[string]int)
	for _, f := range fields {
		met[f.Path]++
		if !attempts.IsFailedField(f) && f.Status != eval.FieldOutOfOrder && f.Status != eval.FieldFound {
			continue
		}
		tool := calledTool(f)
		switch {
		case tool == "" && met[f.Path] > 1: // the parts of an all may share a name
			names = append(names, fmt.Sprintf("%s #%d", f.Path, met[f.Path]))
		case tool == "":
			names = append(names, f.Path)
		case ban:
			names = append(names, tool)
		default:
			names = append(names, f.Path+" "+tool)
		}
	}
	return names
}

// calledTool is empty unless the field is a call that was made.
func calledTool(f eval.Field) string {
	if !callPath.MatchString(f.Path) {
		return ""
	}
	tool, _, _ := strings.Cut(f.Actual, " ")
	return tool
}

func (c check) trials(side *attempts.Set) stats.Trials {
	var trials stats.Trials
	for _, conversation := range side.All() {
		status := c.status(conversation)
		if attempts.Decided(status) {
			trials.Add(status == eval.Passed)
		}
	}
	return trials
}

// laterCheck is a check as it is first met on the later side.
type laterCheck struct {
	check
	first     *eval.Score
	firstTurn int
	// edited means that an edit could have changed the score.
	edited bool
	// onSimulatedTurn marks the check of one turn that a model wrote. It is not compared; the one with anySimulatedTurn is.
	onSimulatedTurn bool
}

// laterChecks lists the checks and fields that have a status at least once on the later side, in order.
func (p *pair) laterChecks(status eval.Status) []laterCheck {
	var found []laterCheck
	seen := make(map[check]bool)
	for _, conversation := range p.after.All() {
		for whole, score := range checksWith(conversation, status) {
			simulated := attempts.TurnAt(conversation, whole.turn).Simulated
			add := func(c check) {
				if seen[c] {
					return
				}
				seen[c] = true
				found = append(found, laterCheck{
					check: c, first: score, firstTurn: whole.turn,
					edited:          p.edits.touches(conversation, whole.turn, score),
					onSimulatedTurn: simulated && !c.anySimulatedTurn,
				})
			}
			add(whole)
			for _, name := range wrongFields(attempts.CheckedFields(score), score.Ban) {
				field := whole
				field.field = name
				add(field)
			}
			if simulated {
				add(check{checkAt: checkAt{name: whole.name}, nth: whole.nth, ban: whole.ban, anySimulatedTurn: true})
			}
		}
	}
	return found
}
