package mapping

import (
	"maps"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/jsonpath"
	"audition/engine/internal/target/compose"
)

// reading finds the parts of a reply in a response, or in the events of a stream.
type reading struct {
	*Mapping
	events   []event
	streamed bool
	reply    eval.Reply
}

// found is a value, and the place of the event that had it.
type found struct {
	value gjson.Result
	event int
}

// find gives what the first of a part's sources that has anything finds in all the events, and else the part's default.
func (d *reading) find(part string) (values []found) {
	met := false
	for _, s := range d.parts[part] {
		var own []found
		filled := false
		for i := range d.events {
			value := s.find(&d.events[i])
			// A filter that picks nothing gives an empty list, whether it is misspelt or there is nothing to pick.
			met = met || value.Exists() && (!s.path.Plural() || !isEmpty(value))
			if value.Type != gjson.Null {
				filled = filled || !isEmpty(value)
				own = append(own, found{value, i})
			}
		}
		if filled {
			return own
		}
		if values == nil {
			values = own
		}
	}
	if !met && d.parts[part] != nil {
		d.noteAbsent(part)
	}
	if value := firstOf(d.defaults, part); value.Exists() && values == nil {
		return []found{{value, 0}}
	}
	return values
}

func isEmpty(value gjson.Result) bool {
	return jsonpath.TextOf(value) == "" || value.Type == gjson.JSON && !value.Get("@values.0").Exists()
}

func (d *reading) finish() (eval.Reply, error) {
	calls, err := d.calls()
	if err == nil {
		err = d.readParts()
	}
	if err != nil {
		return eval.Reply{ToolCalls: finished(calls)}, err
	}
	r := &d.reply
	if err := d.checkEnding(); err != nil {
		return d.callsSoFar(), err
	}
	if failure := d.failedByItsMarks(); failure != nil {
		return d.callsSoFar(), failure
	}
	pieces, hasText := d.pieces()
	if text := firstOf(d.defaults, partReply); !hasText || len(pieces) == 0 {
		if failure := d.failedWithoutText(); failure != nil {
			return d.callsSoFar(), failure
		}
		if !hasText && text.Exists() {
			pieces, hasText = []piece{{text: jsonpath.TextOf(text), event: len(d.events)}}, true
		}
	}
	if !hasText && d.parts[partReply] != nil && len(calls) == 0 {
		failure := Failure("correct the response's path for "+partReply, "the response has no %s", d.paths(partReply))
		failure.Detail = d.whatIsThere(partReply)
		return eval.Reply{}, failure
	}
	if !hasText && d.missesText() {
		d.noteAbsent(partReply)
	}
	pieces, err = joinAs(d.streamText, pieces)
	if err != nil {
		return d.callsSoFar(), err
	}
	d.compose(pieces, calls)
	if !d.isBots && !d.streamed {
		r.Usage, err = usageOf(d.events[0].data.Get("usage"))
		if err != nil {
			return *r, err
		}
	}
	err = SplitThinking(r)
	return *r, err
}

func (d *reading) readParts() (err error) {
	r := &d.reply
	for _, f := range d.find(partMetadata) {
		for _, value := range objectsIn(f.value) {
			fields, err := metadataOf(value)
			if err != nil {
				return err
			}
			if r.Metadata == nil {
				r.Metadata = fields
			} else {
				maps.Copy(r.Metadata, fields)
			}
		}
	}
	if d.parts[partGuardrail] != nil {
		r.Guardrail = new(false)
	}
	for _, f := range d.find(partGuardrail) {
		r.Guardrail = new(raised(f.value) || r.Guardrail != nil && *r.Guardrail)
	}
	previous := ""
	for _, f := range d.find(partContexts) {
		if f.value.Raw == previous { // many streams repeat their sources in every event
			continue
		}
		previous = f.value.Raw
		if r.Contexts == nil {
			r.Contexts = []eval.Context{}
		}
		r.Contexts, err = appendContexts(r.Contexts, f.value)
		if err != nil {
			return err
		}
	}
	return nil
}

// compose gives the reply its text and calls, with steps where a stream shows which came first.
func (d *reading) compose(pieces []piece, calls []*call) {
	if len(calls) == 0 {
		d.reply.Text = textOfPieces(pieces)
		return
	}
	draft := compose.New(nil)
	for i, c := range calls {
		before := 0
		for d.streamed && before < len(pieces) && pieces[before].event <= c.event {
			before++
		}
		draft.NewText("").Add(textOfPieces(pieces[:before]))
		pieces = pieces[before:]
		if i > 0 && calls[i-1].wasAnsweredBefore(c) {
			draft.NewRound()
		}
		draft.AddCall(c.finished())
	}
	draft.NewText("").Add(textOfPieces(pieces))
	composed := draft.Reply()
	d.reply.Text, d.reply.ToolCalls = composed.Text, composed.ToolCalls
	if d.streamed {
		d.reply.Steps = composed.Steps
	}
	for what, why := range composed.Unseen {
		d.reply.MarkUnseen(what, why)
	}
}

// callsSoFar is what a turn that failed has shown of its calls, as those may already break a check.
func (d *reading) callsSoFar() eval.Reply {
	calls, _ := d.calls() // the turn's failure is the news
	return eval.Reply{ToolCalls: finished(calls)}
}
