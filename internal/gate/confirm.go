package gate

import (
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// Confirmations lists the confirming attempts to play next: one for each script that looks newly
// broken and is not yet settled. Play them, add them to current, and ask again until there are none.
func Confirmations(baseline, current *eval.Session) []eval.Key {
	// Most scripts pass on both sides. They cannot change the answer, so they are left out.
	telling := make(map[string]bool)
	for _, s := range []*eval.Session{baseline, current} {
		for i := range s.Conversations {
			if s.Conversations[i].Status != eval.Passed {
				telling[s.Conversations[i].Script] = true
			}
		}
	}
	pairs := pairUp(narrowed(baseline, telling), narrowed(current, telling), Partners(baseline, current))
	scripts := make([]*evidence, len(pairs))
	for i, p := range pairs {
		scripts[i], _ = p.count()
	}
	weigh(scripts)
	var keys []eval.Key
	for i, e := range scripts {
		if e.needsReplay() {
			last := slices.MaxFunc(pairs[i].after.All(), func(a, b *eval.Conversation) int { return a.Attempt - b.Attempt })
			keys = append(keys, eval.Key{Script: last.Script, Target: last.Target, Attempt: last.Attempt + 1})
		}
	}
	return keys
}

// narrowed is a session with only some of its scripts.
func narrowed(s *eval.Session, scripts map[string]bool) *eval.Session {
	part := &eval.Session{Suite: s.Suite}
	part.Suite.Scripts = nil
	for i := range s.Suite.Scripts {
		if scripts[s.Suite.Scripts[i].ID] {
			part.Suite.Scripts = append(part.Suite.Scripts, s.Suite.Scripts[i])
		}
	}
	for i := range s.Conversations {
		if scripts[s.Conversations[i].Script] {
			part.Conversations = append(part.Conversations, s.Conversations[i])
		}
	}
	return part
}

// Verdicts cuts conversations down to what Confirmations reads, so that a run can hold itself and its baseline in
// little memory. Conversations with the same verdicts share their turns.
// The zero value is ready, for one goroutine at a time.
type Verdicts struct{ shared map[string][]eval.Turn }

// Of returns a conversation with its verdicts and none of its words. The result must not be changed.
func (v *Verdicts) Of(c *eval.Conversation) eval.Conversation {
	if v.shared == nil {
		v.shared = make(map[string][]eval.Turn)
	}
	var text strings.Builder
	turns := make([]eval.Turn, len(c.Turns))
	for i := range c.Turns {
		turns[i] = bareTurn(&c.Turns[i])
		text.WriteString(keyOf(&turns[i]) + "\n")
	}
	key := text.String()
	if v.shared[key] == nil {
		v.shared[key] = turns
	}
	return eval.Conversation{Key: c.Key, Status: c.Status, Confirming: c.Confirming, Turns: v.shared[key], Scores: bareScores(c.Scores)}
}

func bareTurn(turn *eval.Turn) eval.Turn {
	bare := eval.Turn{Answered: turn.Answered, Simulated: turn.Simulated, Scores: bareScores(turn.Scores)}
	if copiesReference(turn) {
		bare.ReferenceReply = new("")
	}
	return bare
}

func bareScores(scores []eval.Score) []eval.Score {
	bare := make([]eval.Score, len(scores))
	for i := range scores {
		s := &scores[i]
		bare[i] = eval.Score{Name: s.Name, Status: s.Status, Value: s.Value, Ban: s.Ban, Advisory: s.Advisory, Judge: s.Judge, Digest: "a model's"}
		bare[i].Usage.Calls = min(s.Usage.Calls, 1)
		if byOfflineJudge(s) {
			bare[i].Digest = s.Digest
		}
		if s.Status != eval.Failed {
			continue
		}
		for _, f := range attempts.CheckedFields(s) {
			if f.Status != string(eval.Passed) {
				bare[i].Fields = append(bare[i].Fields, eval.Field{Path: f.Path, Status: f.Status, Actual: strings.Clone(calledTool(f))})
			}
		}
	}
	return bare
}

func keyOf(bare *eval.Turn) string {
	key := fmt.Append(nil, bare.Answered, bare.Simulated, bare.ReferenceReply != nil)
	for i := range bare.Scores {
		s := &bare.Scores[i]
		key = fmt.Appendf(key, "|%q %s %t %t %t %q %q %d", s.Name, s.Status, s.Value != nil, s.Ban, s.Advisory, s.Judge, s.Digest, s.Usage.Calls)
		for _, f := range s.Fields {
			key = fmt.Appendf(key, " %q %s %q", f.Path, f.Status, f.Actual)
		}
	}
	return string(key)
}
