package report

import (
	"regexp"
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/likeness"
	"audition/internal/plain"
)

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
