package discover

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/jsonpath"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// readAnswer finds the protocol, or the reply, in the answer to the hello.
func (s *search) readAnswer(got *answer) error {
	events := []transport.Event{{Data: []byte(got.text)}}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(got.text), "\n")
	switch contentType := got.header.Get("Content-Type"); {
	case got.header.Get("X-Vercel-Ai-Data-Stream") != "" && s.sendsMessages():
		return s.speaks("vercel-ai", got.text, dataStreamText(got.text))
	case strings.Contains(contentType, "event-stream") || sseStart.MatchString(got.text):
		s.Stream = transport.SSE
	case strings.Contains(contentType, "ndjson") || strings.Contains(contentType, "jsonl") || !gjson.Valid(got.text) && mapping.JSONOf(firstLine).IsObject():
		s.Stream = transport.NDJSON
	case strings.Contains(contentType, "html") && strings.HasPrefix(firstLine, "<"):
		return errors.New("that address gives a web page; give the address that the page sends messages to, or copy that request for audition init --curl")
	case got.status == http.StatusAccepted || got.json.Get("[job_id,jobId,task_id].0").Exists() && statusText.MatchString(got.json.Get("status").Str):
		return fmt.Errorf("the bot answers later, and said: %s\nWrite the target with `poll` (docs/reference/targets.md)", s.excerpt(got.text))
	}
	if s.Stream != "" {
		events = nil
		stream := transport.NewEvents(strings.NewReader(got.text), s.Stream)
		for stream.NamesCount = true; ; {
			event, err := stream.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			events = append(events, transport.Event{Name: event.Name, Data: slices.Clone(event.Data)})
		}
	}
	candidates := candidatesOf(events, s.Stream != "")
	if err := s.reportedError(candidates); err != nil {
		return err
	}
	if protocol, text := s.knownByAnswer(got, candidates); protocol != "" {
		return s.speaks(protocol, got.text, text)
	}
	if _, err := s.chooseReply(candidates, got); err != nil {
		return err
	}
	if s.Stream != "" {
		s.Until = streamEnd(events)
	} else if key := toolCallsKey(got.json); key != "" && s.Response != nil {
		s.Response["tool_calls"] = key
	}
	s.keepNamedID(dataOf(events))
	return s.captureConversation(got.header, dataOf(events)...)
}

// streamEnd keeps a reply that is cut off from being scored. It passes over an end such as message_end, which a turn may have several of.
func streamEnd(events []transport.Event) object {
	last := events[len(events)-1]
	if strings.Contains(wordsOf(kindOf(last).value), "_") || slices.ContainsFunc(events[:len(events)-1], endsReply) {
		return nil
	}
	return ending(last)
}

func toolCallsKey(answer gjson.Result) string {
	for key, value := range answer.ForEach {
		if wordsOf(key.Str) == "tool_calls" && value.IsArray() {
			return childPath("", key.Str)
		}
	}
	return ""
}

func (s *search) reportedError(candidates []*candidate) error {
	if words := errorAmong(candidates); words != "" {
		return fmt.Errorf("the bot answered a hello with an error: %s", s.excerpt(words))
	}
	return nil
}

func errorAmong(candidates []*candidate) string {
	for _, c := range candidates {
		if c.text != "" && (failedWord.MatchString(wordsOf(c.path)) || failedWord.MatchString(wordsOf(c.kind.value))) {
			return c.text
		}
	}
	return ""
}

func dataOf(events []transport.Event) (all []gjson.Result) {
	for _, event := range events {
		all = append(all, mapping.JSONOf(string(event.Data)))
	}
	return all
}

func (s *search) excerpt(text string) string { return plain.Excerpt(s.masks.Mask(text), 300) }

func (s *search) sendsMessages() bool {
	body, _ := s.Body.(object)
	return body["messages"] == history
}

func dataStreamText(stream string) (text string) {
	for line := range strings.Lines(stream) {
		if piece, found := strings.CutPrefix(line, "0:"); found {
			text += gjson.Parse(piece).Str
		}
	}
	return text
}

func (s *search) knownByAnswer(got *answer, candidates []*candidate) (protocol, text string) {
	for _, c := range candidates {
		switch name := c.name(); {
		case s.lead.ReplyPath != "":
		case s.guessed && name == "[*].text" && got.json.Get("0.recipient_id").Exists():
			return "rasa", c.text
		case !s.sendsMessages():
		case s.guessed && strings.HasPrefix(name, "TEXT_MESSAGE_") && c.path == "delta":
			return "ag-ui", c.text
		case name == "text-delta:delta":
			return "vercel-ai", c.text
		case name == "choices[0].message.content" || name == "choices[0].delta.content":
			return "openai", c.text
		}
	}
	return "", ""
}

// speaks leaves the request to a protocol, but for the fields that a copied one adds.
func (s *search) speaks(protocol, answer, reply string) error {
	if reply == "" {
		return fmt.Errorf("the bot speaks %s, but its answer to a hello has no text: %s", protocol, s.excerpt(answer))
	}
	body, _ := s.Body.(object)
	delete(body, "messages")
	delete(body, "id")
	if s.guessed || len(body) == 0 {
		s.Body = nil
	}
	s.Protocol, s.Stream, s.Reply, s.guessed = protocol, "", reply, false
	return nil
}

// chooseReply takes the best-named text, unless another as well named says something else.
func (s *search) chooseReply(all []*candidate, got *answer) (*candidate, error) {
	if len(all) == 0 {
		return nil, fmt.Errorf("the answer to a hello has no text: %s", cmp.Or(s.excerpt(got.text), "it is empty"))
	}
	best := slices.MaxFunc(all, func(a, b *candidate) int { return a.rank() - b.rank() })
	doubt := best.rank() == 0 || slices.ContainsFunc(all, func(c *candidate) bool {
		rival := c.rank() == best.rank() || c.rank() == 1 && !isProse(best.text) || c.rank() == 2 && c.kind != best.kind
		return rival && strings.TrimSpace(c.text) != strings.TrimSpace(best.text)
	})
	best = plainest(best, all)
	if given := s.lead.ReplyPath; doubt || given != "" {
		var options []option
		for _, c := range all {
			options = append(options, option{c.name(), c.text})
		}
		if own := ownPath(given, got.json); own != nil {
			best = own
		} else if at, err := s.ask("The bot answered. Which of these is its reply?", "--reply PATH", given, options); err != nil {
			return nil, err
		} else {
			best = all[at]
		}
	}
	s.Reply = best.text
	switch {
	case best.kind != kind{} && best.verbatim:
		s.Response = object{"agent_reply": object{"where": best.kind.condition()}}
	case best.kind != kind{}:
		s.Response = object{"agent_reply": object{"path": best.path, "where": best.kind.condition()}}
	case !best.verbatim:
		s.Response = object{"agent_reply": best.path}
	}
	if best.cumulative() {
		s.StreamText = "cumulative"
	}
	return best, nil
}

// plainest picks, among the places that have the same text, the one nearest to the top. The others are a framework's records of it.
func plainest(best *candidate, all []*candidate) *candidate {
	depth := func(c *candidate) int { return strings.Count(c.path, ".") + strings.Count(c.path, "[") }
	for _, c := range all {
		if c.rank() >= 2 && c.kind == best.kind && c.text == best.text && depth(c) < depth(best) {
			best = c
		}
	}
	return best
}

// ownPath reads an answer by a path that the user wrote.
func ownPath(written string, answer gjson.Result) *candidate {
	if path, err := jsonpath.Parse(written); err == nil && written != "" {
		if text, found := path.Text(answer); found {
			return &candidate{leaf: leaf{path: written, text: text}}
		}
	}
	return nil
}
