package report

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"audition/engine/eval"
	"audition/engine/report/internal/likeness"
	"audition/internal/plain"
)

// TriageResult is a session's faults by cause, largest group first.
type TriageResult struct {
	Groups []Group `json:"groups"`
	// Errors groups the conversations that could not be measured.
	Errors  []Group `json:"errors"`
	Pending int     `json:"pending"`
}

// Group is conversations that first went wrong in the same way.
type Group struct {
	// Cause names the target, the check and the kind of mismatch.
	Cause     string `json:"cause"`
	Target    string `json:"target"`
	Check     string `json:"check"`
	Signature string `json:"signature"`
	// Known means that every conversation is marked as known; Note is the first of their notes.
	Known bool   `json:"known"`
	Note  string `json:"note,omitempty"`
	// Summary is left for a judge to fill in from Reasons.
	Summary       string    `json:"summary,omitempty"`
	Conversations []Failure `json:"conversations"`
}

// Failure is a conversation at its first fault.
type Failure struct {
	eval.Key
	// Turn is 0 for a check on the whole conversation.
	Turn   int    `json:"turn"`
	Reason string `json:"reason"`
	// Also names the other checks that failed on that turn.
	Also []string `json:"also"`
	// Consequences are the later failures, which the first may have caused.
	Consequences []Consequence `json:"possible_consequences"`
	Known        bool          `json:"known"`
	Note         string        `json:"note,omitempty"`
}

// Consequence is a check that failed after a conversation had gone wrong.
type Consequence struct {
	Turn  int    `json:"turn"`
	Check string `json:"check"`
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// Signature is the kind of a failure without its literal values, such as "metadata:time: missing".
func Signature(score *eval.Score) string {
	signature := listIndex.ReplaceAllString(score.Name, "[]")
	kind := score.Cause
	if i := slices.IndexFunc(checkedFields(score), isFailedField); i >= 0 {
		field := score.Fields[i]
		kind = listIndex.ReplaceAllString(field.Path, "[]") + " " + field.Status
	}
	if kind == "" {
		return signature
	}
	return signature + ": " + kind
}

// Triage groups failed conversations by the cause at their first failing turn.
// Marks for a suite of another name are ignored.
func Triage(s *eval.Session, known []eval.Known) TriageResult {
	var result TriageResult
	var failed, errored []*onset
	for i := range s.Conversations {
		switch c := &s.Conversations[i]; {
		case c.Confirming:
		case c.Status == eval.Failed:
			failed = append(failed, onsetOf(c))
		case c.Status == eval.Errored:
			errored = append(errored, onsetOf(c))
		case c.Status != eval.Passed:
			result.Pending++
		}
	}
	result.Groups, result.Errors = groupsOf(failed), groupsOf(errored)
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

type knownKey struct{ script, target, signature string }

func (g *Group) applyMarks(notes map[knownKey]string) {
	g.Known = true
	for i := range g.Conversations {
		f := &g.Conversations[i]
		f.Note, f.Known = notes[knownKey{f.Script, f.Target, g.Signature}]
		g.Known, g.Note = g.Known && f.Known, cmp.Or(g.Note, f.Note)
	}
}

// Marks gives what a store needs to mark the group as known, or to unmark it: one for each script.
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
			seen[f.Reason], reasons = true, append(reasons, f.Reason)
		}
	}
	return reasons
}

// onset is a conversation's first faulty turn, with each score there that could be its cause.
type onset struct {
	Failure
	candidates []candidate
}

type candidate struct {
	cause
	score  *eval.Score
	judged bool
}

type cause struct{ target, signature string }

func onsetOf(c *eval.Conversation) *onset {
	o := &onset{Failure: Failure{Key: c.Key, Also: []string{}, Consequences: []Consequence{}}}
	for turn, score := range c.AllScores() {
		switch {
		case score.Advisory || score.Status != c.Status:
		case len(o.candidates) == 0 || turn == o.Turn:
			o.Turn = turn
			o.candidates = append(o.candidates, candidate{cause{c.Target, Signature(score)}, score, isJudged(score, scoresAt(c, turn))})
		case c.Status == eval.Failed:
			o.Consequences = append(o.Consequences, Consequence{turn, score.Name})
		}
	}
	if len(o.candidates) == 0 {
		const name = "nothing measured"
		o.candidates = []candidate{{cause{c.Target, name}, &eval.Score{Name: name, Reason: nothingMeasured(c)}, false}}
	}
	return o
}

// blame picks one cause: a check before a judge, as it is more exact, then the one that explains most conversations.
func (o *onset) blame(counts map[cause]int) candidate {
	best := o.candidates[0]
	for _, other := range o.candidates[1:] {
		if (best.judged && !other.judged) || (best.judged == other.judged && counts[other.cause] > counts[best.cause]) {
			best = other
		}
	}
	o.Reason = best.score.Reason
	for _, other := range o.candidates {
		if other != best {
			o.Also = append(o.Also, other.score.Name)
		}
	}
	return best
}

func groupsOf(onsets []*onset) []Group {
	counts := make(map[cause]int)
	for _, o := range onsets {
		for _, c := range o.candidates {
			counts[c.cause]++
		}
	}
	var byCause []Group
	var inWords []bool
	index := make(map[cause]int)
	for _, o := range onsets {
		blamed := o.blame(counts)
		i, seen := index[blamed.cause]
		if !seen {
			i, index[blamed.cause] = len(byCause), len(byCause)
			byCause = append(byCause, Group{
				Cause: o.Target + " · " + blamed.signature, Target: o.Target, Check: blamed.score.Name, Signature: blamed.signature,
			})
			inWords = append(inWords, blamed.judged && blamed.score.Cause == "")
		}
		byCause[i].Conversations = append(byCause[i].Conversations, o.Failure)
	}
	groups := []Group{}
	for i, group := range byCause {
		if inWords[i] {
			groups = append(groups, splitByReason(group)...)
		} else {
			groups = append(groups, group)
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Conversations) - len(a.Conversations) })
	return groups
}

// splitByReason parts a model's verdicts, whose only clue to a cause is their wording.
func splitByReason(whole Group) []Group {
	reasons := make([]string, len(whole.Conversations))
	for i, f := range whole.Conversations {
		reasons[i] = f.Reason
	}
	var parts []Group
	for i, number := range likeness.Group(reasons) {
		if number == len(parts) {
			part := whole
			part.Conversations = nil
			part.Cause += `, like "` + plain.Excerpt(reasons[i], nameLimit) + `"`
			parts = append(parts, part)
		}
		parts[number].Conversations = append(parts[number].Conversations, whole.Conversations[i])
	}
	return parts
}
