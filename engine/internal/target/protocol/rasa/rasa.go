// Package rasa speaks to Rasa's REST channel.
package rasa

import (
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/compose"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// Framework is the REST webhook, which shows nothing of the actions that ran.
var Framework = &protocol.Framework{
	Start:    func(c *protocol.Conversation) bot.Protocol { return client{c} },
	Observes: []eval.Observable{eval.ObserveMetadata}, HidesCalls: true, KeepsHistory: true,
}

type client struct{ *protocol.Conversation }

func (c client) Send(ctx context.Context, turn *eval.Request) (eval.Reply, error) {
	request, err := c.Request()
	if err != nil {
		return eval.Reply{}, err
	}
	if strings.Trim(request.Path(), "/") == "" {
		request = request.At(http.MethodPost, "webhooks", "rest", "webhook")
	}
	if request, err = request.WithJSON(map[string]string{"sender": c.ID, "message": turn.Turn.UserMessage}); err != nil {
		return eval.Reply{}, err
	}
	draft := c.NewDraft()
	err = c.Do(ctx, request, func(try *transport.Try) error {
		response, err := c.ReadWhole(try, &request)
		if err != nil {
			return err
		}
		return c.read(response, draft)
	})
	return draft.Reply(), err
}

func (c client) read(response bot.Response, draft *compose.Draft) error {
	bubbles := response.JSON.Array()
	switch {
	case !response.JSON.IsArray() || len(bubbles) > 0 && !bubbles[0].IsObject():
		return c.Unexpected("the answer is not a list of messages", response.Text)
	case len(bubbles) == 0:
		return &transport.Failure{Cause: transport.CauseUnreadable, Message: "the bot sent no message", Hint: "Rasa answers so when an action fails; see its log"}
	}
	for _, bubble := range bubbles {
		draft.NewText("").Set(bubble.Get("text").Str)
		for _, button := range append(bubble.Get("buttons").Array(), bubble.Get("quick_replies").Array()...) {
			draft.AppendMetadata("buttons", button)
		}
		for field, list := range map[string]string{"image": "images", "attachment": "attachments", "custom": "custom"} {
			if value := bubble.Get(field); value.Type != gjson.Null {
				draft.AppendMetadata(list, value)
			}
		}
	}
	c.KeepForPaths("", response.JSON)
	return draft.Overflow()
}
