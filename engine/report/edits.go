package report

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"audition/engine/eval"
)

// edits is how a script's two definitions differ. Scores that an edit touches
// say nothing about the bot; all others can still be compared.
type edits struct {
	// inputFrom is the first turn at which the bot was told something else, or 0.
	inputFrom int
	// replies and fields list the turns whose reference reply, or reference metadata, differs.
	replies, fields []int
	// named holds the checks that were added, removed or changed; turn anyTurn stands for all.
	named map[checkAt]bool

	script, checks, judges, metrics, userModel bool
}

const anyTurn = -1

// checkAt is the checks of one name at one turn; turn 0 is the whole conversation.
type checkAt struct {
	turn int
	name string
}

func (e *edits) names() []string {
	names := []string{}
	if e.script {
		names = append(names, "script")
	}
	if e.checks || e.metrics {
		names = append(names, "checks")
	}
	if e.judges {
		names = append(names, "judges")
	}
	return names
}

func (e *edits) none() bool { return !e.script && !e.checks && !e.judges && !e.metrics }

// touches reports whether an edit could have changed a score.
func (e *edits) touches(c *eval.Conversation, turn int, score *eval.Score) bool {
	switch {
	case e.inputFrom > 0 && (turn == 0 || turn >= e.inputFrom):
		return true
	case e.named[checkAt{turn, score.Name}] || e.named[checkAt{anyTurn, score.Name}]:
		return true
	case strings.HasPrefix(score.Name, eval.MetadataPrefix):
		return e.metrics || slices.Contains(e.fields, turn)
	}
	return slices.Contains(e.replies, turn) || (e.judges && (isJudged(score, scoresAt(c, turn)) || score.Usage.Calls > 0))
}

// ruleEdits compares what suites ask of all their scripts.
func ruleEdits(a, b eval.Rules) edits {
	e := edits{
		judges:  a.SkipReference != b.SkipReference || !sameJSON(a.Threshold, b.Threshold) || !sameJSON(graders(a), graders(b)),
		metrics: a.SkipMetadata != b.SkipMetadata || (len(a.Metrics)+len(b.Metrics) > 0 && !sameJSON(a.Metrics, b.Metrics)),
	}
	e.userModel = a.UserModel != nil && b.UserModel != nil && !sameJSON(grader(*a.UserModel), grader(*b.UserModel))
	e.checks = e.addChecks(anyTurn, a.Checks, b.Checks)
	return e
}

// graders keeps of each model what decides its verdicts, not how it is reached.
func graders(r eval.Rules) []eval.Model {
	models := slices.Clone(r.Judges)
	slices.SortFunc(models, func(a, b eval.Model) int { return strings.Compare(a.Name, b.Name) })
	if r.Embedder != nil {
		models = append(models, *r.Embedder)
	}
	for i, m := range models {
		models[i] = grader(m)
	}
	return orEmpty(models)
}

func grader(m eval.Model) eval.Model {
	return eval.Model{Name: m.Name, Provider: m.Provider, Model: m.Model, Parameters: m.Parameters}
}

// withScript adds the differences between two versions of a script. Descriptions, tags and places in files do not count.
func (e edits) withScript(a, b *eval.Script) edits {
	if a == nil || b == nil || a == b {
		return e
	}
	if !sameSetting(a, b) {
		e.inputFrom = 1
	}
	e.script = e.addChecks(anyTurn, a.Checks, b.Checks)
	e.script = e.addChecks(0, a.ConversationChecks, b.ConversationChecks) || e.script
	shared := min(len(a.Interactions), len(b.Interactions))
	for i := 0; i < shared && e.inputFrom == 0; i++ {
		e.addTurn(i+1, &a.Interactions[i], &b.Interactions[i])
	}
	otherUser := !sameJSON(a.Simulate, b.Simulate) || (e.userModel && b.Simulate != nil)
	if e.inputFrom == 0 && (len(a.Interactions) != len(b.Interactions) || otherUser) {
		e.inputFrom = shared + 1
	}
	if a.DomainContext != b.DomainContext {
		e.script, e.judges = true, true
	}
	e.script = e.script || e.inputFrom > 0 || len(e.replies)+len(e.fields) > 0
	return e
}

// sameSetting compares what bears on every turn of a script.
func sameSetting(a, b *eval.Script) bool {
	return slices.Equal(a.Messages, b.Messages) && sameObject(a.Details, b.Details) &&
		a.VariableRequestSchema == b.VariableRequestSchema && a.UUIDField == b.UUIDField
}

func (e *edits) addTurn(turn int, a, b *eval.Interaction) {
	if a.UserMessage != b.UserMessage || a.UserMessagePath != b.UserMessagePath || !sameObject(a.RequestPayload, b.RequestPayload) {
		e.inputFrom = turn
		return
	}
	if !reflect.DeepEqual(a.ReferenceReply, b.ReferenceReply) || a.GuardrailFlag != b.GuardrailFlag ||
		!slices.Equal(a.ReferenceContexts, b.ReferenceContexts) || !slices.Equal(a.Contexts, b.Contexts) {
		e.replies = append(e.replies, turn)
	}
	if !sameObject(a.ReferenceMetadata, b.ReferenceMetadata) {
		e.fields = append(e.fields, turn)
	}
	e.script = e.addChecks(turn, a.Checks, b.Checks) || e.script
}

// addChecks notes the names whose checks differ between two lists, and reports whether there are any.
func (e *edits) addChecks(turn int, a, b []eval.CheckSpec) bool {
	if len(a)+len(b) == 0 || reflect.DeepEqual(a, b) {
		return false
	}
	byName := make(map[string][2][]eval.CheckSpec)
	for side, checks := range [][]eval.CheckSpec{a, b} {
		for _, check := range placeless(checks) {
			lists := byName[check.ScoreName()]
			lists[side] = append(lists[side], check)
			byName[check.ScoreName()] = lists
		}
	}
	named := make(map[checkAt]bool)
	for name, lists := range byName {
		if !sameJSON(lists[0], lists[1]) {
			named[checkAt{turn, name}] = true
		}
	}
	if len(named) == 0 {
		return false
	}
	// The old map may be shared with other scripts.
	maps.Copy(named, e.named)
	e.named = named
	return true
}

// placeless drops what changes when a file is only moved or rearranged.
func placeless(checks []eval.CheckSpec) []eval.CheckSpec {
	checks = slices.Clone(checks)
	for i := range checks {
		check := &checks[i]
		check.Source, check.Checks = eval.Position{}, placeless(check.Checks)
		if check.Judge != nil {
			check.Judge = new(grader(*check.Judge))
		}
		if check.Command != nil {
			check.Command = &eval.CommandSpec{Args: check.Command.Args}
		}
	}
	return checks
}

func sameObject(a, b eval.Object) bool { return len(a)+len(b) == 0 || sameJSON(a, b) }

// sameJSON compares values as they are stored, since one side may have been read back and the other not.
func sameJSON[T any](a, b T) bool {
	return reflect.DeepEqual(a, b) || jsonText(a) == jsonText(b)
}

// jsonText is empty for a value that JSON cannot hold.
func jsonText[T any](value T) string {
	var text strings.Builder
	if jsonEncoder(&text).Encode(value) != nil {
		return ""
	}
	return strings.TrimSuffix(text.String(), "\n")
}
