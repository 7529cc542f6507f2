package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/lifecycle"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/target"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
	"audition/internal/starter"
)

const (
	helloTimeout = time.Minute
	// maxRefusals bounds the requests that are amended and sent again.
	maxRefusals = 6
)

// answer is a response of any status. It is empty if none came.
type answer struct {
	status int
	header http.Header
	text   string
	json   gjson.Result
}

func unreachable(err error) *transport.Failure {
	failure, ok := errors.AsType[*transport.Failure](err)
	if ok && failure.Status == 0 && (failure.Outlook == transport.Unprocessed || failure.Cause == transport.CauseTLS) {
		return failure
	}
	return nil
}

// values fills the placeholders for the hello.
func (s *search) values(name string) (any, bool) {
	return map[string]any{"user_message": starter.Hello, "conversation_id": s.id, "messages": s.messages()}[name], true
}

func (s *search) messages() []eval.ChatMessage {
	return eval.ChatMessages(append(s.opening(), eval.Message{Role: eval.RoleUser, Content: starter.Hello}))
}

func (s *search) opening() []eval.Message {
	if s.System == "" {
		return nil
	}
	return []eval.Message{{Role: eval.RoleSystem, Content: s.System}}
}

func (s *search) fillAddress(path string) (string, http.Header, error) {
	fill := func(text placeholder.Text, err error) (string, error) {
		if err != nil {
			return "", err
		}
		filled, _, err := text.Fill(s.values)
		return filled, err
	}
	header := http.Header{}
	for name, template := range s.Headers {
		value, err := fill(placeholder.Compile(template, s.lookup))
		if err != nil {
			return "", nil, err
		}
		header.Set(name, value)
	}
	address, err := fill(placeholder.CompileURL(s.urlOf(path), s.lookup))
	return address, header, err
}

func (s *search) fillBody() ([]byte, error) {
	body := s.Body
	if body == nil {
		return nil, nil
	}
	if fields, ok := body.(object); ok && s.forFrameworks {
		all := s.frameworkFields(userMessage)
		messages := all["messages"]
		maps.Copy(all, fields)
		all["messages"], body = messages, all
	}
	document, err := placeholder.CompileJSON(json.RawMessage(encode(body)), s.lookup)
	if err != nil {
		return nil, err
	}
	filled, err := document.Fill(s.values)
	return bot.EncodeAs(s.Headers["Content-Type"], filled), err
}

func (s *search) send(ctx context.Context, method, path string, body []byte, timeout time.Duration) (*answer, error) {
	got := &answer{}
	address, header, err := s.fillAddress(path)
	if err != nil {
		return got, err
	}
	if body != nil && header.Get("Content-Type") == "" {
		header.Set("Content-Type", "application/json")
	}
	if s.guessed {
		header.Set("Accept", "application/json, text/event-stream, */*")
	}
	try := transport.Begin(ctx, timeout)
	err = try.Send(s.client, transport.Request{Method: method, URL: address, Header: header, Body: body, Streams: true})
	if err == nil {
		_, err = try.ReadAll()
	}
	if try.Response != nil {
		got.status, got.header, got.text = try.Response.StatusCode, try.Response.Header, string(try.Received())
		got.json = mapping.JSONOf(got.text)
	}
	return got, try.End(err, s.masks)
}

// get looks for a document. Whatever goes wrong means that it is not there.
func (s *search) get(ctx context.Context, path string) *answer {
	got, err := s.send(ctx, http.MethodGet, path, nil, lookTimeout)
	if err != nil {
		return &answer{status: got.status}
	}
	return got
}

// greetUnknown says hello, and learns from the answer. It asks again only after a 4xx, which was not processed.
func (s *search) greetUnknown(ctx context.Context) error {
	if s.guessed {
		got, err := s.greetNarrowly(ctx)
		if err != nil {
			return err
		}
		if got != nil {
			return s.readAnswer(got)
		}
	}
	s.forFrameworks = s.guessed
	for refusals := 0; ; refusals++ {
		body, err := s.fillBody()
		if err != nil {
			return err
		}
		got, err := s.send(ctx, cmp.Or(s.Method, http.MethodPost), s.path, body, helloTimeout)
		switch {
		case err == nil:
			return s.readAnswer(got)
		case got.status/100 != 4:
			return err
		case refusals < maxRefusals && s.amend(got):
			if err := s.placeMessage(); err != nil {
				return err
			}
			if holdsMessage([]any{s.Body, s.URL}) {
				continue
			}
		}
		return s.afterRefusal(ctx, got.status, err)
	}
}

func (s *search) afterRefusal(ctx context.Context, status int, refusal error) error {
	const useCurl = `in the browser's Network tab, choose "Copy as cURL" on a message, and give that to audition init --curl`
	switch locked := status == http.StatusUnauthorized || status == http.StatusForbidden; {
	case locked && s.lead.Request != nil:
		return fmt.Errorf("%w\nThe credentials may have expired; copy the request again", refusal)
	case locked:
		return fmt.Errorf("%w\nThe bot wants credentials: %s", refusal, useCurl)
	case s.lead.Request != nil:
		return fmt.Errorf("%w\nThe request was sent for a new conversation; %s", refusal, needsSetup)
	}
	s.address.Scheme = strings.Replace(s.address.Scheme, "http", "ws", 1)
	s.moveTo(s.path)
	if err := s.greetSocket(ctx); !errors.Is(err, errNoSocket) {
		return err
	}
	return fmt.Errorf("%w\nGive the whole address that takes a message; or, %s", refusal, useCurl)
}

// greetByProtocol says hello just as a run will.
func (s *search) greetByProtocol(ctx context.Context) (err error) {
	spec := &eval.HTTPSpec{Protocol: s.Protocol, Agent: s.Agent, URL: s.URL, Headers: s.Headers, Retries: new(0)}
	if s.Body != nil {
		spec.Body = json.RawMessage(encode(s.Body))
	}
	bot, err := target.New(eval.TargetSpec{Name: "bot", HTTP: spec}, target.Env{Suite: s.suite, Secrets: s.masks})
	if err != nil {
		return err
	}
	reply, err := sayHello(ctx, bot.Start(s.id), s.opening())
	s.Reply, s.masks = reply.Text, s.masks.With(reply.Secrets...)
	if err != nil && len(s.fromBrowser) > 0 && target.Cause(err) == "HTTP 403" {
		maps.Copy(s.Headers, s.fromBrowser)
		s.fromBrowser = nil
		return s.greetByProtocol(ctx)
	}
	if err != nil {
		return fmt.Errorf("the bot speaks %s, but did not answer a hello: %w", s.Protocol, err)
	}
	return nil
}

func sayHello(ctx context.Context, dialogue eval.Dialogue, opening []eval.Message) (reply eval.Reply, err error) {
	request := eval.Request{Script: &eval.Script{}, Turn: eval.Interaction{UserMessage: starter.Hello}, History: opening}
	reply, err = lifecycle.Open(ctx, dialogue, request)
	if err == nil {
		reply, err = dialogue.Send(ctx, request)
	}
	return reply, errors.Join(err, lifecycle.Close(ctx, dialogue))
}
