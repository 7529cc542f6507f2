// Package compose builds a bot's reply from the texts and calls that a response or a stream
// adds, replaces and takes back. Every protocol builds its replies here.
package compose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/transport"
)

// maxParts leaves room for texts around every call.
const maxParts = 5 * transport.MaxCalls

// Draft is a reply that is still arriving. Its texts and calls keep the order in which they began.
type Draft struct {
	show  func(string)
	parts []part
	// texts has the latest text with each id, and shown is the one that last gave a piece.
	texts map[string]*Text
	shown *Text
	// together says that a further call was made with the one before.
	together bool
	// withdrawn are the calls that were taken back before they ran.
	withdrawn []*Call
	maybe     []eval.ToolCall
	thinking  strings.Builder
	// unknown counts the events that were not understood, by their type.
	unknown map[string]int

	calls    int
	overflow error
	usage    eval.Usage
	metadata eval.Object
}

// part is a text or a call.
type part struct {
	text *Text
	call *Call
}

// New begins a reply. Show gets each new piece of its text, and may be nil.
func New(show func(piece string)) *Draft {
	return &Draft{show: show, texts: map[string]*Text{}}
}

// insert adds a part, unless the reply is at its limit.
func (d *Draft) insert(place int, p part) {
	switch {
	case p.call != nil && d.calls >= transport.MaxCalls:
		d.overflow = transport.TooManyCalls()
	case len(d.parts) >= maxParts:
		d.overflow = &transport.Failure{Cause: transport.CauseTooLarge, Message: fmt.Sprintf("the reply has more than %d messages", maxParts)}
	default:
		d.parts = slices.Insert(d.parts, place, p)
		if p.call != nil {
			d.calls++
		}
	}
}

// remove drops the parts that fit, from a place on.
func (d *Draft) remove(from int, fits func(part) bool) {
	kept := slices.DeleteFunc(d.parts[from:], fits)
	d.parts = d.parts[:from+len(kept)]
	d.calls = len(d.Calls())
}

// Overflow is the error of a reply that has passed a limit, or nil.
func (d *Draft) Overflow() error { return d.overflow }

// Think appends to the thinking.
func (d *Draft) Think(piece string) { d.thinking.WriteString(piece) }

// Unshown lists what a stream has spelt out beside its text, where a secret could hide from the mask.
func (d *Draft) Unshown() []string {
	texts := []string{d.thinking.String()}
	for _, call := range append(d.Calls(), d.withdrawn...) {
		texts = append(texts, call.Fragments.String(), call.ArgumentsText())
	}
	return texts
}

// Mark is a moment to which a draft can go back.
type Mark struct {
	parts    int
	metadata eval.Object
}

// Mark notes the draft as it stands.
func (d *Draft) Mark() Mark { return Mark{len(d.parts), maps.Clone(d.metadata)} }

// GoBack withdraws what came after a mark. A call that has an outcome stays, since nothing can undo it.
func (d *Draft) GoBack(mark Mark) {
	d.metadata = maps.Clone(mark.metadata)
	d.remove(min(mark.parts, len(d.parts)), func(p part) bool { return p.text != nil || d.withdraws(p.call) })
	d.NewRound()
}

// Clear takes out every text and call, so that a snapshot can put back those that it has.
func (d *Draft) Clear() {
	d.parts, d.calls = nil, 0
	d.NewRound()
}

// Reply is what has arrived.
func (d *Draft) Reply() eval.Reply {
	reply := eval.Reply{MaybeCalls: d.maybe, Usage: d.usage, Metadata: d.metadata, Reasoning: strings.TrimSpace(d.thinking.String())}
	var texts []string
	afterCall := false
	addText := func(text string) {
		if strings.TrimSpace(text) != "" {
			texts = append(texts, text)
			afterCall = false
			reply.Steps = append(reply.Steps, eval.Step{Type: eval.StepText, Text: text})
		}
	}
	// answer is a reply that a framework's model gave as a call. A text after it repeats it.
	answer := ""
	for _, p := range d.parts {
		if p.text != nil && p.text.isVisible() {
			addText(p.text.String())
			answer = ""
		}
		if p.call == nil || p.call.Partial {
			continue
		}
		if text, isAnswer := message.FinalAnswer(&p.call.ToolCall); isAnswer {
			answer = text
			continue
		}
		reply.AddCall(p.call.ToolCall, p.call.parallel && afterCall)
		addInnerCalls(&reply, &p.call.ToolCall)
		afterCall = true
	}
	if !slices.Contains(texts, answer) {
		addText(answer)
	}
	reply.Text = strings.Join(texts, "\n\n")
	if reply.Message().Activity == nil {
		reply.Steps = nil
	}
	if len(d.unknown) > 0 {
		reply.MarkUnseen(eval.ObserveToolCalls, d.describeUnknown()+", which may hold calls; to see the calls anyway, give the target a tap")
	}
	return reply
}
