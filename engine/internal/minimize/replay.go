package minimize

import (
	"slices"

	"audition/engine/eval"
)

// turnsBeforeFault gives a tapped agent's turns up to the first whose call a failed score objects to. Their model calls
// can be replayed. Where the score names no turn, any may be at fault, so there are none.
func turnsBeforeFault(failed *eval.Conversation, score *eval.Score) []eval.Turn {
	at := slices.IndexFunc(score.Fields, func(f eval.Field) bool {
		return f.Status != string(eval.Passed) && f.Call != nil && f.Call.Turn > 0
	})
	isTapped := len(slices.Collect(failed.Setups())) > 0
	if at < 0 || !isTapped {
		return nil
	}
	return failed.Turns[:min(score.Fields[at].Call.Turn-1, len(failed.Turns))]
}

// turnsAt picks the turns at those places, as far as there are any.
func turnsAt(turns []eval.Turn, places []int) (picked []eval.Turn) {
	for _, place := range places {
		if place < len(turns) {
			picked = append(picked, turns[place])
		}
	}
	return picked
}
