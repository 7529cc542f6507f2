package report

import (
	"strings"

	"audition/engine/eval"
)

// agreementOf compares the judges who answered the same question about the same turn.
func agreementOf(s *eval.Session) []JudgeAgreement {
	var pairs [][2]string
	tables := make(map[[2]string]*Confusion)
	count := func(a, b *eval.Score) {
		pair := [2]string{a.Name, b.Name}
		if tables[pair] == nil {
			tables[pair], pairs = &Confusion{}, append(pairs, pair)
		}
		tables[pair].add(a.Status == eval.Passed, b.Status == eval.Passed)
	}
	for i := range s.Conversations {
		for t := range s.Conversations[i].Turns {
			scores := s.Conversations[i].Turns[t].Scores
			for a := range scores {
				for b := a + 1; b < len(scores); b++ {
					if areRivals(&scores[a], &scores[b]) {
						count(&scores[a], &scores[b])
					}
				}
			}
		}
	}
	agreement := []JudgeAgreement{}
	for _, pair := range pairs {
		table := tables[pair]
		agreement = append(agreement, JudgeAgreement{pair[0], pair[1], table.total(), table.agreement(), table.kappa()})
	}
	return agreement
}

// areRivals reports whether two verdicts are parts of one mean, as judge:a and judge:b are.
func areRivals(a, b *eval.Score) bool {
	if !a.Advisory || !b.Advisory || !decided(a.Status) || !decided(b.Status) {
		return false
	}
	questionA, _, _ := strings.Cut(a.Name, ":")
	questionB, _, _ := strings.Cut(b.Name, ":")
	return questionA == questionB
}
