package play

// Values of eval.Score.Cause. Users' known marks are stored under them, so a value never changes.
const (
	causeUnlistedTool  = "unlisted tool"
	causeCheckError    = "check error"
	causeUserModel     = "user model error"
	causeNoStoredReply = "no stored reply"
	causeMasked        = "masked text"
	causeStopped       = "stopped"
	causeTeardown      = "teardown failed"
)
