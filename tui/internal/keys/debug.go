package keys

// Keys for stepping and chatting.
var (
	NextTurn    = Open.here("send", "send the next message")
	RunOn       = Pause.here("play", "play to the end")
	ToFailure   = NextFailure.here("to failure", "play until a turn fails")
	EditMessage = bind("W", "reword", "reword the script's next message before it is sent")
	TypeMessage = Focus.here("type", "type a message of your own; the script's next one waits")
	Retry       = Rerun.here("retry", "send the selected turn again, from the files as they are now")
	Fork        = StepHere.here("fork", "fork before the selected turn, in a fresh conversation")
	Targets     = bind("T", "targets", "choose the targets")
	CloseColumn = Delete.here("close", "close the selected column")
	OtherScript = Search.here("script", "step another script")
	SaveScript  = Freeze.here("save", "save the selected conversation as a new, fixed script")

	Stepping = Group{"Chatting and stepping", []Binding{
		NextTurn, RunOn, ToFailure, EditMessage, TypeMessage, EditAndRetry, Retry, Fork, Targets, CloseColumn, OtherScript,
		InspectTurn, Accept, SaveScript, Copy, CopyMarkdown, Diff, Details, Fold, OpenSteps, Raw, PreviousTurn, FollowTurn,
	}}
)

// Keys of the input for messages.
var (
	NewLine = bind("ctrl+j alt+enter", "new line", "start a new line")
	Earlier = Binding{Keys: []string{"up"}, Hint: "history", Help: "what you sent before", meaning: Up.meaning}
	Later   = Binding{Keys: []string{"down"}, Hint: "history", Help: "what you sent after that", meaning: Down.meaning}

	Typing = Group{"Typing a message", []Binding{NewLine, Earlier, Later}}
)

// Keys of the dialog that saves a script.
var (
	OtherFile = bind(">", "file", "save to another file")
	OtherID   = bind("=", "id", "give another id or name")

	Saving = Group{"Saving a script", []Binding{OtherFile, OtherID}}
)

// Keys of triage, comparisons and minimizing.
var (
	MarkKnown      = bind("!", "known", "mark the failure as known, with a note, or unmark it")
	StopCounting   = bind("~", "stop counting", "stop counting the tool whose call fails an outcome, as if it only read")
	CompareTargets = Targets.here("targets", "compare two other targets of the session")
	SwapSides      = bind("-", "swap", "swap before and after")
	Blame          = bind("B", "blame", "blame: find the fewest changes that break the script")
	SaveMinimal    = Freeze.here("save", "save the kept turns as a script")
	StepMinimal    = StepHere.here("step", "step through the kept turns")
	SaveFinding    = Freeze.here("save", "save the finding as a script")
	MinimizeAgain  = Rerun.here("again", "search again")

	Triaging   = Group{"Triage", []Binding{MarkKnown, StopCounting, Decide, RerunFailures, Compare}}
	Comparing  = Group{"Comparing", []Binding{Blame, CompareTargets, SwapSides, Triage}}
	Exploring  = Group{"Findings", []Binding{SaveFinding}}
	Minimizing = Group{"Minimizing", []Binding{Stop, SaveMinimal, StepMinimal, MinimizeAgain, Copy, CopyMarkdown}}
)

// Keys for labelling and calibrating.
var (
	Good         = Yes.here("good", "a good reply (label 1)")
	Bad          = No.here("bad", "a bad reply (label 0)")
	Grade        = bind("1 2 3 4 5", "to 5 grade", "a grade from worst to best (label 0, 0.25, 0.5, 0.75, 1)")
	Note         = bind("#", "note", "type a note")
	Category     = bind("@", "category", "type a category; tab completes it")
	Skip         = bind("S", "skip", "skip the item")
	Undo         = bind("u", "undo", "undo the last label or skip")
	WholeOrTurn  = bind("ctrl+o", "whole conversation", "put the label or note on the whole conversation, or on the turn again")
	Complete     = Focus.here("complete", "complete the category")
	Rename       = OtherID.here("rename", "rename the category; the name of another merges the two")
	SaveLabelled = Freeze.here("to suite", "save the labelled replies as scripts")

	Labelling    = Group{"Labelling", []Binding{Good, Bad, Grade, Note, Category, WholeOrTurn, Skip, Undo, Calibrate, SaveLabelled, Copy, CopyMarkdown}}
	FailureModes = Group{"Failure modes", []Binding{AddCheck, Calibrate, Rename, Note, Category, Label}}
	TryingCheck  = Group{"A new check", []Binding{Yes.here("add", "write the check into the file"), OtherFile, Label}}
	Calibrating  = Group{"Calibrating", []Binding{Label, Review, SaveLabelled, InspectTurn, Copy, CopyMarkdown}}
)
