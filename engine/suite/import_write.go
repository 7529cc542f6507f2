package suite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/target"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/edit"
	"audition/engine/suite/internal/logs"
	"audition/engine/suite/internal/read"
	"audition/engine/suite/internal/redact"
	"audition/internal/plain"
	"audition/internal/suggest"
)

// importing makes a file of the conversations that an import has chosen.
type importing struct {
	*loader
	options       *ImportOptions
	result        *Imported
	conversations []logs.Conversation
	keep          logs.Keep
	redactor      redact.Redactor
}

const chooseFewer = "--sample and --id choose fewer conversations, and a .json file holds more than YAML"

// write gives the result its content and its counts. Logged are the names of the tools in the whole logs.
func (w *importing) write(logged []string) {
	w.refuseIfTooLarge()
	if w.Failures > 0 {
		return
	}
	w.hide()
	tools, inferred := logs.ToolsOf(w.conversations)
	for _, tool := range tools {
		w.result.Tools = append(w.result.Tools, tool.Name)
	}
	if w.options.keeps("outcome") {
		w.findReads(logged)
	}
	file := edit.File{Scripts: w.scripts()}
	if w.result.Outcomes > 0 {
		file.Comment = outcomeComment(w.result.Reads)
	}
	if len(w.options.Models) > 0 {
		file.UserModel = w.options.UserModel
		system := takeSharedPrompt(file.Scripts)
		for _, model := range w.options.Models {
			file.Targets = append(file.Targets, edit.ModelTarget{Model: model, MaxSteps: w.result.MaxSteps, System: system, Tools: tools})
		}
		if len(inferred) > 0 {
			w.Warn(eval.Position{}, "the log does not define %s, whose parameters were inferred from the calls; add their descriptions in %s",
				plain.Count(len(inferred), "tool"), read.ShownPath(w.options.File))
		}
	}
	content, err := file.Compose(w.options.File)
	if err != nil {
		w.Fail(eval.Position{}, "%v (%s)", err, chooseFewer)
	}
	w.result.Content, w.result.Scripts = content, len(file.Scripts)
}

// refuseIfTooLarge writes a few of many conversations and scales their size, as writing them all may take a minute.
func (w *importing) refuseIfTooLarge() {
	const surelyFits, sampleBytes = 4 << 20, 1 << 20
	total := 0
	for i := range w.conversations {
		total += textSize(&w.conversations[i].Script)
	}
	if total < surelyFits {
		return
	}
	var drawn []logs.Conversation
	sampled := 0
	for i := 0; i < len(w.conversations); i += total / sampleBytes {
		drawn = append(drawn, w.conversations[i])
		sampled += textSize(&w.conversations[i].Script)
	}
	// With so few, the sample says little and costs as much as the whole.
	if len(drawn) < 8 {
		return
	}
	var sample edit.File
	keep := w.keep
	if w.options.keeps("outcome") {
		keep.Outcomes = logs.OutcomesOf(drawn, nil, w.options.Reads, w.options.Acts)
	}
	for i := range drawn {
		sample.Scripts = append(sample.Scripts, logs.Replay(drawn[i].Script, keep))
	}
	content, _ := sample.Compose(w.options.File) // Any error comes again with the whole.
	root, err := doc.Parse(w.options.File, content, nil)
	if err != nil {
		return
	}
	scale, count := float64(total)/float64(sampled), plain.Count(len(w.conversations), "conversation")
	maxSize, maxValues := doc.Limits(w.options.File)
	if size := float64(len(content)) * scale; size > float64(maxSize) {
		w.Fail(eval.Position{}, "%s would make about %.0f MiB, and the limit for this file is %d MiB (%s)", count, size/(1<<20), maxSize>>20, chooseFewer)
	} else if values := float64(root.Count()) * scale; values > float64(maxValues) {
		w.Fail(eval.Position{}, "%s would make about %.1f million values, and the limit for this file is %d million (%s)", count, values/1e6, maxValues/1_000_000, chooseFewer)
	}
}

// textSize is about how much a conversation adds to a file.
func textSize(script *eval.Script) int {
	size := 200 // for its outcome
	for _, turn := range script.Interactions {
		size += 1 + len(turn.UserMessage) + len(turn.Recorded.Text)
		for _, call := range turn.Recorded.ToolCalls {
			size += len(call.Arguments) + len(call.Result) + len(call.Error)
		}
	}
	return size
}

// hide masks the known secrets first, as a stand-in within a key would hide it from the mask.
func (w *importing) hide() {
	secrets := w.Secrets()
	for i := range w.conversations {
		c := &w.conversations[i]
		c.Script = secrets.Script(c.Script)
		if !w.options.Redact {
			continue
		}
		c.Tools = slices.Clone(c.Tools)
		w.redactor.Script(&c.Script, c.Tools...)
	}
	w.result.Redacted = w.redactor.Count()
}

func (w *importing) findReads(logged []string) {
	o := w.options
	known := slices.Concat(logged, w.result.Tools)
	slices.Sort(known)
	known = slices.Compact(known)
	for _, name := range slices.Concat(o.Reads, o.Acts) {
		if slices.Contains(known, name) {
			continue
		}
		// Another agent may have tools that the logged one had not.
		if typo := suggest.Typo(name, known); typo != "" {
			w.Warn(eval.Position{}, "the logs have no tool named %s; did you mean %s?", name, typo)
		} else {
			w.Warn(eval.Position{}, "the logs have no tool named %s", name)
		}
	}
	w.keep.Outcomes = logs.OutcomesOf(w.conversations, logged, o.Reads, o.Acts)
	w.result.Reads = append(w.result.Reads, w.keep.Outcomes.Reads...)
	for _, name := range known {
		if !slices.Contains(w.result.Reads, name) {
			w.result.Acts = append(w.result.Acts, name)
		}
	}
}

// scripts makes them, counts what they test, and warns of what the logs lack.
func (w *importing) scripts() []eval.Script {
	scripts := make([]eval.Script, len(w.conversations))
	unseenTurns, unanswered := 0, 0
	for i, c := range w.conversations {
		scripts[i] = logs.Replay(c.Script, w.keep)
		outcome := scripts[i].Outcome()
		w.count(&c, &scripts[i])
		for _, turn := range c.Interactions {
			if turn.Recorded.Unseen[eval.ObserveToolCalls] != "" {
				unseenTurns++
			}
			for _, call := range turn.Recorded.ToolCalls {
				if !call.Answered() && outcome == nil {
					unanswered++
				}
			}
		}
		if scripts[i].Simulate != nil && scripts[i].ID == "" {
			scripts[i].ID = generatedID(&c.Script, nil)
		}
	}
	w.nameScripts(scripts)
	if blind := len(scripts) - w.result.Outcomes; w.keep.Outcomes != nil && blind > 0 {
		instead := "so they have no outcome; --keep replies tests their words"
		if w.keep.RepliesInstead {
			instead = "so they test their replies, on fixed turns, and no outcome"
		}
		w.Warn(eval.Position{}, "the log does not show the calls of %s, %s", plain.Count(blind, "conversation"), instead)
	}
	if w.keep.Calls && unseenTurns > 0 && len(w.result.Tools) > 0 {
		w.Warn(eval.Position{}, "the log does not show the calls of %s, where no reference_tool_calls were written", plain.Count(unseenTurns, "turn"))
	}
	if w.keep.Results && unanswered > 0 {
		w.Warn(eval.Position{}, "the log has no result for %s, so a replay cannot go on from there; add to tool_results what is missing", plain.Count(unanswered, "call"))
	}
	return scripts
}

func (w *importing) count(c *logs.Conversation, script *eval.Script) {
	r := w.result
	for _, turn := range c.Interactions {
		r.Turns++
		r.ToolCalls += len(turn.Recorded.ToolCalls)
	}
	steps := logs.ModelCalls(&c.Script)
	var pinned []eval.ExpectedCall
	if outcome := script.Outcome(); outcome != nil {
		pinned = *outcome.Calls
		r.Outcomes++
		if len(pinned) == 0 {
			r.NoAction++
		}
		// Another agent may look more things up, or do in one turn what this one did in several.
		steps = 2*steps + 5
	}
	if steps > target.DefaultMaxSteps {
		r.MaxSteps = max(r.MaxSteps, steps)
	}
	for _, turn := range script.Interactions {
		if turn.ReferenceToolCalls != nil {
			pinned = append(slices.Clip(pinned), *turn.ReferenceToolCalls...)
		}
	}
	written, _ := json.Marshal(pinned) // It was read from JSON.
	if w.redactor.HasStandIn(written) {
		r.PinStandIns++
	}
}

func outcomeComment(reads []string) string {
	comment := "Each script tests what its logged conversation changed: the calls under outcome, in any order.\n"
	if len(reads) == 0 {
		return comment + "No tool was taken to only read, so every call counts."
	}
	return comment + fmt.Sprintf("Calls of the tools under except do not count. These were taken to only read, and were put there: %s.", plain.Line(strings.Join(reads, ", ")))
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
