package a2a

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/protocol"
)

// States are in version 0.3's spelling.
const (
	completed     = "completed"
	inputRequired = "input-required"
)

// task reads what an agent sends for one message.
type task struct {
	*compose.Draft
	id, contextID, state string
	// status is the latest as it came, and earlier the one that the last turn ended with.
	status, earlier gjson.Result
	// artifacts has each one's parts by its id, and old those that earlier turns have shown.
	artifacts, old map[string][]gjson.Result
	order          []string
	// progress is what the agent said while it worked.
	progress []string
	// said is the message that ends the turn, and lastWords the agent's latest in the task's history.
	said, lastWords gjson.Result
	ended           bool
}

func newTask(draft *compose.Draft, waiting *task) *task {
	t := &task{Draft: draft, artifacts: map[string][]gjson.Result{}, old: map[string][]gjson.Result{}}
	if waiting != nil {
		t.id, t.earlier = waiting.id, waiting.status
		maps.Copy(t.old, waiting.old)
		maps.Copy(t.old, waiting.artifacts)
	}
	return t
}

func (t *task) settled() bool {
	return t.state != "" && t.state != "submitted" && t.state != "working"
}

// stale says that the task has not moved since the last turn.
func (t *task) stale() bool { return !t.ended && t.earlier.Exists() && t.status.Raw == t.earlier.Raw }

// add takes a task, a message or an update, and reports whether it was one.
func (t *task) add(payload gjson.Result) bool {
	for _, wrapper := range []string{"task", "message", "statusUpdate", "artifactUpdate"} {
		if wrapped := payload.Get(wrapper); wrapped.IsObject() {
			payload = wrapped
			break
		}
	}
	t.contextID = cmp.Or(payload.Get("contextId").Str, t.contextID)
	isUpdate := payload.Get("taskId").Exists()
	switch {
	case payload.Get("artifact").IsObject():
		t.addArtifact(payload.Get("artifact"), payload.Get("append").Bool())
	case payload.Get("status.state").Exists():
		t.id = cmp.Or(payload.Get("taskId").Str, payload.Get("id").Str, t.id)
		for _, artifact := range payload.Get("artifacts").Array() {
			t.addArtifact(artifact, false)
		}
		if history := payload.Get("history").Array(); len(history) > 0 && fromAgent(history[len(history)-1]) {
			t.lastWords = history[len(history)-1]
		}
		t.setStatus(payload.Get("status"))
		t.ended = isUpdate && t.settled()
	case payload.Get("parts").IsArray() && t.state != "" && !t.settled():
		t.progress = append(t.progress, textOf(payload.Get("parts").Array()))
	case payload.Get("parts").IsArray():
		t.said, t.state, t.ended = payload, completed, true
	default:
		return false
	}
	return true
}

func fromAgent(message gjson.Result) bool {
	return strings.HasSuffix(strings.ToLower(message.Get("role").Str), "agent")
}

func (t *task) setStatus(status gjson.Result) {
	t.state = strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(status.Get("state").String(), "TASK_STATE_")), "_", "-")
	repeated := status.Raw == t.status.Raw
	t.status, t.said = status, gjson.Result{}
	if message := status.Get("message"); t.settled() {
		t.said = message
	} else if words := textOf(message.Get("parts").Array()); fromAgent(message) && words != "" && !repeated {
		t.progress = append(t.progress, words)
	}
}

func (t *task) addArtifact(artifact gjson.Result, appends bool) {
	id, parts := artifact.Get("artifactId").Str, artifact.Get("parts").Array()
	if old, shown := t.old[id]; shown && !appends && textOf(old) == textOf(parts) {
		return
	}
	if _, known := t.artifacts[id]; !known {
		t.order = append(t.order, id)
	}
	if appends {
		t.artifacts[id] = append(t.artifacts[id], parts...)
		t.Text(id).Add(textOf(parts))
		return
	}
	t.artifacts[id] = parts
	// A task may repeat the pieces that have streamed, each as a part.
	if text := t.Text(id); text.String() != strings.Join(textsOf(parts), "") {
		text.Set(textOf(parts))
	}
}

func isThought(part gjson.Result) bool { return part.Get("metadata.adk_thought").Bool() }

func textsOf(parts []gjson.Result) (texts []string) {
	for _, part := range parts {
		if text := part.Get("text").Str; text != "" && !isThought(part) {
			texts = append(texts, text)
		}
	}
	return texts
}

// textOf sets parts apart by a blank line, unless they are a stream's pieces, which have their own spaces between them.
func textOf(parts []gjson.Result) string { return joined(textsOf(parts)) }

func joined(texts []string) string {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Trim(text, " ") != text }) {
		return strings.Join(texts, "")
	}
	return strings.Join(texts, "\n\n")
}

// finish completes the reply of a settled task, or gives its error.
func (t *task) finish() error {
	parts := t.said.Get("parts").Array()
	words := textOf(parts)
	if t.state != completed && t.state != inputRequired {
		return protocol.Reported("task "+t.state, words)
	}
	if !slices.ContainsFunc(t.order, func(id string) bool { return strings.TrimSpace(t.Text(id).String()) == strings.TrimSpace(words) }) {
		t.NewText("").Set(words)
	}
	// Some agents give their answer only while they work.
	if !t.HasText() {
		t.NewText("").Set(cmp.Or(joined(t.progress), textOf(t.lastWords.Get("parts").Array())))
	} else {
		t.Think(strings.Join(t.progress, "\n"))
	}
	for _, id := range t.order {
		t.addOtherParts(t.artifacts[id])
	}
	t.addOtherParts(parts)
	t.SetMetadata("task_state", gjson.Parse(`"`+t.state+`"`))
	return t.Overflow()
}

func (t *task) addOtherParts(parts []gjson.Result) {
	for _, part := range parts {
		switch {
		case isThought(part):
			t.Think(part.Get("text").Str)
		case part.Get("data").Exists():
			t.AppendMetadata("data", part.Get("data"))
		case !part.Get("text").Exists():
			t.AppendMetadata("files", part.Get(`{filename,mediaType,url,file.name,file.mimeType,file.uri}`))
		}
	}
}
