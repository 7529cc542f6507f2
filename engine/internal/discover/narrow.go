package discover

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/internal/transport"
)

// This file finds the few fields that a bot reads, by bodies that it refuses. The first that it takes is the one hello.

// narrowFor bounds the search, as a bot may be slow to refuse.
const narrowFor = 15 * time.Second

var (
	saysMissing = regexp.MustCompile(`(?i)missing|required`)
	// unusable stands for an id. A bot that reads it fails, since no store takes a list for a key.
	unusable = []any{object{}}
)

func isRefusal(got *answer) bool {
	switch got.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		return true
	}
	return complaintIn(got) != ""
}

// complaintIn gives the words of an error that comes under HTTP 200.
func complaintIn(got *answer) string {
	if got.status != http.StatusOK {
		return ""
	}
	return errorAmong(candidatesOf([]transport.Event{{Data: []byte(got.json.Raw)}}, false))
}

// greetNarrowly says hello with one field for the message, and one for the conversation. It gives
// no answer if the bot takes an empty body, or none of these, and then leaves the usual body in place.
func (s *search) greetNarrowly(ctx context.Context) (*answer, error) {
	// Whatever else goes wrong will do so again for the usual body, which explains it.
	empty, _ := s.send(ctx, http.MethodPost, s.path, []byte("{}"), lookTimeout)
	if !isRefusal(empty) {
		return nil, nil
	}
	usual, started := s.Body, time.Now()
	for _, message := range s.messageFields(empty) {
		for _, id := range append([]string{""}, conversationNames...) {
			s.Body = withIDs(message, id)
			body, err := s.fillBody()
			if err != nil {
				return nil, err
			}
			got, err := s.send(ctx, http.MethodPost, s.path, body, helloTimeout)
			switch {
			case err == nil && !isRefusal(got):
				s.Body, s.narrowed = bodyThatWorked(message, id), true
				return got, nil
			case transport.Cause(err) == transport.CauseTimeout:
				return nil, err
			case !isRefusal(got) || time.Since(started) > narrowFor:
				s.Body = usual
				return nil, nil
			}
		}
	}
	s.Body = usual
	return nil, nil
}

// messageFields lists the places to try for the message, each as a body. A refusal that tells what is missing names them.
func (s *search) messageFields(refusal *answer) (bodies []object) {
	if s.lead.MessagePath != "" {
		body := object{}
		setAt(body, strings.Split(s.lead.MessagePath, "."), userMessage)
		return []object{body}
	}
	names := append(slices.Clone(usualMessageNames), "messages")
	if complaint := complaintIn(refusal); complaint != "" || saysMissing.MatchString(refusal.text) {
		names = slices.DeleteFunc(wordsIn(cmp.Or(complaint, refusal.text)), func(word string) bool { return !namesMessage(word) && word != "messages" })
		names = slices.Compact(slices.Sorted(slices.Values(names)))
	}
	for _, name := range names {
		if name == "messages" {
			bodies = append(bodies, object{name: history})
		} else {
			bodies = append(bodies, object{name: userMessage})
		}
	}
	return bodies
}

// withIDs gives the conversation's id under one name, and something unusable under the others.
func withIDs(message object, name string) object {
	body := maps.Clone(message)
	for _, other := range conversationNames {
		body[other] = unusable
	}
	if name != "" {
		body[name] = conversationID
	}
	return body
}

// bodyThatWorked keeps every way to carry a conversation unless the bot has shown which it uses, since it may just be lenient.
func bodyThatWorked(message object, id string) object {
	body := maps.Clone(message)
	switch {
	case id != "":
		body[id] = conversationID
	case body["messages"] == nil:
		maps.Copy(body, conversationFields())
	}
	return body
}

// keepNamedID drops the other ways to carry a conversation from a guessed body, once the bot's answer has named its own.
func (s *search) keepNamedID(answers []gjson.Result) {
	body, _ := s.Body.(object)
	if !s.guessed || len(idFields(body)) < 2 {
		return
	}
	for _, answer := range answers {
		for key := range answer.Map() {
			if namesConversation(key) && key != "sender" && body[key] != nil {
				maps.DeleteFunc(body, func(name string, _ any) bool {
					return name != key && (slices.Contains(conversationNames, name) || name == "messages" && s.narrowed)
				})
				return
			}
		}
	}
}

func idFields(body object) []string {
	return slices.DeleteFunc(slices.Clone(conversationNames), func(name string) bool { return body[name] == nil })
}

// noteGuess tells what the bot has left open about a guessed body.
func (s *search) noteGuess() {
	body, _ := s.Body.(object)
	switch {
	case !s.guessed:
	case !s.narrowed:
		s.note("The bot does not say which fields it reads, so the body has the usual ones. Delete those that it ignores.")
	case len(idFields(body)) > 1:
		s.note("The bot does not show how it tells conversations apart, so the body has the usual fields for that. Delete those that it ignores.")
	}
}
