package keys

// Keys for a session as a whole.
var (
	Triage        = bind("t", "triage", "triage: group the failures by cause")
	Compare       = bind("c", "compare", "compare with the baseline, another target or another session")
	History       = bind("^", "history", "history: each script across the runs of this name")
	Scoreboard    = bind("b", "scoreboard", "the scoreboard by target")
	RerunFailures = bind("A", "rerun failures", "rerun all the failures that are listed")
	RerunSuite    = bind("ctrl+r", "run suite", "run the whole suite again, from the files as they are now")
	Explore       = bind("&", "explore", "explore: look for conversations that break the rules, or see what that found")
	Pause         = bind("p", "pause", "pause, or play on")
	Stop          = bind("X", "stop", "stop, and keep what there is so far")
	Resume        = bind("R", "resume", "resume: finish what is missing or errored")
	Review        = bind("Q", "review", "label the doubtful turns in a review queue")
	Calibrate     = bind("C", "calibrate", "calibrate: hold the judges against the labels")
	Modes         = bind("%", "modes", "failure modes: the notes by category")
	Decide        = bind("$", "decide", "have a model decide what the offline judge cannot, without calling the bot")

	Session = Group{"A session", []Binding{Triage, Compare, History, Scoreboard, RerunSuite, RerunFailures, Explore, Pause, Stop, Resume, Review, Calibrate, Modes, Decide}}
)

// Keys of the list of sessions.
var (
	RunSuite      = Rerun.here("run", "run this folder's suite or, with none, the selected session's files")
	Chat          = bind("+", "chat", "chat with the suite's targets, a URL or models")
	MarkSession   = Toggle.here("mark", "mark a session, to compare it with another")
	CompareMarked = Compare.here("compare", "compare the marked sessions, or this one with the one before it")
	Delete        = bind("x delete", "delete", "delete a session, after asking, or close a column")
	Queues        = Review.here("queues", "label the items of a review queue")
	Demo          = bind("D", "demo", "run the demo")
	ReadLogs      = bind("<", "read logs", "open logs to read and take notes on")
	Init          = bind("I", "init", "write a starter suite")

	Home = Group{"Sessions", []Binding{RunSuite, Chat, ReadLogs, SearchList, MarkSession, CompareMarked, History, Triage, Scoreboard, Resume, Delete, Queues, Demo, Init}}
)

// Keys that find a conversation.
var (
	NextFailure     = bind("n", "next failure", "the next failed or errored turn")
	PreviousFailure = bind("N", "previous failure", "the previous failed or errored turn")
	NextUnread      = bind("ctrl+n ;", "next unread", "the next conversation that has no label or note")
	Search          = bind("/", "filter", "search the list, or filter it as in status:failed target:v2")
	SearchList      = Search.here("filter", "search the list")
	Filter          = bind("f", "filters", "choose a filter from a list")
	Sort            = bind("o", "sort", "sort in another order")

	Finding = Group{"Finding", []Binding{NextFailure, PreviousFailure, NextUnread, Search, Filter, Sort}}
)

// Keys that change what a transcript shows.
var (
	Read         = Open.here("read", "move into the transcript, where the arrows pick a turn and a target")
	ToList       = Focus.here("list", "move back to the list")
	Diff         = bind("d", "diff", "word diff: against the reference, against the first column, off")
	Details      = bind("e", "expand", "expand every score and reason, and the model's reasoning")
	Fold         = Toggle.here("unfold", "unfold long replies, or fold them again")
	OpenSteps    = bind("O", "steps", "open the steps: each call's arguments and result")
	Raw          = bind("w", "raw", "the raw text, as it was written")
	PreviousTurn = bind("[", "turn", "the previous turn")
	FollowTurn   = bind("]", "turn", "the next turn")
	NextAttempt  = bind(".", "attempt", "the next attempt (or target, when attempts are the columns)")
	PrevAttempt  = bind(",", "attempt", "the previous attempt")
	Pivot        = bind("v", "attempts", "put attempts in columns, or targets again")
	Columns      = bind("V", "columns", "choose the columns")
	ScrollDown   = bind("J", "scroll", "scroll the transcript down, without leaving the list")
	ScrollUp     = bind("K", "scroll", "scroll the transcript up")
	Zoom         = bind("z", "zoom", "zoom: give the transcript the whole screen")

	Viewing = Group{"Transcripts", []Binding{
		Diff, Details, Fold, OpenSteps, Raw, PreviousTurn, FollowTurn, NextAttempt, PrevAttempt, Pivot, Columns, ScrollDown, ScrollUp, Zoom,
	}}
)

// Keys that act on the selected turn.
var (
	EditAndRetry = bind("E", "edit & retry", "edit the script or the prompt in your editor, then retry the turn")
	Rerun        = bind("r", "rerun", "run this again, from the files as they are now")
	InspectTurn  = bind("i", "inspect", "inspect the request, response, timings and judges' prompts")
	StepHere     = bind("s", "step", "fork here: replay the earlier turns, then step")
	Accept       = bind("a", "accept", "accept the reply or its metadata as the reference")
	Label        = bind("L", "label", "label the reply, or the whole conversation")
	AddCheck     = bind("*", "add check", "add a check, and see what it makes of the stored conversations")
	Minimize     = bind("m", "minimize", "minimize: find the fewest turns that still fail")
	Freeze       = bind("F", "freeze", "save as a fixed script")
	Copy         = bind("Y", "copy", "copy the reply")
	CopyMarkdown = bind("M", "copy all", "copy the conversation as Markdown")

	Acting = Group{"The selected turn", []Binding{EditAndRetry, Rerun, InspectTurn, StepHere, Accept, Label, Note, Category, AddCheck, Minimize, Freeze, Copy, CopyMarkdown}}
)

// Keys of the inspector.
var (
	CopyCurl = bind("U", "copy as curl", "copy the request as a curl command")
	CopyText = Copy.here("copy", "copy the text of this part")
	Indent   = Raw.here("indent JSON", "indent JSON, or show it exactly as it was again")

	Inspect = Group{"Inspect", []Binding{CopyCurl, CopyText, CopyMarkdown, Indent}}
)

// Keys of the leaderboard.
var (
	SortBoard   = Sort.here("sort", "sort the targets by another column")
	Pairs       = bind("P", "pairs", "open the pairs that a judge compared")
	RankTargets = bind("H", "rank", "head to head: a judge ranks the targets by comparing their conversations in pairs")

	Leaderboard = Group{"The leaderboard", []Binding{SortBoard, RankTargets, Pairs}}
)
