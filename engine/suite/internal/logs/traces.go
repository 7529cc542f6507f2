package logs

import (
	"slices"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/spans"
)

// fromTraces makes turns of a conversation's traces, in order of their start. It also gives the first trace's id.
func fromTraces(entries []entry) (whole transcript, first string) {
	type trace struct {
		id    string
		start time.Time
		spans []spans.Span
	}
	var traces []*trace
	byID := map[string]*trace{}
	for _, e := range entries {
		t := byID[e.trace]
		if t == nil {
			t = &trace{id: e.trace}
			byID[e.trace] = t
			traces = append(traces, t)
		}
		for i := range e.spans {
			if at := e.spans[i].Start; t.start.IsZero() || !at.IsZero() && at.Before(t.start) {
				t.start = at
			}
		}
		t.spans = append(t.spans, e.spans...)
	}
	slices.SortStableFunc(traces, func(a, b *trace) int { return a.start.Compare(b.start) })
	for _, t := range traces {
		for _, turn := range spans.TurnsOf(t.spans) {
			whole.addTraced(turn)
		}
	}
	return whole, traces[0].id
}

func (t *transcript) addTraced(next spans.Turn) {
	// The tokens were spent in production, not by the run that scores them.
	next.Reply.Usage, next.Reply.Offered = eval.Usage{}, nil
	t.tools = append(t.tools, next.Tools...)
	var open *message.Turn
	if last := len(t.Turns) - 1; last >= 0 && isOpen(&t.Turns[last]) {
		open = &t.Turns[last]
	}
	_, unreadable := next.Reply.Unseen[eval.ObserveReply]
	switch {
	case next.Resumed && endsUnread(t, next.User):
		t.Turns[len(t.Turns)-1] = next.Turn
	case next.User == "" && open != nil && len(next.Results) > 0:
		goOn(open, &next)
	case next.User == "" && unreadable:
		next.User = "[not recorded]"
		t.Turns = append(t.Turns, next.Turn)
	case next.User == "":
		t.LeftOut = append(t.LeftOut, silentTrace)
	case open != nil && next.Resumed && goesOnFrom(&next.Turn, open):
		*open = next.Turn
	default:
		if len(t.Turns) == 0 {
			t.Opening = next.Opening
		}
		t.Turns = append(t.Turns, next.Turn)
	}
}

// endsUnread reports whether the last turn is for this message, and its answer could not be read.
func endsUnread(t *transcript, user string) bool {
	last := len(t.Turns) - 1
	return last >= 0 && t.Turns[last].User == user && t.Turns[last].Reply.Unseen[eval.ObserveReply] != ""
}

// goOn adds to a turn the trace of a model that was given only the results of its calls.
func goOn(open *message.Turn, next *spans.Turn) {
	for _, result := range next.Results {
		result.Answer(open.Reply.ToolCalls)
	}
	for _, step := range next.Reply.Steps {
		if step.Type == eval.StepTool {
			open.Reply.AddCall(next.Reply.ToolCalls[*step.Call], step.Parallel)
		} else {
			open.Reply.AddText(step.Text)
		}
	}
	for what, why := range next.Reply.Unseen {
		open.Reply.MarkUnseen(what, why)
	}
	open.LeftOut = append(open.LeftOut, next.LeftOut...)
}
