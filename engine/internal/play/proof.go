package play

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/proof"
)

func (e *Engine) newLedger() *proof.Ledger {
	if e.options.AssumeProof {
		return proof.NewLedger(&eval.Suite{}) // it doubts only the targets that it knows
	}
	return proof.NewLedger(&e.suite)
}

// Settled errors the scores of a conversation that lack proof, by all that this engine has seen so far.
func (e *Engine) Settled(c eval.Conversation) eval.Conversation { return e.ledger.Settle(c) }

// restOnPaths has a verdict wait for proof of the target's paths that found nothing in its turn: that of the reply's text,
// if the check reads it, and those of the values that should have tied a later turn to its conversation. A breach needs neither.
func restOnPaths(score *eval.Score, c readyCheck, sample *eval.Sample) {
	if len(sample.Reply.Absent) == 0 || !score.Measured() || (score.Ban && score.Status == eval.Failed) {
		return
	}
	restOn := func(part eval.Observable, setting string) {
		if premise := (eval.Premise{Part: part, Setting: setting}); !slices.Contains(score.Premises, premise) {
			score.Premises = append(slices.Clip(score.Premises), premise)
		}
	}
	setting := sample.Reply.AbsentSetting(eval.ObserveReply)
	if setting != "" && (c.name == eval.ScoreJudge || (c.spec != nil && check.ReadsText(*c.spec))) {
		restOn(eval.ObserveReply, setting)
	}
	if len(sample.History) == len(sample.Script.Messages) {
		return
	}
	for _, setting := range slices.Sorted(maps.Keys(sample.Reply.Absent)) {
		if strings.HasPrefix(setting, eval.CapturePrefix) {
			restOn(eval.Observable(setting), setting)
		}
	}
}

// checkToolNames refuses the checks that name a tool or an argument which the target is known to lack.
// A stored suite cannot be corrected, so there they are errored when the run ends.
func (e *Engine) checkToolNames(target *eval.TargetSpec, scripts []eval.Script) (problems []error) {
	if e.options.ScoreOnly || e.options.AssumeProof || (target.Tools == nil && target.Chat == nil) {
		return nil
	}
	reported := map[string]bool{}
	for i := range scripts {
		script := &scripts[i]
		rules := e.suite.RulesFor(script)
		if rules.ErrorUnseen || !rules.Plays(target.Name) {
			continue
		}
		for _, spec := range check.AllSpecs(rules, script) {
			err := proof.Refuse(target, spec)
			if err == nil || reported[err.Error()] {
				continue
			}
			reported[err.Error()] = true
			at, who := spec.Source, "the check "+spec.ScoreName()
			if at.File == "" {
				at = script.Source.Position
			}
			if spec.Name == eval.ScoreTools && spec.Source.File == "" {
				who = "reference_tool_calls"
			}
			problems = append(problems, withPosition(at, fmt.Errorf("%s %w", who, err)))
		}
	}
	return problems
}

// withGaps marks what checks cannot rely on in a reply: the parts that a recording lacks,
// and all its calls if one is of a tool that the target's list does not have.
func (b *blindSpots) withGaps(reply eval.Reply) eval.Reply {
	if b == nil {
		return reply
	}
	if why := proof.Unlisted(b.spec, &reply); why != "" {
		reply.Unseen = maps.Clone(reply.Unseen)
		reply.MarkUnseen(eval.ObserveToolCalls, why)
	}
	if !b.spec.Recorded {
		return reply
	}
	reply.Absent = maps.Clone(reply.Absent)
	for _, part := range []eval.Observable{eval.ObserveContexts, eval.ObserveGuardrail, eval.ObserveMetadata} {
		if !reply.Has(part) {
			reply.MarkAbsent(string(part), string(part))
		}
	}
	return reply
}

// transcriptInSight is withGaps for every turn.
func (b *blindSpots) transcriptInSight(turns []eval.Turn) []eval.Turn {
	if b == nil || b.spec.Tools == nil {
		return slices.Clip(turns)
	}
	turns = slices.Clone(turns)
	for i := range turns {
		turns[i].Reply = b.withGaps(turns[i].Reply)
	}
	return turns
}

// withListCheck adds an errored score to a turn that calls an unlisted tool, whether or not any check is about tools.
func (b *blindSpots) withListCheck(checks []readyCheck, reply *eval.Reply) []readyCheck {
	if b == nil || len(checks) == 0 {
		return checks
	}
	why := proof.Unlisted(b.spec, reply)
	if why == "" {
		return checks
	}
	unlisted := eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) {
		score := eval.Unmeasured(nameListedTools, why)
		score.Cause = causeUnlistedTool
		return []eval.Score{score}, nil
	})
	return slices.Concat([]readyCheck{{name: nameListedTools, check: unlisted}}, checks)
}
