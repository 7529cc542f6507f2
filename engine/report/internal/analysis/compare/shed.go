package compare

import (
	"slices"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// passes stands in for attempts of which nothing but the verdict is still needed. It is never written.
var passes = slices.Repeat([]*eval.Conversation{{Status: eval.Passed}}, 100)

// Shed lets go of the sessions that the pairing was made from. Where every attempt passed, it takes what
// else the transcripts can tell and keeps only their number; other attempts are copied.
func (m *Pairing) Shed() {
	m.CallsChanged = m.callsChanged()
	clean := allPassed(m.Before) && allPassed(m.After)
	if clean && m.Paired() {
		m.findLostChecks()
	}
	for _, side := range []*attempts.Set{m.Before, m.After} {
		switch {
		case side == nil:
		case clean:
			side.Attempts = slices.Clip(passes[:len(side.Attempts)])
		default:
			copyEach(side.Attempts)
			copyEach(side.Confirming)
		}
	}
	if clean && m.Paired() && len(m.Before.Attempts) == len(m.After.Attempts) {
		m.Before = m.After // the earlier side's name is no longer needed
	}
}

// Forget lets go of the attempts that Shed kept, once they have been reported on.
func (m *Pairing) Forget() {
	for _, side := range []*attempts.Set{m.Before, m.After} {
		if side != nil {
			side.Attempts, side.Confirming = nil, nil
		}
	}
	m.broken = nil
}

func allPassed(side *attempts.Set) bool {
	return side == nil || (len(side.Confirming) == 0 && len(side.Attempts) <= len(passes) && attempts.Trials(side.Attempts).Passed == len(side.Attempts))
}

// copyEach frees the slice that the conversations were part of.
func copyEach(conversations []*eval.Conversation) {
	for i, c := range conversations {
		conversations[i] = new(*c)
	}
}
