package gate

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/values"
	"audition/internal/wording"
)

// Compare says what changed from session a to session b. Targets pair by name, or as the only one of each.
func Compare(a, b *eval.Session) (Comparison, error) {
	var c Comparer
	c.Add(a, b)
	return c.Result()
}

// Comparer compares two sessions that are read a few scripts at a time, and keeps none of their transcripts.
// The zero Comparer pairs targets as Compare does.
type Comparer struct {
	// Before and After, if set, are the one target of each side to compare. The sessions may then be the same.
	Before, After string

	before, after   Side
	err             error
	played, removed []*evidence
	trends          []*trend
	// shard means that the later side played a part of its suite, and the other scripts were played elsewhere.
	shard bool
}

// Add takes all that each session has of some scripts, which no other call may name.
func (c *Comparer) Add(a, b *eval.Session) {
	c.before = Side{a.ID, a.Name, c.Before}
	c.after = Side{b.ID, b.Name, c.After}
	c.shard = b.Suite.Shard != nil
	for _, p := range pairUp(a, b, c.partners(a, b)) {
		if p.after == nil {
			c.removed = append(c.removed, p.examine())
			continue
		}
		c.played = append(c.played, p.examine())
		if p.before != nil {
			c.trendOf(p).add(p)
		}
	}
}

func (c *Comparer) partners(a, b *eval.Session) map[string]string {
	if c.Before == "" && c.After == "" {
		return Partners(a, b)
	}
	if c.err == nil {
		c.err = hasTarget(a, c.Before)
	}
	if c.err == nil {
		c.err = hasTarget(b, c.After)
	}
	return map[string]string{c.After: c.Before}
}

func hasTarget(s *eval.Session, name string) error {
	names := attempts.Targets(s)
	if slices.Contains(names, name) {
		return nil
	}
	return fmt.Errorf("%w: session %s has no target %q, only %s", ErrNothingInCommon, wording.SessionTitle(s.Name, s.ID), name, strings.Join(names, ", "))
}

func (c *Comparer) trendOf(p *pair) *trend {
	for _, t := range c.trends {
		if t.after.Name == p.after.Target {
			return t
		}
	}
	t := newTrend(p)
	c.trends = append(c.trends, t)
	return t
}

// Result is what Compare gives for the whole sessions. Call it once, after the last Add.
func (c *Comparer) Result() (Comparison, error) {
	result := Comparison{Before: c.before, After: c.after, Targets: []TargetChange{}, Scripts: []ScriptChange{}, Notes: []string{}}
	err := c.err
	if err == nil {
		err = c.fill(&result)
	}
	if err != nil {
		result.Verdict = VerdictInconclusive
		result.Problem = err.Error()
	}
	return result, err
}

func (c *Comparer) fill(result *Comparison) error {
	scripts := slices.Concat(c.played, c.removed)
	weigh(scripts)
	if c.shard {
		scripts = c.played
	}
	result.Scripts = values.Map(scripts, (*evidence).report)

	paired := slices.DeleteFunc(scripts, func(e *evidence) bool { return !e.paired() })
	if len(paired) == 0 {
		return fmt.Errorf("%w: %s and %s share no script on a target of the same name; compare runs of one suite, or choose targets as SESSION:TARGET",
			ErrNothingInCommon, result.Before, result.After)
	}
	result.Targets = testTrends(c.trends)
	result.Notes = result.notes(paired)
	result.Verdict = result.verdict()
	if result.Verdict == VerdictRegressed {
		return nil
	}
	return result.tooLittleCompared(paired)
}
