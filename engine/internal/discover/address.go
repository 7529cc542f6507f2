package discover

import (
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
)

// This file makes templates of the address and the headers that the user gave.

var (
	noiseHeader   = regexp.MustCompile(`(?i)^(sec-.*|accept-(language|encoding)|connection|upgrade|priority|pragma|cache-control|dnt|te|host|content-length|if-.*|alt-used|traceparent|tracestate|baggage|sentry-trace|x-(datadog|b3)-.*|(x-)?(request-id|correlation-id|idempotency-key))$`)
	browserHeader = regexp.MustCompile(`^(Origin|Referer|User-Agent)$`)
)

func (s *search) takeAddress(written string) error {
	written = strings.TrimSpace(written)
	if !strings.Contains(written, "://") {
		written = "http://" + written
	}
	address, err := url.Parse(written)
	if err != nil || address.Host == "" || !slices.Contains([]string{"http", "https", "ws", "wss"}, address.Scheme) {
		return errors.New("the bot's address must look like http://127.0.0.1:8000/chat, or start with https://, ws:// or wss://")
	}
	if address.User != nil {
		password, _ := address.User.Password()
		s.masks = s.masks.WithNamed("PASSWORD", password)
		s.Headers["Authorization"] = s.hide("token", "Basic "+base64.StdEncoding.EncodeToString([]byte(address.User.Username()+":"+password)))
	}
	s.address = address
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		name, written, _ := strings.Cut(pair, "=")
		value, err := url.QueryUnescape(written)
		switch {
		case pair == "":
			continue
		case err == nil && namesConversation(name):
			pair = name + "=" + conversationID
		case err == nil && (isCredential(name, value) || looksRandom(value) || wordsOf(name) == "code" && value != ""):
			pair = name + "=" + s.hide(name, value)
		default:
			pair = placeholder.Quote(pair)
		}
		s.query = append(s.query, pair)
	}
	s.moveTo(address.EscapedPath())
	return nil
}

// moveTo points the target at a path of the same server.
func (s *search) moveTo(path string) { s.path, s.URL = path, s.urlOf(path) }

func (s *search) urlOf(path string) string {
	return strings.TrimSuffix(s.address.Scheme+"://"+s.address.Host+path+"?"+strings.Join(s.query, "&"), "?")
}

func (s *search) takeHeaders(header http.Header) {
	s.fromBrowser = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		switch value := strings.Join(header[name], "; "); {
		case noiseHeader.MatchString(name), value == "", name == "Accept" && strings.Contains(value, "*/*"):
		case name == "Content-Type" && strings.HasPrefix(value, "application/json"):
		case browserHeader.MatchString(name):
			value, _, _ = strings.Cut(value, "?") // a page's query may hold a token
			s.fromBrowser[name] = placeholder.Quote(value)
		case name == "Cookie":
			s.takeCookies(value)
		case name == "Authorization":
			s.Headers[name] = s.hide("token", value)
		case namesConversation(name):
			s.Headers[name] = conversationID
		case isCredential(name, value) || secret.InHeader(name) || looksRandom(value):
			s.Headers[name] = s.hide(name, value)
		default:
			s.Headers[name] = placeholder.Quote(value)
		}
	}
}

func (s *search) takeCookies(line string) {
	s.Headers["Cookie"] = s.hide("cookie", line)
	for pair := range strings.SplitSeq(line, ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(pair), "="); secret.InCookie(name, value) {
			s.masks = s.masks.With(value)
		}
	}
	s.note("Every conversation sends the browser's cookies. If the bot finds its history by one, take that one out of .env.")
}
