package edit

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
)

// writtenScript, writtenTurn and writtenCheck hold what a file spells otherwise than a stored suite does.
type writtenScript struct {
	eval.Script
	Messages           []writtenMessage `json:"messages,omitempty"`
	Interactions       []writtenTurn    `json:"interactions,omitempty"`
	Checks             []writtenCheck   `json:"checks,omitempty"`
	ConversationChecks []writtenCheck   `json:"conversation_checks,omitempty"`
	// ToolResults come last, as they are long.
	ToolResults map[string][]eval.ToolResult `json:"tool_results,omitempty"`
}

type writtenTurn struct {
	eval.Interaction
	Checks            []writtenCheck  `json:"checks,omitempty"`
	AgentReply        *string         `json:"agent_reply,omitempty"`
	GeneratedMetadata eval.Object     `json:"generated_metadata,omitempty"`
	GeneratedFlag     *bool           `json:"generated_guardrail_flag,omitempty"`
	ToolCalls         []eval.ToolCall `json:"tool_calls,omitempty"`
	Steps             []eval.Step     `json:"steps,omitempty"`
}

type writtenCheck struct {
	eval.CheckSpec
	// DataPath is one path, or a mapping of them.
	DataPath any `json:"data_path,omitempty"`
	// After is a tool's name, or a writtenPrecondition.
	After   any            `json:"after,omitempty"`
	Checks  []writtenCheck `json:"checks,omitempty"`
	Command []string       `json:"command,omitempty"`
	Dir     string         `json:"dir,omitempty"`
	Timeout eval.Duration  `json:"timeout,omitempty"`
}

type writtenPrecondition struct {
	Tool string `json:"tool"`
	*eval.Precondition
}

// ScriptAsWritten spells a script for a file in dir.
func ScriptAsWritten(script eval.Script, dir string) (json.RawMessage, error) {
	written := writtenScript{Script: script, Checks: checksAsWritten(script.Checks, dir), ConversationChecks: checksAsWritten(script.ConversationChecks, dir)}
	written.Rules, written.Source, written.Messages, written.ToolResults = 0, eval.Source{}, messagesAsWritten(script.Messages), script.ToolResults
	written.Variation = nil
	for _, interaction := range script.Interactions {
		turn := writtenTurn{Interaction: interaction, Checks: checksAsWritten(interaction.Checks, dir)}
		if reply := interaction.Recorded; reply != nil {
			turn.AgentReply = &reply.Text
			turn.GeneratedMetadata = reply.Metadata
			turn.GeneratedFlag = reply.Guardrail
			turn.ToolCalls = reply.ToolCalls
			for _, step := range reply.Steps {
				// Native means something only to the target that gave it.
				step.Native = nil
				if step.Type == eval.StepTool || step.Text != "" {
					turn.Steps = append(turn.Steps, step)
				}
			}
			turn.Recorded = nil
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

func checksAsWritten(specs []eval.CheckSpec, dir string) []writtenCheck {
	var checks []writtenCheck
	for _, spec := range specs {
		check := writtenCheck{CheckSpec: spec, Checks: checksAsWritten(spec.Checks, dir)}
		// A script can name no judge, so the suite's take over.
		check.Source, check.Judge, check.DataPaths = eval.Position{}, nil, nil
		if spec.DataPath != nil {
			check.DataPath = *spec.DataPath
		} else if spec.DataPaths != nil {
			check.DataPath = spec.DataPaths
		}
		if spec.AfterCall != nil {
			check.After, check.AfterCall = writtenPrecondition{spec.After, spec.AfterCall}, nil
		} else if spec.After != "" {
			check.After = spec.After
		}
		if spec.Command != nil {
			check.setCommand(spec.Command, dir)
		}
		checks = append(checks, check)
	}
	return checks
}

// setCommand undoes what loading did: the quoting of arguments, and the absolute folder.
func (c *writtenCheck) setCommand(command *eval.CommandSpec, dir string) {
	for _, template := range command.Args {
		arg, _ := placeholder.Expand(template, func(name string) (string, bool) { return "${" + name + "}", true })
		c.Command = append(c.Command, arg)
	}
	c.Dir, c.Timeout = command.Dir, command.Timeout
	if relative, err := filepath.Rel(dir, command.Dir); err == nil {
		c.Dir = filepath.ToSlash(relative)
	}
}
