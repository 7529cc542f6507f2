package suite

import (
	"slices"

	"audition/engine/eval"
)

// Freeze makes a fixed script of a conversation that was simulated or explored. A turn keeps
// what the script expected of it, and no reply becomes a reference. A simulation's success
// criteria stay, as checks on the whole conversation.
func Freeze(script eval.Script, c eval.Conversation) eval.Script {
	frozen, unplayed := script, script.Interactions
	frozen.Interactions, frozen.Simulate, frozen.Source = nil, nil, eval.Source{}
	for _, turn := range c.Turns {
		interaction := eval.Interaction{UserMessage: turn.UserMessage, ReferenceReply: turn.ReferenceReply, ReferenceMetadata: turn.ReferenceMetadata}
		scripted := slices.IndexFunc(unplayed, func(i eval.Interaction) bool { return i.UserMessage == turn.UserMessage })
		if scripted >= 0 && !turn.Simulated {
			interaction, unplayed = unplayed[scripted], unplayed[scripted+1:]
		}
		frozen.Interactions = append(frozen.Interactions, interaction)
	}
	if script.Simulate != nil {
		frozen.ConversationChecks = slices.Clone(script.ConversationChecks)
		for _, criterion := range script.Simulate.Success {
			frozen.ConversationChecks = append(frozen.ConversationChecks, eval.CheckSpec{Type: "criteria", Criteria: criterion})
		}
		if frozen.Description == "" {
			frozen.Description = script.Simulate.Goal
		}
	}
	return frozen
}
