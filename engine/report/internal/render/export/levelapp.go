package export

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/labels"
	"audition/internal/attempts"
	"audition/internal/values"
	"audition/internal/wording"
)

const topMatchLevel = 5

// LevelApp's service writes most numbers as strings.
type (
	levelScenario struct {
		ID       string         `json:"scenario_id"`
		Target   string         `json:"target"`
		Attempts []levelAttempt `json:"attempts"`
		Averages levelAverages  `json:"average_scores"`
	}
	levelAttempt struct {
		ID             string             `json:"attempt_id"`
		ConversationID string             `json:"conversation_id"`
		Status         eval.Status        `json:"status"`
		Interactions   []levelInteraction `json:"interactions"`
		Averages       levelAverages      `json:"average_scores"`
		ExecutionTime  string             `json:"execution_time"`
		Notes          []labels.Note      `json:"notes,omitempty"`
	}
	levelInteraction struct {
		ID                string                  `json:"id,omitempty"`
		UserMessage       string                  `json:"user_message"`
		AgentReply        string                  `json:"agent_reply"`
		ReferenceReply    *string                 `json:"reference_reply"`
		Type              string                  `json:"interaction_type"`
		ReferenceMetadata eval.Object             `json:"reference_metadata"`
		GeneratedMetadata eval.Object             `json:"generated_metadata"`
		Results           map[string]levelVerdict `json:"evaluation_results"`
		// Checks holds the scores that LevelApp has no place for.
		Checks []eval.Score `json:"checks"`
		// Nor has it one for what an agent did.
		ToolCalls []eval.ToolCall `json:"tool_calls,omitempty"`
		Steps     []eval.Step     `json:"steps,omitempty"`
		State     eval.Object     `json:"state,omitzero"`
	}
	levelVerdict struct {
		MatchLevel    *string    `json:"match_level"`
		Justification string     `json:"justification"`
		Metadata      levelUsage `json:"metadata"`
	}
	levelUsage struct {
		InputTokens  string `json:"inputTokens"`
		OutputTokens string `json:"outputTokens"`
		TotalCost    string `json:"total_cost,omitempty"`
	}
)

// levelAverages is the mean match level by provider.
type levelAverages map[string]mean

func (a levelAverages) include(part levelAverages) {
	for provider, m := range part {
		a[provider] = a[provider].plus(m.sum / float64(m.count))
	}
}

func (a levelAverages) MarshalJSON() ([]byte, error) {
	levels := make(map[string]*float64, len(a))
	for provider, m := range a {
		levels[provider] = m.value()
	}
	return []byte(values.JSONText(levels)), nil
}

// writeLevelApp writes a scenario at a time, as a session in this form takes several times its own memory.
func writeLevelApp(w io.Writer, from Source) error {
	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprint(out, "{\n  \"scenarios\": [")
	averages, providers, separator := levelAverages{}, providersOf(&from.Outline), ""
	var encodeErr error
	joiner := attempts.Joiner{WholeResults: true, Visit: func(part *eval.Session) {
		scripts := part.Suite.ScriptsByID()
		for _, p := range attempts.ByScript(part) {
			scenario := levelScenario{ID: p.Script, Target: p.Target, Attempts: []levelAttempt{}, Averages: levelAverages{}}
			for _, c := range p.Attempts {
				attempt := levelAttemptOf(c.WithoutTraces(), scripts[p.Script], providers)
				attempt.Notes = from.Labels.byKey[c.Key]
				scenario.Attempts = append(scenario.Attempts, attempt)
				scenario.Averages.include(attempt.Averages)
			}
			averages.include(scenario.Averages)
			fmt.Fprint(out, separator, "\n    ")
			separator, encodeErr = ",", cmp.Or(encodeErr, writeNested(out, "    ", scenario))
		}
	}}
	err := from.Batches(false, joiner.Add)
	joiner.Flush()
	fmt.Fprint(out, "\n  ],\n  \"average_scores\": ")
	if err := cmp.Or(err, encodeErr, writeNested(out, "  ", averages)); err != nil {
		return err
	}
	fmt.Fprint(out, "\n}\n")
	return out.Flush()
}

// writeNested writes a value of an indented document, with no newline after it.
func writeNested[T any](w io.Writer, prefix string, value T) error {
	var text bytes.Buffer
	encoder := values.JSONEncoder(&text)
	encoder.SetIndent(prefix, "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(bytes.TrimSpace(text.Bytes()))
	return err
}

// providersOf maps each judge's name to its provider, unless another judge shares that provider.
func providersOf(suite *eval.Suite) map[string]string {
	providers, judges := make(map[string]string), make(map[string]int)
	for _, rules := range suite.Rules {
		for _, judge := range rules.Judges {
			if _, seen := providers[judge.Name]; !seen {
				providers[judge.Name] = judge.Provider
				judges[judge.Provider]++
			}
		}
	}
	for name, provider := range providers {
		if judges[provider] > 1 {
			delete(providers, name)
		}
	}
	return providers
}

func levelAttemptOf(c eval.Conversation, script *eval.Script, providers map[string]string) levelAttempt {
	attempt := levelAttempt{
		ID: strconv.Itoa(c.Attempt), ConversationID: fmt.Sprintf("batch-%d", c.Attempt), Status: c.Status,
		Interactions: []levelInteraction{}, Averages: levelAverages{}, ExecutionTime: fmt.Sprintf("%.2f", c.Took.Duration().Seconds()),
	}
	for i, turn := range c.Turns {
		scripted := attempts.InteractionAt(script, i+1)
		interaction := levelInteraction{
			ID: scripted.ID, UserMessage: turn.UserMessage, AgentReply: turn.Text, ReferenceReply: turn.ReferenceReply, Type: scripted.Type,
			ReferenceMetadata: objectOrEmpty(turn.ReferenceMetadata), GeneratedMetadata: objectOrEmpty(turn.Metadata),
			Results: map[string]levelVerdict{}, Checks: []eval.Score{},
			ToolCalls: turn.ToolCalls, Steps: stepsOf(&turn.Reply), State: turn.State,
		}
		for _, score := range turn.Scores {
			key, fromJudge := strings.CutPrefix(score.Name, eval.JudgePrefix)
			if !fromJudge {
				interaction.Checks = append(interaction.Checks, score)
				continue
			}
			if provider := providers[key]; provider != "" {
				key = provider
			}
			verdict := levelVerdict{Justification: score.Reason, Metadata: levelUsageOf(score.Usage)}
			if score.Value != nil {
				// Rounding down keeps a reply below the pass mark from reaching its level.
				level := math.Floor(*score.Value*topMatchLevel + 1e-9)
				verdict.MatchLevel, attempt.Averages[key] = new(wording.Number(level, 0)), attempt.Averages[key].plus(level)
			}
			interaction.Results[key] = verdict
		}
		attempt.Interactions = append(attempt.Interactions, interaction)
	}
	return attempt
}

func levelUsageOf(u eval.Usage) levelUsage {
	usage := levelUsage{InputTokens: strconv.Itoa(u.InputTokens), OutputTokens: strconv.Itoa(u.OutputTokens)}
	if u.Cost != nil {
		usage.TotalCost = wording.Number(*u.Cost, 9)
	}
	return usage
}

func objectOrEmpty(o eval.Object) eval.Object {
	if o == nil {
		return eval.Object{}
	}
	return o
}
