package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

// listedPerGroup bounds the lines under one cause; the JSON has every conversation.
const listedPerGroup = 8

// WriteText lists the causes, numbered from 1, then the errors.
func (t TriageResult) WriteText(w io.Writer) error {
	out := console.New(w)
	var failed, known, errored int
	for i := range t.Groups {
		group := &t.Groups[i]
		out.Line("%d. %s", i+1, group.title())
		writeGroup(out, group)
		failed += len(group.Conversations)
		known += group.knownCount()
	}
	for i := range t.Errors {
		out.Line("ERROR %s", t.Errors[i].title())
		writeGroup(out, &t.Errors[i])
		errored += len(t.Errors[i].Conversations)
	}
	total := "No conversation failed"
	if failed > 0 {
		total = fmt.Sprintf("%s with %s", plain.Count(failed, "failed conversation"), plain.Count(len(t.Groups), "cause"))
	}
	out.Line("%s%s%s%s.", total, wording.IfAny(known, "known"), wording.IfAny(errored, "errored"), wording.IfAny(t.Pending, "pending"))
	return out.Flush()
}

func (g *Group) knownCount() (n int) {
	for i := range g.Conversations {
		n += values.OneIf(g.Conversations[i].Known)
	}
	return n
}

// title is the cause with its reach, such as "v2 · metadata:time: missing · turn 3 · 25 conversations".
func (g *Group) title() string {
	title := plain.Excerpt(g.Cause, wording.QuoteLimit)
	turn := g.Conversations[0].Turn
	if turn != eval.WholeConversation && !slices.ContainsFunc(g.Conversations, func(f Failure) bool { return f.Turn != turn }) {
		title += " · " + wording.Place(turn)
	}
	title += " · " + plain.Count(len(g.Conversations), "conversation")
	if len(g.Targets) > 1 {
		title += " (" + wording.Names(values.Map(g.Targets, func(t TargetCount) string { return fmt.Sprintf("%d on %s", t.Conversations, t.Target) })) + ")"
	}
	if g.New == len(g.Conversations) {
		title += " · new since the baseline"
	} else {
		title += wording.IfAny(g.New, "new since the baseline")
	}
	if g.Known {
		return title + " · known"
	}
	return title + wording.IfAny(g.knownCount(), "known")
}

func writeGroup(out *console.Printer, g *Group) {
	if g.Note != "" {
		out.Line("   note: %s", wording.Quote(g.Note))
	}
	if g.Summary != "" {
		out.Line("   summary: %s", wording.Quote(g.Summary))
	}
	rest := g.Conversations
	for listed := 0; len(rest) > 0 && listed < listedPerGroup; listed++ {
		first := rest[0]
		var attempts []int
		for len(rest) > 0 && rest[0].Script == first.Script && rest[0].Target == first.Target && rest[0].Turn == first.Turn && rest[0].Reason == first.Reason {
			attempts, rest = append(attempts, rest[0].Attempt), rest[1:]
		}
		name := plain.Excerpt(first.Script, wording.NameLimit)
		if len(g.Targets) > 1 {
			name = wording.ScriptTitle(first.Script, first.Target)
		}
		out.Line("   - %s, %s, attempt %s: %s", name, wording.Place(first.Turn), wording.JoinNumbers(attempts), wording.Quote(first.Reason))
		if len(first.Also) > 0 {
			out.Line("     also failed there: %s", wording.Quote(strings.Join(first.Also, ", ")))
		}
		if len(first.Consequences) > 0 {
			out.Line("     possible consequences: %s", consequencesText(first.Consequences))
		}
	}
	if len(rest) > 0 {
		out.Line("   and %d more", len(rest))
	}
	out.Blank()
}

func consequencesText(consequences []Consequence) string {
	texts := make([]string, len(consequences))
	for i, c := range consequences {
		texts[i] = fmt.Sprintf("%s (%s)", c.Check, wording.Place(c.Turn))
	}
	return wording.Quote(strings.Join(texts, ", "))
}
