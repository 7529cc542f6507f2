package suite

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/target"
	"audition/engine/suite/internal/edit"
	"audition/engine/suite/internal/logs"
	"audition/engine/suite/internal/read"
	"audition/engine/suite/internal/redact"
	"audition/internal/plain"
	"audition/internal/suggest"
)

// ImportOptions say which conversations of a log become scripts, and how.
type ImportOptions struct {
	// File is the name that the result will have, ending in .yaml or .json.
	File string
	// Keep names what a script gets beside the user's turns: replies, calls, results, system. Nil means all.
	Keep []string
	// IDs and Sample choose conversations. The same Seed draws the same sample.
	IDs    []string
	Sample int
	Seed   int64
	// Models, if any, make the file a suite that replays the scripts against them, with the logged tools.
	Models []string
	// Redact replaces e-mail addresses, phone numbers and card numbers. It does not find names.
	Redact  bool
	SkipBad bool
	// Columns is as in Options. A log takes only conversation_id=KEY.
	Columns []string
}

// Imported is a file of scripts that is yet to be written.
type Imported struct {
	Content []byte `json:"-"`
	// Logs are the paths that were read.
	Logs []string `json:"-"`

	Scripts   int `json:"scripts"`
	Turns     int `json:"turns"`
	ToolCalls int `json:"tool_calls"`
	// Duplicates counts the conversations that were dropped as they gave a script twice, and Skipped the damaged lines.
	Duplicates int `json:"duplicates"`
	Skipped    int `json:"skipped"`
	// Redacted counts the values that got a stand-in.
	Redacted int `json:"redacted"`
	// Tools are those that a model needs, and MaxSteps is the max_steps that it needs, if that is above the default.
	Tools    []string `json:"tools"`
	MaxSteps int      `json:"max_steps,omitempty"`
}

// Import turns logs into scripts, and returns them with warnings. It holds only the conversations that were chosen.
func Import(ctx context.Context, paths []string, o ImportOptions) (Imported, []Problem, error) {
	l := newLoader(ctx, Options{SkipBad: o.SkipBad, Columns: o.Columns})
	keep, result := l.checkImport(&o), Imported{Tools: []string{}}
	var sources []logs.Source
	for _, pattern := range paths {
		for _, path := range l.ExpandPath(".", pattern, eval.Position{}) {
			if !slices.Contains(result.Logs, path) {
				result.Logs, sources = append(result.Logs, path), append(sources, logFile(path))
			}
		}
	}
	if err := l.err(); err != nil {
		return result, nil, err
	}
	choice := &logs.Choice{IDs: o.IDs, Sample: o.Sample, Seed: o.Seed, NameOf: func(s *eval.Script) string { return generatedID(s, nil) }}
	reader := logs.Reader{Loader: l.Loader, Choice: choice}
	conversations := reader.Read(ctx, sources)
	for i := range conversations {
		conversations[i].DropUnreadable()
	}
	for _, choice := range o.Columns {
		if l.Failures == 0 && !slices.Contains(l.ColumnsUsed, choice) {
			l.Fail(eval.Position{}, "--column %s fits no chat record; write conversation_id=KEY, with a key that the records have", choice)
		}
	}
	if l.Failures == 0 && len(o.IDs) > 0 {
		conversations = l.withIDs(conversations, o.IDs)
	}
	result.Duplicates, result.Skipped = reader.Repeats, reader.Skipped
	conversations = result.takeDistinct(conversations, &o, keep)
	reader.Report(conversations)
	conversations = slices.DeleteFunc(conversations, func(c logs.Conversation) bool { return len(c.Interactions) == 0 })
	if len(conversations) == 0 && l.Failures == 0 {
		l.Fail(eval.Position{}, "what was chosen from the logs "+logs.NoConversation)
	}
	if len(conversations) < o.Sample && reader.DroppedSome() {
		l.Warn(eval.Position{}, "the sample is short, as most of what was drawn were duplicates or had no reply; a larger --sample finds more")
	}
	if l.Failures == 0 {
		l.compose(&result, conversations, &o, keep)
	}
	return result, exported(l.Warnings), l.err()
}

// FromRecorded makes a script that any target can play of a recorded one that was scored as c. The results of its
// calls become tool_results, and the replies and calls of turns that did not fail become references.
func FromRecorded(recorded eval.Script, c eval.Conversation) eval.Script {
	script := logs.Replay(recorded, logs.Keep{Replies: true, Calls: hasSoundCalls(c), Results: true, System: true})
	for i := range min(len(c.Turns), len(script.Interactions)) {
		if turn, scripted := &script.Interactions[i], &recorded.Interactions[i]; c.Turns[i].Status == eval.Failed {
			turn.ReferenceReply, turn.ReferenceToolCalls = scripted.ReferenceReply, scripted.ReferenceToolCalls
		}
	}
	return script
}

func (l *loader) checkImport(o *ImportOptions) logs.Keep {
	nowhere, name := eval.Position{}, strings.ToLower(o.File)
	if !strings.HasSuffix(name, ".yaml") && !strings.HasSuffix(name, ".yml") && !strings.HasSuffix(name, ".json") {
		l.Fail(nowhere, "%s: the name of a script file must end in .yaml or .json", o.File)
	}
	for _, model := range o.Models {
		if _, err := llm.Parse(model); err != nil {
			l.Fail(nowhere, "--model: %v", err)
		}
	}
	choices := []string{"replies", "calls", "results", "system", "none"}
	for _, word := range o.Keep {
		if !slices.Contains(choices, word) {
			l.Fail(nowhere, "--keep cannot be %q; %s", word, suggest.Advice(word, choices))
		}
	}
	has := func(word string) bool { return o.Keep == nil || slices.Contains(o.Keep, word) }
	return logs.Keep{Replies: has("replies"), Calls: has("calls"), Results: has("results"), System: has("system")}
}

func logFile(path string) logs.Source {
	return logs.Source{Path: path, Open: func() (io.ReadCloser, error) {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, errors.New("there is no such file; check the path")
		} else if err != nil {
			return nil, fmt.Errorf("cannot be read: %w", errors.Unwrap(err))
		}
		return file, nil
	}}
}

// withIDs keeps the conversations that a run would show under these ids.
func (l *loader) withIDs(all []logs.Conversation, ids []string) []logs.Conversation {
	all = slices.DeleteFunc(all, func(c logs.Conversation) bool { return len(c.Interactions) == 0 })
	logs.InFileOrder(all)
	named := make([]eval.Script, len(all))
	for i := range all {
		named[i] = all[i].Script
	}
	l.nameScripts(named)
	var chosen []logs.Conversation
	for i := range all {
		if slices.Contains(ids, named[i].ID) {
			chosen = append(chosen, all[i])
		}
	}
	for _, id := range ids {
		if !slices.ContainsFunc(named, func(s eval.Script) bool { return s.ID == id }) {
			l.Fail(eval.Position{}, "no conversation with an answered turn has the id %q; audition run shows the ids of a log", id)
		}
	}
	return chosen
}

// takeDistinct redacts the conversations and drops those that would give the same script, until the sample is full.
func (result *Imported) takeDistinct(all []logs.Conversation, o *ImportOptions, keep logs.Keep) (taken []logs.Conversation) {
	seen := map[[sha256.Size]byte]bool{}
	for _, c := range all {
		if o.Sample > 0 && len(seen) == o.Sample {
			break
		}
		if len(c.Interactions) > 0 {
			replaced := 0
			if o.Redact {
				c.Tools = slices.Clone(c.Tools)
				replaced = redact.Script(&c.Script, c.Tools...)
			}
			script := logs.Replay(c.Script, keep)
			script.ID = ""
			written, _ := json.Marshal(script) // It was read from JSON.
			digest := sha256.Sum256(written)
			if seen[digest] {
				result.Duplicates++
				continue
			}
			seen[digest], result.Redacted = true, result.Redacted+replaced
		}
		taken = append(taken, c)
	}
	logs.InFileOrder(taken)
	return taken
}

func (l *loader) compose(result *Imported, conversations []logs.Conversation, o *ImportOptions, keep logs.Keep) {
	scripts, unseen, unanswered := make([]eval.Script, len(conversations)), 0, 0
	for i, c := range conversations {
		scripts[i] = logs.Replay(c.Script, keep)
		for _, turn := range c.Interactions {
			result.Turns, result.ToolCalls = result.Turns+1, result.ToolCalls+len(turn.Recorded.ToolCalls)
			if turn.Recorded.CallsAsReference() == nil {
				unseen++
			}
			for _, call := range turn.Recorded.ToolCalls {
				if !call.Answered() {
					unanswered++
				}
			}
		}
		if steps := logs.ModelCalls(&c.Script); steps > target.DefaultMaxSteps {
			result.MaxSteps = max(result.MaxSteps, steps)
		}
	}
	l.nameScripts(scripts)
	tools, inferred := logs.ToolsOf(conversations)
	for _, tool := range tools {
		result.Tools = append(result.Tools, tool.Name)
	}
	if keep.Calls && unseen > 0 && len(tools) > 0 {
		l.Warn(eval.Position{}, "the log does not show the calls of %s, where no reference_tool_calls were written", plain.Count(unseen, "turn"))
	}
	if keep.Results && unanswered > 0 {
		l.Warn(eval.Position{}, "the log has no result for %s, so a replay cannot go on from there; add to tool_results what is missing", plain.Count(unanswered, "call"))
	}
	var targets []edit.ModelTarget
	if len(o.Models) > 0 {
		system := takeSharedPrompt(scripts)
		for _, model := range o.Models {
			targets = append(targets, edit.ModelTarget{Model: model, MaxSteps: result.MaxSteps, System: system, Tools: tools})
		}
		if len(inferred) > 0 {
			l.Warn(eval.Position{}, "the log does not define %s, whose parameters were inferred from the calls; add their descriptions in %s",
				plain.Count(len(inferred), "tool"), read.ShownPath(o.File))
		}
	}
	var err error
	if result.Content, err = edit.Compose(o.File, targets, scripts); err != nil {
		l.Fail(eval.Position{}, "%v (--sample and --id choose fewer conversations)", err)
	}
	result.Scripts = len(scripts)
}

// takeSharedPrompt moves out of the scripts a system prompt that they all have, so that a target can try another.
func takeSharedPrompt(scripts []eval.Script) string {
	if len(scripts[0].Messages) == 0 {
		return ""
	}
	first := scripts[0].Messages[0]
	differs := func(s eval.Script) bool { return len(s.Messages) == 0 || s.Messages[0] != first }
	// A target's prompt is a template, where a script's is plain text.
	if first.Role != eval.RoleSystem || strings.Contains(first.Content, "${") || strings.Contains(first.Content, "{{") || slices.ContainsFunc(scripts, differs) {
		return ""
	}
	for i := range scripts {
		scripts[i].Messages = scripts[i].Messages[1:]
	}
	return first.Content
}
