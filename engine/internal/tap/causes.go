package tap

// Causes of a tapped conversation's errors. Users' known marks hold them, so they never change.
const (
	CauseCannotListen = "cannot listen"
	CauseUseModel     = "use_model"
)
