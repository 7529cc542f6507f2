package api

// Causes of a model's failures. Users' known marks hold them, so they never change.
const (
	CauseContentFilter    = "content filter"
	CauseCutOff           = "cut off"
	CauseMalformedOutput  = "malformed output"
	CausePromptCut        = "prompt cut"
	CauseProviderError    = "provider error"
	CauseUnclosedThinking = "unclosed thinking"
	CauseUnfinished       = "unfinished"
	CauseUnknownEnding    = "unknown ending"
)
