package eval

// The memory that a turn or a score takes beside its texts, roughly.
const (
	turnOverhead  = 1 << 10
	scoreOverhead = 1 << 8
)

// Size estimates the bytes that the conversation holds, so that work in flight can be bounded by them.
// A folded text counts for little, as it mostly repeats what is counted already.
func (c *Conversation) Size() int {
	size := turnOverhead + sizeOfScores(c.Scores)
	for i := range c.Turns {
		size += c.Turns[i].size()
	}
	return size
}

func (t *Turn) size() int {
	size := turnOverhead + len(t.UserMessage) + len(t.Text) + len(t.Reasoning) + sizeOfScores(t.Scores)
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
	for i := range t.Exchanges {
		size += t.Exchanges[i].Request().held() + t.Exchanges[i].Response().held()
	}
	return size
}

func sizeOfScores(scores []Score) (size int) {
	for i := range scores {
		size += scoreOverhead + len(scores[i].Reason)
		if trace := scores[i].Trace; trace != nil {
			size += trace.Question().held()
		}
	}
	return size
}

func (t TraceText) held() int {
	if *t.folded != nil {
		return shortestFolded
	}
	return len(*t.plain)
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
