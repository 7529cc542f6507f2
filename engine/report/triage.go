package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/triage"
	"audition/engine/report/internal/render/export"
	"audition/internal/gate"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

// Signature is the kind of a failure without its literal values, such as "metadata:time: missing".
func Signature(score *eval.Score) string { return triage.Signature(score) }

// MissesTheObvious reports whether a score is a judge's that failed a copy of the reference, or passed an empty reply.
func MissesTheObvious(turn *eval.Turn, score *eval.Score) bool {
	return export.MissesTheObvious(turn, score)
}

// TriageResult is a session's faults by cause, largest group first.
type TriageResult struct {
	Groups []Group `json:"groups"`
	// Errors groups the conversations that could not be measured.
	Errors  []Group `json:"errors"`
	Pending int     `json:"pending"`
}

// Group is conversations that first went wrong in the same way, on any target.
type Group struct {
	// Cause names the check and the kind of mismatch, and the target if there is only one.
	Cause string `json:"cause"`
	// Target lists the targets with commas. Targets counts the conversations of each.
	Target    string        `json:"target"`
	Targets   []TargetCount `json:"targets"`
	Check     string        `json:"check"`
	Signature string        `json:"signature"`
	// Reason is the commonest of the conversations' reasons, with the values that Signature leaves out.
	Reason string `json:"reason"`
	// Undecided marks the errors that are no fault: replies on which the offline judge cannot tell.
	Undecided bool `json:"undecided,omitempty"`
	// Known means that every conversation is marked as known; Note is the first of their notes.
	Known bool   `json:"known"`
	Note  string `json:"note,omitempty"`
	// New is set by MarkNew: how many of the conversations fail in a way that their script did not in the baseline.
	New int `json:"new,omitempty"`
	// Summary is left for a judge to fill in from Reasons.
	Summary       string    `json:"summary,omitempty"`
	Conversations []Failure `json:"conversations"`
}

// TargetCount is how many of a group's conversations were with one target.
type TargetCount struct {
	Target        string `json:"target"`
	Conversations int    `json:"conversations"`
}

// Failure is a conversation at its first fault.
type Failure = triage.Failure

// Consequence is a check that failed after a conversation had gone wrong.
type Consequence = triage.Consequence

// Triage groups failed conversations by the cause at their first failing turn.
// Marks for a suite of another name are ignored.
func Triage(s *eval.Session, known []eval.Known) TriageResult {
	result := TriageResult{Groups: values.Map(triage.Groups(s, eval.Failed), groupOf), Errors: values.Map(triage.Groups(s, eval.Errored), groupOf)}
	for i := range s.Conversations {
		c := &s.Conversations[i]
		result.Pending += values.OneIf(!c.Confirming && c.Status == eval.Pending)
	}
	notes := make(map[knownKey]string)
	for _, k := range known {
		if k.Suite == s.Name {
			notes[knownKey{k.Script, k.Target, k.Signature}] = k.Note
		}
	}
	for i := range result.Groups {
		result.Groups[i].applyMarks(notes)
	}
	return result
}

func groupOf(g triage.Group) Group {
	blamed := g.Faults[0].Blamed
	group := Group{
		Cause: blamed.Signature, Check: blamed.Score.Name, Signature: blamed.Signature, Reason: g.UsualReason(),
		Undecided: blamed.Score.Cause == eval.CauseUndecided, Conversations: values.Map(g.Faults, failureOf),
	}
	var names []string
	for _, f := range group.Conversations {
		i := slices.Index(names, f.Target)
		if i < 0 {
			i = len(names)
			names = append(names, f.Target)
			group.Targets = append(group.Targets, TargetCount{Target: f.Target})
		}
		group.Targets[i].Conversations++
	}
	group.Target = strings.Join(names, ", ")
	if len(names) == 1 {
		group.Cause = group.Target + " · " + group.Cause
	}
	if g.ByReason {
		group.Cause += `, like "` + plain.Excerpt(blamed.Score.Reason, wording.NameLimit) + `"`
	}
	return group
}

func failureOf(o *triage.Fault) Failure {
	return Failure{
		Key: o.Conversation.Key, Turn: o.Turn, Reason: o.Blamed.Score.Reason, Also: o.Also(),
		Consequences: values.OrEmpty(o.Consequences),
	}
}

type knownKey struct{ script, target, signature string }

func (g *Group) applyMarks(notes map[knownKey]string) {
	g.Known = true
	for i := range g.Conversations {
		f := &g.Conversations[i]
		f.Note, f.Known = notes[knownKey{f.Script, f.Target, g.Signature}]
		g.Known, g.Note = g.Known && f.Known, cmp.Or(g.Note, f.Note)
	}
}

// MarkNew counts in each group the failures that a baseline does not have. Targets pair as in Compare.
func (t *TriageResult) MarkNew(baseline, current *eval.Session) {
	old := make(map[knownKey]bool)
	partners := gate.Partners(baseline, current)
	for i := range baseline.Conversations {
		c := &baseline.Conversations[i]
		for _, score := range c.AllScores() {
			if score.IsFailure() {
				old[knownKey{c.Script, c.Target, Signature(score)}] = true
			}
		}
	}
	for i := range t.Groups {
		g := &t.Groups[i]
		g.New = 0
		for _, f := range g.Conversations {
			g.New += values.OneIf(!old[knownKey{f.Script, partners[f.Target], g.Signature}])
		}
	}
}

// Marks gives what a store needs to mark the group as known, or to unmark it: one for each script and target.
func (g *Group) Marks(suite, note string, at time.Time) []eval.Known {
	var marks []eval.Known
	for _, f := range g.Conversations {
		marks = append(marks, eval.Known{Suite: suite, Script: f.Script, Target: f.Target, Signature: g.Signature, Note: note, At: at})
	}
	return slices.Compact(marks)
}

// Reasons lists the group's distinct reasons.
func (g *Group) Reasons() []string {
	var reasons []string
	seen := make(map[string]bool)
	for _, f := range g.Conversations {
		if !seen[f.Reason] {
			seen[f.Reason] = true
			reasons = append(reasons, f.Reason)
		}
	}
	return reasons
}
