package gate

import (
	"reflect"

	"audition/engine/eval"
)

func sameInput(a, b *eval.Interaction) bool {
	return a.UserMessage == b.UserMessage && a.UserMessagePath == b.UserMessagePath && sameObject(a.RequestPayload, b.RequestPayload)
}

// earlierTurn is the number that a later turn had in the earlier script, unless it is new.
func (e *edits) earlierTurn(turn int) (was int, found bool) {
	if turn == eval.WholeConversation || turn > len(e.earlier) {
		return turn, true
	}
	return e.earlier[turn-1], e.earlier[turn-1] > 0
}

// alignTurns gives each later turn its earlier number, or 0 for a new turn, so that a known failure
// follows its turn when others are added or removed, and does not pass to the one that takes its place.
func alignTurns(before, after []eval.Interaction) []int {
	earlier := make([]int, len(after))
	taken := make([]bool, len(before))
	link := func(i, was int) {
		earlier[i] = was + 1
		taken[was] = true
	}
	if len(before) == len(after) {
		for i := range after {
			if sameInput(&before[i], &after[i]) {
				link(i, i)
			}
		}
	}
	for _, alike := range []func(a, b *eval.Interaction) bool{
		func(a, b *eval.Interaction) bool { return sameInput(a, b) && sameReferences(a, b) },
		sameInput,
	} {
		for i := range after {
			for was := 0; was < len(before) && earlier[i] == 0; was++ {
				if !taken[was] && alike(&before[was], &after[i]) {
					link(i, was)
				}
			}
		}
	}
	// As many unknown turns in the place of lost ones were reworded, where their references are the same.
	for start := 0; start < len(after); start++ {
		was := 0
		if start > 0 {
			was = earlier[start-1]
		}
		unknown := 0
		for start+unknown < len(after) && earlier[start+unknown] == 0 {
			unknown++
		}
		lost := 0
		for was+lost < len(before) && !taken[was+lost] {
			lost++
		}
		for n := range unknown {
			if unknown == lost && sameReferences(&before[was+n], &after[start+n]) {
				link(start+n, was+n)
			}
		}
		start += unknown
	}
	return earlier
}

func sameReferences(a, b *eval.Interaction) bool {
	return reflect.DeepEqual(a.ReferenceReply, b.ReferenceReply) && sameObject(a.ReferenceMetadata, b.ReferenceMetadata)
}
