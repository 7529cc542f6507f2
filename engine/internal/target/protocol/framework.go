// Package protocol is what the frameworks' protocols share. Each is a package
// beside this one, with a line in the table of package target.
package protocol

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
)

// Framework is one framework's way to talk.
type Framework struct {
	// Start makes the client of one conversation.
	Start func(*Conversation) bot.Protocol
	// Observes is what it shows of a turn.
	Observes []eval.Observable
	// HasAgents says that a target's agent picks something.
	HasAgents bool
	// HidesCalls says that tools may run unseen, so that a target may give a path for them.
	HidesCalls bool
	// KeepsHistory says that the server cannot be given a script's opening messages.
	KeepsHistory bool
}

// Build checks a target's settings. One that the protocol would not use is refused.
func (f *Framework) Build(b *bot.Bot) (bot.NewProtocol, error) {
	spec := b.Spec
	written, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	settings := gjson.ParseBytes(written)
	if key := f.unusedKey(settings); key != "" {
		return nil, fmt.Errorf("%s has no use with protocol %s, which settles that itself; remove it", key, spec.Protocol)
	}
	if strings.HasPrefix(spec.URL, "ws") {
		return nil, fmt.Errorf("protocol %s needs an http or https url", spec.Protocol)
	}
	if len(spec.Body) > 0 && !gjson.ParseBytes(spec.Body).IsObject() {
		return nil, fmt.Errorf("body is laid over the request of protocol %s, so it must be a mapping", spec.Protocol)
	}
	var paths *mapping.Mapping
	if len(settings.Get("response").Map()) > 0 {
		paths, err = mapping.ForBot(spec)
		if err != nil {
			return nil, err
		}
	}
	return func(conversation *bot.Conversation) bot.Protocol {
		shared := &Conversation{Conversation: conversation, paths: paths}
		return &frameworkProtocol{f, shared, f.Start(shared)}
	}, nil
}

// frameworkProtocol does, around a framework's client, what is the same for all.
type frameworkProtocol struct {
	framework    *Framework
	conversation *Conversation
	client       bot.Protocol
}

func (c *frameworkProtocol) Open(ctx context.Context) error {
	if opener, opens := c.client.(bot.Opener); opens {
		return opener.Open(ctx)
	}
	return nil
}

func (c *frameworkProtocol) Send(ctx context.Context, turn *eval.Request) (eval.Reply, error) {
	if c.framework.KeepsHistory && turn.Script != nil && len(turn.Script.Messages) > 0 {
		return eval.Reply{}, &transport.Failure{
			Cause: causeScript, Message: "protocol " + c.conversation.Bot.Spec.Protocol + " cannot be given a script's opening messages, as its server keeps the history",
			Hint: "write them as turns",
		}
	}
	c.conversation.kept = nil
	reply, err := c.client.Send(ctx, turn)
	err = cmp.Or(err, c.conversation.applyPaths(&reply))
	return reply, err
}

func (c *frameworkProtocol) Close(ctx context.Context) error {
	if closer, closes := c.client.(bot.Closer); closes {
		return closer.Close(ctx)
	}
	return nil
}

func (f *Framework) unusedKey(settings gjson.Result) string {
	for _, key := range []string{"poll", "until", "greeting", "stream_text"} {
		if settings.Get(key).Exists() {
			return key
		}
	}
	for key, usual := range map[string]string{"method": http.MethodPost, "stream": transport.SSE} {
		if value := settings.Get(key); value.Exists() && !strings.EqualFold(value.Str, usual) {
			return key
		}
	}
	if settings.Get("agent").Exists() && !f.HasAgents {
		return "agent"
	}
	parts := settings.Get("response").Map()
	for _, byPart := range []string{"sources", "defaults"} {
		maps.Copy(parts, parts[byPart].Map())
		delete(parts, byPart)
	}
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		switch what := eval.Observable(key); {
		case what == eval.ObserveMetadata, what == eval.ObserveContexts, what == eval.ObserveGuardrail:
		case what == eval.ObserveToolCalls && f.HidesCalls:
		default:
			return "response." + key
		}
	}
	return ""
}
