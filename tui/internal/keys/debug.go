package keys

// Keys for stepping.
var (
	NextTurn    = bind("n enter space", "next", "send the next message")
	RunOn       = bind("c", "continue", "play to the end")
	ToFailure   = bind("f", "to failure", "play until a turn fails")
	EditMessage = bind("E", "edit", "edit the next message, then send it")
	TypeMessage = bind("t", "type", "type a message of your own; the script's next one waits")
	Fork        = bind("s", "fork", "branch before the selected turn, in a fresh conversation")
	Targets     = bind("T", "targets", "choose the targets that play")
	CloseColumn = bind("x", "close", "close the selected column")
	OtherScript = bind("o", "script", "step another script")
	SaveScript  = bind("F", "save", "save the selected conversation as a new, fixed script")

	Stepping = Group{"Stepping", []Binding{
		NextTurn, RunOn, ToFailure, EditMessage, TypeMessage, Fork, Targets, CloseColumn, OtherScript, InspectTurn, Accept, SaveScript, Diff, Details,
	}}
)

// Keys of the dialog that saves a script.
var (
	OtherFile = bind("f", "file", "save to another file")
	OtherID   = bind("i", "id", "save under another id")

	Saving = Group{"Saving a script", []Binding{OtherFile, OtherID}}
)

// Keys of triage, comparisons and minimizing.
var (
	MarkKnown      = bind("K", "known", "mark the failure as known, with a note, or unmark it")
	CompareTargets = bind("T", "targets", "compare two other targets of the session")
	SwapSides      = bind("x", "swap", "swap before and after")
	SaveMinimal    = bind("enter F", "save", "save the kept turns as a script")
	StepMinimal    = bind("s", "step", "step through the kept turns")
	MinimizeAgain  = bind("r", "again", "search again")

	Triaging   = Group{"Triage", []Binding{MarkKnown, Compare}}
	Comparing  = Group{"Comparing", []Binding{CompareTargets, SwapSides, Triage}}
	Minimizing = Group{"Minimizing", []Binding{SaveMinimal, StepMinimal, MinimizeAgain}}
)

// Keys for labelling and calibrating.
var (
	Good         = bind("y", "good", "a good reply (label 1)")
	Bad          = bind("n", "bad", "a bad reply (label 0)")
	Grade        = bind("1 2 3 4 5", "to 5 grade", "a grade from worst to best (label 0, 0.25, 0.5, 0.75, 1)")
	Note         = bind("t", "note", "type a note, to go with the label")
	Category     = bind("c", "category", "type a category, to go with the label")
	Skip         = bind("s", "skip", "skip the item")
	Undo         = bind("u", "undo", "take back the last label or skip")
	SaveLabelled = bind("F", "to suite", "save the labelled replies as scripts")

	Labelling   = Group{"Labelling", []Binding{Good, Bad, Grade, Note, Category, Skip, Undo, Calibrate, SaveLabelled}}
	Calibrating = Group{"Calibrating", []Binding{Label, Review, SaveLabelled}}
)
