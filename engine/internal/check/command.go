package check

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/metric"
	"audition/engine/internal/sandbox"
	"audition/internal/files"
)

const typeCommand = "command"

// commandInput is what a user's program reads.
type commandInput struct {
	ConversationID    string             `json:"conversation_id"`
	Script            string             `json:"script"`
	Messages          []eval.ChatMessage `json:"messages"`
	UserMessage       string             `json:"user_message"`
	AgentReply        string             `json:"agent_reply"`
	ReferenceReply    *string            `json:"reference_reply"`
	GeneratedMetadata map[string]any     `json:"generated_metadata"`
	ReferenceMetadata map[string]any     `json:"reference_metadata"`
	ToolCalls         []eval.ToolCall    `json:"tool_calls"`
	Contexts          []eval.Context     `json:"contexts"`
	Actual            any                `json:"actual"`
	Expected          any                `json:"expected"`
	Arguments         map[string]any     `json:"arguments,omitempty"`
}

// commandVerdict is what it answers.
type commandVerdict struct {
	Passed *bool    `json:"passed"`
	Score  *float64 `json:"score"`
	Reason string   `json:"reason"`
}

func prepareCommand(spec eval.CheckSpec, k *kind) (scorer, error) {
	if len(spec.Command.Args) == 0 || spec.Command.Args[0] == "" {
		return nil, errors.New("command is empty; write the program and its arguments as a list")
	}
	return func(ctx context.Context, in *checkInput) (eval.Score, error) {
		if in.env.Code == eval.CodeRefused {
			return eval.Score{}, sandbox.ErrNotAllowed
		}
		answer, err := runCommand(ctx, *spec.Command, in)
		if err != nil {
			return eval.Score{}, err
		}
		return answer.score(spec.Threshold != nil, thresholdOf(spec, k)), nil
	}, nil
}

func runCommand(ctx context.Context, command eval.CommandSpec, in *checkInput) (answer commandVerdict, err error) {
	templates := command.Args
	command.Args = make([]string, len(templates))
	for i, template := range templates {
		if command.Args[i], err = in.env.expand(template); err != nil {
			return answer, err
		}
	}
	input, err := json.Marshal(inputOf(in))
	if err != nil {
		return answer, err
	}
	result, err := sandbox.Exec(ctx, command, append(input, '\n'))
	if err != nil {
		return answer, err
	}
	if result.ExitCode != 0 {
		complaint := bytes.TrimSpace(result.Stderr)
		lastLine := string(complaint[bytes.LastIndexByte(complaint, '\n')+1:])
		return answer, fmt.Errorf("%s ended with code %d: %s", templates[0], result.ExitCode, metric.Brief(lastLine, detailLength))
	}
	output := files.Decode(result.Stdout, "")
	if json.Unmarshal([]byte(output), &answer) != nil || (answer.Passed == nil && answer.Score == nil) {
		return answer, fmt.Errorf(`%s printed %s; it must print one JSON object, such as {"passed": true} or {"score": 0.9, "reason": "..."}`,
			templates[0], metric.Shown(output))
	}
	return answer, nil
}

func inputOf(in *checkInput) commandInput {
	input := commandInput{
		ConversationID: in.ConversationID,
		Messages:       eval.ChatMessages(in.History), UserMessage: in.Turn.UserMessage,
		AgentReply: in.Reply.Text, ReferenceReply: in.Turn.ReferenceReply,
		GeneratedMetadata: orEmpty(in.Reply.Metadata), ReferenceMetadata: orEmpty(in.Turn.ReferenceMetadata),
		ToolCalls: append([]eval.ToolCall{}, toolCalls(&in.Sample)...), Contexts: append([]eval.Context{}, in.Contexts()...),
		Actual: in.actual, Expected: in.expected, Arguments: in.named,
	}
	if in.Script != nil {
		input.Script = in.Script.ID
	}
	return input
}

// score lets the program's own verdict decide, unless the suite sets a threshold for its score.
func (v commandVerdict) score(thresholdSet bool, threshold float64) eval.Score {
	if v.Reason == "" {
		v.Reason = "the command gave no reason"
	}
	switch {
	case v.Score != nil && !onScale(*v.Score):
		return errored(causeBroken, fmt.Sprintf("the command gave the score %v, which is not from 0 to 1", *v.Score))
	case v.Score != nil && (thresholdSet || v.Passed == nil):
		return graded(*v.Score, threshold, causeLow, v.Reason)
	}
	score := verdict(*v.Passed, causeRejected, v.Reason)
	if v.Score != nil {
		score.Value = v.Score
	}
	return score
}
