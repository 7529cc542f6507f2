package target

// Causes of a target's failures. Users' known marks are stored under them, so a value never changes.
const (
	causeCannotStart        = "cannot start"
	causeExitCode           = "exit code %d"
	causeLoop               = "loop"
	causeToolWithoutResults = "tool without results"
	CauseNoRecordedReply    = "no recorded reply"
)
