package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
)

// Limits, in characters, on text quoted in a report. Exports of data are never cut.
const (
	quoteLimit = 500
	nameLimit  = 120
	fieldLimit = 10
)

// fault is the attempts at a script that went wrong in the very same way.
type fault struct {
	script, target string
	status         eval.Status
	attempts       []int
	// played is how many attempts the script had in all.
	played int
	lines  []string
}

// faultsOf lists the conversations with a status, folding identical attempts.
func faultsOf(plays []*play, status eval.Status) []fault {
	var faults []fault
	for _, p := range plays {
		seen := make(map[string]int)
		for _, c := range p.attempts {
			if c.Status != status {
				continue
			}
			lines := explain(c)
			text := strings.Join(lines, "\n")
			i, repeated := seen[text]
			if !repeated {
				i, seen[text] = len(faults), len(faults)
				faults = append(faults, fault{script: p.script, target: p.target, status: status, played: len(p.attempts), lines: lines})
			}
			faults[i].attempts = append(faults[i].attempts, c.Attempt)
		}
	}
	return faults
}

func (f *fault) title() string {
	title := playTitle(f.script, f.target)
	switch {
	case f.played == 1:
		return title
	case len(f.attempts) == f.played:
		return fmt.Sprintf("%s · all %d attempts", title, f.played)
	case len(f.attempts) == 1:
		return fmt.Sprintf("%s · attempt %d of %d", title, f.attempts[0], f.played)
	}
	return fmt.Sprintf("%s · attempts %s of %d", title, joinNumbers(f.attempts), f.played)
}

func playTitle(script, target string) string {
	return plain.Excerpt(script, nameLimit) + " · " + plain.Excerpt(target, nameLimit)
}

func joinNumbers(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ", ")
}

// explain says, in harmless lines, why a conversation failed or errored.
func explain(c *eval.Conversation) []string {
	var lines []string
	for i := range c.Turns {
		turn := &c.Turns[i]
		if scores := faultLines(turn.Scores); len(scores) > 0 {
			lines = append(lines, placeText(i+1), "  user      "+quote(turn.UserMessage))
			if turn.Answered || turn.Text != "" {
				lines = append(lines, "  reply     "+quote(turn.Text))
			}
			if turn.ReferenceReply != nil {
				lines = append(lines, "  expected  "+quote(*turn.ReferenceReply))
			}
			lines = append(lines, scores...)
		}
	}
	if scores := faultLines(c.Scores); len(scores) > 0 {
		lines = append(append(lines, placeText(0)), scores...)
	}
	if len(lines) == 0 {
		return []string{nothingMeasured(c)}
	}
	return lines
}

func placeText(turn int) string {
	if turn == 0 {
		return "whole conversation"
	}
	return "turn " + strconv.Itoa(turn)
}

func quote(text string) string { return cmp.Or(plain.Excerpt(text, quoteLimit), "(empty)") }

// nothingMeasured explains an errored conversation that has no errored score.
func nothingMeasured(c *eval.Conversation) string {
	const fix = "; give the script a reference_reply, reference_metadata or a check"
	for _, score := range c.AllScores() {
		if score.Status == eval.Skipped {
			return "nothing was measured, as every check was skipped (" + scoreText(score) + ")" + fix
		}
	}
	return "nothing was measured, as no check applies" + fix
}

// faultLines describes the scores that failed or errored, and under a mean each judge's own.
func faultLines(scores []eval.Score) []string {
	var lines []string
	for i := range scores {
		score := &scores[i]
		if !isFault(score) {
			continue
		}
		lines = append(lines, "  "+plain.Sign(score.Status)+" "+scoreText(score))
		lines = append(lines, fieldLines(*score)...)
		for j := range scores {
			if share := &scores[j]; isShareOf(share, score) {
				lines = append(lines, "      "+plain.Sign(share.Status)+" "+scoreText(share))
			}
		}
	}
	return lines
}

// fieldLines describes the wrong fields that the score's reason does not.
func fieldLines(score eval.Score) []string {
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
		lines = append(lines, fmt.Sprintf("      - %s: %s", plain.Excerpt(field.Path, nameLimit), quote(cmp.Or(why, field.Status))))
	}
	if more := len(lines) - fieldLimit; more > 0 {
		lines = append(lines[:fieldLimit], fmt.Sprintf("      and %d more", more))
	}
	return lines
}

// scoreText is a score's name, grade and reason on one line.
func scoreText(score *eval.Score) string {
	text := plain.Excerpt(score.Name, nameLimit)
	if grade := gradeText(score); grade != "" {
		text += " (" + grade + ")"
	}
	if score.Reason != "" {
		text += ": " + plain.Excerpt(score.Reason, quoteLimit)
	}
	return text
}

// gradeText shows a value beside its threshold, with their scale.
func gradeText(score *eval.Score) string {
	if score.Value == nil || score.Threshold == nil {
		return ""
	}
	value, threshold := numberText(*score.Value, 2), numberText(*score.Threshold, 4)
	if value == threshold && score.Status == eval.Failed {
		value = numberText(*score.Value, 8)
	}
	text := fmt.Sprintf("%s on a scale of 0 to 1, pass mark %s", value, threshold)
	if score.Split {
		text += ", judges split"
	}
	return text
}

func numberText(value float64, decimals int) string {
	return strconv.FormatFloat(rounded(value, decimals), 'f', -1, 64)
}

func rounded(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}
