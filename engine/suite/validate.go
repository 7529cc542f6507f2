package suite

import (
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/suite/internal/native"
)

// validate reports what only shows when targets, rules and scripts are seen together.
func (l *loader) validate(s *eval.Suite) {
	// A script that could not be read would also seem empty, or to check nothing.
	damaged := l.Failures > 0
	for i, rules := range s.Rules {
		var scripts []*eval.Script
		for j := range s.Scripts {
			if s.Scripts[j].Rules == i {
				scripts = append(scripts, &s.Scripts[j])
			}
		}
		if len(scripts) == 0 {
			continue
		}
		l.validateNeeds(rules, scripts)
		if !l.stored && !slices.ContainsFunc(s.Targets, func(t eval.TargetSpec) bool { return t.Recorded && rules.Plays(t.Name) }) {
			l.validateRecordedCalls(scripts)
			l.validateRowsSaySomething(scripts)
		}
		flagMapped, targets := false, 0
		for _, target := range s.Targets {
			if rules.Plays(target.Name) {
				targets++
				l.validateRequest(target, target.State, scripts)
			}
			switch {
			case !rules.Plays(target.Name):
			case target.HTTP != nil:
				flagMapped = flagMapped || target.HTTP.Response.GuardrailFlag != ""
				l.validatePlaceholders(target, scripts)
			case target.Recorded && !damaged && !l.stored:
				l.validateRecorded(scripts)
			}
		}
		if !damaged && !flagMapped && !l.chatting {
			l.validateSomethingChecked(rules, scripts, targets)
		}
	}
}

const (
	judgeAdvice    = "needs an LLM judge, as offline only compares a reply with its reference; name one in the suite, or give --judge openai/gpt-5.4-mini"
	embedderAdvice = "needs an embedding model; add embedder: openai/text-embedding-3-small to the suite, or give --embedder"
)

// validateNeeds reports checks and scripts that lack the model that they need.
func (l *loader) validateNeeds(rules eval.Rules, scripts []*eval.Script) {
	judged := rules.HasModelJudge()
	requireModels := func(specs []eval.CheckSpec) {
		for _, spec := range specs {
			needs := check.Needs(spec)
			if needs.Judge && !judged && spec.Judge == nil {
				l.Fail(spec.Source, "%s %s", spec.ScoreName(), judgeAdvice)
			}
			if needs.Embedder && rules.Embedder == nil {
				l.Fail(spec.Source, "%s %s", spec.ScoreName(), embedderAdvice)
			}
		}
	}
	requireModels(rules.Checks)
	requireModels(rules.ConversationChecks)
	if !rules.SkipMetadata && rules.Embedder == nil && check.Needs(eval.CheckSpec{Type: "document", Metrics: rules.Metrics}).Embedder {
		l.Fail(l.MetricsAt, "the embedding metric %s", embedderAdvice)
	}
	for _, script := range scripts {
		requireModels(script.Checks)
		requireModels(script.ConversationChecks)
		for i := range script.Interactions {
			requireModels(script.Interactions[i].Checks)
		}
		if script.Simulate != nil && rules.UserModel == nil {
			l.Fail(script.Source.Position, "simulate needs a model to play the user; add user_model: openai/gpt-5.4-mini to the suite")
		}
		if script.Simulate != nil && len(script.Simulate.Success) > 0 && !judged {
			l.Fail(script.Source.Position, "simulate.success %s", judgeAdvice)
		}
	}
}

func (l *loader) validateRecorded(scripts []*eval.Script) {
	unanswered := func(turn eval.Interaction) bool { return turn.Recorded == nil }
	if !slices.ContainsFunc(scripts, func(s *eval.Script) bool {
		return slices.ContainsFunc(s.Interactions, func(turn eval.Interaction) bool { return !unanswered(turn) })
	}) {
		l.Fail(scripts[0].Source.Position, "nothing would answer: there is no target and no recorded reply; "+
			"run this with a suite that has targets or with a candidate file, or give each turn an agent_reply (each row an output)")
		return
	}
	for _, script := range scripts {
		if turn := slices.IndexFunc(script.Interactions, unanswered); turn >= 0 {
			l.Fail(script.Source.Position, "script %q has no recorded reply for turn %d; add agent_reply (in a row, output), or a target", script.ID, turn+1)
		} else if script.Simulate != nil {
			l.Fail(script.Source.Position, "script %q simulates a user, whom recorded replies cannot answer; add a target", script.ID)
		}
	}
}

// validateRecordedCalls warns of tool_calls where reference_tool_calls was meant: a live target's run never reads them.
func (l *loader) validateRecordedCalls(scripts []*eval.Script) {
	for _, script := range scripts {
		turn := slices.IndexFunc(script.Interactions, func(turn eval.Interaction) bool {
			return turn.Recorded != nil && turn.Recorded.Text == "" && len(turn.Recorded.ToolCalls) > 0 && turn.ReferenceToolCalls == nil
		})
		if turn >= 0 && l.Logs[script.Source.File] == nil && !l.RowFiles[script.Source.File] {
			l.Warn(script.Source.Position, "tool_calls in turn %d of script %q checks nothing, as it is a recorded reply; %s", turn+1, script.ID, native.ExpectCallsAdvice)
			return
		}
	}
}

// validateRowsSaySomething refuses a file of rows that would send a live target nothing but empty messages.
func (l *loader) validateRowsSaySomething(scripts []*eval.Script) {
	speaks := map[string]bool{}
	for _, script := range scripts {
		hasMessage := slices.ContainsFunc(script.Interactions, func(turn eval.Interaction) bool { return strings.TrimSpace(turn.UserMessage) != "" })
		if hasMessage || len(script.Messages) > 0 || script.Simulate != nil {
			speaks[script.Source.File] = true
		}
	}
	for _, file := range slices.Sorted(maps.Keys(l.RowFiles)) {
		isPlayed := slices.ContainsFunc(scripts, func(script *eval.Script) bool { return script.Source.File == file })
		if isPlayed && !speaks[file] {
			l.Fail(eval.Position{File: file}, "no row has an input, so the target would be asked nothing; name that column with --column input=NAME")
		}
	}
}

func (l *loader) validateSomethingChecked(rules eval.Rules, scripts []*eval.Script, targets int) {
	if l.options.Unjudged {
		return
	}
	var unchecked []*eval.Script
	for _, script := range scripts {
		if !checksSomething(rules, script) {
			unchecked = append(unchecked, script)
		}
	}
	all := len(unchecked) == len(scripts)
	if all {
		unchecked = unchecked[:1]
	}
	for _, script := range unchecked {
		// A gap in a data set, or in a stored suite, must not hold up the rest: that conversation ends as errored.
		if l.Logs[script.Source.File] != nil {
			l.Fail(eval.Position{File: script.Source.File}, "a log has no references, so nothing would be checked; "+
				"open it with audition read, make scripts of it with audition import, or give an evaluator that needs none, such as --evaluator toxicity")
		} else if all && targets > 1 {
			l.Warn(script.Source.Position, "nothing is checked, so every conversation will count as errored; `audition rank` can still compare the targets' replies. For verdicts, %s", uncheckedAdvice(rules, script))
		} else if !all && (l.stored || l.RowFiles[script.Source.File]) {
			l.Warn(script.Source.Position, "this row has nothing to be checked against, and will count as errored; fill in expected")
		} else {
			l.Fail(script.Source.Position, "script %q would check nothing; %s", script.ID, uncheckedAdvice(rules, script))
		}
	}
}

func uncheckedAdvice(rules eval.Rules, script *eval.Script) string {
	switch {
	case !slices.ContainsFunc(script.Interactions, func(turn eval.Interaction) bool { return turn.ReferenceReply != nil }):
		advice := "give a turn a reference_reply (a row, expected), reference_tool_calls, reference_metadata or checks"
		var waiting []string
		for _, spec := range rules.Checks {
			waiting = append(waiting, spec.ScoreName())
		}
		if len(waiting) > 0 {
			advice += ", as " + strings.Join(waiting, " and ") + " needs a reference"
		}
		return advice
	case rules.SkipReference:
		return "add checks, or give --evaluator"
	default:
		return "no judge reads its references: name one, give --judge offline, or add checks"
	}
}

func checksSomething(rules eval.Rules, script *eval.Script) bool {
	if len(rules.ConversationChecks)+len(script.ConversationChecks) > 0 || (script.Simulate != nil && len(script.Simulate.Success) > 0) {
		return true
	}
	judged, referenced := len(rules.Judges) > 0 && !rules.SkipReference, false
	for i := range script.Interactions {
		turn := &script.Interactions[i]
		referenced = referenced || turn.ReferenceReply != nil || len(turn.ReferenceContexts) > 0
		flagged := turn.GuardrailFlag || (turn.Recorded != nil && turn.Recorded.Guardrail != nil)
		if flagged || len(turn.Checks) > 0 || turn.ReferenceToolCalls != nil || len(turn.ReferenceState) > 0 ||
			(judged && turn.ReferenceReply != nil) || (len(turn.ReferenceMetadata) > 0 && !rules.SkipMetadata) {
			return true
		}
	}
	applies := func(spec eval.CheckSpec) bool { return referenced || !check.Needs(spec).Reference }
	return len(script.Checks) > 0 || slices.ContainsFunc(rules.Checks, applies)
}
