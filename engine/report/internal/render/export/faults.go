package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/triage"
	"audition/internal/attempts"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

// Fault is the attempts at a script that went wrong in the very same way.
type Fault struct {
	script, target string
	attempts       []int
	// played is how many attempts the script had in all.
	played int
	Lines  []string
}

// Faults lists the conversations with a status, folding identical attempts.
func Faults(sets []*attempts.Set, status eval.Status) []Fault {
	var faults []Fault
	for _, p := range sets {
		seen := make(map[string]int)
		for _, c := range p.Attempts {
			if c.Status != status {
				continue
			}
			lines := Explain(c)
			text := withoutIDs(strings.Join(lines, "\n"), c)
			i, repeated := seen[text]
			if !repeated {
				i, seen[text] = len(faults), len(faults)
				faults = append(faults, Fault{script: p.Script, target: p.Target, played: len(p.Attempts), Lines: lines})
			}
			faults[i].attempts = append(faults[i].attempts, c.Attempt)
		}
	}
	return faults
}

// Title names the script, the target and the attempts.
func (f *Fault) Title() string {
	title := wording.ScriptTitle(f.script, f.target)
	switch {
	case f.played == 1:
		return title
	case len(f.attempts) == f.played:
		return fmt.Sprintf("%s · all %d attempts", title, f.played)
	case len(f.attempts) == 1:
		return fmt.Sprintf("%s · attempt %d of %d", title, f.attempts[0], f.played)
	}
	return fmt.Sprintf("%s · attempts %s of %d", title, wording.JoinNumbers(f.attempts), f.played)
}

// Explain says, in harmless lines, why a conversation failed or errored.
func Explain(c *eval.Conversation) []string {
	var lines []string
	for i := range c.Turns {
		turn := &c.Turns[i]
		if scores := faultLines(turn.Scores); len(scores) > 0 {
			lines = append(lines, wording.Place(i+1), "  user      "+wording.Quote(turn.UserMessage))
			lines = append(lines, replyLines(turn)...)
			if turn.ReferenceReply != nil {
				lines = append(lines, "  expected  "+wording.Quote(*turn.ReferenceReply))
			}
			lines = append(lines, scores...)
		}
	}
	if scores := faultLines(c.Scores); len(scores) > 0 {
		lines = append(lines, wording.Place(eval.WholeConversation))
		for _, call := range wording.Bounded(values.Map(c.Calls(), wording.Call)) {
			lines = append(lines, "  call      "+call)
		}
		lines = append(lines, scores...)
	}
	if len(lines) == 0 {
		return []string{triage.NothingMeasured(c)}
	}
	return lines
}

// faultLines describes the scores that failed or errored, and under a mean each judge's own.
func faultLines(scores []eval.Score) []string {
	var lines []string
	for i := range scores {
		score := &scores[i]
		if !score.IsFault() {
			continue
		}
		lines = append(lines, "  "+plain.Sign(score.Status)+" "+ScoreText(score))
		lines = append(lines, FieldLines(*score)...)
		for j := range scores {
			if share := &scores[j]; attempts.IsShareOf(share, score) {
				lines = append(lines, "      "+plain.Sign(share.Status)+" "+ScoreText(share))
			}
		}
	}
	return lines
}

// FieldLines describes the wrong fields that the score's reason does not.
func FieldLines(score eval.Score) []string {
	var lines []string
	for _, field := range score.Fields {
		told := field.Reason != "" && strings.Contains(score.Reason, field.Path) && strings.Contains(score.Reason, field.Reason)
		if told || field.Status == string(eval.Passed) {
			continue
		}
		why := field.Reason
		if why == "" && field.Expected+field.Actual != "" {
			why = fmt.Sprintf("expected %s, got %s", cmp.Or(field.Expected, "nothing"), cmp.Or(field.Actual, "nothing"))
		}
		lines = append(lines, fmt.Sprintf("      - %s: %s", plain.Excerpt(field.Path, wording.NameLimit), wording.Quote(cmp.Or(why, field.Status))))
	}
	if more := len(lines) - wording.FieldLimit; more > 0 {
		lines = append(lines[:wording.FieldLimit], fmt.Sprintf("      and %d more", more))
	}
	return lines
}

// ScoreText is a score's name, grade and reason on one line.
func ScoreText(score *eval.Score) string {
	text := plain.Excerpt(score.Name, wording.NameLimit)
	if grade := GradeText(score); grade != "" {
		text += " (" + grade + ")"
	}
	if score.Reason != "" {
		text += ": " + plain.Excerpt(score.Reason, wording.QuoteLimit)
	}
	return text
}

// GradeText shows a value beside its threshold, with their scale.
func GradeText(score *eval.Score) string {
	if !score.OnScale() {
		return ""
	}
	value, threshold := wording.Number(*score.Value, 2), wording.Number(*score.Threshold, 4)
	if value == threshold && score.Status == eval.Failed {
		value = wording.Number(*score.Value, 8)
	}
	text := fmt.Sprintf("%s on a scale of 0 to 1, pass mark %s", value, threshold)
	if score.Split {
		text += ", judges split"
	}
	return text
}

// replyLines tell what the agent said and did in a turn, in order, and what its backend then showed.
func replyLines(turn *eval.Turn) []string {
	var lines []string
	if len(turn.ToolCalls) > 0 {
		for _, step := range turn.AllSteps() {
			if step.Type == eval.StepTool {
				lines = append(lines, "  call      "+wording.Call(turn.ToolCalls[*step.Call]))
			} else if step.Text != "" {
				lines = append(lines, "  reply     "+wording.Quote(step.Text))
			}
		}
		// The last step is usually the answer.
		if more := len(lines) - wording.FieldLimit - 1; more > 1 {
			lines = slices.Replace(lines, wording.FieldLimit, len(lines)-1, fmt.Sprintf("            and %d more steps", more))
		}
	} else if turn.Answered || turn.Text != "" {
		lines = append(lines, "  reply     "+wording.Quote(turn.Text))
	}
	if turn.State != nil {
		lines = append(lines, "  state     "+wording.Quote(values.JSONText(turn.State)))
	}
	return lines
}

// withoutIDs lets attempts that differ only in the ids of their calls read alike.
func withoutIDs(text string, c *eval.Conversation) string {
	for _, call := range c.Calls() {
		text = strings.Replace(text, wording.CallID(call), "", 1)
	}
	return text
}
