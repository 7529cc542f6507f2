package proof

import "audition/engine/eval"

// Unsettled reports whether further proof could change a verdict of a stored conversation.
func (l *Ledger) Unsettled(c *eval.Conversation) bool {
	for _, score := range c.AllScores() {
		if score.Withheld != nil {
			return true
		}
	}
	return len(l.openNeeds(c)) > 0
}
