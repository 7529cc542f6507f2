package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/spans"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
	"audition/internal/plain"
)

// Source is a log that can be read from its start, more than once if it holds traces.
type Source struct {
	Path string
	Open func() (io.ReadCloser, error)
}

// Reader groups the records of logs by conversation. It reports problems through its loader.
type Reader struct {
	*read.Loader
	// Choice is nil to keep every conversation, also one that is there twice.
	Choice *Choice

	// Skipped counts the damaged records that were passed over, and Repeats those that were there twice.
	Skipped, Repeats int

	// Tools has the names of all that the chat records call or offer, also in conversations that were not chosen.
	Tools map[string]bool

	groups groups
	// sessions has the conversation of each agent's trace, which any one of its records may name, or 0 if none does.
	// Both are hashes of ids, as a large log has millions.
	sessions map[uint64]uint64
	// previous has the response that each one of Responses goes on from, and chains the first response of each trace.
	previous, chains map[uint64]uint64
	// showsTools marks the files in which something calls or lists a tool.
	showsTools map[string]bool
	// warnedOfOrder and warnedOfID keep each warning to once.
	warnedOfOrder, warnedOfID bool
}

// Read returns the conversations in the order of their first records, or in a sample's order. Some may have no turn.
func (r *Reader) Read(ctx context.Context, sources []Source) []Conversation {
	r.groups = groups{choice: r.Choice, byKey: map[string]*group{}}
	r.sessions = map[uint64]uint64{}
	r.showsTools = map[string]bool{}
	r.previous, r.chains = map[uint64]uint64{}, map[uint64]uint64{}
	r.Tools = map[string]bool{}
	var linked []entry
	withLinks := map[int]bool{}
	for i, source := range sources {
		r.scan(ctx, source, i, true, func(e entry) {
			for _, name := range e.toolNames() {
				r.showsTools[source.Path] = true
				if !r.Tools[name] {
					r.Tools[strings.Clone(name)] = true // A part of the record would hold on to all of it.
				}
			}
			switch {
			case !e.isLinked():
				r.keep(e)
			case r.Choice.narrows():
				withLinks[i] = true
			default:
				linked = append(linked, e)
				r.groups.size += e.size()
			}
			r.noteSession(&e)
			r.noteResponses(&e)
		})
	}
	// Only now is it known which conversation a trace or a response belongs to.
	for i, source := range sources {
		if withLinks[i] && r.Failures == 0 {
			r.scan(ctx, source, i, false, func(e entry) {
				if e.isLinked() {
					r.keep(e)
				}
			})
		}
	}
	for _, e := range linked {
		r.groups.size -= e.size()
		r.keep(e)
	}
	var all []Conversation
	for _, g := range r.groups.ranked() {
		all = append(all, r.conversationsOf(g.entries)...)
	}
	if r.Choice == nil || r.Choice.Sample == 0 {
		InFileOrder(all)
	}
	return all
}

// InFileOrder sorts conversations by their first records.
func InFileOrder(all []Conversation) {
	slices.SortStableFunc(all, func(a, b Conversation) int { return a.order - b.order })
}

// maxHeld bounds the bytes of log that an import holds, as no file of scripts could take more.
const maxHeld = 256 << 20

// scan visits a file's entries. Only the first scan reports damage.
func (r *Reader) scan(ctx context.Context, source Source, place int, first bool, visit func(entry)) {
	whole := eval.Position{File: source.Path}
	if doc.IsTable(source.Path) {
		r.Fail(whole, "is a table, which audition run takes as it is; import reads logs in JSON or JSON Lines")
		return
	}
	file, err := source.Open()
	if err != nil {
		r.Fail(whole, "%v", err)
		return
	}
	defer file.Close()
	order, sound, failures := place<<40, 0, r.Failures
	skipped, skips := read.Problem{}, 0
	for found := range recordsOf(source.Path, file) {
		at := eval.Position{File: source.Path, Line: found.line}
		var entries []entry
		if found.damage == nil {
			entries, found.damage = r.entriesIn(found.json, at)
		}
		switch {
		case ctx.Err() != nil:
			r.Fail(at, "%v", ctx.Err())
			return
		case r.Choice != nil && r.groups.size > maxHeld:
			r.Fail(at, "there are too many conversations for one file of scripts; choose fewer with --sample or --id")
			return
		case found.damage == nil:
			sound++
			for _, e := range entries {
				e.at, e.order, order = at, order, order+1
				visit(e)
			}
		case !first:
		case errors.Is(found.damage, errForeign):
			r.Fail(at, "%v", found.damage)
			return
		case found.fatal:
			r.Fail(at, "%v", found.damage)
		case r.Options.SkipBad:
			skips++
			if skips == 1 {
				skipped = read.Problem{Position: at, Message: found.damage.Error()}
			}
		default:
			r.Fail(at, "%v; mend or remove it, or give --skip-bad", found.damage)
			if r.Failures-failures >= maxReported {
				return
			}
		}
	}
	switch {
	case r.Failures > failures:
	case sound == 0 && skips > 0:
		r.Fail(skipped.Position, "%s; nothing else in the file can be read either", skipped.Message)
	case sound == 0 && !first:
		r.Fail(whole, "choosing among traces or linked responses takes two readings, which a pipe does not allow; save it as a file")
	case sound == 0:
		r.Fail(whole, "is empty")
	case skips > 0:
		r.Skipped += skips
		r.Warn(skipped.Position, "skipped %s in this file; the first: %s", plain.Count(skips, "damaged line"), skipped.Message)
	}
}

// entriesIn reads a record, taking its conversation from the key that --column names, if it has that.
func (r *Reader) entriesIn(record string, at eval.Position) ([]entry, error) {
	value := gjson.Parse(record)
	if name := foreignFormat(value); name != "" {
		return nil, foreignError(name)
	}
	entries, err := entriesOf(value)
	if errors.Is(err, errNotALog) {
		if o := message.FieldsOf(value); len(o) > 0 {
			return nil, fmt.Errorf("%w; this has the keys %s", err, read.Listed(slices.Sorted(maps.Keys(o))))
		}
	}
	for i := range entries {
		e := &entries[i]
		for _, choice := range r.Options.Columns {
			name, key, _ := strings.Cut(choice, "=")
			if id := gjson.Get(e.raw, key).String(); read.SameColumn(name, "conversation_id") && e.trace == "" && id != "" {
				e.id = id
				e.ownID = false
				if !slices.Contains(r.ColumnsUsed, choice) {
					r.ColumnsUsed = append(r.ColumnsUsed, choice)
				}
			}
		}
		if e.badTime != nil && e.id != "" && !e.ownID {
			return nil, e.badTime
		}
		if e.single && e.id == "" && !r.warnedOfID {
			r.warnedOfID = true
			r.Warn(at, "this message has no conversation_id, so all such in its file are one conversation; if another key names it, add --column conversation_id=KEY")
		}
	}
	return entries, err
}

// maxReported is the damaged lines after which a file is given up.
const maxReported = 10

// noteSession passes over a trace that shows no sign of an agent, such as that of a health check.
func (r *Reader) noteSession(e *entry) {
	if e.trace == "" || e.id == "" && !slices.ContainsFunc(e.spans, func(s spans.Span) bool { return s.IsAgentWork() }) {
		return
	}
	trace := hashOf(e.trace)
	session := r.sessions[trace]
	if session == 0 && e.id != "" {
		session = hashOf(e.id)
	}
	r.sessions[trace] = session
}

// noteResponses keeps what previous_response_id says, which is all that joins the requests of some conversations.
func (r *Reader) noteResponses(e *entry) {
	note := func(own, previous string) {
		if own != "" && previous != "" {
			r.previous[hashOf(own)] = hashOf(previous)
		}
	}
	note(e.responseID, e.previousID)
	for i := range e.spans {
		own, previous := e.spans[i].ResponseIDs()
		note(own, previous)
		if own != "" && r.chains[hashOf(e.trace)] == 0 {
			r.chains[hashOf(e.trace)] = hashOf(own)
		}
	}
}

// firstResponse follows a response back to the one that began its conversation, and counts the steps.
func (r *Reader) firstResponse(response uint64) (first uint64, steps int) {
	const longest = 10_000 // also ends a loop
	for ; r.previous[response] != 0 && steps < longest; steps++ {
		response = r.previous[response]
	}
	return response, steps
}

// DroppedSome reports whether the logs had more conversations than were held for the sample.
func (r *Reader) DroppedSome() bool { return r.groups.cutoff != "" }

func (r *Reader) keep(e entry) {
	var key string
	switch {
	case e.trace != "":
		session, isAgents := r.sessions[hashOf(e.trace)]
		chain, _ := r.firstResponse(r.chains[hashOf(e.trace)])
		// The conversation of a chain is named after its first trace, which is not known yet.
		if !isAgents || (session != 0 || chain == 0) && !r.Choice.wantsSession(cmp.Or(session, hashOf(e.trace))) {
			return
		}
		session = cmp.Or(session, chain, hashOf(e.trace))
		key = "trace " + strconv.FormatUint(session, 16)
	case !r.Choice.wants(&e):
		return
	case e.isLinked():
		first, steps := r.firstResponse(hashOf(e.responseID))
		key, e.number = "responses "+strconv.FormatUint(first, 16), gjson.Result{Type: gjson.Number, Num: float64(steps)}
	case e.id != "":
		key = "chat " + e.id
	case e.single:
		key = "file " + e.at.File
	case r.Choice == nil:
		key = "record " + strconv.Itoa(e.order)
	default:
		key = "text " + digestOf(e.raw)
	}
	if r.groups.add(key, e) {
		r.Repeats++
	}
}

// Report warns once of each kind of thing that was left out, where it was first met.
func (r *Reader) Report(conversations []Conversation) {
	var firsts []Omission
	counts := map[message.Omission]int{}
	for i := range conversations {
		for _, omission := range conversations[i].LeftOut {
			counts[omission.kind]++
			if counts[omission.kind] == 1 {
				firsts = append(firsts, omission)
			}
		}
	}
	for _, first := range firsts {
		rest := first.kind.Detail
		if counts[first.kind] > 1 {
			rest += ", the first in this conversation"
		}
		r.Warn(first.Position, "left out %s%s", plain.Count(counts[first.kind], first.kind.Noun), rest)
	}
}
