package api

import (
	"slices"
	"strings"

	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// Ending is what a stop reason means.
type Ending int

// Only Whole and ToolUse end a reply that may be judged.
const (
	Unknown Ending = iota
	Whole
	ToolUse
	CutOff
	Filtered
	Malformed
	Paused
	Broken
)

// stopReasons has the providers' words, in lower case and without separators.
var stopReasons = map[Ending][]string{
	Whole: {
		"", "null", "none", "stop", "stopped", "stopsequence", "stopsequences", "stoptoken", "stopword", "end", "endturn", "endofturn", "endoftext", "endsequence",
		"eos", "eostoken", "eot", "complete", "completed", "done", "finish", "finished", "normal", "success",
	},
	ToolUse: {"toolcalls", "toolcall", "tooluse", "functioncall"},
	CutOff: {
		"length", "modellength", "maxlength", "maxtokens", "maxoutputtokens", "maxcompletiontokens", "maxnewtokens",
		"tokenlimit", "limit", "modelcontextwindowexceeded", "contextlengthexceeded",
	},
	Filtered: {
		"contentfilter", "contentfiltered", "refusal", "safety", "imagesafety", "recitation", "blocklist", "prohibitedcontent",
		"spii", "sensitive", "guardrailintervened", "errortoxic",
	},
	Malformed: {"functioncallfilter", "malformedfunctioncall", "malformedtooluse", "malformedmodeloutput", "unexpectedtoolcall", "schemaenforcementfailed"},
	Paused:    {"pauseturn"},
	Broken:    {"error", "failed", "abort", "aborted", "networkerror", "insufficientsystemresource"},
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// EndingOf reads a stop reason in any provider's spelling. Of "kind: DETAIL", a part that tells of a fault decides.
func EndingOf(reason string) Ending {
	kind, detail, hasDetail := strings.Cut(reason, ":")
	kind = strings.TrimPrefix(withoutSeparators.Replace(strings.ToLower(kind)), "finishreason")
	found := Unknown
	for ending, words := range stopReasons {
		if slices.Contains(words, kind) {
			found = ending
		}
	}
	if hasDetail && !found.IsFault() && EndingOf(detail).IsFault() {
		return EndingOf(detail)
	}
	return found
}

// IsFault reports that the ending is known, and is not that of a whole reply.
func (e Ending) IsFault() bool { return e > ToolUse }

// IsWhole reports that a reply with this ending may be judged.
func (e Ending) IsWhole() bool { return e == Whole || e == ToolUse }

// CheckEnding returns an error, which shows the reason, unless it is that of a whole reply.
func CheckEnding(reason string) error {
	ending := EndingOf(reason)
	if ending.IsWhole() {
		return nil
	}
	shown := " (" + plain.Excerpt(reason, 80) + ")"
	switch ending {
	case CutOff:
		return &transport.Failure{Cause: CauseCutOff, Message: "the reply was cut off at the token limit" + shown}
	case Filtered:
		return &transport.Failure{Cause: CauseContentFilter, Message: "the provider's safety filter stopped the reply" + shown}
	case Malformed:
		return &transport.Failure{Cause: CauseMalformedOutput, Message: "the provider held back a reply or a tool call that was malformed" + shown}
	case Paused:
		return &transport.Failure{Cause: CauseUnfinished, Message: "the model paused its turn to run the provider's own tools, which Audition does not continue"}
	case Broken:
		return &transport.Failure{Cause: CauseProviderError, Message: "the provider failed while writing the reply" + shown, Outlook: transport.Transient}
	}
	return &transport.Failure{Cause: CauseUnknownEnding, Message: "the reply ended for a reason that Audition does not know" + shown + ", so it may not be whole"}
}
