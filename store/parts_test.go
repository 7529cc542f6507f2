package store

import (
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
)

func TestPartsAddUpToTheWholeSession(t *testing.T) {
	const scripts = 2*scriptsPerChunk + 5
	w := start(t, Open(t.TempDir()), suiteOf(scripts, 2))
	for i := 0; i < scripts; i += 2 {
		check(t, w.Record(judged(i, 2)))
	}
	confirming := judged(scriptsPerChunk, 2)
	confirming.Attempt, confirming.Confirming = 2, true
	check(t, w.Record(confirming))
	check(t, w.Flush())

	var joined eval.Session
	parts := 0
	check(t, w.Session().Parts(func(part *eval.Session) {
		parts++
		for _, c := range part.Conversations {
			same(t, part.Suite.Script(c.Script) != nil, true)
		}
		joined.Suite.Scripts = append(joined.Suite.Scripts, part.Suite.Scripts...)
		joined.Conversations = append(joined.Conversations, part.Conversations...)
	}))
	whole := must(w.Session().Load(false))(t)
	same(t, parts, 3)
	same(t, joined.Suite.Scripts, whole.Suite.Scripts)
	same(t, joined.Conversations, slices.Insert(whole.Conversations[:scripts], 2*scriptsPerChunk, confirming.WithoutTraces()))
}

func TestASessionWithNoScriptsStillGivesItsHeaderAndTargets(t *testing.T) {
	var seen []string
	check(t, finished(t, Open(t.TempDir()), 0).Parts(func(part *eval.Session) {
		seen = append(seen, part.Name, part.Suite.Targets[0].Name)
	}))
	same(t, seen, []string{"clinic", "v1"})
}

func TestPartsAndBatchesAreBoundedByBytes(t *testing.T) {
	const scripts, attempts = 3, 4
	suite := suiteOf(scripts, 1)
	suite.Targets, suite.Rules = suite.Targets[:1], []eval.Rules{{Attempts: attempts}}
	w := start(t, Open(t.TempDir()), suite)
	for key := range suite.Plan() {
		c := judged(0, 1)
		c.Key, c.Turns[0].Text = key, strings.Repeat("x", partSize/3)
		check(t, w.Record(c))
	}
	check(t, w.Flush())

	var shapes [][2]int
	note := func(part *eval.Session) {
		shapes = append(shapes, [2]int{len(part.Suite.Scripts), len(part.Conversations)})
	}
	check(t, w.Session().Parts(note))
	same(t, shapes, [][2]int{{1, 4}, {1, 4}, {1, 4}})
	shapes = nil
	check(t, w.Session().Batches(true, note))
	same(t, shapes, [][2]int{{1, 3}, {2, 3}, {2, 3}, {1, 3}})
}

func TestFoldedTracesAreStoredWhole(t *testing.T) {
	whole := agentConversation(150)
	folded := whole
	folded.Turns = nil
	for _, turn := range whole.Turns {
		folded.Turns = append(folded.Turns, turn.FoldTraces())
	}
	same(t, folded.Turns[149].Exchanges[0].RequestBody, "")
	w := start(t, Open(t.TempDir()), suiteOf(1, 150))
	check(t, w.Record(folded))
	check(t, w.Flush())
	same(t, must(w.Session().Load(true))(t).Conversations[0], whole)
	same(t, must(w.Session().Conversation(whole.Key))(t).Turns[149].Exchanges[0].RequestBody, "")
}
