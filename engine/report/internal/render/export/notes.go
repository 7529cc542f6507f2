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

// SessionNotes are what a reader must know to take the figures rightly.
func SessionNotes(s *eval.Session, summary eval.Summary) []string {
	var notes []string
	if s.Status == eval.Interrupted {
		why := ""
		if s.StopReason != "" {
			why = " (" + wording.Quote(s.StopReason) + ")"
		}
		notes = append(notes, fmt.Sprintf("the run stopped early%s; `audition resume` finishes it.", why))
	}
	if unmeasured := summary.Errored + summary.Pending; unmeasured > 0 {
		notes = append(notes, fmt.Sprintf("pass rates leave out %s that errored or did not finish.", plain.Count(unmeasured, "conversation")))
	}
	if confirming := len(s.Conversations) - summary.Total; confirming > 0 {
		notes = append(notes, fmt.Sprintf("counts and rates leave out %s.", plain.Count(confirming, "confirming attempt")))
	}
	split := 0
	for i := range s.Conversations {
		c := &s.Conversations[i]
		for _, score := range c.AllScores() {
			if score.Split && !c.Confirming {
				split++
			}
		}
	}
	if split > 0 {
		notes = append(notes, fmt.Sprintf("the judges split on %s; their mean decided.", plain.Count(split, "score")))
	}
	return slices.Concat(notes, Warnings(s), notesOnJudges(s))
}

// notesOnJudges names those that got an obvious case wrong. A weak model's verdicts can be well formed and mean nothing.
func notesOnJudges(s *eval.Session) []string {
	slips := map[string]int{}
	for i := range s.Conversations {
		for t := range s.Conversations[i].Turns {
			turn := &s.Conversations[i].Turns[t]
			for k := range turn.Scores {
				if score := &turn.Scores[k]; MissesTheObvious(turn, score) {
					slips[score.Judge]++
				}
			}
		}
	}
	var notes []string
	for _, judge := range slices.Sorted(maps.Keys(slips)) {
		notes = append(notes, fmt.Sprintf("the judge %s failed a copy of the reference, or passed an empty reply, on %s; `audition calibrate` shows how far to trust it.",
			plain.Excerpt(judge, wording.NameLimit), plain.Count(slips[judge], "turn")))
	}
	return notes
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
