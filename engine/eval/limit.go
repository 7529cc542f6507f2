package eval

import "fmt"

// MaxConversations bounds one run, whose plan is held in memory.
const MaxConversations = 1_000_000

// CheckSize refuses a suite that makes more than MaxConversations. It counts them without making any.
func (s *Suite) CheckSize() error {
	scriptsUnder := map[int]int64{}
	for i := range s.Scripts {
		scriptsUnder[s.Scripts[i].Rules]++
	}
	var count int64
	mostAttempts := 1
	for index, scripts := range scriptsUnder {
		rules := s.RulesFor(&Script{Rules: index})
		mostAttempts = max(mostAttempts, rules.Attempts)
		for t := range s.Targets {
			if rules.Plays(s.Targets[t].Name) {
				count += scripts * int64(min(max(rules.Attempts, 1), MaxConversations+1))
			}
		}
	}
	if count <= MaxConversations {
		return nil
	}
	return fmt.Errorf("this run would have %d conversations, and the limit is %d (scripts: %d, targets: %d, attempts: %d); "+
		"lower one of those, or play a part with --shard, --tag or --target", count, MaxConversations, len(s.Scripts), len(s.Targets), mostAttempts)
}
