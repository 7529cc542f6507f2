package discover

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// guessBody gives the message under each of its usual names, as a bot that is given the wrong one may answer all the same.
func (s *search) guessBody() {
	body, names := conversationFields(), usualMessageNames
	if s.lead.MessagePath != "" {
		names = nil
		setAt(body, strings.Split(s.lead.MessagePath, "."), userMessage)
	}
	for _, name := range names {
		body[name] = userMessage
	}
	s.Body, s.guessed = body, true
}

// conversationFields carry a conversation in each of the usual ways.
func conversationFields() object {
	body := object{"messages": history}
	for _, name := range conversationNames {
		body[name] = conversationID
	}
	return body
}

// frameworkFields make a guessed body one that AG-UI and useChat take too, as only their answers give them away.
func (s *search) frameworkFields(message string) object {
	part := object{"type": "text", "text": message}
	return object{
		"id": s.id, "trigger": "submit-message", "threadId": s.id, "runId": s.id, "state": object{}, "tools": []any{}, "context": []any{},
		"forwardedProps": object{},
		"messages":       []any{object{"id": s.id, "role": eval.RoleUser, "content": message, "parts": []any{part}}},
	}
}

// setAt sets a value within objects, which it makes as needed. Nil deletes.
func setAt(body object, path []string, value any) {
	inner, isObject := body[path[0]].(object)
	switch {
	case len(path) == 1 && value == nil:
		delete(body, path[0])
	case len(path) == 1:
		body[path[0]] = value
	case isObject:
		setAt(inner, path[1:], value)
	case value != nil:
		body[path[0]] = object{}
		setAt(body, path, value)
	}
}

func encode(value any) string {
	raw, _ := json.Marshal(value) // only JSON's own types
	return string(raw)
}

func holds(body any, template string) bool { return strings.Contains(encode(body), template) }
func holdsMessage(body any) bool           { return holds(body, userMessage) || holds(body, history) }

// filler is a value for a field that the bot requires.
func filler(name, kind string) any {
	switch {
	case kind == "object":
		return object{}
	case kind == "array":
		return []any{}
	case kind == "boolean":
		return false
	case kind == "integer" || kind == "number":
		return 1
	case namesMessage(name):
		return userMessage
	case namesConversation(name) || strings.HasSuffix(wordsOf(name), "id") || wordsOf(name) == "user":
		return conversationID
	}
	return "audition"
}

var (
	missingInWords   = regexp.MustCompile(`(?i)(?:required property|missing(?: required)?(?: field| key| parameter| property)?:?) +['"\x60]?([\w.]+)|['"\x60]?([\w.]+)['"\x60]? (?:field )?is (?:a )?(?:required|missing)`)
	unwantedField    = regexp.MustCompile(`(?i)extra|unrecognized|unknown (field|key|propert)|additional propert|not allowed|should not exist|unexpected (field|key)`)
	conversationWord = regexp.MustCompile(`session|conv|thread|chat|dialog`)
	aboutSession     = regexp.MustCompile(`(?i)session|conversation|thread`)
)

// amend changes the request by what a refusal says. If it changed nothing, asking again is of no use.
func (s *search) amend(refusal *answer) (changed bool) {
	state := func() string { return encode([]any{s.Target, s.forFrameworks}) }
	before := state()
	if refusal.status == http.StatusForbidden {
		maps.Copy(s.Headers, s.fromBrowser)
	}
	if body, ok := s.Body.(object); ok && s.guessed && (refusal.status == http.StatusBadRequest || refusal.status == http.StatusUnprocessableEntity) {
		s.amendFields(body, refusal)
	}
	if state() == before && (aboutSession.MatchString(refusal.text) || refusal.status == http.StatusNotFound && !s.guessed) {
		s.eachID(func(within object, name string) { within[name] = nil }) // the bot gives out ids itself
	}
	if state() == before && refusal.status == http.StatusBadRequest {
		s.forFrameworks = false
	}
	return state() != before
}

// amendFields reads Pydantic's and Zod's lists of faults, or a sentence.
func (s *search) amendFields(body object, refusal *answer) {
	require := func(path []string, kind string) {
		name := path[len(path)-1]
		value := filler(name, kind)
		if value == "audition" && !s.namedMessage { // none of the usual names was what it wanted
			s.unnamed = append(s.unnamed, path)
		}
		s.namedMessage = s.namedMessage || value == userMessage
		setAt(body, path, value)
	}
	var faults gjson.Result
	for _, place := range []string{"@this", "detail", "issues", "error.issues", "errors"} {
		if list := refusal.json.Get(place); list.IsArray() {
			faults = list
		}
	}
	for _, fault := range faults.Array() {
		var path []string
		for _, step := range fault.Get("[loc,path].0").Array() {
			path = append(path, step.String())
		}
		if len(path) > 0 && path[0] == "body" {
			path = path[1:]
		}
		switch kind := fault.Get("[type,code].0").Str; {
		case len(path) == 0:
		case path[0] == "messages" && len(path) > 1, body[path[0]] == nil && s.frameworkFields("")[path[0]] != nil:
			s.forFrameworks = false
		case kind == "extra_forbidden":
			setAt(body, path, nil)
		case strings.Contains(kind, "missing") || kind == "invalid_type":
			require(path, fault.Get("expected").Str)
		case strings.HasPrefix(kind, "model_") || kind == "dict_type":
			setAt(body, path, object{})
		}
	}
	if faults.Get("0").IsObject() && faults.Get("0.[loc,path].0.0").Exists() {
		return
	}
	if unwantedField.MatchString(refusal.text) {
		s.forFrameworks = false
		words := wordsIn(refusal.text)
		if refusal.json.Get("message").Exists() || refusal.json.Get("*.message").Exists() { // the error's own key
			if at := slices.Index(words, "message"); at >= 0 {
				words = slices.Delete(words, at, at+1)
			}
		}
		maps.DeleteFunc(body, func(name string, _ any) bool { return slices.Contains(words, name) })
	}
	for _, match := range missingInWords.FindAllStringSubmatch(strings.ReplaceAll(refusal.text, `\"`, `"`), -1) {
		if name := strings.Trim(match[1]+match[2], "."); body[name] == nil {
			require(strings.Split(name, "."), "")
		}
	}
}

func wordsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \n\"'`\\,.:;()[]{}", r) })
}

// placeMessage finds the message among required fields whose names say nothing. Left as it is, the bot would never hear the user.
func (s *search) placeMessage() error {
	body, _ := s.Body.(object)
	if s.namedMessage || len(s.unnamed) == 0 || s.lead.MessagePath != "" {
		return nil
	}
	var options []option
	for _, path := range s.unnamed {
		options = append(options, option{name: strings.Join(path, ".")})
	}
	at, err := s.ask("The bot requires these fields. Which is the user's message?", "--message PATH, or use --curl", "", append(options, option{"message", "none of these"}))
	if err == nil && at < len(s.unnamed) {
		setAt(body, s.unnamed[at], userMessage)
	}
	s.namedMessage = true
	return err
}

// eachID visits the fields of the body that name the conversation.
func (s *search) eachID(visit func(within object, name string)) {
	var walk func(value any, parent string)
	walk = func(value any, parent string) {
		fields, _ := value.(object)
		for name, inner := range fields {
			if (inner == nil || inner == conversationID) && (namesConversation(name) || name == "id" && namesConversation(parent)) {
				visit(fields, name)
			}
			walk(inner, name)
		}
	}
	walk(s.Body, "")
}

// captureConversation sends back the id that the bot gave the conversation, if that is not ours.
func (s *search) captureConversation(header http.Header, values ...gjson.Result) error {
	var from, key string
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if namesConversation(name) && header.Get(name) != s.id {
			from, key = "header:"+name, name
		}
	}
	for _, value := range values {
		for _, leaf := range leavesOf(value) {
			if namesConversation(leaf.key) && leaf.key != "sender" && leaf.text != s.id && leaf.text != "" && !strings.Contains(leaf.path, "[") {
				from, key = leaf.path, leaf.key
			}
		}
	}
	const captured = "{{session}}"
	refused, used := false, false
	s.eachID(func(within object, name string) {
		refused = refused || within[name] == nil
		if from != "" && (within[name] == nil || conversationWord.FindString(wordsOf(name)) == conversationWord.FindString(wordsOf(key))) {
			within[name], used = captured, true
		}
	})
	body, isObject := s.Body.(object)
	switch name, inHeader := strings.CutPrefix(from, "header:"); {
	case from == "" && refused:
		return fmt.Errorf("the bot takes no conversation id of ours, and its answer names none; %s", needsSetup)
	case from == "":
		return nil
	case inHeader:
		s.Headers[name] = captured
	case isObject && (s.guessed || !used):
		body[key] = captured
		s.note("The bot names the conversation in " + from + ", so later turns send that back as " + key + ".")
	case !used:
		return nil
	}
	s.Capture = map[string]string{"session": from}
	return nil
}

const needsSetup = "if a conversation has to be opened first, write the target with `setup` (docs/reference/targets.md)"
