package explore

import (
	"fmt"
	"slices"

	"audition/engine/eval"
)

// search is what a session of explore holds. The explorer and the report both read it.
type search struct {
	suite eval.Suite
	// conversations are those that have begun, in the order in which they did.
	conversations []eval.Conversation

	scriptAt       map[string]int
	conversationAt map[eval.Key]int
}

func newSearch(suite eval.Suite, stored []eval.Conversation) search {
	s := search{suite: suite, scriptAt: map[string]int{}, conversationAt: map[eval.Key]int{}}
	s.suite.Exploration = new(*suite.Exploration)
	s.suite.Scripts = slices.Clip(suite.Scripts)
	for i := range suite.Scripts {
		s.scriptAt[suite.Scripts[i].ID] = i
	}
	for _, c := range stored {
		if len(c.Turns) > 0 || c.Status != eval.Pending {
			s.keep(c)
		}
	}
	return s
}

// keep holds traces only for the suite's own scripts, where they show the agent's prompts.
func (s *search) keep(c eval.Conversation) {
	if s.script(c.Script).Variation != nil {
		c = c.WithoutTraces()
	}
	at, known := s.conversationAt[c.Key]
	if known {
		s.conversations[at] = c
		return
	}
	s.conversationAt[c.Key] = len(s.conversations)
	s.conversations = append(s.conversations, c)
}

func (s *search) addScript(script eval.Script) {
	s.scriptAt[script.ID] = len(s.suite.Scripts)
	s.suite.Scripts = append(s.suite.Scripts, script)
}

func (s *search) script(id string) *eval.Script { return &s.suite.Scripts[s.scriptAt[id]] }

// unusedID numbers an id that a script already has, or that is taken for another reason.
func (s *search) unusedID(wanted string, taken map[string]bool) string {
	id := wanted
	for number := 2; ; number++ {
		_, used := s.scriptAt[id]
		if !used && !taken[id] {
			return id
		}
		id = fmt.Sprintf("%s-%d", wanted, number)
	}
}

// targetsOf lists the targets that play a script.
func (s *search) targetsOf(script *eval.Script) []eval.TargetSpec {
	rules := s.suite.RulesFor(script)
	return slices.DeleteFunc(slices.Clone(s.suite.Targets), func(t eval.TargetSpec) bool { return !rules.Plays(t.Name) })
}

func (s *search) keysOf(script *eval.Script) (keys []eval.Key) {
	for _, target := range s.targetsOf(script) {
		keys = append(keys, eval.Key{Script: script.ID, Target: target.Name, Attempt: 1})
	}
	return keys
}

// each yields the conversations with their scripts, in the suite's order, which does not depend on timing.
func (s *search) each(yield func(*eval.Script, *eval.Conversation) bool) {
	for key, script := range s.suite.Plan() {
		at, begun := s.conversationAt[key]
		if begun && !yield(script, &s.conversations[at]) {
			return
		}
	}
}

// findings yields what became of each failure that was played again, with its script.
func (s *search) findings(yield func(*eval.Script, *eval.Finding) bool) {
	for i := range s.suite.Scripts {
		script := &s.suite.Scripts[i]
		if script.IsFinding() && !yield(script, script.Variation.Finding) {
			return
		}
	}
}

func (s *search) played() int {
	played := len(s.conversations)
	for _, finding := range s.findings {
		played += finding.Unsaved
	}
	return played
}

func (s *search) usage() eval.Usage {
	usage := s.suite.Exploration.Usage.Plus(usageOf(s.conversations...))
	for _, finding := range s.findings {
		usage = usage.Plus(finding.Usage)
	}
	return usage
}

func usageOf(conversations ...eval.Conversation) eval.Usage {
	summary := eval.Summarize(conversations)
	return summary.TargetUsage.Plus(summary.JudgeUsage)
}

// hasRules reports whether anything could judge a conversation that has no references.
func (s *search) hasRules() bool {
	return slices.ContainsFunc(s.suite.Rules, func(rules eval.Rules) bool { return hasChecks(rules) || rules.HasModelJudge() })
}

func hasChecks(rules eval.Rules) bool { return len(rules.Checks)+len(rules.ConversationChecks) > 0 }

// isSound holds for a conversation that passed, or would have if the offline judge could decide.
func isSound(c *eval.Conversation) bool {
	for _, score := range c.AllScores() {
		if score.IsFault() && score.Cause != eval.CauseUndecided {
			return false
		}
	}
	return c.Played && c.Status != eval.Pending
}
