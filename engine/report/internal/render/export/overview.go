package export

import (
	"audition/engine/eval"
	"audition/internal/scoreboard"
)

// Overview is a session's analyses in words, for the formats that people read.
type Overview struct {
	// Leaderboard is nil for a single target.
	Leaderboard *Leaderboard
	Scoreboard  [][]string
	Targets     []Target
	// Baseline is nil without one.
	Baseline *Baseline
	Causes   []Cause
}

// Leaderboard has a row for each target, under the titles.
type Leaderboard struct {
	Table [][]string
	Notes []string
}

// narrowScoreboards cuts a scoreboard of many targets into tables that fit a log.
func (o *Overview) narrowScoreboards() (tables [][][]string) {
	const mostAtOnce, perTable = 3, 2
	if len(o.Targets) <= mostAtOnce {
		return [][][]string{o.Scoreboard}
	}
	for first := 1; first <= len(o.Targets); first += perTable {
		var table [][]string
		for _, row := range o.Scoreboard {
			table = append(table, append(row[:1:1], row[first:min(first+perTable, len(row))]...))
		}
		tables = append(tables, table)
	}
	return tables
}

// Target is what is drawn of one target. Low and High bound PassRate, where there is one.
type Target struct {
	Name, PassRateText string
	PassRate           *float64
	Low, High          float64
	Histogram          [10]int
	Flaky              []scoreboard.FlakyScript
}

// Baseline is the comparison with a baseline.
type Baseline struct {
	Name, Verdict, Headline string
	// Lead says what broke and what was fixed.
	Lead, Notes []string
	Scripts     []Change
	Targets     []Trend
}

// Change is what became of a script. Lines tell it as text; the fields after it are for laying it out.
type Change struct {
	Change, Title string
	Lines         []string

	Diverges                             bool
	After                                eval.Key
	Turn                                 int
	UserMessage, BeforeReply, AfterReply string
	Details                              []Detail
}

// Detail is a labelled line. One about a check has its status.
type Detail struct {
	Label, Text string
	Status      eval.Status
}

// Trend is a target's figures on both sides, and the test between them.
type Trend struct {
	Table [][]string
	Test  string
}

// Cause is one cause with its conversations.
type Cause struct {
	Title, Reason string
	Failures      []Failure
}

// Failure is a conversation at its first fault.
type Failure struct {
	eval.Key
	Turn   int
	Reason string
}
