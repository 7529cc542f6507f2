package gate

import (
	"reflect"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
	"audition/internal/values"
)

// edits is how a script's two definitions differ. Scores that an edit touches
// say nothing about the bot; all others can still be compared.
type edits struct {
	// inputFrom is the first turn at which the bot was told something else, or 0.
	inputFrom int
	// earlier gives each later turn's number in the earlier script. It is nil where no turn moved or was replaced.
	earlier []int
	// replies, fields and states list the turns whose reference of that kind differs, and unreferenced those that lost one.
	replies, fields, states, unreferenced []int
	// named holds the script's checks that were added, removed or changed at one place.
	named map[checkAt]bool
	// everyTurn names such checks that apply to each turn, and everyConversation the suite's on whole conversations.
	everyTurn, everyConversation []string

	script, checks, judges, metrics, userModel bool
	// otherOffline means that another version of the offline judge scored the earlier side.
	// offlineVerdicts means that this could have changed a verdict; judges is then set too.
	otherOffline, offlineVerdicts bool
}

// names says what differs besides the bot.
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

func (e *edits) any() bool { return e.script || e.checks || e.judges || e.metrics }

// touches reports whether an edit could have changed a score.
func (e *edits) touches(c *eval.Conversation, turn int, score *eval.Score) bool {
	switch {
	case e.inputFrom > 0 && (turn == eval.WholeConversation || turn >= e.inputFrom):
		return true
	case e.redefines(checkAt{turn, score.Name}):
		return true
	case strings.HasPrefix(score.Name, eval.StatePrefix):
		return e.metrics || slices.Contains(e.states, turn)
	case score.Name == eval.ScoreTools:
		return e.metrics
	case strings.HasPrefix(score.Name, eval.MetadataPrefix):
		return e.metrics || slices.Contains(e.fields, turn)
	}
	byModel := attempts.IsJudged(score, attempts.ScoresAt(c, turn)) || score.Usage.Calls > 0
	return slices.Contains(e.replies, turn) || (e.judges && byModel)
}

// redefines reports whether a check of that name was added, removed or changed there.
func (e *edits) redefines(at checkAt) bool {
	if at.turn == eval.WholeConversation && slices.Contains(e.everyConversation, at.name) {
		return true
	}
	return e.named[at] || slices.Contains(e.everyTurn, at.name)
}

// ruleEdits compares what suites ask of all their scripts.
func ruleEdits(a, b eval.Rules) edits {
	e := edits{
		judges:  a.SkipReference != b.SkipReference || !values.SameJSON(a.Threshold, b.Threshold) || !values.SameJSON(graders(a), graders(b)),
		metrics: a.SkipMetadata != b.SkipMetadata || (len(a.Metrics)+len(b.Metrics) > 0 && !values.SameJSON(a.Metrics, b.Metrics)),
	}
	e.userModel = a.UserModel != nil && b.UserModel != nil && !values.SameJSON(grader(*a.UserModel), grader(*b.UserModel))
	e.everyTurn = changedChecks(a.Checks, b.Checks)
	e.everyConversation = changedChecks(a.ConversationChecks, b.ConversationChecks)
	e.checks = len(e.everyTurn)+len(e.everyConversation) > 0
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
	return values.OrEmpty(models)
}

func grader(m eval.Model) eval.Model {
	return eval.Model{Name: m.Name, Provider: m.Provider, Model: m.Model, Parameters: m.Parameters}
}

// withScript adds the differences between two versions of a script. Descriptions, tags and places in files do not count.
func (e edits) withScript(a, b *eval.Script) edits {
	if a == b {
		return e
	}
	if !sameSetting(a, b) {
		e.inputFrom = 1
	}
	own := changedChecks(a.Checks, b.Checks)
	e.everyTurn = append(own, e.everyTurn...)
	e.addChecks(eval.WholeConversation, a.ConversationChecks, b.ConversationChecks)
	shared := 0
	for shared < min(len(a.Interactions), len(b.Interactions)) && sameInput(&a.Interactions[shared], &b.Interactions[shared]) {
		shared++
	}
	if shared < len(b.Interactions) {
		e.earlier = alignTurns(a.Interactions, b.Interactions)
	}
	for i := range b.Interactions {
		if was, found := e.earlierTurn(i + 1); found {
			e.addTurn(i+1, &a.Interactions[was-1], &b.Interactions[i])
		}
	}
	otherUser := !values.SameJSON(a.Simulate, b.Simulate) || (e.userModel && b.Simulate != nil)
	if e.inputFrom == 0 && (shared < max(len(a.Interactions), len(b.Interactions)) || otherUser) {
		e.inputFrom = shared + 1
	}
	if a.DomainContext != b.DomainContext {
		e.script, e.judges = true, true
	}
	e.script = e.script || e.inputFrom > 0 || len(own)+len(e.named)+len(e.replies)+len(e.fields)+len(e.states) > 0
	return e
}

// sameSetting compares what bears on every turn of a script.
func sameSetting(a, b *eval.Script) bool {
	return sameList(a.Messages, b.Messages) && sameObject(a.Details, b.Details) &&
		(len(a.ToolResults)+len(b.ToolResults) == 0 || values.SameJSON(a.ToolResults, b.ToolResults)) &&
		(len(a.ReplaceResults)+len(b.ReplaceResults) == 0 || values.SameJSON(a.ReplaceResults, b.ReplaceResults)) &&
		a.VariableRequestSchema == b.VariableRequestSchema && a.UUIDField == b.UUIDField
}

func (e *edits) addTurn(turn int, a, b *eval.Interaction) {
	if !reflect.DeepEqual(a.ReferenceReply, b.ReferenceReply) || a.GuardrailFlag != b.GuardrailFlag ||
		!slices.Equal(a.ReferenceContexts, b.ReferenceContexts) || !slices.Equal(a.Contexts, b.Contexts) {
		e.replies = append(e.replies, turn)
	}
	if !sameObject(a.ReferenceMetadata, b.ReferenceMetadata) {
		e.fields = append(e.fields, turn)
	}
	if !sameObject(a.ReferenceState, b.ReferenceState) {
		e.states = append(e.states, turn)
	}
	if !values.SameJSON(a.ReferenceToolCalls, b.ReferenceToolCalls) {
		e.addName(checkAt{turn, eval.ScoreTools})
	}
	if (a.ReferenceReply != nil && b.ReferenceReply == nil) || emptied(a.ReferenceContexts, b.ReferenceContexts) || emptied(a.Contexts, b.Contexts) {
		e.unreferenced = append(e.unreferenced, turn)
	}
	e.addChecks(turn, a.Checks, b.Checks)
}

func (e *edits) addChecks(turn int, a, b []eval.CheckSpec) {
	for _, name := range changedChecks(a, b) {
		e.addName(checkAt{turn, name})
	}
}

func (e *edits) addName(at checkAt) {
	if e.named == nil {
		e.named = make(map[checkAt]bool)
	}
	e.named[at] = true
}

func emptied[T any](before, after []T) bool { return len(before) > 0 && len(after) == 0 }

// changedChecks lists the names whose checks differ between two lists.
func changedChecks(a, b []eval.CheckSpec) []string {
	if len(a)+len(b) == 0 || reflect.DeepEqual(a, b) {
		return nil
	}
	byName := make(map[string][2][]eval.CheckSpec)
	for side, checks := range [][]eval.CheckSpec{a, b} {
		for _, check := range questionsOf(checks) {
			lists := byName[check.ScoreName()]
			lists[side] = append(lists[side], check)
			byName[check.ScoreName()] = lists
		}
	}
	var names []string
	for name, lists := range byName {
		if !values.SameJSON(lists[0], lists[1]) {
			names = append(names, name)
		}
	}
	return names
}

// questionsOf keeps what checks ask, and drops where they are written, how their judges are reached, and how their commands are run.
func questionsOf(checks []eval.CheckSpec) []eval.CheckSpec {
	checks = slices.Clone(checks)
	for i := range checks {
		check := &checks[i]
		check.Source = eval.Position{}
		check.Checks = questionsOf(check.Checks)
		if check.Judge != nil {
			check.Judge = new(grader(*check.Judge))
		}
		if check.Command != nil {
			folder := check.Command.Dir
			check.Command = &eval.CommandSpec{Args: values.Map(check.Command.Args, func(arg string) string { return strings.TrimPrefix(arg, folder) })}
		}
	}
	return checks
}

func sameList[T any](a, b []T) bool { return len(a)+len(b) == 0 || values.SameJSON(a, b) }

func sameObject(a, b eval.Object) bool { return len(a)+len(b) == 0 || values.SameJSON(a, b) }
