package target

import (
	"context"
	"net/http"

	"audition/engine/internal/auth"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/transport"
)

// withAuth puts a token on every request to the bot's own server.
func withAuth(b *bot.Bot) (bot.Wrapper, error) {
	if b.Spec.Auth == nil {
		return nil, nil
	}
	source, err := auth.New(b.Spec.Auth, b.Env.Suite, b.Env.Secrets, b.Env.Code)
	return func(conversation *bot.Conversation, next bot.Protocol) bot.Protocol {
		bearer := &auth.Bearer{Source: source}
		// failed says that the try before did. If it did not, this is a new request, which may renew again.
		failed := false
		conversation.AddHook(bot.Hook{
			Before: func(ctx context.Context, header http.Header) error {
				if !failed {
					bearer.Reset()
				}
				failed = false
				err := bearer.Authorize(ctx, header)
				conversation.KeepSecret(auth.TokenName, bearer.Token)
				return err
			},
			Failed: func(failure *transport.Failure) {
				failed = true
				bearer.Failed(failure)
			},
		})
		return next
	}, err
}
