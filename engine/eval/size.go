package eval

// The memory that these take beside their texts, roughly.
const (
	turnOverhead   = 1 << 10
	scoreOverhead  = 1 << 8
	foldedOverhead = 8 << 10
)

// Size estimates the bytes that the conversation holds, so that work in flight can be bounded by them.
func (c *Conversation) Size() int {
	size := turnOverhead
	for i := range c.Turns {
		turn := &c.Turns[i]
		said := turn.saidSize()
		size += turnOverhead + said + sizeOfScores(turn.Scores, said)
		for x := range turn.Exchanges {
			size += turn.Exchanges[x].Request().held(said) + turn.Exchanges[x].Response().held(said)
		}
	}
	return size + sizeOfScores(c.Scores, size)
}

func (t *Turn) saidSize() int {
	size := len(t.UserMessage) + len(t.Text) + len(t.Reasoning)
	size += sizeOfJSON(map[string]any(t.Metadata)) + sizeOfJSON(map[string]any(t.State))
	for i := range t.ToolCalls {
		size += len(t.ToolCalls[i].Arguments) + len(t.ToolCalls[i].Result) + len(t.ToolCalls[i].Error)
	}
	for i := range t.Steps {
		size += len(t.Steps[i].Text) + len(t.Steps[i].Native)
	}
	for i := range t.Contexts {
		size += len(t.Contexts[i].Text)
	}
	return size
}

func sizeOfScores(scores []Score, said int) (size int) {
	for i := range scores {
		size += scoreOverhead + len(scores[i].Reason)
		if trace := scores[i].Trace; trace != nil {
			size += trace.Question().held(said)
		}
	}
	return size
}

// held takes a folded text to add only what was newly said, as it shares the rest with earlier ones.
func (t TraceText) held(said int) int {
	if *t.folded != nil {
		return min(t.Len(), said+foldedOverhead)
	}
	return t.Len()
}

func sizeOfJSON(value any) int {
	size := 16
	switch value := value.(type) {
	case string:
		size += len(value)
	case []any:
		for _, item := range value {
			size += sizeOfJSON(item)
		}
	case map[string]any:
		for key, item := range value {
			size += len(key) + sizeOfJSON(item)
		}
	}
	return size
}
