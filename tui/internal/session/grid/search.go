package grid

import (
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report"
)

// Hit is where a text was first found in a script's conversations. It is zero where only the script holds it.
type Hit struct {
	eval.Key
	Turn int
}

// Search finds a text, in any letter case, in scripts and in the conversations of some targets.
func Search(session *eval.Session, targets []string, text string) map[string]Hit {
	wanted := strings.ToLower(text)
	has := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) })
	}
	found := map[string]Hit{}
	for i := range session.Conversations {
		c := &session.Conversations[i]
		if _, done := found[c.Script]; done || !slices.Contains(targets, c.Target) {
			continue
		}
		if turn, ok := findTurn(c, has); ok {
			found[c.Script] = Hit{c.Key, turn}
		}
	}
	for i := range session.Suite.Scripts {
		script := &session.Suite.Scripts[i]
		said := slices.ContainsFunc(script.Interactions, func(turn eval.Interaction) bool { return has(turn.UserMessage) })
		if _, done := found[script.ID]; !done && (said || has(script.ID, script.Description) || has(script.Tags...)) {
			found[script.ID] = Hit{}
		}
	}
	return found
}

func findTurn(c *eval.Conversation, has func(...string) bool) (turn int, found bool) {
	explains := func(score eval.Score) bool { return has(score.Reason, score.Expected, score.Actual) }
	for i := range c.Turns {
		turn := &c.Turns[i]
		called := slices.ContainsFunc(turn.ToolCalls, func(call eval.ToolCall) bool {
			failure, _ := report.CallFailure(&call)
			return has(call.Name, failure)
		})
		if called || has(turn.UserMessage, turn.Text) || (turn.ReferenceReply != nil && has(*turn.ReferenceReply)) || slices.ContainsFunc(turn.Scores, explains) {
			return i + 1, true
		}
	}
	return eval.WholeConversation, slices.ContainsFunc(c.Scores, explains)
}
