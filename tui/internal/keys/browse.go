package keys

// Keys of the list of sessions.
var (
	MarkSession   = bind("space", "mark", "mark a session, to compare it with another")
	CompareMarked = bind("c", "compare", "compare the marked sessions, or this one with the one before it")
	Delete        = bind("x delete", "delete", "delete the session, after asking")
	Queues        = bind("L", "queues", "label the items of a review queue")
	Demo          = bind("D", "demo", "run the demo")
	Init          = bind("I", "init", "write a starter suite")

	Home = Group{"Sessions", []Binding{MarkSession, CompareMarked, Triage, Scoreboard, Resume, Delete, Queues, Demo, Init}}
)

// Keys for a session as a whole.
var (
	Triage     = bind("t", "triage", "group the failures by cause")
	Compare    = bind("c", "compare", "compare with the baseline, another target or an earlier session")
	Scoreboard = bind("b", "scoreboard", "the scoreboard by target")
	Pause      = bind("p space", "pause", "pause or continue the run")
	Stop       = bind("X", "stop", "stop the run, so that it can be resumed")
	Resume     = bind("R", "resume", "finish what is missing or errored")
	Review     = bind("L", "review", "review and label the doubtful turns")
	Calibrate  = bind("C", "calibrate", "hold the judges against the labels")

	Session = Group{"A session", []Binding{Triage, Compare, Scoreboard, Pause, Stop, Resume, Review, Calibrate}}
)

// Keys that find a conversation.
var (
	NextFailure     = bind("n", "next failure", "the next failed or errored turn")
	PreviousFailure = bind("N", "previous failure", "the previous one")
	Search          = bind("/", "filter", "search text; also status:, target:, tag:, check: and is:split")
	Filter          = bind("f", "filters", "choose a filter from a list")
	Sort            = bind("o", "sort", "order by worst score, or as in the suite")

	Finding = Group{"Finding", []Binding{NextFailure, PreviousFailure, Search, Filter, Sort}}
)

// Keys that change what a transcript shows.
var (
	Diff        = bind("d", "diff", "word diff: against the reference, against the first column, off")
	Details     = bind("e", "expand", "show every reason, field, context and the model's reasoning")
	NextAttempt = bind(". >", "attempt", "the next attempt (or target, when attempts are the columns)")
	PrevAttempt = bind(", <", "attempt", "the previous one")
	Pivot       = bind("v", "attempts", "put attempts in columns, or targets again")
	Columns     = bind("V", "columns", "choose the columns")
	ScrollDown  = bind("J", "scroll", "scroll the transcript down, without leaving the list")
	ScrollUp    = bind("K", "scroll", "scroll it up")
	Zoom        = bind("z", "zoom", "give the transcript the whole screen")

	Viewing = Group{"Transcripts", []Binding{Diff, Details, NextAttempt, PrevAttempt, Pivot, Columns, ScrollDown, ScrollUp, Zoom}}
)

// Keys that act on the selected turn.
var (
	InspectTurn = bind("i", "inspect", "the request, response, timings and judges' prompts")
	StepHere    = bind("s", "step", "fork here: replay the earlier turns, then step")
	Accept      = bind("a", "accept", "accept the reply or its metadata as the reference")
	Label       = bind("l", "label", "label the reply")
	Minimize    = bind("m", "minimize", "find the fewest turns that still fail")
	Rerun       = bind("r", "rerun", "run this script again, from the files as they are now")
	Freeze      = bind("F", "freeze", "save the conversation as a fixed script")

	Acting = Group{"The selected turn", []Binding{InspectTurn, StepHere, Accept, Label, Minimize, Rerun, Freeze}}
)

// Keys of the inspector.
var (
	CopyCurl = bind("c", "copy as curl", "copy the request as a curl command")
	CopyText = bind("y", "copy", "copy the text of this part")
	Indent   = bind("e", "indent JSON", "indent JSON, or show it exactly as it was again")

	Inspect = Group{"Inspect", []Binding{CopyCurl, CopyText, Indent}}
)
