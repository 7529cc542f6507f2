package export

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/triage"
	"audition/internal/attempts"
	"audition/internal/scoreboard"
	"audition/internal/wording"
)

// overview is what the formats tell of a session as a whole. It is gathered as the session is read, and holds no transcript.
type overview struct {
	Source
	Summary eval.Summary
	Targets []scoreboard.TargetStats
	// Board is nil for a single target.
	Board *scoreboard.Board

	totals            scoreboard.Totals
	confirming, split int
	// slips counts, by judge, the obvious cases that it got wrong.
	slips    map[string]int
	neverMet map[string]*eval.NeverMet
}

// survey reads the session once. It passes each part on to visit, with whole scripts and with long results cut.
func survey(from Source, visit func(part *eval.Session)) (*overview, error) {
	return surveyBatches(from, false, visit, func(*eval.Session) {})
}

// surveyBatches is survey, and also passes on each batch as it is stored.
func surveyBatches(from Source, traces bool, visitPart, visitBatch func(*eval.Session)) (*overview, error) {
	o := &overview{Source: from, slips: map[string]int{}, neverMet: map[string]*eval.NeverMet{}}
	joiner := attempts.Joiner{Visit: func(part *eval.Session) {
		o.add(part)
		visitPart(part)
	}}
	err := from.Batches(traces, func(batch *eval.Session) {
		visitBatch(batch)
		if traces {
			batch = withoutTraces(batch)
		}
		joiner.Add(batch)
	})
	joiner.Flush()
	o.Targets = o.totals.Stats()
	if len(o.Targets) > 1 {
		o.Board = o.totals.Lead(from.Ranking)
	}
	return o, err
}

func withoutTraces(batch *eval.Session) *eval.Session {
	lean := *batch
	lean.Conversations = slices.Clone(batch.Conversations)
	for i, c := range lean.Conversations {
		lean.Conversations[i] = c.WithoutTraces()
	}
	return &lean
}

func (o *overview) add(part *eval.Session) {
	o.totals.Add(part)
	for i := range part.Conversations {
		c := &part.Conversations[i]
		outcome := c.Outcome()
		o.Summary.Count(&outcome)
		o.addToNotes(c)
		if o.neverMet[c.Target] == nil {
			o.neverMet[c.Target] = &eval.NeverMet{}
		}
		o.neverMet[c.Target].Narrow(c)
	}
}

// scoreboards gives tables that fit a log. Under a leaderboard they have only what that lacks.
func (o *overview) scoreboards() (tables [][][]string) {
	const mostAtOnce, perTable = 3, 2
	if o.Board == nil {
		return [][][]string{scoreboard.Table(o.Targets)}
	}
	if len(o.Targets) <= mostAtOnce {
		return [][][]string{scoreboard.Details(o.Targets)}
	}
	for targets := range slices.Chunk(o.Targets, perTable) {
		tables = append(tables, scoreboard.Details(targets))
	}
	return tables
}

func (o *overview) flakyLines() []string {
	var lines []string
	for _, target := range o.Targets {
		for _, flaky := range target.Flaky {
			lines = append(lines, fmt.Sprintf("%s passed %d of %d", wording.ScriptTitle(flaky.Script, target.Name), flaky.Passed, flaky.Attempts))
		}
	}
	return lines
}

// Cause is one cause with its conversations.
type Cause struct {
	Title, Reason string
	Failures      []triage.Failure
}
