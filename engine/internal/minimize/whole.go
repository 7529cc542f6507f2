package minimize

import (
	"context"
	"encoding/json"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/play"
	"audition/engine/internal/shrink"
)

// wholeSearch is for a check on the whole conversation. Any turn may go, and every kept one is really sent.
type wholeSearch struct {
	*minimizer
	// name and ordinal find the check's score in a replay, where several may have one name.
	name    string
	ordinal int
	// checks holds the check, unless the suite has it for every conversation.
	checks  []eval.CheckSpec
	failure wholeFailure
	// replayed are the turns whose model calls a tap answers from the store.
	replayed []eval.Turn
}

func newWholeSearch(m *minimizer, failed *eval.Conversation, place int) *wholeSearch {
	score := failed.Scores[place]
	w := &wholeSearch{minimizer: m, name: score.Name, failure: wholeFailureOf(failed, &score)}
	w.ordinal = len(w.named(failed.Scores[:place]))
	w.replayed = turnsBeforeFault(failed, &score)

	rules := m.engine.Suite().RulesFor(m.script)
	hasOtherName := func(spec eval.CheckSpec) bool { return spec.ScoreName() != score.Name }
	ofSuite := slices.DeleteFunc(slices.Clone(rules.ConversationChecks), hasOtherName)
	ofScript := slices.DeleteFunc(slices.Clone(play.OwnConversationChecks(m.script)), hasOtherName)
	if own := w.ordinal - len(ofSuite); own >= 0 && own < len(ofScript) {
		w.checks = ofScript[own : own+1]
		w.ordinal = len(ofSuite)
	}
	return w
}

func (w *wholeSearch) named(scores []eval.Score) []eval.Score {
	return slices.DeleteFunc(slices.Clone(scores), func(s eval.Score) bool { return s.Name != w.name })
}

func (w *wholeSearch) check() string { return w.name }

func (w *wholeSearch) numbers(kept []int) []int { return turnNumbers(kept) }

func (w *wholeSearch) scriptOf(kept []int) eval.Script {
	script := w.bareScript(kept)
	script.ConversationChecks = w.checks
	return script
}

func (w *wholeSearch) converse(ctx context.Context, stepper *play.Stepper, kept []int) error {
	stepper.Fork(turnsAt(w.replayed, kept))
	if err := stepper.Replay(ctx, w.scriptOf(kept).Interactions); err != nil {
		return err
	}
	return stepper.Finish(ctx)
}

func (w *wholeSearch) weigh(replay *eval.Conversation, _ []int) (status eval.Status, reason string) {
	var score eval.Score
	if scores := w.named(replay.Scores); w.ordinal < len(scores) {
		score = scores[w.ordinal]
	}
	switch {
	case score.Status == eval.Failed && w.failure.sameAs(wholeFailureOf(replay, &score)):
		return eval.Failed, ""
	case score.Status == eval.Failed:
		return eval.Skipped, ""
	case score.Status == eval.Passed:
		return eval.Passed, ""
	}
	reason = firstError(replay)
	if reason == "" {
		return eval.Skipped, ""
	}
	return eval.Errored, reason
}

// A conversation with no turn is never played, so it neither fails nor passes.
func (w *wholeSearch) fails(kept []int) bool  { return len(kept) > 0 && w.Fails(kept) }
func (w *wholeSearch) passes(kept []int) bool { return len(kept) > 0 && w.Passes(kept) }

func (w *wholeSearch) run() ([]int, error) {
	if !w.Reproduce() {
		return nil, w.notReproduced(w.Replays)
	}
	kept, _ := w.Isolate(func() []int { return w.Reduce(w.Smallest, w.fails) })
	if w.failure.somethingHappened || len(w.All) == 1 {
		return kept, w.Err
	}
	// The check may fail for something that is missing, and "hello" alone would lack that too.
	// So a result counts only beside a conversation that passes.
	if _, found := findTrigger(kept, w.passes); found || w.twoOtherTurnsPass(kept) {
		return kept, w.Err
	}
	if trigger, found := findTrigger(w.All, w.passes); found {
		return w.aroundTrigger(trigger, w.passes, w.fails), w.Err
	}
	if !w.Ended() {
		w.note = "No shorter conversation passes this check, so nothing shows which turns it needs. All are kept."
	}
	return w.All, w.Err
}

// twoOtherTurnsPass reports that two dropped turns each pass alone. Then the check asks for nothing that only one of them brings.
func (w *wholeSearch) twoOtherTurnsPass(kept []int) bool {
	passed := 0
	for _, turn := range shrink.Without(w.All, kept...) {
		if !w.passes([]int{turn}) {
			return false
		}
		passed++
		if passed == 2 {
			return true
		}
	}
	return false
}

// wholeFailure is what a shorter conversation must show to count as failing in the same way.
type wholeFailure struct {
	cause string
	ban   bool
	// somethingHappened means that it is about what the bot did, and not about what it left undone.
	somethingHappened bool
	// due lists the expected calls that were missed or got wrong, and tools names the calls at fault.
	due, tools []string
}

func wholeFailureOf(c *eval.Conversation, score *eval.Score) wholeFailure {
	f := wholeFailure{cause: score.Cause, ban: score.Ban}
	missing := false
	for _, field := range score.Fields {
		call := field.Call
		if call == nil || field.Status == string(eval.Passed) {
			continue
		}
		if call.Due != nil {
			due, _ := json.Marshal(call.Due) // it was read from JSON or YAML
			f.due = append(f.due, string(due))
		}
		if call.Index == nil {
			missing = true
		} else if made := c.CallAt(eval.WholeConversation, call); made != nil {
			f.tools = append(f.tools, made.Name)
		}
	}
	slices.Sort(f.due)
	f.somethingHappened = f.ban || len(f.tools) > 0 && !missing
	return f
}

func (f wholeFailure) sameAs(other wholeFailure) bool {
	if f.cause != other.cause || f.somethingHappened != other.somethingHappened {
		return false
	}
	sharesATool := slices.ContainsFunc(other.tools, func(name string) bool { return slices.Contains(f.tools, name) })
	return (len(f.tools) == 0 || sharesATool) && (f.ban || slices.Equal(f.due, other.due))
}
