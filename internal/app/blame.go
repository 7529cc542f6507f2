package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/suggest"
	"audition/store"
)

// Broken is a script that passed on one side and fails on the other, both with a model target or both with a tapped agent.
type Broken struct {
	Before, After Side
	Failed        eval.Conversation
	// Flaky means that an attempt on either side went the other way.
	Flaky bool
	// earlier and later are what taps saw of the script on each side.
	earlier, later engine.Agents
}

// FindBroken looks in the stored sessions only, so it needs no trust. Without targets in the sides, it takes the first that the script broke on.
func FindBroken(before, after Side, script string) (*Broken, error) {
	earlier, err := attemptsAt(before, script)
	if err != nil {
		return nil, err
	}
	later, err := attemptsAt(after, script)
	if err != nil {
		return nil, err
	}
	problem := fmt.Errorf("%q did not fail on the later side, so nothing broke it; give the side that passed first", script)
	for _, failed := range later {
		if failed.Status != eval.Failed {
			continue
		}
		b := &Broken{Before: before, After: after}
		b.After.Target = failed.Target
		b.Before.matchTarget(failed.Target)
		if !anyAttempt(earlier, b.Before.Target, eval.Passed) {
			problem = fmt.Errorf("%q did not pass with %s on the earlier side either, so no change broke it; minimize finds the turns that matter", script, b.Before.Target)
			continue
		}
		b.Flaky = anyAttempt(earlier, b.Before.Target, eval.Failed) || anyAttempt(later, failed.Target, eval.Passed)
		if b.Failed, err = after.Stored.Conversation(failed.Key); err != nil {
			return nil, err
		}
		b.earlier, err = agentsIn(b.Before, earlier)
		if err != nil {
			return nil, err
		}
		b.later, err = agentsIn(b.After, later)
		if err != nil {
			return nil, err
		}
		breakage, err := b.breakage((*store.Session).Outline)
		if err != nil {
			return nil, err
		}
		return b, breakage.Validate()
	}
	return nil, problem
}

func attemptsAt(side Side, script string) ([]eval.Outcome, error) {
	if names := targetNames(side.Stored); side.Target != "" && len(names) > 0 && !slices.Contains(names, side.Target) {
		return nil, fmt.Errorf("there is no target %q; %s", side.Target, suggest.Advice(side.Target, names))
	}
	if _, err := side.Stored.Script(script); err != nil {
		return nil, err
	}
	outcomes, _, err := side.Stored.Outcomes(0)
	return slices.DeleteFunc(outcomes, func(o eval.Outcome) bool {
		return o.Script != script || (side.Target != "" && o.Target != side.Target)
	}), err
}

func anyAttempt(outcomes []eval.Outcome, target string, status eval.Status) bool {
	return slices.ContainsFunc(outcomes, func(o eval.Outcome) bool { return o.Target == target && o.Status == status })
}

// breakage takes both targets from their sessions: the files may have changed since.
func (b *Broken) breakage(suiteOf func(*store.Session) (eval.Suite, error)) (breakage engine.Breakage, err error) {
	breakage = engine.Breakage{Passed: b.Before.Target, Failed: b.Failed, Earlier: b.earlier, Later: b.later}
	breakage.Before, err = suiteOf(b.Before.Stored)
	if err == nil {
		breakage.After, err = suiteOf(b.After.Stored)
	}
	return breakage, err
}

// Blame finds the fewest changes that break the script. Both sessions need trust, so the error may be *UntrustedError.
func (a *App) Blame(ctx context.Context, b *Broken, options engine.BlameOptions) (engine.Blamed, error) {
	breakage, err := b.breakage(a.TrustedSuite)
	if err != nil {
		return engine.Blamed{}, err
	}
	options.Flaky = options.Flaky || b.Flaky
	blamed, err := engine.Blame(ctx, breakage, engine.Options{Code: a.options.Code, OnWait: a.notifyWaits()}, options)
	if errors.Is(err, engine.ErrNoCause) || errors.Is(err, eval.ErrCredentials) {
		err = CouldNotMeasure(err)
	}
	return blamed, err
}

// BlameFindings puts a result into sentences: the answer first, then what limits it.
func BlameFindings(b *engine.Blamed) []string {
	verb := "breaks"
	if len(b.Changes) > 1 {
		verb = "together break"
	}
	place := fmt.Sprintf("in turn %d", b.Turn)
	if b.Turn == eval.WholeConversation {
		place = "of the whole conversation"
	}
	findings := []string{fmt.Sprintf("%d of %s %s the check %s %s, found in %s.",
		len(b.Changes), plain.Count(b.Differences, "change"), verb, plain.Line(b.Check), place, plain.Count(b.Replays, "replay"))}
	if !b.Confirmed {
		findings = append(findings, "The replays ran out before this was narrowed down and confirmed; raise --budget.")
	} else if !b.Minimal {
		findings = append(findings, plain.Count(b.Unmeasured, "mixture")+" could not be measured, so fewer changes may do.")
	}
	if b.Flaky {
		findings = append(findings, "The failure comes and goes, so each mixture was played several times.")
	}
	if b.OtherCauses {
		findings = append(findings, "It also fails with the other changes alone: undo this, run, and blame again.")
	}
	return findings
}

// ReplayText says how a replay of Blame went.
func ReplayText(changes, of int, status eval.Status) string {
	outcome := map[eval.Status]string{eval.Passed: "passes", eval.Failed: "the same failure", eval.Skipped: "another failure", eval.Errored: "not measured"}
	return fmt.Sprintf("%d of %s: %s", changes, plain.Count(of, "change"), outcome[status])
}
