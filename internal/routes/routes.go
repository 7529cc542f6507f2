// Package routes names the places in the terminal UI, for its screens and for the commands that open it.
package routes

import (
	"cmp"
	"math"
	"slices"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/app"
	"audition/store"
)

// Route is a place to go, with what it needs. Turns count from 1, and eval.WholeConversation selects the scores of the whole.
type Route interface{ route() }

// Home lists the sessions.
type Home struct{}

// Session shows a run, live or stored. At and Turn, if set, say where it opens; At may name only a script.
type Session struct {
	Session *store.Session
	// Run is set, in place of Session, for a run that has just been started.
	Run  *app.Run
	At   eval.Key
	Turn *int
}

// Scoreboard shows a session's figures by target.
type Scoreboard struct{ Session *store.Session }

// Pairs shows how one target did in a session's ranking.
type Pairs struct {
	Session *store.Session
	Ranking *eval.Ranking
	Target  string
}

// Blame looks for the changes that broke a script. Its sessions must be trusted.
type Blame struct{ Broken *app.Broken }

// Inspect shows what went over the wire for a turn.
type Inspect struct {
	Conversation eval.Conversation
	Turn         int
}

// Selection is a turn of a stored conversation.
type Selection struct {
	Session      *store.Session
	Conversation eval.Conversation
	Turn         int
}

// Step plays a script a turn at a time. With Engine set it starts Script (empty:
// the first) against Targets (none: all). Otherwise it forks From at its turn.
type Step struct {
	From    Selection
	Engine  *engine.Engine
	Script  string
	Targets []string
	// Turns, if set, is played in place of a script of the suite.
	Turns *eval.Script
	// Chat, if set, is how Engine was opened, and no script is played.
	Chat *app.Chat
	// Retry sends the turn of From at once, with an Engine that has just read the files.
	Retry bool
}

// Accept makes a reply or its metadata the reference.
type Accept struct{ Selection }

// Freeze saves a conversation as a fixed script.
type Freeze struct{ Selection }

// StopCounting has the outcomes of a file pass over the tool that a conversation failed for.
type StopCounting struct{ Selection }

// LabelTurn labels one reply, or a whole conversation, in place. Remark, if set, asks only for that.
type LabelTurn struct {
	Selection
	Remark Remark
}

// Remark is a part of a label that is typed.
type Remark string

// The remarks.
const (
	Note     Remark = "Note"
	Category Remark = "Category"
)

// Modes lists a session's notes by category.
type Modes struct{ Session *store.Session }

// AddCheck asks for a check, starting from a turn. Mode, if set, is the category of failures that it is to catch.
type AddCheck struct {
	Selection
	Mode string
}

// TryCheck shows what a new check makes of a session, which must be trusted, and offers to add it.
type TryCheck struct {
	Session *store.Session
	Check   app.NewCheck
}

// Triage groups a session's failures by cause.
type Triage struct{ Session *store.Session }

// Findings shows what a session of explore has found and tried.
type Findings struct{ Session *store.Session }

// Compare shows what changed from A to B, or, with B nil, between two Targets of A (none given: it chooses).
type Compare struct {
	A, B    *store.Session
	Targets []string
	// At, if set, is the script to open at.
	At eval.ScriptOnTarget
}

// History shows each script across the runs of a name; empty means that of the latest run. Read, if set, is that history.
type History struct {
	Name string
	Read *app.History
}

// Against gives the Targets that hold one against another: a sound one if there is any,
// and of those the one that differs in the fewest keys of a matrix.
func Against(after string, targets []eval.TargetSpec, sound func(target string) bool) []string {
	var own *eval.MatrixCell
	var others []eval.TargetSpec
	for _, target := range targets {
		if target.Name == after {
			own = target.Matrix
		} else {
			others = append(others, target)
		}
	}
	if slices.ContainsFunc(others, func(t eval.TargetSpec) bool { return sound(t.Name) }) {
		others = slices.DeleteFunc(others, func(t eval.TargetSpec) bool { return !sound(t.Name) })
	}
	nearest := slices.MinFunc(others, func(a, b eval.TargetSpec) int { return cmp.Compare(distance(own, a.Matrix), distance(own, b.Matrix)) })
	return []string{nearest.Name, after}
}

// distance counts the keys in which two targets differ. Those of different matrices are furthest apart.
func distance(a, b *eval.MatrixCell) (keys int) {
	if a == nil || b == nil || a.Matrix != b.Matrix {
		return math.MaxInt
	}
	for _, choice := range a.Choices {
		if !slices.Contains(b.Choices, choice) {
			keys++
		}
	}
	return keys
}

// Minimize shrinks a failed conversation. Key may name only a script; Engine may be nil.
type Minimize struct {
	Session *store.Session
	Key     eval.Key
	Engine  *engine.Engine
	Options engine.MinimizeOptions
}

// Queue labels the items of a review queue. With no Name it offers the queues that there are.
type Queue struct{ Name string }

// Review puts a session's doubtful turns into a queue, to be labelled.
type Review struct{ Session *store.Session }

// Calibrate holds judges against labels: those of Session, or a finished Calibration.
type Calibrate struct {
	Session     *store.Session
	Calibration *report.Calibration
	// Mode, if set, is the one category of labels to hold them against.
	Mode string
}

func (History) route()      {}
func (Home) route()         {}
func (Session) route()      {}
func (Scoreboard) route()   {}
func (Pairs) route()        {}
func (Blame) route()        {}
func (Inspect) route()      {}
func (Step) route()         {}
func (Accept) route()       {}
func (Freeze) route()       {}
func (StopCounting) route() {}
func (LabelTurn) route()    {}
func (Findings) route()     {}
func (Triage) route()       {}
func (Compare) route()      {}
func (Minimize) route()     {}
func (Queue) route()        {}
func (Review) route()       {}
func (Modes) route()        {}
func (AddCheck) route()     {}
func (TryCheck) route()     {}
func (Calibrate) route()    {}
