package proof

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/metric"
	"audition/engine/internal/walk"
)

// Ledger gathers what each of a suite's targets shows. It is safe for concurrent use.
type Ledger struct {
	mu     sync.Mutex
	sights map[string]*sight
	// named lists the tools that the suite's checks name, which only an error's advice needs.
	named func(target string) []string
}

// NewLedger starts with what the suite declares, and with the proof that it was lent.
func NewLedger(suite *eval.Suite) *Ledger {
	l := emptyLedger(suite)
	for name, s := range l.sights {
		s.declare()
		s.add(suite.Lent[name])
	}
	return l
}

func emptyLedger(suite *eval.Suite) *Ledger {
	l := &Ledger{sights: make(map[string]*sight, len(suite.Targets))}
	withKeys := anyTurn(suite, func(turn *eval.Interaction) bool {
		return hasNull(turn.ReferenceState) || hasNull(turn.ReferenceMetadata)
	})
	withResults := toolsWithNamedResults(suite)
	for i := range suite.Targets {
		s := newSight(&suite.Targets[i], withKeys)
		for tool := range withResults {
			s.results[tool] = nil
		}
		l.sights[suite.Targets[i].Name] = s
	}
	named := sync.OnceValue(func() map[string][]string { return toolsNamed(suite) })
	l.named = func(target string) []string { return named()[target] }
	return l
}

func toolsWithNamedResults(suite *eval.Suite) set[string] {
	tools := set[string]{}
	add := func(lists ...[]eval.CheckSpec) {
		for _, spec := range slices.Concat(lists...) {
			if !slices.ContainsFunc(check.Leaves(spec), check.ReadsResults) {
				continue
			}
			for _, call := range check.NamedCalls(spec) {
				if call.Result != nil {
					tools[call.Tool] = true
				}
			}
		}
	}
	for _, rules := range suite.Rules {
		add(rules.Checks, rules.ConversationChecks)
	}
	for i := range suite.Scripts {
		script := &suite.Scripts[i]
		add(script.Checks, script.ConversationChecks)
		for j := range script.Interactions {
			add(script.Interactions[j].Checks, check.ReferenceSpecs(&script.Interactions[j]))
		}
	}
	return tools
}

func anyTurn(suite *eval.Suite, fits func(*eval.Interaction) bool) bool {
	for i := range suite.Scripts {
		for j := range suite.Scripts[i].Interactions {
			if fits(&suite.Scripts[i].Interactions[j]) {
				return true
			}
		}
	}
	return false
}

func hasNull(object map[string]any) bool {
	for _, value := range object {
		inner, _ := metric.AsJSON(value).(map[string]any)
		if value == nil || hasNull(inner) {
			return true
		}
	}
	return false
}

// toolsNamed lists, for each target, the tools that the checks and references put to it name.
func toolsNamed(suite *eval.Suite) map[string][]string {
	named := map[string][]string{}
	for i := range suite.Scripts {
		script := &suite.Scripts[i]
		rules := suite.RulesFor(script)
		for _, spec := range check.AllSpecs(rules, script) {
			for _, call := range check.NamedCalls(spec) {
				for _, target := range suite.Targets {
					if rules.Plays(target.Name) && !slices.Contains(named[target.Name], call.Tool) {
						named[target.Name] = append(named[target.Name], call.Tool)
					}
				}
			}
		}
	}
	return named
}

// Observe learns from a conversation. A confirming attempt proves nothing, as a rescore leaves it out.
func (l *Ledger) Observe(c *eval.Conversation) { l.observeFrom(c, 0) }

// observeFrom learns from the turns that are over, from that place on. It gives the place of the first that is not,
// and reports whether anything was new.
func (l *Ledger) observeFrom(c *eval.Conversation, from int) (next int, grew bool) {
	s := l.sights[c.Target]
	if s == nil || c.Confirming {
		return from, false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	before := s.facts
	for next = from; next < len(c.Turns); next++ {
		turn := &c.Turns[next]
		if !turn.Answered && turn.Status == eval.Pending {
			break
		}
		s.observe(turn)
	}
	return next, s.facts > before
}

// Loan gathers proof from earlier sessions for a suite that plays only some of its scripts.
type Loan struct {
	suite  *eval.Suite
	ledger *Ledger
}

// NewLoan is nil if no verdict of the suite can have a premise, so that no session need be read.
func NewLoan(suite *eval.Suite) *Loan {
	if !mayNeedProof(suite) {
		return nil
	}
	loan := &Loan{suite, emptyLedger(suite)}
	for name, s := range loan.ledger.sights {
		s.add(suite.Lent[name])
	}
	return loan
}

func mayNeedProof(suite *eval.Suite) bool {
	needed := slices.ContainsFunc(suite.Targets, func(target eval.TargetSpec) bool {
		if target.HTTP == nil {
			return target.Tap != nil || target.Command != nil
		}
		mapped := func(part eval.Observable) bool { return target.HTTP.Response.SourcesOf(string(part)) != nil }
		captures := slices.ContainsFunc(target.HTTP.Requests(), func(r eval.RequestSpec) bool { return len(r.Capture) > 0 })
		return target.Tap != nil || captures || mapped(eval.ObserveGuardrail) || mapped(eval.ObserveToolCalls)
	})
	walk.Each(suite, func(_ walk.Field, spec *eval.CheckSpec) {
		needed = needed || len(check.Observables(*spec, nil)) > 0
	})
	return needed || anyTurn(suite, func(turn *eval.Interaction) bool { return len(check.ReferenceNeeds(turn, eval.Rules{})) > 0 })
}

// Take learns from a session, or a part of one. What a target showed counts only if it is read in the same way today.
func (l *Loan) Take(part *eval.Session) {
	alike := set[string]{}
	for i := range part.Suite.Targets {
		earlier := &part.Suite.Targets[i]
		if s := l.ledger.sights[earlier.Name]; s != nil && readAlike(earlier, s.target) {
			alike[earlier.Name] = true
		}
	}
	for i := range part.Conversations {
		if c := &part.Conversations[i]; alike[c.Target] {
			l.ledger.Observe(c)
		}
	}
}

func readAlike(a, b *eval.TargetSpec) bool {
	if a.Recorded != b.Recorded || (a.Chat == nil) != (b.Chat == nil) || (a.HTTP == nil) != (b.HTTP == nil) || (a.Tap == nil) != (b.Tap == nil) {
		return false
	}
	if a.HTTP == nil {
		return true
	}
	return a.HTTP.Protocol == b.HTTP.Protocol && (a.HTTP.Traces == nil) == (b.HTTP.Traces == nil) && maps.Equal(a.HTTP.Capture, b.HTTP.Capture) &&
		reflect.DeepEqual(metric.AsJSON(a.HTTP.Response), metric.AsJSON(b.HTTP.Response))
}

// Lend puts what was gathered into the suite. It is stored with it, so that a resume or a rescore has the same proof.
func (l *Loan) Lend() {
	l.suite.Lent = nil
	for name, s := range l.ledger.sights {
		if s.facts == 0 {
			continue
		}
		if l.suite.Lent == nil {
			l.suite.Lent = map[string]eval.Sight{}
		}
		l.suite.Lent[name] = s.stored()
	}
}
