package keys

// Keys that work on every screen.
var (
	Help      = bind("?", "help", "show the main keys of this screen")
	Palette   = bind(":", "actions", "list every action of this screen, and find one by its name")
	Back      = bind("esc", "back", "back out: close a dialog, clear a filter, leave a screen")
	Quit      = bind("q", "quit", "leave the program")
	Interrupt = bind("ctrl+c", "interrupt", "interrupt, even while typing")
	Suspend   = bind("ctrl+z", "suspend", "suspend to the shell")

	Everywhere = Group{"Everywhere", []Binding{Help, Palette, Back, Quit, Interrupt, Suspend}}
)

// Keys of lists, transcripts and text.
var (
	Up       = bind("up k", "up", "up")
	Down     = bind("down j", "down", "down")
	Left     = bind("left h", "left", "the column to the left")
	Right    = bind("right l", "right", "the column to the right")
	PageUp   = bind("pgup ctrl+u ctrl+b", "page up", "a page up")
	PageDown = bind("pgdown ctrl+d ctrl+f", "page down", "a page down")
	Top      = bind("home g", "top", "to the start")
	Bottom   = bind("end G", "bottom", "to the end")
	Focus    = bind("tab shift+tab", "pane", "switch between panes")
	Open     = bind("enter", "open", "open, choose or send")
	Toggle   = bind("space", "toggle", "tick, mark or fold")

	// Arrows stands for the four of them in help.
	Arrows = Binding{Keys: []string{"up", "down", "left", "right"}, Help: "move, as do k j h l; the mouse scrolls and selects"}

	Moving = Group{"Moving", []Binding{Up, Down, Left, Right, PageUp, PageDown, Top, Bottom, Focus, Open}}
)

// Keys that answer a question.
var (
	Yes = bind("y", "yes", "yes; in labelling, a good reply")
	// No is the one exception to one meaning for each key: no question is asked where n finds a failure.
	No     = Binding{Keys: []string{"n"}, Hint: "no", Help: "no; in labelling, a bad reply", meaning: "no; in labelling, a bad reply"}
	Submit = Open.here("ok", "take the text or the choice")

	Dialogs = Group{"Questions", []Binding{Yes, No, Submit, Toggle}}
)
