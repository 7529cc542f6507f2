// Package discover works out how to talk to a running bot, from its address or from a request to it.
// It contacts only that server, and has it answer one message.
package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
	"audition/internal/plain"
	"audition/internal/starter"
)

const (
	userMessage    = "{{user_message}}"
	conversationID = "{{conversation_id}}"
	history        = "{{messages}}"
)

// object is a JSON object, as it is decoded.
type object = map[string]any

// search is one attempt to find a bot. It fills in its result as it learns.
type search struct {
	*starter.Bot
	lead    *starter.Lead
	address *url.URL
	client  *http.Client
	suite   *eval.Suite
	masks   *secret.Set
	// path and query are the templates that URL is made of.
	path  string
	query []string
	// id is the conversation of the hello.
	id string
	// guessed means that the body is our own guess, which the bot's refusals may correct.
	guessed bool
	// narrowed means that the bot's refusals have shown which field is the message.
	narrowed bool
	// forFrameworks adds frameworkFields to it.
	forFrameworks bool
	// unnamed are fields that the bot asked for, which may be the message unless namedMessage.
	unnamed      [][]string
	namedMessage bool
	// slots and sendsHistory say where a copied request may have the message.
	slots        []slot
	sendsHistory bool
	// fromBrowser holds the headers that are left out unless the bot refuses to do without.
	fromBrowser map[string]string
}

// Bot follows a lead. Its errors hold no secret.
func Bot(ctx context.Context, lead *starter.Lead) (*starter.Bot, error) {
	if lead.Function != "" {
		return greetFunction(ctx, lead)
	}
	s := &search{Bot: &starter.Bot{Secrets: map[string]string{}}, lead: lead, masks: &secret.Set{}, id: uuid.NewString()}
	s.Headers, s.Agent = map[string]string{}, lead.Agent
	s.suite = &eval.Suite{Env: s.lookup}
	s.client = transport.ForBot(s.suite, true)
	follow := s.client.CheckRedirect
	s.client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != s.address.Host {
			return &transport.Failure{Message: "it redirects to another server, " + next.URL.Host, Hint: "give the final address"}
		}
		return follow(next, via)
	}
	if err := s.find(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), errors.New(s.masks.Mask(err.Error())))
	}
	s.noteGuess()
	s.hideKeysInQuery()
	if s.Capture == nil && !holds(s.Target, conversationID) && !holds(s.Body, history) && s.Protocol == "" && strings.HasPrefix(s.URL, "http") {
		s.note("The request names no conversation, so only a cookie can tell the bot which turns belong together.")
	}
	s.Reply, s.System = s.masks.Mask(s.Reply), s.masks.Mask(s.System)
	s.noteUnclassified()
	return s.Bot, nil
}

func (s *search) find(ctx context.Context) error {
	copied := cmp.Or(s.lead.Request, &starter.Request{URL: s.lead.URL})
	if err := s.takeAddress(copied.URL); err != nil {
		return err
	}
	s.takeHeaders(copied.Header)
	var err error
	switch {
	case strings.HasPrefix(s.address.Scheme, "ws"):
		s.hideKeysInPath()
		return s.greetSocket(ctx)
	case s.lead.Request != nil:
		err = s.takeRequest(copied)
		// The conversation's id goes first, as it may look like a key.
		s.templateConversationInPath()
		s.hideKeysInPath()
	default:
		s.hideKeysInPath()
		err = s.lookAround(ctx)
	}
	switch {
	case err != nil:
		return err
	case s.Protocol == "":
		return s.greetUnknown(ctx)
	case s.lead.Quietly:
		return nil
	}
	return s.greetByProtocol(ctx)
}

func (s *search) lookup(name string) (string, bool) {
	if value, ok := s.Secrets[name]; ok {
		return value, true
	}
	return s.lead.Env(name)
}

// option is a possible answer, with what was seen there.
type option struct{ name, seen string }

// choose returns the place of the option that is given, the only one, or the one that the user picks.
func (s *search) choose(question, flag, given string, options []option) (int, error) {
	if given == "" && len(options) == 1 {
		return 0, nil
	}
	return s.ask(question, flag, given, options)
}

func (s *search) ask(question, flag, given string, options []option) (int, error) {
	place := func(answer string) int {
		for i, o := range options {
			if answer == o.name || answer == fmt.Sprint(i+1) {
				return i
			}
		}
		return -1
	}
	lines := []string{question}
	for i, o := range options {
		lines = append(lines, strings.TrimRight(fmt.Sprintf("  %d  %s  %s", i+1, plain.Line(o.name), plain.Excerpt(s.masks.Mask(o.seen), 70)), " "))
	}
	shown := s.masks.Mask(strings.Join(lines, "\n"))
	if given == "" && s.lead.Ask != nil {
		given = s.lead.Ask(shown)
	}
	if at := place(given); at >= 0 {
		return at, nil
	}
	return 0, fmt.Errorf("%s\nName one of these: audition init %s", shown, flag)
}

func (s *search) chooseAgent(names []string) error {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if s.Agent != "" || len(names) == 0 {
		return nil
	}
	var options []option
	for _, name := range names {
		options = append(options, option{name: name})
	}
	at, err := s.choose("The server has several agents. Which one is to be tested?", "--agent NAME", "", options)
	s.Agent = names[at]
	return err
}

func (s *search) note(text string) { s.Notes = append(s.Notes, text) }
