package spans

import (
	"cmp"
	"iter"
	"slices"
)

// node is a span in its trace.
type node struct {
	*Span
	kind   kind
	parent *node
	// content is read when it is first needed, as most wrappers' never is.
	content *content
}

// treeOf gives the spans of one trace, each once and in order of their start.
func treeOf(all []Span) (nodes []*node) {
	byID := make(map[string]*node, len(all))
	var root *node
	for i := range all {
		s := &all[i]
		known := byID[s.ID]
		if s.isWholeTrace() {
			known = root
		}
		// An exporter may send a batch again, and Langfuse lists an observation both with and without its content.
		if known != nil {
			if s.written("input")+s.written("output") != "" && known.written("input")+known.written("output") == "" {
				known.Span, known.kind = s, s.kind()
			}
			continue
		}
		n := &node{Span: s, kind: s.kind()}
		nodes = append(nodes, n)
		if s.isWholeTrace() {
			root = n
		} else if s.ID != "" {
			byID[s.ID] = n
		}
	}
	for _, n := range nodes {
		if n != root {
			n.parent = cmp.Or(byID[n.Parent], root)
		}
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Or(a.Start.Compare(b.Start), b.End.Compare(a.End)) })
	return nodes
}

// ancestors yields the spans that hold n, the nearest first.
func (n *node) ancestors() iter.Seq[*node] {
	const deepest = 200 // also ends a loop of parents
	return func(yield func(*node) bool) {
		above := n.parent
		for depth := 0; above != nil && above != n && depth < deepest && yield(above); depth++ {
			above = above.parent
		}
	}
}

// above is the nearest span of one of those kinds that holds n, or nil.
func (n *node) above(kinds ...kind) *node {
	for above := range n.ancestors() {
		if slices.Contains(kinds, above.kind) {
			return above
		}
	}
	return nil
}

// wrappers lists the agents and chains that hold n, the outermost first.
func (n *node) wrappers() (wrappers []*node) {
	for above := range n.ancestors() {
		if above.isWrapper() {
			wrappers = append(wrappers, above)
		}
	}
	slices.Reverse(wrappers)
	return wrappers
}

func (n *node) isWrapper() bool { return n.kind == wrapperSpan || n.kind == agentSpan }

// isAside reports whether the span works within a tool or a guardrail, and so speaks neither with the user nor to them.
func (n *node) isAside() bool { return n.above(toolSpan, asideSpan) != nil }

// modelCalls gives one span for each call of a model, though a framework and its client may both record it.
// Of spans within each other it takes the innermost that has the answer.
func modelCalls(nodes []*node) (models []*node) {
	holdsAnswer, holdsModel := map[*node]bool{}, map[*node]bool{}
	for _, n := range nodes {
		if n.kind != modelSpan {
			continue
		}
		for outer := range n.outerModels() {
			holdsModel[outer] = true
			holdsAnswer[outer] = holdsAnswer[outer] || n.read().answered()
		}
	}
	for _, n := range nodes {
		if n.kind == modelSpan && !holdsAnswer[n] && (n.read().answered() || !holdsModel[n] && !n.withinAnswer()) {
			n.borrowInput()
			models = append(models, n)
		}
	}
	return withoutTwins(models, nodes)
}

// outerModels yields the other records of the same call that hold n.
func (n *node) outerModels() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for above := range n.ancestors() {
			if above.kind == toolSpan || above.kind == agentSpan || above.kind == modelSpan && !yield(above) {
				return
			}
		}
	}
}

func (n *node) withinAnswer() bool {
	for outer := range n.outerModels() {
		if outer.read().answered() {
			return true
		}
	}
	return false
}

// borrowInput takes what a model was given from an outer record of the call, if its own span lacks that.
func (n *node) borrowInput() {
	own := n.read()
	for outer := range n.outerModels() {
		if len(own.input) == 0 {
			own.setInput(outer.read().input)
		}
		own.tools = append(own.tools, outer.read().tools...)
	}
}

// withoutTwins drops the second record of a call that two tracers logged side by side.
func withoutTwins(models, nodes []*node) []*node {
	earlier := map[string]*node{}
	return slices.DeleteFunc(models, func(n *node) bool {
		if !n.read().answered() {
			return false
		}
		answer := n.read().fingerprint()
		first := earlier[answer]
		if first != nil && isTwin(first, n, nodes) {
			return true
		}
		earlier[answer] = n
		return false
	})
}

// isTwin tells a call that was logged twice from one that was made again, which would have been given more.
func isTwin(first, second *node, nodes []*node) bool {
	a, b := first.read(), second.read()
	if a.responseID != "" && a.responseID == b.responseID && second.Start.Before(first.End) {
		return true
	}
	if len(a.input) > 0 && len(b.input) > 0 {
		sameRun := first.above(agentSpan) == second.above(agentSpan) || second.Start.Before(first.End)
		return sameRun && a.asked() == b.asked() && a.progress() == b.progress()
	}
	return !slices.ContainsFunc(nodes, func(n *node) bool {
		return n.kind == toolSpan && !n.Start.Before(first.Start) && !n.Start.After(second.Start)
	})
}
