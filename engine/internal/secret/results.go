package secret

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
)

func (s *Set) empty() bool {
	for range s.all {
		return false
	}
	return true
}

// Turn masks every string of a turn, copying only what changes.
func (s *Set) Turn(t eval.Turn) eval.Turn {
	t.Secrets = nil
	if s.empty() {
		return t
	}
	s.update(&t.UserMessage, &t.Text, &t.Reasoning)
	if !t.Answered {
		t.Text = s.MaskUnfinished(t.Text)
	}
	if t.ReferenceReply != nil {
		if masked := s.Mask(*t.ReferenceReply); masked != *t.ReferenceReply {
			t.ReferenceReply = new(masked)
		}
	}
	t.Metadata, _ = mapObject(t.Metadata, s.Mask)
	t.ReferenceMetadata, _ = mapObject(t.ReferenceMetadata, s.Mask)
	t.ToolCalls, _ = mapSlice(t.ToolCalls, s.toolCall)
	t.Contexts, _ = mapContexts(t.Contexts, s.Mask)
	t.Exchanges = s.Exchanges(t.Exchanges)
	t.Scores = s.Scores(t.Scores)
	return t
}

// Scores masks every string of the scores, copying only what changes.
func (s *Set) Scores(scores []eval.Score) []eval.Score {
	if !s.empty() {
		scores, _ = mapSlice(scores, s.score)
	}
	return scores
}

// Exchanges masks every string of the exchanges, copying only what changes.
func (s *Set) Exchanges(exchanges []eval.Exchange) []eval.Exchange {
	exchanges, _ = mapSlice(exchanges, func(x eval.Exchange) (eval.Exchange, bool) {
		changed := s.update(&x.URL, &x.RequestBody, &x.ResponseBody, &x.Error)
		changed = s.updateHeaders(&x.RequestHeaders) || changed
		changed = s.updateHeaders(&x.ResponseHeaders) || changed
		return x, changed
	})
	return exchanges
}

// update masks texts in place, and reports whether any changed.
func (s *Set) update(texts ...*string) (changed bool) { return rewrite(s.Mask, texts...) }

func rewrite(f func(string) string, texts ...*string) (changed bool) {
	for _, text := range texts {
		if rewritten := f(*text); rewritten != *text {
			*text, changed = rewritten, true
		}
	}
	return changed
}

// maskExcerpt also hides the head of a secret that was cut off by an ellipsis.
func (s *Set) maskExcerpt(text string) string {
	const ellipsis = "…"
	if text = s.Mask(text); !strings.Contains(text, ellipsis) {
		return text
	}
	pieces := strings.Split(text, ellipsis)
	for i := range len(pieces) - 1 {
		pieces[i] = s.MaskUnfinished(pieces[i])
	}
	return strings.Join(pieces, ellipsis)
}

// Unmask gives a stored reply the suite's own secrets back, so that it is scored as it was when it came.
func (s *Set) Unmask(r eval.Reply) eval.Reply {
	plain := func(text string) string { return s.unmask(text, func(value string) string { return value }) }
	rewrite(plain, &r.Text, &r.Reasoning)
	r.Metadata, _ = mapObject(r.Metadata, plain)
	r.Contexts, _ = mapContexts(r.Contexts, plain)
	r.ToolCalls, _ = mapSlice(r.ToolCalls, func(call eval.ToolCall) (eval.ToolCall, bool) {
		arguments := s.unmask(string(call.Arguments), jsonEscaped)
		return eval.ToolCall{Name: call.Name, Arguments: json.RawMessage(arguments)}, arguments != string(call.Arguments)
	})
	return r
}

func (s *Set) unmask(text string, escape func(string) string) string {
	for ; s != nil && strings.Contains(text, "${"); s = s.parent {
		for label, value := range s.variables {
			text = strings.ReplaceAll(text, label, escape(value))
		}
	}
	return text
}

func mapContexts(contexts []eval.Context, f func(string) string) ([]eval.Context, bool) {
	return mapSlice(contexts, func(c eval.Context) (eval.Context, bool) {
		changed := rewrite(f, &c.ID, &c.Text)
		return c, changed
	})
}

func (s *Set) updateHeaders(headers *map[string]string) (changed bool) {
	for name, value := range *headers {
		if s.update(&value) {
			if !changed {
				*headers, changed = maps.Clone(*headers), true
			}
			(*headers)[name] = value
		}
	}
	return changed
}

func (s *Set) text(text string) (string, bool) {
	changed := s.update(&text)
	return text, changed
}

func (s *Set) score(score eval.Score) (eval.Score, bool) {
	changed := rewrite(s.maskExcerpt, &score.Name, &score.Reason, &score.Cause, &score.Expected, &score.Actual)
	fields, fieldsChanged := mapSlice(score.Fields, func(f eval.Field) (eval.Field, bool) {
		changed := rewrite(s.maskExcerpt, &f.Path, &f.Expected, &f.Actual, &f.Reason)
		return f, changed
	})
	score.Fields = fields
	if score.Trace != nil {
		prompt, promptChanged := s.text(score.Trace.Prompt)
		answers, answersChanged := mapSlice(score.Trace.Answers, s.text)
		notes, notesChanged := mapSlice(score.Trace.Notes, s.text)
		if promptChanged || answersChanged || notesChanged {
			trace := *score.Trace
			trace.Prompt, trace.Answers, trace.Notes = prompt, answers, notes
			score.Trace, changed = &trace, true
		}
	}
	return score, changed || fieldsChanged
}

func (s *Set) toolCall(call eval.ToolCall) (eval.ToolCall, bool) {
	changed := s.update(&call.Name)
	arguments, argumentsChanged := s.text(string(call.Arguments))
	if argumentsChanged {
		call.Arguments = json.RawMessage(arguments)
		if !json.Valid(call.Arguments) { // the secret was a number
			call.Arguments = json.RawMessage(`"` + jsonEscaped(arguments) + `"`)
		}
	}
	return call, changed || argumentsChanged
}

// mapSlice applies f to each item, and copies the slice only if one changes.
func mapSlice[T any](items []T, f func(T) (T, bool)) (result []T, changed bool) {
	for i, item := range items {
		if mapped, itemChanged := f(item); itemChanged {
			if !changed {
				items, changed = slices.Clone(items), true
			}
			items[i] = mapped
		}
	}
	return items, changed
}

// mapStrings applies f to the keys, strings and numbers of a JSON value, copying only what changes.
func mapStrings(value any, f func(string) string) (result any, changed bool) {
	switch v := value.(type) {
	case string:
		if mapped := f(v); mapped != v {
			return mapped, true
		}
	case json.Number:
		if mapped := f(string(v)); mapped != string(v) {
			return mapped, true
		}
	case []any:
		return mapSlice(v, func(item any) (any, bool) { return mapStrings(item, f) })
	case map[string]any:
		return mapObject(v, f)
	case eval.Object:
		return mapObject(v, f)
	}
	return value, false
}

func mapObject(object map[string]any, f func(string) string) (result map[string]any, changed bool) {
	result = object
	for key, value := range object {
		mappedKey := f(key)
		mapped, valueChanged := mapStrings(value, f)
		if !valueChanged && mappedKey == key {
			continue
		}
		if !changed {
			result, changed = maps.Clone(object), true
		}
		delete(result, key)
		result[mappedKey] = mapped
	}
	return result, changed
}
