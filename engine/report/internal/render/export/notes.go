package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/wording"
)

// Notes are what a reader must know to take the figures rightly.
func (o *overview) Notes() []string {
	var notes []string
	if o.Header.Status == eval.Interrupted {
		why := ""
		if o.Header.StopReason != "" {
			why = " (" + wording.Quote(o.Header.StopReason) + ")"
		}
		notes = append(notes, fmt.Sprintf("the run stopped early%s; `audition resume` finishes it.", why))
	}
	if unmeasured := o.Summary.Errored + o.Summary.Pending; unmeasured > 0 {
		notes = append(notes, fmt.Sprintf("pass rates leave out %s that errored or did not finish.", plain.Count(unmeasured, "conversation")))
	}
	if o.confirming > 0 {
		notes = append(notes, fmt.Sprintf("counts and rates leave out %s.", plain.Count(o.confirming, "confirming attempt")))
	}
	if o.split > 0 {
		notes = append(notes, fmt.Sprintf("the judges split on %s; their mean decided.", plain.Count(o.split, "score")))
	}
	notes = append(notes, o.warnings()...)
	// A weak model's verdicts can be well formed and mean nothing.
	for _, judge := range slices.Sorted(maps.Keys(o.slips)) {
		notes = append(notes, fmt.Sprintf("the judge %s failed a copy of the reference, or passed an empty reply, on %s; `audition calibrate` shows how far to trust it.",
			plain.Excerpt(judge, wording.NameLimit), plain.Count(o.slips[judge], "turn")))
	}
	return notes
}

func (o *overview) addToNotes(c *eval.Conversation) {
	if c.Confirming {
		o.confirming++
	}
	for turn, score := range c.AllScores() {
		if score.Split && !c.Confirming {
			o.split++
		}
		if turn != eval.WholeConversation && MissesTheObvious(&c.Turns[turn-1], score) {
			o.slips[score.Judge]++
		}
	}
}

// warnings joins those of every target.
func (o *overview) warnings() (warnings []string) {
	for _, target := range o.Targets {
		warnings = append(warnings, o.warningsOf(target.Name)...)
	}
	return warnings
}

// warningsOf names the paths and captures that no answered turn of a target met.
func (o *overview) warningsOf(target string) (warnings []string) {
	if never := o.neverMet[target]; never != nil {
		for _, warning := range eval.AbsenceWarnings(target, never.Absent) {
			warnings = append(warnings, plain.Log(plain.Line(warning)))
		}
	}
	return warnings
}

// MissesTheObvious reports whether a judge failed a copy of the reference, or passed an empty reply.
func MissesTheObvious(turn *eval.Turn, score *eval.Score) bool {
	if score.Name != eval.JudgePrefix+score.Judge || turn.ReferenceReply == nil || len(turn.ToolCalls) > 0 {
		return false
	}
	reply := strings.TrimSpace(turn.Text)
	if reply == strings.TrimSpace(*turn.ReferenceReply) {
		return score.Status == eval.Failed
	}
	return reply == "" && score.Status == eval.Passed
}
