package suite

import (
	"encoding/json"
	"fmt"

	"audition/engine/eval"
)

// writtenScript and writtenTurn are a script and a turn as a file has them, where that differs from how they are stored.
type writtenScript struct {
	eval.Script
	Interactions []writtenTurn `json:"interactions,omitempty"`
}

type writtenTurn struct {
	eval.Interaction
	AgentReply        *string         `json:"agent_reply,omitempty"`
	GeneratedMetadata eval.Object     `json:"generated_metadata,omitempty"`
	ToolCalls         []eval.ToolCall `json:"tool_calls,omitempty"`
}

func scriptAsWritten(script eval.Script) (json.RawMessage, error) {
	written := writtenScript{Script: script}
	written.Rules, written.Source = 0, eval.Source{}
	written.Checks, written.ConversationChecks = checksAsWritten(script.Checks), checksAsWritten(script.ConversationChecks)
	for _, interaction := range script.Interactions {
		turn := writtenTurn{Interaction: interaction}
		turn.Checks, turn.Recorded = checksAsWritten(interaction.Checks), nil
		if reply := interaction.Recorded; reply != nil {
			turn.AgentReply, turn.GeneratedMetadata, turn.ToolCalls = &reply.Text, reply.Metadata, reply.ToolCalls
			if len(reply.Contexts) > 0 {
				turn.Contexts = reply.Contexts
			}
		}
		written.Interactions = append(written.Interactions, turn)
	}
	data, err := json.Marshal(written)
	if err != nil {
		return nil, fmt.Errorf("script %s cannot be written: %w", script.ID, err)
	}
	return data, nil
}

func checksAsWritten(checks []eval.CheckSpec) []eval.CheckSpec {
	var written []eval.CheckSpec
	for _, check := range checks {
		check.Source, check.Checks = eval.Position{}, checksAsWritten(check.Checks)
		written = append(written, check)
	}
	return written
}
