package keys

// Keys that work on every screen.
var (
	Help      = bind("?", "help", "show the keys of this screen")
	Back      = bind("esc", "back", "back out: close a dialog, clear a filter, leave a screen")
	Quit      = bind("q", "quit", "leave the program")
	Interrupt = bind("ctrl+c", "interrupt", "interrupt, even while typing")
	Suspend   = bind("ctrl+z", "suspend", "suspend to the shell")

	Everywhere = Group{"Everywhere", []Binding{Help, Back, Quit, Interrupt, Suspend}}
)

// Keys of lists, transcripts and text.
var (
	Up       = bind("up k", "up", "up")
	Down     = bind("down j", "down", "down")
	Left     = bind("left h [", "left", "the column to the left")
	Right    = bind("right l ]", "right", "the column to the right (where l labels, use the others)")
	PageUp   = bind("pgup ctrl+u ctrl+b", "page up", "a page up")
	PageDown = bind("pgdown ctrl+d ctrl+f", "page down", "a page down")
	Top      = bind("home g", "top", "to the start")
	Bottom   = bind("end G", "bottom", "to the end")
	Focus    = bind("tab shift+tab", "pane", "switch between panes")
	Open     = bind("enter", "open", "open what is under the cursor")

	Moving = Group{"Moving", []Binding{Up, Down, Left, Right, PageUp, PageDown, Top, Bottom, Focus, Open}}
)

// Keys of dialogs.
var (
	Yes    = bind("y", "yes", "answer yes")
	No     = bind("n", "no", "answer no")
	Submit = bind("enter", "ok", "take the text or the choice")
	Toggle = bind("space", "toggle", "tick or untick a choice")

	Dialogs = Group{"Dialogs", []Binding{Yes, No, Submit, Toggle}}
)
