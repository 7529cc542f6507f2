package discover

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/metric"
	"audition/engine/internal/placeholder"
	"audition/internal/starter"
)

const formType = "application/x-www-form-urlencoded"

var (
	conversationRoute = regexp.MustCompile(`^(sessions?|conversations?|threads?|chats)$`)
	langGraphRun      = regexp.MustCompile(`(/threads/[^/]+)?/runs(/stream|/wait)?$`)
	adkRun            = regexp.MustCompile(`/run(_sse)?$`)
	a2aSend           = regexp.MustCompile(`^(message/(send|stream)|Send(Streaming)?Message)$`)
	messageID         = regexp.MustCompile(`^(client_)?(message|msg|request)_id$`)
	notMessage        = regexp.MustCompile(`system|instruction|title|name|agent|page|context|time`)
)

// slot is a text in a copied request that may be the user's message.
type slot struct {
	option
	key  string
	take func()
}

// takeRequest makes a template of a copied request.
func (s *search) takeRequest(copied *starter.Request) error {
	if copied.Method != http.MethodPost {
		s.Method = copied.Method
	}
	var body any
	switch kind := copied.Header.Get("Content-Type"); {
	case copied.Body == "":
	case json.Valid([]byte(copied.Body)):
		if strings.HasPrefix(kind, formType) {
			delete(s.Headers, "Content-Type")
		}
		body = decode(copied.Body)
	case strings.HasPrefix(kind, "text/"):
		s.Body = userMessage
		return nil
	case strings.HasPrefix(kind, formType) || kind == "" && !strings.HasPrefix(copied.Body, "{"):
		form, err := url.ParseQuery(copied.Body)
		if err != nil {
			return errors.New("the request's form cannot be read; copy it again")
		}
		fields := object{}
		for name := range form {
			if fields[name] = form.Get(name); len(form[name]) > 1 {
				s.note("The form has " + name + " several times, and the suite sends only the first.")
			}
		}
		body, s.Headers["Content-Type"] = fields, formType
	default:
		return errors.New("the request's body is not JSON, a URL-encoded form or plain text, so a target cannot send it")
	}
	if fields, ok := body.(object); ok && s.knownByRequest(gjson.Parse(copied.Body), fields) {
		if len(fields) > 0 {
			s.template(fields, "", "", func(made any) { s.Body = made })
		}
		delete(s.Headers, "Accept")
		return nil
	}
	s.template(body, "", "", func(made any) { s.Body = made })
	s.takeQuerySlots()
	return s.chooseMessage()
}

func (s *search) templateConversationInPath() {
	parts := strings.Split(s.path, "/")
	for i := 1; i < len(parts); i++ {
		if conversationRoute.MatchString(parts[i-1]) && strings.ContainsAny(parts[i], "0123456789") && !routeWord.MatchString(parts[i]) {
			parts[i] = conversationID
		}
	}
	s.moveTo(strings.Join(parts, "/"))
}

func decode(text string) any {
	value, _ := metric.Decode([]byte(text)) // callers have valid JSON, or want nil
	return value
}

// knownByRequest recognises a protocol, and takes out the fields that the protocol writes itself.
func (s *search) knownByRequest(body gjson.Result, fields object) bool {
	has := func(path string) bool { return body.Get(path).Exists() }
	var own, agent string
	switch {
	case langGraphRun.MatchString(s.path) && has("assistant_id"):
		s.Protocol, agent = "langgraph", body.Get("assistant_id").Str
		own = "assistant_id input command checkpoint checkpoint_id stream_mode stream_subgraphs stream_resumable on_disconnect"
		s.moveTo(langGraphRun.ReplaceAllString(s.path, ""))
	case adkRun.MatchString(s.path) && (has("newMessage") || has("new_message")):
		s.Protocol, agent = "adk", body.Get("appName").Str+body.Get("app_name").Str
		own = "appName app_name userId user_id sessionId session_id newMessage new_message streaming"
		s.moveTo(adkRun.ReplaceAllString(s.path, ""))
	case a2aSend.MatchString(body.Get("method").Str):
		s.Protocol, own = "a2a", "jsonrpc id method params"
	case has("threadId") && has("runId") && has("messages"):
		s.Protocol, own = "ag-ui", "threadId runId parentRunId messages resume"
	case has("messages.0.parts.0.type"):
		s.Protocol, own = "vercel-ai", "id messages trigger messageId"
	case strings.HasSuffix(s.path, "/chat/completions") && has("messages"):
		s.Protocol, agent, own = "openai", body.Get("model").Str, "model messages user stream_options"
		s.takeSystem(body.Get("messages"))
	case strings.HasSuffix(s.path, rasaRoute):
		s.Protocol, own = "rasa", "sender message"
	default:
		return false
	}
	if s.Agent == "" {
		s.Agent = agent
	}
	maps.DeleteFunc(fields, func(name string, _ any) bool {
		return slices.Contains(strings.Fields(own), name) || slices.Contains([]string{"null", "{}", "[]"}, body.Get(gjson.Escape(name)).Raw)
	})
	return true
}

// takeSystem keeps the instructions that a page sends before the conversation.
func (s *search) takeSystem(messages gjson.Result) {
	s.System = messages.Get(`#(role=="system").content`).Str
}

// template puts placeholders and variables into a value, which it hands to set, and notes where the message may be.
func (s *search) template(value any, key, path string, set func(any)) {
	set(value)
	switch value := value.(type) {
	case object:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			label := name
			if name == "id" && namesConversation(key) || credentialName.MatchString(wordsOf(key)) {
				label = key + "_" + name
			}
			s.template(value[name], label, childPath(path, name), func(made any) { value[name] = made })
		}
	case []any:
		raw, _ := json.Marshal(value) // it was JSON
		list := gjson.ParseBytes(raw)
		switch last := list.Get("@reverse.0"); {
		case last.Get("role").Str == eval.RoleUser && last.Get("content").Type == gjson.String:
			set(history)
			s.takeSystem(list)
			s.sendsHistory = true
		case list.Get("0.role").Exists() && list.Get("0.content").Type == gjson.String:
			set(history)
			s.takeSystem(list)
			s.note(path + " now holds each turn's message too, as its last item.")
		case namesHistory(key) && len(value) == 0:
			set(history)
			s.note(path + " was empty, and now holds role and content items, each turn's message the last.")
		case namesHistory(key):
			s.note(path + " is a history in a shape of its own, and is sent as it was copied; edit it.")
			fallthrough
		default:
			for i := range value {
				s.template(value[i], key, fmt.Sprintf("%s[%d]", path, i), func(made any) { value[i] = made })
			}
		}
	case string:
		s.templateText(value, key, path, set)
	case json.Number, nil:
		if namesConversation(key) {
			set(conversationID)
		}
	}
}

func (s *search) templateText(text, key, path string, set func(any)) {
	switch {
	case namesConversation(key) && !tokenValue.MatchString(text):
		set(conversationID)
		if len(text) > 3 {
			s.path = strings.ReplaceAll(s.path, "/"+text, "/"+conversationID)
		}
	case isCredential(key, text):
		set(s.hide(key, text))
	case messageID.MatchString(wordsOf(key)):
		set(conversationID)
		s.note(path + " is the same for all turns of a conversation. If the bot takes that for a repeat, delete it.")
	case holdsKey(text) && !isProse(text) && !namesMessage(key) && path != s.lead.MessagePath:
		set(s.hide(key, text))
	default:
		set(placeholder.Quote(text))
		s.slots = append(s.slots, slot{option{path, text}, key, func() { set(userMessage) }})
	}
}

func (s *search) takeQuerySlots() {
	for i, pair := range s.query {
		name, written, _ := strings.Cut(pair, "=")
		if text, err := url.QueryUnescape(written); err == nil && !strings.Contains(written, "{") {
			s.slots = append(s.slots, slot{option{"?" + name, text}, name, func() { s.query[i] = name + "=" + userMessage; s.moveTo(s.path) }})
		}
	}
}

// chooseMessage takes the one text with a message's name, or else the one that reads like a sentence.
func (s *search) chooseMessage() error {
	var options []option
	var named, prose []slot
	for _, text := range s.slots {
		options = append(options, text.option)
		if namesMessage(text.key) && text.seen != "" {
			named = append(named, text)
		} else if isProse(text.seen) {
			prose = append(prose, text)
		}
	}
	switch undecided := s.lead.MessagePath == ""; {
	case undecided && len(named) > 0 && !slices.ContainsFunc(named, func(other slot) bool { return other.seen != named[0].seen }):
		for _, text := range named {
			text.take()
		}
	case undecided && len(named) == 0 && s.sendsHistory:
	case undecided && len(named) == 0 && len(prose) == 1 && !notMessage.MatchString(wordsOf(prose[0].name)):
		prose[0].take()
	case len(options) == 0:
		return errors.New("this request holds no message; copy the one that is sent when you press Send")
	default:
		at, err := s.choose("Which of these is the user's message?", "--message PATH", s.lead.MessagePath, options)
		if err != nil {
			return err
		}
		s.slots[at].take()
	}
	return nil
}
