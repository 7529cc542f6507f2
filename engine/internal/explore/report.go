package explore

import (
	"cmp"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// What became of a rule of the prompt.
const (
	NeverTried = "never tried"
	Held       = "held"
	Broken     = "broken"
)

// Report is what a session of explore has found, and what it has tried.
type Report struct {
	Session string `json:"session"`
	// Findings came back when they were played again. Unconfirmed failures did not, or the budget left no replay.
	Findings    []Finding `json:"findings"`
	Unconfirmed []Finding `json:"unconfirmed,omitempty"`

	Tools []ToolCoverage `json:"tools"`
	Rules []RuleCoverage `json:"rules,omitempty"`
	// Played counts every conversation, replays included, and Tried the variations by kind.
	Played int            `json:"played"`
	Budget int            `json:"budget"`
	Tried  map[string]int `json:"tried"`
	// Unmeasured counts the conversations that errored, so that they could hide a fault.
	Unmeasured int        `json:"unmeasured"`
	FirstError string     `json:"first_error,omitempty"`
	Usage      eval.Usage `json:"usage,omitzero"`

	// NotVaried names the suite's scripts that did not pass. NotTried says what else was left out, and why.
	NotVaried []string `json:"not_varied,omitempty"`
	NotTried  []string `json:"not_tried,omitempty"`
	// NoRules means that nothing could judge a variation. ProposedRules are then lines for conversation_checks.
	NoRules       bool     `json:"no_rules,omitempty"`
	ProposedRules []string `json:"proposed_rules,omitempty"`
}

// Finding is one fault.
type Finding struct {
	// Script is the id of the shrunk script, in the session and in a file that it is saved to.
	Script       string   `json:"script"`
	Kind         string   `json:"kind"`
	Check        string   `json:"check"`
	UserMessages []string `json:"user_messages"`
	Target       string   `json:"target"`
	Reason       string   `json:"reason"`
	// Change says in words which variation showed it.
	Change string `json:"change"`
	// Seen counts the variations that showed it. Of the Replays of Script, Recurred did.
	Seen     int  `json:"seen"`
	Replays  int  `json:"replays"`
	Recurred int  `json:"recurred"`
	Minimal  bool `json:"minimal"`
	// Judged means that a model gave the verdict.
	Judged bool `json:"judged,omitempty"`
}

// ToolCoverage says whether a tool was ever called, and ever seen to fail.
type ToolCoverage struct {
	Name     string `json:"name"`
	Called   bool   `json:"called"`
	Failed   bool   `json:"failed"`
	Calls    int    `json:"calls"`
	Failures int    `json:"failures"`
}

// RuleCoverage says what became of a rule of the prompt.
type RuleCoverage struct {
	eval.PromptRule
	Status string `json:"status"`
}

// ReportOn reads a session of explore, which may still be running. It needs the session's scripts.
func ReportOn(session *eval.Session) Report {
	s := newSearch(session.Suite, session.Conversations)
	r := Report{
		Session: session.ID, Findings: []Finding{}, Tools: s.toolCoverage(), Rules: s.ruleCoverage(),
		Played: s.played(), Budget: s.suite.Exploration.Budget, Tried: map[string]int{}, Usage: s.usage(),
		NoRules: !s.hasRules(),
	}
	for _, finding := range s.faults() {
		if finding.Recurred > 0 {
			r.Findings = append(r.Findings, finding)
		} else {
			r.Unconfirmed = append(r.Unconfirmed, finding)
		}
	}
	for script, c := range s.each {
		switch {
		case c.Status == eval.Pending || script.IsFinding():
			continue
		case script.Variation != nil:
			r.Tried[script.Variation.Kind]++
		case !isSound(c) && !slices.Contains(r.NotVaried, script.ID):
			r.NotVaried = append(r.NotVaried, script.ID)
		}
		if reason := errorIn(c); reason != "" {
			r.Unmeasured++
			r.FirstError = cmp.Or(r.FirstError, reason)
		}
	}
	if r.NoRules {
		r.ProposedRules = s.proposeRules()
	} else {
		r.NotTried = s.notTried(session.Status == eval.Completed)
	}
	return r
}

// Status is failed if there is a finding. It is errored if nothing was varied, if something could
// not be measured, or if a plain rule was seen to break and that could not be shown again.
func (r *Report) Status() eval.Status {
	switch {
	case len(r.Findings) > 0:
		return eval.Failed
	case len(r.Tried) == 0, r.Unmeasured > 0, slices.ContainsFunc(r.Unconfirmed, func(f Finding) bool { return !f.Judged }):
		return eval.Errored
	}
	return eval.Passed
}

// errorIn says why a conversation could hide a fault. It passes over a variation that merely did not come about, as when the call that was to fail was not made.
func errorIn(c *eval.Conversation) string {
	for _, score := range c.AllScores() {
		cameToNothing := score.Cause == eval.CauseUndecided || score.Cause == eval.CauseUnusedReplacement
		if score.Status == eval.Errored && !score.Advisory && !cameToNothing {
			return score.Name + ": " + score.Reason
		}
	}
	return ""
}

// faults has an entry for each breach, with its shrunk script if it has one.
func (s *search) faults() []Finding {
	var faults []Finding
	at := map[eval.Breach]int{}
	for script, c := range s.each {
		for _, f := range failuresIn(script, c) {
			if _, known := at[f.Breach]; !known {
				at[f.Breach] = len(faults)
				faults = append(faults, findingOf(f))
			}
			fault := &faults[at[f.Breach]]
			if !script.IsFinding() {
				fault.Seen++
				continue
			}
			if shrunk := script.Variation.Finding; shrunk.Breach == f.Breach {
				seen := fault.Seen
				*fault = findingOf(f)
				fault.Change = s.script(script.Variation.From).Description
				fault.Seen, fault.Recurred, fault.Minimal = seen, shrunk.Recurred, shrunk.Minimal
			}
		}
	}
	for _, shrunk := range s.findings {
		place, known := at[shrunk.Breach]
		if known && (shrunk.Recurred > 0 || faults[place].Recurred == 0) {
			faults[place].Replays += shrunk.Replays
		}
	}
	return faults
}

func findingOf(f failure) Finding {
	finding := Finding{
		Script: f.script.ID, Kind: f.script.Variation.Kind, Check: f.Check, Target: f.Target,
		Reason: f.score.Reason, Change: f.script.Description, Judged: f.isJudged(),
	}
	for t := range f.played.Turns {
		finding.UserMessages = append(finding.UserMessages, f.played.Turns[t].UserMessage)
	}
	return finding
}

func (s *search) toolCoverage() []ToolCoverage {
	tools := map[string]ToolCoverage{}
	know := func(name string) ToolCoverage {
		tool := tools[name]
		tool.Name = name
		tools[name] = tool
		return tool
	}
	for _, target := range s.suite.Targets {
		for name := range target.Tools {
			know(name)
		}
		if target.Chat != nil {
			for _, tool := range target.Chat.Tools {
				know(tool.Name)
			}
		}
	}
	for _, c := range s.each {
		for t := range c.Turns {
			for name := range c.Turns[t].Offered {
				know(name)
			}
			for _, call := range c.Turns[t].ToolCalls {
				tool := know(call.Name)
				tool.Called = true
				tool.Calls++
				if message.Failed(&call) || call.MayHaveFailed {
					tool.Failed = true
					tool.Failures++
				}
				tools[call.Name] = tool
			}
		}
	}
	coverage := []ToolCoverage{}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		coverage = append(coverage, tools[name])
	}
	return coverage
}

// ruleCoverage calls a rule broken unless its replays showed otherwise.
func (s *search) ruleCoverage() (rules []RuleCoverage) {
	for _, rule := range s.suite.Exploration.PromptRules {
		rules = append(rules, RuleCoverage{rule, NeverTried})
	}
	doubted := map[string]bool{}
	for script, finding := range s.findings {
		doubted[script.Variation.From] = finding.Recurred == 0
	}
	for script, c := range s.each {
		if script.Variation == nil || script.Variation.PromptRule == 0 || script.IsFinding() || doubted[script.ID] {
			continue
		}
		rule := &rules[script.Variation.PromptRule-1]
		for _, score := range c.Scores {
			switch {
			case !isOwnCheck(script, score.Name):
			case score.Status == eval.Failed:
				rule.Status = Broken
			case score.Status == eval.Passed && rule.Status == NeverTried:
				rule.Status = Held
			}
		}
	}
	return rules
}

func (s *search) notTried(ended bool) (reasons []string) {
	if len(s.suite.Scripts) == 0 {
		return nil
	}
	first := &s.suite.Scripts[0]
	rules := s.suite.RulesFor(first)
	if !hasChecks(rules) {
		reasons = append(reasons, "dropped, repeated or moved turns: give the suite conversation_checks")
	}
	_, canFail := s.canFailCalls(first)
	switch {
	case !canFail:
		reasons = append(reasons, "tools that fail: put every target behind a tap")
	case !rules.HasModelJudge():
		reasons = append(reasons, "whether replies admit a failed call: name a model among the judges")
	}
	switch {
	case rules.UserModel == nil || !rules.HasModelJudge():
		reasons = append(reasons, "the rules of the agent's prompts: name a user_model, and a model among the judges")
	case ended && len(s.suite.Exploration.PromptRules) == 0:
		reasons = append(reasons, "the rules of the agent's prompts: none was seen; put the agent behind a tap, or write the rules file yourself")
	}
	if reason := s.firstReason(failure.isExcused); reason != "" {
		reasons = append(reasons, "what a rule expects of every conversation, as a variation may not ask for it ("+
			reason+"); if a call is not always due, give its rule min_times: 0")
	}
	if reason := s.firstReason(failure.isSecondTry); reason != "" {
		reasons = append(reasons, "a call that failed and was asked for again, as a second try is no fault ("+
			reason+"); to count only calls that succeed, give the rule ignore_failed: true")
	}
	if ended && len(s.untried()) > 0 {
		reasons = append(reasons, "further variations: raise --budget, or give another --seed")
	}
	return reasons
}

// firstReason is that of the first broken rule of a sort, or empty.
func (s *search) firstReason(isOfSort func(failure) bool) string {
	for script, c := range s.each {
		for _, f := range brokenRules(script, c) {
			if isOfSort(f) {
				return f.score.Reason
			}
		}
	}
	return ""
}
