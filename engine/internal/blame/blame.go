// Package blame finds the change to a prompt, a tool or a model that broke a script.
package blame

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/changes"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/play"
	"audition/engine/internal/secret"
	"audition/engine/internal/shrink"
	"audition/engine/internal/walk"
)

// ErrNoCause means that the replays could not show which change breaks a script.
var ErrNoCause = errors.New("no change can be blamed")

// Breakage is a script that passed with one model target, or one tapped agent, and fails with another.
type Breakage struct {
	// Before and After are the suites as they were run. The script, its checks and its judges are those of After.
	Before, After eval.Suite
	// Passed names the target of Before, and Failed is a conversation of After.
	Passed string
	Failed eval.Conversation
	// Earlier and Later are what the taps of tapped targets saw of the script.
	Earlier, Later changes.Agents
}

// Options adjust a search. Budget, Repeats and Flaky are as in minimize.Options.
type Options struct {
	Budget, Repeats int
	Flaky           bool
	// OnReplay is told of each replay, with how many of the changes it had. The status is Failed only for the same failure,
	// Skipped for another, and Errored if it could not be measured.
	OnReplay func(changes, of int, status eval.Status)
}

// Result is the fewest changes found that turn the passing target into one that fails alike.
type Result struct {
	Changes []changes.Difference `json:"changes"`
	Replays int                  `json:"replays"`
	// Differences is how many changes lie between the two targets.
	Differences int `json:"differences"`
	// Check names the first score that fails, in Turn, which counts from 1 or is eval.WholeConversation.
	Check string `json:"check"`
	Turn  int    `json:"turn"`
	// Confirmed is false if the budget ran out first. Minimal is false then too, and if Unmeasured mixtures,
	// such as those that a provider refuses, may hide a smaller answer.
	Confirmed  bool `json:"confirmed"`
	Minimal    bool `json:"minimal"`
	Unmeasured int  `json:"unmeasured"`
	// Flaky means that the failure came and went. OtherCauses means that it also comes with all the other changes but these.
	Flaky       bool `json:"flaky"`
	OtherCauses bool `json:"other_causes"`
	// Conversation is a replay with just these changes that failed.
	Conversation eval.Conversation `json:"-"`
}

// Validate says why Run cannot help. It makes no request and reads no variable.
func (b *Breakage) Validate() error {
	_, err := b.mixer()
	return err
}

// Run finds the fewest changes that break a script, by replaying it against mixtures of the two targets.
// Of the engine's options, Code and OnWait apply.
func Run(ctx context.Context, b Breakage, engine play.Options, options Options) (Result, error) {
	set, err := b.mixer()
	if err != nil {
		return Result{}, err
	}
	turn, check := firstFailure(&b.Failed)
	suite, err := b.replaySuite(turn, check)
	if err != nil {
		return Result{}, err
	}
	failing := map[string]eval.Conversation{}
	search := newBlameSearch(len(set.Changes), options, func(places []int) (eval.Status, string, error) {
		suite.Targets = []eval.TargetSpec{set.with(places)}
		latest, err := playOnce(ctx, suite, play.Options{Code: engine.Code, OnWait: engine.OnWait, AssumeProof: true})
		if err != nil {
			return eval.Errored, "", err
		}
		status, reason := likeFailure(&latest, turn, check, suite.Scripts[0].Simulate != nil)
		if status == eval.Failed {
			failing[shrink.Key(places)] = latest
		}
		if options.OnReplay != nil {
			options.OnReplay(len(places), len(set.Changes), status)
		}
		return status, reason, nil
	})
	search.inCode = set.isTapped
	places, otherCauses, err := search.run()
	if err != nil {
		return Result{Replays: search.Replays}, err
	}
	blamed := Result{
		Replays: search.Replays, Differences: len(set.Changes), Check: check, Turn: turn, Conversation: failing[shrink.Key(places)],
		Minimal: search.confirmed && (search.Unmeasured == 0 || len(places) == 1), Unmeasured: search.Unmeasured,
		Confirmed: search.confirmed, Flaky: search.Flaky, OtherCauses: otherCauses,
	}
	for _, place := range places {
		blamed.Changes = append(blamed.Changes, set.Changes[place])
	}
	blamed.Changes = secret.In(secret.Of(&b.After), secret.In(secret.Of(&b.Before), blamed.Changes))
	return blamed, nil
}

func firstFailure(c *eval.Conversation) (turn int, check string) {
	for turn, score := range c.AllScores() {
		if score.IsFailure() {
			return turn, score.Name
		}
	}
	return 0, ""
}

// likeFailure holds a replay against the failure. A changed prompt changes the words, so only the check and its turn must be the same.
func likeFailure(c *eval.Conversation, turn int, check string, anyTurn bool) (status eval.Status, reason string) {
	status = eval.Passed
	for at, score := range c.AllScores() {
		switch {
		case score.Advisory:
		case score.Cause == eval.CauseUnusedReplacement: // a mixture that passes may never make the call
		case score.Status == eval.Failed && score.Name == check && (at == turn || anyTurn):
			return eval.Failed, ""
		case score.Status == eval.Errored && status != eval.Errored:
			status, reason = eval.Errored, score.Reason
		case score.Status == eval.Failed && status == eval.Passed:
			status = eval.Skipped
		}
	}
	return status, reason
}

// replaySuite has only the script, up to the turn that fails, and the variables of both sides.
func (b *Breakage) replaySuite(turn int, check string) (eval.Suite, error) {
	found := b.After.Script(b.Failed.Script)
	if found == nil || check == "" {
		return eval.Suite{}, fmt.Errorf("the suite has no script %q that failed", b.Failed.Script)
	}
	script, rules, suite := *found, b.After.RulesFor(found), b.After
	if turn != eval.WholeConversation && turn <= len(script.Interactions) {
		script.Interactions, script.Simulate, script.ConversationChecks = script.Interactions[:turn], nil, nil
		rules.ConversationChecks = nil
	}
	script.Rules, rules.Targets, rules.Attempts = 0, nil, 1
	suite.Scripts, suite.Rules, suite.Shard = []eval.Script{script}, []eval.Rules{rules}, nil
	suite.Origin.Literals = slices.Concat(suite.Origin.Literals, b.Before.Origin.Literals)
	suite.Origin.EnvFiles = slices.Concat(suite.Origin.EnvFiles, b.Before.Origin.EnvFiles)
	suite.Env = func(name string) (string, bool) {
		if value, set := b.After.Lookup(name); set {
			return value, true
		}
		return b.Before.Lookup(name)
	}
	return suite, b.checkVariables()
}

// checkVariables keeps the earlier target from getting another's address or key under a name that both sessions use.
func (b *Breakage) checkVariables() error {
	before, _ := targetNamed(&b.Before, b.Passed)
	mixed := eval.TargetSpec{Chat: before.Chat}
	if before.Tap != nil {
		mixed.Tap = &eval.TapSpec{UseModel: before.Tap.UseModel}
	}
	var names []string
	walk.Each(mixed, func(_ walk.Field, model *eval.Model) {
		provider := strings.ToUpper(model.Provider)
		names = append(names, cmp.Or(model.APIKeyEnv, provider+"_API_KEY"), provider+"_BASE_URL")
	})
	walk.Settings(mixed, func(_ walk.Field, text string) {
		variables, _, _ := placeholder.Names(text) // a bad template is reported when it is filled
		for _, variable := range variables {
			names = append(names, variable.Name)
		}
	})
	for _, name := range names {
		old, wasSet := b.Before.Lookup(name)
		if current, isSet := b.After.Lookup(name); wasSet && isSet && old != current {
			return fmt.Errorf("%s has another value for each of the two sessions, so their targets cannot be mixed; put both targets in one suite, run it, and blame them there", name)
		}
	}
	return nil
}

func playOnce(ctx context.Context, suite eval.Suite, options play.Options) (played eval.Conversation, err error) {
	e, err := play.New(suite, options)
	if err != nil {
		return played, err
	}
	// A conversation's snapshots come one at a time, and the last before Run returns.
	err = e.Run(ctx, eval.RecorderFunc(func(c eval.Conversation) error {
		played = c
		return nil
	}))
	return played, cmp.Or(err, e.Shutdown())
}
