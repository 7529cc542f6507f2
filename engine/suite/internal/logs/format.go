package logs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
	"audition/engine/suite/internal/rows"
	"audition/internal/plain"
	"audition/internal/suggest"
)

// Format is logs of any shape, as recorded conversations.
var Format = &read.Format{IsLog: isLog, Join: join, Recorded: true}

// isLog asks the first record of a known shape, and leaves alone what another format takes.
func isLog(name string, data []byte) bool {
	if doc.IsTable(name) {
		return false
	}
	damaged := 0
	for found := range recordsOf(name, bytes.NewReader(data)) {
		if found.damage == nil {
			value := gjson.Parse(found.json)
			if foreignFormat(value) != "" {
				return true // to be refused by its name
			}
			if isOfAnotherFormat(message.FieldsOf(value)) {
				return false
			}
			if entries, err := entriesOf(value); !errors.Is(err, errNotALog) {
				return len(entries) > 0 || err != nil
			}
		}
		damaged++
		if damaged == maxReported {
			break
		}
	}
	return false
}

var otherFormatsKeys = []string{"interactions", "simulate", "scripts", "targets", "judges", "checks", "process", "test_batch", "candidate_type", "inputs", "rows", "items"}

// isOfAnotherFormat holds for a script or a row that also has messages, or columns that Langfuse has too.
func isOfAnotherFormat(o message.Fields) bool {
	var keys doc.Node
	for key := range o {
		if slices.Contains(otherFormatsKeys, key) || suggest.Typo(key, otherFormatsKeys[:1]) != "" {
			return true
		}
		keys.Kids = append(keys.Kids, doc.Node{Key: key})
	}
	// Without an input of its own, a record's output is the answer to its messages.
	if isLangfuse(o) || isBatchAnswer(o) || hasMessages(o) && (o.Has("preferred_output") || o.Has(responseKeys...) && !rows.HasColumn(&keys, "input")) {
		return rows.HasColumn(&keys, "expected") || rows.HasColumn(&keys, "label")
	}
	return rows.HasColumn(&keys, "input") || rows.HasColumn(&keys, "output")
}

// join reads logs together, as a conversation may go on in another file.
func join(ctx context.Context, files []*read.File) []eval.Script {
	sources := make([]Source, len(files))
	for i, f := range files {
		sources[i] = Source{f.Path, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(f.Log)), nil }}
	}
	r := Reader{Loader: files[0].Loader}
	failures := r.Failures
	conversations := r.Read(ctx, sources)
	r.Report(conversations)
	if r.Repeats > 0 {
		r.Warn(eval.Position{}, "left out %s that the logs hold twice", plain.Count(r.Repeats, "record"))
	}
	var scripts []eval.Script
	for i := range conversations {
		if len(conversations[i].Interactions) > 0 {
			message.CountGreetingsCalls(&conversations[i].Script)
			scripts = append(scripts, conversations[i].Script)
		}
	}
	if len(scripts) == 0 && r.Failures == failures {
		r.Fail(files[0].At(nil), NoConversation)
	}
	return scripts
}

// Rows gives a row for each turn of a log, with the turns before it as its history.
func Rows(ctx context.Context, f *read.File) (found []eval.Row) {
	for _, script := range join(ctx, []*read.File{f}) {
		history := script.Messages
		for _, turn := range script.Interactions {
			if turn.Recorded.Unseen[eval.ObserveReply] != "" {
				break
			}
			found = append(found, eval.Row{Input: turn.UserMessage, Output: turn.Recorded.Text, History: slices.Clip(history)})
			history = append(history, eval.Message{Role: eval.RoleUser, Content: turn.UserMessage}, turn.Recorded.Message())
		}
	}
	return found
}

// NoConversation is the error of logs that give no turn.
const NoConversation = "holds no turn with both a user's message and a reply; have the bot log the content of its messages"
