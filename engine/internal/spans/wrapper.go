package spans

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// This file reads the input and output of an agent, a chain or a decorated function. A program may put anything
// there, so they are held against what the models were given and what they answered.

var (
	questionKeys = []string{"input", "question", "query", "message", "new_message", "user_message", "user_input", "user_msg", "prompt", "text", "task"}
	answerKeys   = []string{"output", "answer", "response", "reply", "message", "content", "text", "result", "final_output", "raw"}
)

// questions lists the texts in a wrapper's input that may be the user's message. Sure means that the input says which.
func (n *node) questions() (texts []string, sure bool) {
	if asked := n.read().asked(); asked != "" {
		return []string{asked}, true
	}
	written := cmp.Or(n.attributes["ai.prompt"], n.written("input"))
	input := value(written)
	if input.Type != gjson.JSON {
		if written == "" || written == hidden || isCut(written) || isRepr(written) {
			return nil, false
		}
		return []string{input.String()}, false
	}
	f := message.FieldsOf(input)
	named := f.Object("kwargs")
	if text := cmp.Or(textUnder(f, questionKeys), textUnder(named, questionKeys)); text != "" {
		return []string{text}, true
	}
	if !f.Has("args", "kwargs") {
		named = f
	}
	for _, argument := range f["args"].Array() {
		texts = append(texts, cmp.Or(argument.Str, textUnder(message.FieldsOf(argument), questionKeys)))
	}
	for _, argument := range named {
		texts = append(texts, argument.Str)
	}
	// The longest comes first, as an id or a language may well stand in a prompt too.
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }), false
}

// textUnder finds a text, or that of a message, under the first of keys that has one.
func textUnder(f message.Fields, keys []string) string {
	for _, key := range keys {
		if f[key].Str != "" {
			return f[key].Str
		}
		if m, err := message.Read(f[key]); err == nil && m.Text() != "" {
			return m.Text()
		}
	}
	return ""
}

// question is the user's message as a wrapper has it, or "". It is as the user wrote it, where a model may have been
// given a prompt made from it. Prompts are the user's messages that the models were given, if any were recorded.
func (n *node) question(prompts []string) string {
	texts, sure := n.questions()
	if n.read().asked() != "" {
		return texts[0]
	}
	for _, text := range texts {
		if slices.ContainsFunc(prompts, func(prompt string) bool { return strings.Contains(prompt, strings.TrimSpace(text)) }) {
			return text
		}
	}
	if sure {
		return texts[0]
	}
	if len(prompts) > 0 {
		return ""
	}
	input := value(n.written("input"))
	if input.Type == gjson.JSON && !message.FieldsOf(input).Has("args", "kwargs") {
		if len(input.Map()) == 0 || isEnvelope(input.Raw, "", false) {
			return ""
		}
		return input.Raw
	}
	// Of a function's arguments, an id is a single word.
	if sentences := slices.DeleteFunc(slices.Clone(texts), isOneWord); len(texts) > 1 {
		texts = sentences
	}
	if len(texts) != 1 {
		return ""
	}
	return texts[0]
}

func isOneWord(text string) bool { return len(strings.Fields(text)) < 2 }

// saw is the reply as a wrapper has it, which is what the user saw, or "". Answers are the texts that the models gave.
func (n *node) saw(user string, answers []string) string {
	if c := n.read(); c.answered() {
		return lastText(new(c.answer().Reply))
	}
	written := cmp.Or(n.written("output"), n.attributes["final_result"])
	if written == "" || written == hidden || isCut(written) {
		return ""
	}
	output := structure(written)
	text := cmp.Or(textUnder(message.FieldsOf(output), answerKeys), output.String())
	for _, answer := range slices.Backward(answers) {
		if strings.TrimSpace(text) == strings.TrimSpace(answer) || holds(output, answer) && text == output.Raw {
			return answer
		}
	}
	isDocument := output.Type == gjson.JSON && text == output.Raw
	switch {
	case len(answers) > 0 && (isDocument || isOneWord(text) && n.kind != agentSpan):
		// A state or a status says less of the reply than the model's own answer.
		return ""
	case isEnvelope(text, user, false), isDocument && isRepr(written), isDocument && len(output.Get("@values").Array()) == 0:
		return ""
	}
	return text
}

func lastText(reply *eval.Reply) string {
	if len(reply.Steps) == 0 {
		return ""
	}
	return reply.Steps[len(reply.Steps)-1].Text
}

// holds reports whether JSON is the text, or has it as one of its own fields.
func holds(document gjson.Result, text string) bool {
	if document.Type != gjson.JSON {
		return false
	}
	return message.SameJSON([]byte(document.Raw), []byte(text)) || slices.ContainsFunc(document.Get("@values").Array(), func(field gjson.Result) bool {
		return field.Str == text
	})
}

var (
	repr         = regexp.MustCompile(`^(?:<[\w.]+(?: object)? at 0x|<[\w.]+ object |[A-Z]\w+\(\w+=|\w+=['"\[]|[A-Z]\w+Result\w*:\n|\{'|\[\{')`)
	envelopeKeys = regexp.MustCompile(`"(?:role|parts|messages|choices|candidates|generations|kwargs|usage|finish_reason|finishReason|stop_reason|tool_calls|toolCalls)"\s*:`)
)

// isRepr holds for what Python prints for an object.
func isRepr(text string) bool { return repr.MatchString(text[:min(len(text), 200)]) }

// isEnvelope tells a structure that a program put around the text from a reply that is a document. A structure of
// several levels is taken for a document only where the model was asked for one.
func isEnvelope(text, user string, askedForJSON bool) bool {
	document := value(text)
	if document.Type != gjson.JSON {
		return isRepr(text)
	}
	if envelopeKeys.MatchString(text) {
		return true
	}
	if askedForJSON {
		return false
	}
	return user != "" && holds(document, user) || slices.ContainsFunc(document.Get("@values").Array(), func(field gjson.Result) bool {
		return document.IsObject() && (field.IsObject() || field.Get("0").IsObject())
	})
}
