package cli

import (
	"slices"

	"audition/engine/eval"
)

// forSession narrows the baseline to a shard's scripts, as the others were not removed but played elsewhere.
// A shard that has only new scripts, or none, is left with no baseline.
func (g *gate) forSession(session *eval.Session) *gate {
	if g.baseline == nil || session.Suite.Shard == nil {
		return g
	}
	inShard := make(map[string]bool, len(session.Suite.Scripts))
	for i := range session.Suite.Scripts {
		inShard[session.Suite.Scripts[i].ID] = true
	}
	narrowed, part := *g, *g.baseline
	part.Suite.Scripts = slices.DeleteFunc(slices.Clone(part.Suite.Scripts), func(s eval.Script) bool { return !inShard[s.ID] })
	part.Conversations = slices.DeleteFunc(slices.Clone(part.Conversations), func(c eval.Conversation) bool { return !inShard[c.Script] })
	part.Summary = eval.Summarize(part.Conversations)
	if narrowed.baseline = &part; len(part.Conversations) == 0 {
		narrowed.baseline = nil
	}
	return &narrowed
}
