package play

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/portable"
	"audition/engine/internal/secret"
)

// earlierVerdicts says what becomes of the verdicts that stored replies already have.
type earlierVerdicts int

const (
	// keepVerdicts is for a resume: they are this session's own, and stay as they are.
	keepVerdicts earlierVerdicts = iota
	// reuseVerdicts is for a rescore: one whose question is unchanged is taken over, and marked so.
	reuseVerdicts
	// ignoreVerdicts is for a fresh rescore.
	ignoreVerdicts
)

// regrading is what is known of a turn that is scored from the store. Two things may be gone by
// then: text that was masked, and the state of the bot's backend. A check that read either keeps
// its verdict while it is unchanged, which Score.CheckDigest tells.
type regrading struct {
	verdicts earlierVerdicts
	scores   []eval.Score
	// lost holds the labels of the conversation so far that could not be restored.
	lost map[string]string
	// maskedAlike means that the turn's reference is masked now as it was then.
	maskedAlike bool
	// followed means that later turns were sent after this one.
	followed bool
}

// settle gives a check's scores if running it again could give another verdict than the plain run's.
func (r *regrading) settle(c readyCheck, digest string, sample *eval.Sample) (scores []eval.Score, settled bool) {
	earlier, fresh, resuming := r.scoresOf(digest), r.verdicts == ignoreVerdicts, r.verdicts == keepVerdicts
	measured := len(earlier) > 0 && !slices.ContainsFunc(earlier, unanswered)
	if c.timing == beforeNextTurn && (measured && !fresh || len(earlier) > 0 && resuming && r.followed) {
		return r.reused(earlier), true
	}
	if resuming && measured && c.runsCode() { // code need not give the same answer twice
		return earlier, true
	}
	if len(r.lost) == 0 {
		return nil, false
	}
	label, unique := secret.FirstLabel(r.lost, c.reads(sample))
	wasLost := slices.ContainsFunc(r.scores, func(s eval.Score) bool { return s.Name == c.name && s.Cause == causeMasked })
	// A model only ever saw the masked text, so an unchanged check can ask it the very same question.
	canAsk := c.asksOnlyModels && unique && r.maskedAlike && (len(earlier) > 0 || resuming && !wasLost)
	switch {
	case label == "", canAsk && (fresh || !measured):
		return nil, false
	case measured:
		return r.reused(earlier), true
	}
	return []eval.Score{erroredScore(c.name, causeMasked, fmt.Errorf(
		"the stored text has %s in place of a secret that cannot be restored, so this check cannot read it; run the script again", label))}, true
}

// unanswered reports whether asking again could mend a score. "Undecided" is the offline judge's answer.
func unanswered(score eval.Score) bool { return errored(score) && score.Cause != eval.CauseUndecided }

// runsCode holds for a queued check that is no question to a model.
func (c readyCheck) runsCode() bool { return c.timing == queued && c.spec != nil && !c.asksOnlyModels }

// scoresOf picks the scores of one check. Where a turn has the same check twice, they are the first's.
func (r *regrading) scoresOf(digest string) (scores []eval.Score) {
	for _, score := range r.scores {
		if digest != "" && score.CheckDigest == digest && !slices.ContainsFunc(scores, func(s eval.Score) bool { return s.Name == score.Name }) {
			scores = append(scores, score)
		}
	}
	return scores
}

func (r *regrading) reused(scores []eval.Score) []eval.Score {
	for i := range scores {
		if r.verdicts != keepVerdicts {
			scores[i].Reused, scores[i].Usage = true, eval.Usage{}
		}
	}
	return scores
}

// reads returns the parts of a sample that a check may look at, so that a secret elsewhere does not trouble it.
func (c readyCheck) reads(sample *eval.Sample) []any {
	if c.spec == nil {
		return referenceReads(c.name, sample)
	}
	replies := []eval.Reply{sample.Reply}
	for i := range sample.Transcript {
		replies = append(replies, sample.Transcript[i].Reply)
	}
	var parts []any
	for _, leaf := range check.Leaves(*c.spec) {
		if check.Slow(leaf) {
			parts = append(parts, sample.History, sample.Turn.UserMessage)
		}
		for _, reply := range replies {
			parts = append(parts, partsRead(leaf, reply)...)
		}
	}
	return parts
}

// referenceReads is reads for the scores that a turn's references give.
func referenceReads(name string, sample *eval.Sample) []any {
	turn, reply := &sample.Turn, sample.Reply
	when := func(asked bool, parts ...any) []any {
		if asked {
			return parts
		}
		return nil
	}
	switch name {
	case eval.ScoreJudge:
		return when(turn.ReferenceReply != nil, sample.History, turn.UserMessage, reply.Text, reply.ToolCalls)
	case nameMetadata:
		return when(len(turn.ReferenceMetadata) > 0, reply.Metadata)
	case nameState:
		return when(len(turn.ReferenceState) > 0, reply.State)
	case eval.ScoreGuardrail, nameListedTools:
		return nil
	}
	reply.Exchanges = nil
	return []any{reply}
}

func partsRead(spec eval.CheckSpec, reply eval.Reply) []any {
	observed := check.Observables(spec, nil)
	switch {
	case spec.Custom != nil || spec.DataPath != nil || len(spec.DataPaths) > 0 || check.Needs(spec).Code:
		reply.Exchanges = nil
		return []any{reply}
	case check.Slow(spec):
		return []any{reply.Text, reply.ToolCalls, reply.Contexts}
	case check.ReadsResults(spec):
		return []any{reply.ToolCalls}
	case slices.Contains(observed, eval.ObserveToolCalls):
		return withoutResults(reply.ToolCalls)
	case len(observed) > 0:
		return []any{reply.Text, reply.Contexts, reply.Metadata}
	}
	return []any{reply.Text}
}

func withoutResults(calls []eval.ToolCall) (parts []any) {
	for _, call := range calls {
		parts = append(parts, call.Name, call.Arguments)
	}
	return parts
}

// digest identifies all that decides a check's verdict, apart from the replies.
func (s *scorer) digest(c readyCheck, sample *eval.Sample) string {
	definition := struct {
		Name, Domain string
		Spec         *eval.CheckSpec
		Turn         eval.Interaction
		Rules        eval.Rules
		Programs     []string
	}{Name: c.name, Spec: c.spec, Turn: sample.Turn}
	definition.Turn.Checks, definition.Turn.Recorded, definition.Turn.Label = nil, nil, nil
	if sample.Turn.Type == simulatedTurn && sample.Mask != nil { // only the stored turn has its message
		definition.Turn.UserMessage = sample.Mask(sample.Turn.UserMessage)
	}
	if c.spec == nil {
		definition.Rules.Metrics = s.rules.Metrics
	} else {
		definition.Programs = s.programs.digests(c.spec)
	}
	if c.timing == queued || c.spec != nil && len(c.spec.Checks) > 0 {
		definition.Rules.Judges = s.rules.Judges
		definition.Rules.Threshold = s.rules.Threshold
		definition.Rules.Embedder = s.rules.Embedder
		if sample.Script != nil {
			definition.Domain = sample.Script.DomainContext
		}
	}
	digest, err := portable.Digest(definition)
	if err != nil {
		return "" // such a check never counts as unchanged
	}
	return digest[:16]
}
