package changes

import (
	"cmp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/internal/plain"
)

// Agents gathers the agent and the sub-agents that a tap saw in a target's conversations, in the order of their first call.
type Agents struct {
	list []*agent
}

type agent struct {
	setup eval.Setup
	// varying has the sentences of its prompt that were not in every request, such as the time.
	varying map[string]bool
}

// mostAgents bounds the work for an agent whose prompt opens differently in every conversation.
const mostAgents = 100

// Add notes the setups of a conversation, which must have its traces.
func (a *Agents) Add(c *eval.Conversation) {
	for setup := range c.Setups() {
		at := slices.IndexFunc(a.list, func(known *agent) bool { return known.setup.Agent() == setup.Agent() })
		if at < 0 {
			if len(a.list) < mostAgents {
				a.list = append(a.list, &agent{setup: *setup, varying: map[string]bool{}})
			}
			continue
		}
		known := a.list[at]
		if known.setup.ID == setup.ID {
			continue
		}
		sentences := sentencesOf(setup.Prompt)
		for _, sentence := range sentencesOf(known.setup.Prompt) {
			if !slices.Contains(sentences, sentence) {
				known.varying[sentence] = true
			}
		}
	}
}

// Seen reports whether any request came through the tap.
func (a *Agents) Seen() bool { return len(a.list) > 0 }

// fixedPart is a text without the sentences that the agent writes anew.
func (a *agent) fixedPart(text string) []string {
	return slices.DeleteFunc(sentencesOf(text), func(sentence string) bool { return a.varying[sentence] })
}

// onlyVaries reports whether a change of the prompt is no more than what the agent writes anew.
func (p *agentPair) onlyVaries(change Difference) bool {
	if change.Removed != change.Added && eval.WithoutTimestamps(change.Removed) == eval.WithoutTimestamps(change.Added) {
		return true
	}
	old, current := p.before.fixedPart(change.Removed), p.after.fixedPart(change.Added)
	variedBefore, variedAfter := len(old) < len(sentencesOf(change.Removed)), len(current) < len(sentencesOf(change.Added))
	switch {
	case variedBefore && variedAfter:
		return slices.Equal(old, current)
	case variedBefore:
		// A side with a single request cannot show what varies.
		return len(old) == 0
	}
	return variedAfter && len(current) == 0
}

// Tapped is all that differs between what two tapped agents gave their models.
type Tapped struct {
	Changes []Difference

	before, after eval.TapSpec
	pairs         []agentPair
	// substitution is the place of the change to use_model, or unchanged.
	substitution int
}

// agentPair is an agent on both sides.
type agentPair struct {
	before, after *agent
	set           *Set
	// places gives, for the place of a change among all, its places in set. Model is the place of the change of its model.
	places map[int][]int
	model  int
	// varying are the places in set of the changes to lines that the agent writes anew, which no mixture undoes.
	varying []int
}

// OfTargets lists what differs between two model targets, or two tapped ones with what their taps saw. Of others nothing is known.
func OfTargets(before, after *eval.TargetSpec, earlier, later *Agents) []Difference {
	switch {
	case before.Chat != nil && after.Chat != nil:
		return Between(before.Chat, after.Chat).Changes
	case before.Tap != nil && after.Tap != nil:
		return BetweenTapped(before.Tap, after.Tap, earlier, later).Changes
	}
	return nil
}

// BetweenTapped compares two tapped targets. An agent that only one side reached cannot be compared, and is left out.
func BetweenTapped(before, after *eval.TapSpec, earlier, later *Agents) *Tapped {
	t := &Tapped{before: *before, after: *after, substitution: unchanged}
	pairs := pairAgents(earlier.list, later.list)
	for i := range pairs {
		pair := &pairs[i]
		pair.set = Between(specOf(&pair.before.setup), specOf(&pair.after.setup))
		pair.places = map[int][]int{}
		pair.model = unchanged
		name := ""
		if len(later.list) > 1 {
			name = pair.after.name()
		}
		for own, change := range pair.set.Changes {
			if change.Kind == System && pair.onlyVaries(change) {
				pair.varying = append(pair.varying, own)
				continue
			}
			change.Agent = name
			place := t.add(change)
			pair.places[place] = append(pair.places[place], own)
		}
		old, current := pair.before.setup.Model, pair.after.setup.Model
		if old != current && before.UseModel == nil && after.UseModel == nil {
			pair.model = t.add(Difference{Kind: Model, Removed: old, Added: current, Agent: name})
		}
	}
	t.pairs = pairs
	if old, current := substituteText(before), substituteText(after); old != current {
		t.substitution = t.add(Difference{Kind: Model, Removed: old, Added: current})
	}
	return t
}

// add gives a change its place. An agent whose tools differ from step to step shows the same change in each.
func (t *Tapped) add(change Difference) (place int) {
	if !slices.Contains(t.Changes, change) {
		t.Changes = append(t.Changes, change)
	}
	return slices.Index(t.Changes, change)
}

func substituteText(tap *eval.TapSpec) string {
	m := tap.UseModel
	if m == nil {
		return "the agent's own model"
	}
	text := strings.TrimPrefix(m.Provider+"/"+m.Model, "/")
	if access := accessText(*m); access != "{}" {
		text += " " + access
	}
	return strings.TrimSpace(text + " " + jsonText(m.Parameters))
}

// name is how a user can tell the agent from the others: by the opening of its prompt, or else by its tools.
func (a *agent) name() string {
	return plain.Excerpt(cmp.Or(a.setup.Opening(), strings.Join(a.toolNames(), ", ")), 60)
}

func (a *agent) toolNames() []string { return toolNames(specOf(&a.setup).Tools) }

func specOf(setup *eval.Setup) *eval.ChatSpec {
	spec := &eval.ChatSpec{System: placeholder.Quote(setup.Prompt)}
	for _, tool := range setup.Tools {
		spec.Tools = append(spec.Tools, eval.Tool{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters})
	}
	return spec
}

// leastLikeness is the share of words or tools from which two agents are taken for versions of one.
const leastLikeness = 0.25

// pairAgents pairs the most alike first. The agents that spoke first are a pair unless either is more like another.
func pairAgents(before, after []*agent) (pairs []agentPair) {
	type candidate struct {
		agentPair
		likeness float64
	}
	var candidates []candidate
	for i, old := range before {
		for j, current := range after {
			words := wordsOf([]string{old.setup.Prompt, current.setup.Prompt, strings.Join(old.toolNames(), " "), strings.Join(current.toolNames(), " ")})
			likeness := overlap(words[0], words[1]) + overlap(words[2], words[3])
			if likeness >= leastLikeness || i+j == 0 {
				candidates = append(candidates, candidate{agentPair{before: old, after: current}, likeness})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if !slices.ContainsFunc(pairs, func(taken agentPair) bool { return taken.before == c.before || taken.after == c.after }) {
			pairs = append(pairs, c.agentPair)
		}
	}
	slices.SortFunc(pairs, func(a, b agentPair) int { return slices.Index(after, a.after) - slices.Index(after, b.after) })
	return pairs
}

// With is a tap that gives the model the earlier setups with some changes, whichever side's the agent now sends.
func (t *Tapped) With(places []int) *eval.TapSpec {
	tap := t.after
	if t.substitution != unchanged && !slices.Contains(places, t.substitution) {
		tap.UseModel = t.before.UseModel
	}
	for _, pair := range t.pairs {
		own := slices.Clone(pair.varying)
		for _, place := range places {
			own = append(own, pair.places[place]...)
		}
		slices.Sort(own)
		spec := pair.set.With(own)
		mixed := eval.Setup{}
		mixed.Prompt, _ = placeholder.Expand(spec.System, func(string) (string, bool) { return "", false }) // it was quoted, so it has no variable
		for _, tool := range spec.Tools {
			mixed.Tools = append(mixed.Tools, eval.ToolDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters})
		}
		if pair.model != unchanged {
			mixed.Model = pair.before.setup.Model
			if slices.Contains(places, pair.model) {
				mixed.Model = pair.after.setup.Model
			}
		}
		tap.Edits = append(tap.Edits, eval.SetupEdit{From: pair.after.setup, To: mixed}, eval.SetupEdit{From: pair.before.setup, To: mixed})
	}
	return &tap
}
