package spans

import (
	"regexp"
	"slices"
	"strings"
)

// stretch is the spans of one turn.
type stretch struct {
	// speakers were each given the user's message: models, or agents where no model's input was recorded.
	speakers []*node
	// models has the speakers that are models, and those that work aside.
	models, tools []*node
	// opening are the wrappers that begin with this turn, and closing those that end with it, the outermost first.
	opening, closing []*node
	// gap is why one of the spans is incomplete, or "".
	gap string
}

// stretchesOf divides a trace into turns, or keeps it as one.
func stretchesOf(nodes []*node, divide bool) []*stretch {
	models := modelCalls(nodes)
	stretches := []*stretch{{}}
	for _, speaker := range speakersOf(nodes, models) {
		current := stretches[len(stretches)-1]
		if divide && current.endsBefore(speaker) {
			current = &stretch{}
			stretches = append(stretches, current)
		}
		current.speakers = append(current.speakers, speaker)
	}
	at := func(n *node) *stretch {
		for _, s := range slices.Backward(stretches[1:]) {
			if slices.Contains(s.speakers, n) || s.speakers[0].Start.Before(n.Start) {
				return s
			}
		}
		return stretches[0]
	}
	for _, model := range models {
		at(model).models = append(at(model).models, model)
	}
	for _, n := range nodes {
		if n.kind == toolSpan {
			at(n).tools = append(at(n).tools, n)
		}
		if gap := n.gap(); gap != "" && n.IsAgentWork() {
			at(n).gap = gap
		}
	}
	assignWrappers(stretches, nodes)
	return stretches
}

func speakersOf(nodes, models []*node) []*node {
	speakers := slices.DeleteFunc(slices.Clone(models), (*node).isAside)
	if slices.ContainsFunc(speakers, func(n *node) bool { return n.read().asked() != "" }) {
		return speakers
	}
	var agents []*node
	for _, n := range nodes {
		if n.kind == agentSpan && n.above(agentSpan, toolSpan, asideSpan) == nil && n.question(nil) != "" {
			agents = append(agents, n)
		}
	}
	if len(agents) > 1 {
		return agents
	}
	return speakers
}

// message is what a speaker was asked.
func (n *node) message() string {
	if n.kind == modelSpan {
		return n.read().asked()
	}
	return n.question(nil)
}

// goesOn matches what frameworks tell a model in the user's role, within a turn.
var goesOn = regexp.MustCompile(`^(?i:observation|for context|tool (?:result|output|response)s?)\s*:`)

// endsBefore reports whether the next speaker was given a new message of the user's.
func (s *stretch) endsBefore(next *node) bool {
	at := slices.IndexFunc(s.speakers, func(n *node) bool { return n.message() != "" })
	if at < 0 || next.message() == "" || goesOn.MatchString(next.message()) {
		return false
	}
	first, last := s.speakers[at], s.speakers[len(s.speakers)-1]
	history := next.read().given.Turns
	if slices.ContainsFunc(s.speakers, func(n *node) bool {
		return n.message() == next.message() && len(n.read().given.Turns) >= len(history)
	}) {
		return false
	}
	run := next.run()
	if run != nil && run == last.run() {
		return false
	}
	for i := range len(history) - 1 {
		if slices.ContainsFunc(s.speakers, func(n *node) bool { return n.message() == history[i].User }) {
			return true
		}
	}
	sameAgent := run != nil && first.run() != nil && run.Name == first.run().Name && run.agentName() == first.run().agentName()
	// A wrapper that has the user's message or the reply speaks for all that it holds, such as a router and a writer.
	return !slices.ContainsFunc(next.wrappers(), func(wrapper *node) bool {
		_, sure := wrapper.questions()
		speaksForBoth := sure && !wrapper.isWholeTrace() || !sameAgent && (sure || strings.TrimSpace(wrapper.written("output")) != "")
		return speaksForBoth && slices.Contains(first.wrappers(), wrapper)
	})
}

// run is the run of an agent that a speaker belongs to: the nearest agent, or else the outermost wrapper that has the user's message.
func (n *node) run() *node {
	if n.kind == agentSpan {
		return n
	}
	if agent := n.above(agentSpan); agent != nil {
		return agent
	}
	for _, wrapper := range n.wrappers() {
		if _, sure := wrapper.questions(); sure && !wrapper.isWholeTrace() {
			return wrapper
		}
	}
	return nil
}

// assignWrappers gives each turn the wrappers whose input and output can only be its own.
func assignWrappers(stretches []*stretch, nodes []*node) {
	if len(stretches[0].speakers) == 0 {
		for _, n := range nodes {
			if n.isWrapper() && !n.isAside() && !slices.ContainsFunc(n.wrappers(), (*node).hasOwnContent) {
				stretches[0].opening = append(stretches[0].opening, n)
			}
		}
		slices.SortStableFunc(stretches[0].opening, func(a, b *node) int { return len(a.wrappers()) - len(b.wrappers()) })
		stretches[0].closing = stretches[0].opening
		return
	}
	around := func(n *node) []*node {
		if n.kind == agentSpan {
			return append(n.wrappers(), n)
		}
		return n.wrappers()
	}
	for i, s := range stretches {
		s.opening, s.closing = around(s.speakers[0]), around(s.speakers[len(s.speakers)-1])
		if i > 0 {
			before := stretches[i-1]
			shared := around(before.speakers[len(before.speakers)-1])
			isShared := func(wrapper *node) bool {
				return slices.Contains(shared, wrapper) && slices.Contains(around(s.speakers[0]), wrapper)
			}
			s.opening = slices.DeleteFunc(s.opening, isShared)
			before.opening = slices.DeleteFunc(before.opening, isShared)
			before.closing = slices.DeleteFunc(before.closing, isShared)
			// Langfuse may have copied the trace's output from any of its turns.
			s.closing = slices.DeleteFunc(s.closing, func(wrapper *node) bool { return wrapper.isWholeTrace() && !wrapper.endsWith(s) })
		}
	}
}

func (n *node) hasOwnContent() bool {
	return !n.isWholeTrace() && (n.written("input") != "" || n.read().asked() != "")
}

// endsWith reports whether the wrapper's output is an answer that a model gave in the turn.
func (n *node) endsWith(s *stretch) bool {
	answers := s.answers()
	return slices.Contains(answers, n.saw("", answers))
}

// answers are the texts that the turn's models gave.
func (s *stretch) answers() (texts []string) {
	for _, model := range s.models {
		if text := model.read().answer().Reply.Text; text != "" && !model.isAside() {
			texts = append(texts, text)
		}
	}
	return texts
}
