package mapping

import (
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
)

// SplitThinking moves the thinking that a reply, or any of its texts, opens with out of the text.
func SplitThinking(reply *eval.Reply) error {
	thoughts, allClosed := []string{reply.Reasoning}, true
	split := func(whole string) string {
		text, thinking, closed := llm.SplitThinking(whole)
		if thinking != "" {
			thoughts = append(thoughts, thinking)
		}
		allClosed = allClosed && closed
		return text
	}
	var steps []eval.Step
	var texts []string
	changed := false
	for _, step := range reply.Steps {
		if step.Type == eval.StepText {
			whole := step.Text
			step.Text = split(whole)
			changed = changed || step.Text != whole
			if strings.TrimSpace(step.Text) == "" {
				continue
			}
			texts = append(texts, step.Text)
		}
		steps = append(steps, step)
	}
	if changed {
		reply.Text, reply.Steps = strings.Join(texts, "\n\n"), steps
	} else {
		reply.Text = split(reply.Text)
	}
	reply.Reasoning = strings.TrimSpace(strings.Join(thoughts, "\n"))
	if !allClosed {
		return llm.UnclosedThinking()
	}
	return nil
}
