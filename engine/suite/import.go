package suite

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/suite/internal/logs"
	"audition/engine/suite/internal/redact"
	"audition/internal/plain"
	"audition/internal/suggest"
	"audition/internal/values"
)

// ImportOptions say which conversations of a log become scripts, and how.
type ImportOptions struct {
	// File is the name that the result will have, ending in .yaml or .json.
	File string
	// Keep names what a script gets beside the user's turns: outcome, results, system, replies, calls. Nil means the first three.
	Keep []string
	// Reads and Acts name tools that only read, and tools that act, whatever their names and hints say.
	Reads, Acts []string
	// UserModel, if set, plays each logged user, in place of the fixed turns.
	UserModel string
	// IDs and Sample choose conversations. The same Seed draws the same sample.
	IDs    []string
	Sample int
	Seed   int64
	// Models, if any, make the file a suite that replays the scripts against them, with the logged tools.
	Models []string
	// Redact replaces e-mail addresses, keys, and phone, card, account and social security numbers. It does not find names.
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
	// PinStandIns counts the scripts that expect a call with such a stand-in.
	PinStandIns int `json:"pin_stand_ins"`
	// Outcomes counts the scripts that test an outcome, and NoAction those of them that expect no acting call.
	Outcomes int `json:"outcomes"`
	NoAction int `json:"no_action"`
	// Reads are the tools that were taken to only read, and Acts the others.
	Reads []string `json:"reads"`
	Acts  []string `json:"acts"`
	// Tools are those that a model needs, and MaxSteps is the max_steps that it needs, if that is above the default.
	Tools    []string `json:"tools"`
	MaxSteps int      `json:"max_steps,omitempty"`
}

// Import turns logs into scripts, and returns them with warnings. It holds only the conversations that were chosen.
func Import(ctx context.Context, paths []string, o ImportOptions) (Imported, []Problem, error) {
	l := newLoader(ctx, Options{SkipBad: o.SkipBad, Columns: o.Columns})
	keep, result := l.checkImport(&o), Imported{Tools: []string{}, Reads: []string{}, Acts: []string{}}
	var sources []logs.Source
	for _, pattern := range paths {
		for _, path := range l.ExpandPath(".", pattern, eval.Position{}) {
			if !slices.Contains(result.Logs, path) {
				sources = append(sources, logFile(path))
				result.Logs = append(result.Logs, path)
				l.ReadDotEnv(filepath.Dir(path))
			}
		}
	}
	l.ReadDotEnv(".")
	if err := l.err(); err != nil {
		return result, nil, err
	}
	choice := &logs.Choice{IDs: o.IDs, Sample: o.Sample, Seed: o.Seed, NameOf: func(s *eval.Script) string { return generatedID(s, nil) }}
	reader := logs.Reader{Loader: l.Loader, Choice: choice}
	conversations := reader.Read(ctx, sources)
	following := 0
	for i := range conversations {
		following += conversations[i].DropUnreadable()
	}
	if following > 0 {
		l.Warn(eval.Position{}, "left out %s after a turn that the log does not hold whole", plain.Count(following, "further turn"))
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
	conversations = result.takeDistinct(conversations, o.Sample, keep)
	reader.Report(conversations)
	conversations = slices.DeleteFunc(conversations, func(c logs.Conversation) bool { return len(c.Interactions) == 0 })
	if len(conversations) == 0 && l.Failures == 0 {
		l.Fail(eval.Position{}, "what was chosen from the logs "+logs.NoConversation)
	}
	if len(conversations) < o.Sample && reader.DroppedSome() {
		l.Warn(eval.Position{}, "the sample is short, as most of what was drawn were duplicates or had no reply; a larger --sample finds more")
	}
	if l.Failures == 0 {
		w := importing{loader: l, options: &o, result: &result, conversations: conversations, keep: keep}
		w.write(slices.Collect(maps.Keys(reader.Tools)))
	}
	return result, l.Warnings, l.err()
}

// FromRecorded makes a script that any target can play of a recorded one that was scored as c. The results of its
// calls become tool_results, and the replies and calls of turns that did not fail become references.
func FromRecorded(recorded eval.Script, c eval.Conversation) eval.Script {
	if isBareRecording(&recorded) {
		recorded = copyOf(recorded)
		new(redact.Redactor).Script(&recorded)
	}
	script := logs.Replay(recorded, logs.Keep{Replies: true, Calls: hasSoundCalls(c), Results: true, System: true})
	for i := range min(len(c.Turns), len(script.Interactions)) {
		if turn, scripted := &script.Interactions[i], &recorded.Interactions[i]; c.Turns[i].Status == eval.Failed {
			turn.ReferenceReply, turn.ReferenceToolCalls = scripted.ReferenceReply, scripted.ReferenceToolCalls
		}
	}
	return script
}

// isBareRecording holds for a script as a log gives it. One with expectations of its own is already in a file that a person wrote.
func isBareRecording(script *eval.Script) bool {
	return len(script.Checks)+len(script.ConversationChecks) == 0 && !slices.ContainsFunc(script.Interactions, func(turn eval.Interaction) bool {
		return turn.Recorded == nil || turn.ReferenceReply != nil || turn.ReferenceToolCalls != nil || len(turn.Checks)+len(turn.ReferenceMetadata) > 0
	})
}

func copyOf(script eval.Script) (clone eval.Script) {
	written, _ := json.Marshal(script) // It was read from JSON.
	_ = json.Unmarshal(written, &clone)
	return clone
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
	if _, err := llm.Parse(o.UserModel); o.UserModel != "" && err != nil {
		l.Fail(nowhere, "--user-model: %v", err)
	}
	choices := []string{"outcome", "results", "system", "replies", "calls", "none"}
	for _, word := range o.Keep {
		if !slices.Contains(choices, word) {
			l.Fail(nowhere, "--keep cannot be %q; %s", word, suggest.Advice(word, choices))
		}
	}
	keep := logs.Keep{
		Replies: o.keeps("replies"), Calls: o.keeps("calls"), Results: o.keeps("results"), System: o.keeps("system"),
		RepliesInstead: o.Keep == nil, Simulated: o.UserModel != "",
	}
	if keep.Simulated && (keep.Replies || keep.Calls || !o.keeps("outcome")) {
		l.Fail(nowhere, "--user-model writes its own turns, so only an outcome can be tested; give --keep outcome,results,system, or leave --keep out")
	}
	if len(o.Reads)+len(o.Acts) > 0 && !o.keeps("outcome") {
		l.Fail(nowhere, "--reads and --acts say what counts in an outcome; add outcome to --keep")
	}
	for _, name := range o.Reads {
		if slices.Contains(o.Acts, name) {
			l.Fail(nowhere, "%s is under both --reads and --acts; keep one", name)
		}
	}
	return keep
}

func (o *ImportOptions) keeps(what string) bool {
	if o.Keep == nil {
		return what == "outcome" || what == "results" || what == "system"
	}
	return slices.Contains(o.Keep, what)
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

// takeDistinct drops the conversations that repeat another, until the sample is full.
func (result *Imported) takeDistinct(all []logs.Conversation, sample int, keep logs.Keep) (taken []logs.Conversation) {
	// What an outcome would leave out is not known yet, so two conversations are the same only if their calls are.
	keep.Calls = keep.Calls || keep.RepliesInstead || !keep.Replies
	seen := map[[sha256.Size]byte]bool{}
	for _, c := range all {
		if sample > 0 && len(seen) == sample {
			break
		}
		if len(c.Interactions) > 0 {
			digest := digestOfScript(c.Script, keep)
			if seen[digest] {
				result.Duplicates++
				continue
			}
			seen[digest] = true
		}
		taken = append(taken, c)
	}
	logs.InFileOrder(taken)
	return taken
}

// digestOfScript is quicker than making the script, as an import that is too large should be refused early.
func digestOfScript(script eval.Script, keep logs.Keep) (digest [sha256.Size]byte) {
	hash := sha256.New()
	add := func(kept bool, text string) {
		if kept {
			fmt.Fprintf(hash, "%d %s", len(text), text)
		}
	}
	for _, m := range script.Messages {
		add(keep.System || m.Role != eval.RoleSystem, m.Role+m.Content)
	}
	for _, turn := range script.Interactions {
		add(true, turn.UserMessage)
		add(keep.Replies || keep.RepliesInstead, turn.Recorded.Text)
		for _, call := range turn.Recorded.ToolCalls {
			add(keep.Calls || keep.Results, call.Name+values.CanonicalJSON(call.Arguments))
			add(keep.Results, call.Error+string(call.Result))
		}
	}
	hash.Sum(digest[:0])
	return digest
}
