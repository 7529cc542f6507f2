package app

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
)

// Markdown writes a conversation for a ticket or a chat: what was said and called, and what failed.
// What was said is quoted, so that none of it can pass for a speaker or a verdict.
func Markdown(c *eval.Conversation) string {
	var parts []string
	if c.Script != "" {
		parts = append(parts, "## "+plain.CodeSpan(c.Script)+" with "+plain.CodeSpan(c.Target))
	}
	for _, turn := range c.Turns {
		if turn.Status == eval.Skipped && !turn.Answered {
			continue
		}
		parts = append(parts, "**User**", quoted(turn.UserMessage), "**Assistant**")
		for _, step := range turn.AllSteps() {
			if step.Type == eval.StepText {
				parts = append(parts, quoted(step.Text))
			} else {
				parts = append(parts, callInMarkdown(&turn.ToolCalls[*step.Call]))
			}
		}
		parts = append(parts, faultsInMarkdown(turn.Scores)...)
	}
	if faults := faultsInMarkdown(c.Scores); len(faults) > 0 {
		parts = slices.Concat(parts, []string{"**The whole conversation**"}, faults)
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func callInMarkdown(call *eval.ToolCall) string {
	text := "Calls " + plain.CodeSpan(call.Name+" "+call.ArgumentsText())
	switch {
	case call.Error != "":
		return text + ", which fails: " + plain.CodeSpan(call.Error)
	case call.Answered():
		return text + " → " + plain.CodeSpan(call.ResultText())
	}
	return text
}

func faultsInMarkdown(scores []eval.Score) (faults []string) {
	for _, score := range scores {
		if score.IsFault() {
			faults = append(faults, fmt.Sprintf("%s %s %s: %s", plain.Sign(score.Status), plain.CodeSpan(score.Name), score.Status, plain.CodeSpan(score.Reason)))
		}
	}
	return faults
}

func quoted(text string) string { return "> " + strings.ReplaceAll(plain.Text(text), "\n", "\n> ") }
