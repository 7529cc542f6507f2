package gate

import (
	"errors"

	"audition/engine/eval"
	"audition/internal/scoreboard"
)

// Compare's errors wrap one of these. The comparison is filled in all the same, with the verdict Inconclusive.
var (
	// ErrNothingInCommon means that no script was played on both sides.
	ErrNothingInCommon = errors.New("nothing in common")
	// ErrInconclusive means that nothing regressed, but that too little could be compared to say "no change".
	ErrInconclusive = errors.New("too little to judge")
)

// Verdict is what a comparison says of the bot.
type Verdict string

// The verdicts.
const (
	VerdictRegressed    Verdict = "regressed"
	VerdictImproved     Verdict = "improved"
	VerdictNoChange     Verdict = "no_change"
	VerdictInconclusive Verdict = "inconclusive"
)

// Change is what became of one script.
type Change string

// The changes. Edited means that the outcome differs only where the script, its checks or
// its judges do. Unmeasured means that one side has no attempt that passed or failed, or no result for a check.
const (
	Regressed  Change = "regressed"
	Fixed      Change = "fixed"
	Flaky      Change = "flaky"
	Same       Change = "same"
	Added      Change = "added"
	Removed    Change = "removed"
	Edited     Change = "edited"
	Unmeasured Change = "unmeasured"
)

// Comparison is what changed from one session, or target, to another.
type Comparison struct {
	Verdict Verdict `json:"verdict"`
	// Problem is the text of Compare's error, if it gave one.
	Problem string `json:"problem,omitempty"`
	Before  Side   `json:"before"`
	After   Side   `json:"after"`
	// Targets has an entry for each pair of targets, over the scripts that both played.
	Targets []TargetChange `json:"targets"`
	// Scripts are in the later side's order, with the removed ones last.
	Scripts []ScriptChange `json:"scripts"`
	Notes   []string       `json:"notes"`
}

// Side names one side of a comparison. Target is set where one was chosen.
type Side struct {
	Session string `json:"session"`
	Name    string `json:"name"`
	Target  string `json:"target,omitempty"`
}

// TargetChange is how a target's figures moved.
type TargetChange struct {
	Before scoreboard.TargetStats `json:"before"`
	After  scoreboard.TargetStats `json:"after"`
	// PValue is the paired test's two-sided chance of so large a change in passes if the bot were the same.
	PValue float64 `json:"p_value"`
	// Trend is what that test alone says.
	Trend Verdict `json:"trend"`
	// FellWithEdits means that the pass rate fell by more than chance once the scores that edits touch are counted too.
	FellWithEdits bool `json:"fell_with_edits,omitempty"`
	// Setup is what changed in the prompts, tools and model of a model target or a tapped agent. It decides nothing.
	Setup []eval.Difference `json:"setup,omitempty"`
}

// ScriptChange is what became of one script on one target.
type ScriptChange struct {
	Script string `json:"script"`
	Target string `json:"target"`
	Change Change `json:"change"`
	// FirstTurn is the first turn that diverges, or nil.
	FirstTurn *int   `json:"first_turn"`
	Before    Record `json:"before"`
	After     Record `json:"after"`
	// Edits says what differs besides the bot: "script", "checks" or "judges".
	Edits []string `json:"edits"`
	// Suspect marks a flaky script that now always fails, which chance could explain.
	Suspect bool `json:"suspect,omitempty"`
	// Breach marks a script that breaches a ban in a way that the earlier side never did.
	Breach bool `json:"breach,omitempty"`
	// Unsteady marks a script that now fails at times, on a target that showed no noise before.
	Unsteady bool `json:"unsteady,omitempty"`
	// NewFailure marks an added, edited or unmeasured script with a failure that is not noise, and that the earlier side does not hold.
	NewFailure bool        `json:"new_failure,omitempty"`
	Divergence *Divergence `json:"divergence,omitempty"`
	// Unexcused lists the checks behind Breach and NewFailure, and those that were measured before and are now skipped.
	Unexcused []CheckChange `json:"unexcused,omitempty"`
	// SameReplies marks an edited script, or a new failure, in which the bot did just what it did before.
	SameReplies bool `json:"same_replies,omitempty"`
	// CallsChanged means that no attempt made the tool calls of an earlier one. It decides nothing.
	CallsChanged bool `json:"calls_changed,omitempty"`
}

// CheckChange is a ScoreChange at a turn of the later side, or at eval.WholeConversation.
type CheckChange struct {
	Turn int `json:"turn"`
	ScoreChange
}

// Record counts one side's attempts at a script. Confirming attempts are counted apart.
type Record struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	// Unmeasured counts errored and pending attempts.
	Unmeasured int `json:"unmeasured"`
	// Partial counts the failed attempts in which something also errored.
	Partial          int `json:"partial,omitempty"`
	ConfirmingPassed int `json:"confirming_passed,omitempty"`
	ConfirmingFailed int `json:"confirming_failed,omitempty"`
}

// Divergence shows where an attempt of each side part ways.
type Divergence struct {
	Before eval.Key `json:"before"`
	After  eval.Key `json:"after"`
	// Turn is eval.WholeConversation where the replies agree and only a check on the whole conversation differs.
	Turn        int           `json:"turn"`
	UserMessage string        `json:"user_message"`
	BeforeReply string        `json:"before_reply"`
	AfterReply  string        `json:"after_reply"`
	Metadata    []FieldChange `json:"metadata"`
	Scores      []ScoreChange `json:"scores"`
	// BeforeCalls and AfterCalls are the turn's tool calls, where they differ. State is as Metadata, for the bot's backend.
	BeforeCalls []eval.ToolCall `json:"before_tool_calls,omitempty"`
	AfterCalls  []eval.ToolCall `json:"after_tool_calls,omitempty"`
	State       []FieldChange   `json:"state,omitempty"`
}

// FieldChange is a metadata field that differs. Its values are JSON text, and empty where it is absent.
type FieldChange struct {
	Path   string `json:"path"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// ScoreChange is a check whose status differs. A status is empty where the check was not made.
type ScoreChange struct {
	Name   string      `json:"name"`
	Before eval.Status `json:"before"`
	After  eval.Status `json:"after"`
	// Reason is that of the side that failed, unless the later one was skipped.
	Reason string `json:"reason"`
}

// Count is the number of scripts with a change.
func (c *Comparison) Count(change Change) int {
	return c.count(func(s *ScriptChange) bool { return s.Change == change })
}

func (c *Comparison) count(matches func(*ScriptChange) bool) (n int) {
	for i := range c.Scripts {
		if matches(&c.Scripts[i]) {
			n++
		}
	}
	return n
}

// lostChecks names those that were measured before and are now skipped.
func (s *ScriptChange) lostChecks() (names []string) {
	for _, check := range s.Unexcused {
		if check.After == eval.Skipped {
			names = append(names, check.Name)
		}
	}
	return names
}
