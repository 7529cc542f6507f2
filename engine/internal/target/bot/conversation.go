package bot

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

// Conversation is one conversation with a bot. It shares connections with others, and nothing else.
// It is not safe for concurrent use.
type Conversation struct {
	Bot *Bot
	// ID is the conversation's id.
	ID string

	session  http.Client
	jar      jar
	captured eval.Object
	secrets  *secret.Set
	misses   map[string]miss
	hooks    []Hook
	// turn is the turn under way, or else the last one.
	turn *eval.Request
	record
}

// record is what happened since Begin.
type record struct {
	exchanges []eval.Exchange
	// fresh names the values that were captured.
	fresh               []string
	newSecrets          []string
	started             time.Time
	latency, firstToken time.Duration
	// try is the request under way, if any.
	try  *transport.Try
	show func(string)
	// streamed is the text that the request under way has given.
	streamed []byte
	// tooDeep is the failure of an answer that was read only in part.
	tooDeep error
}

// Hook takes part in every request to the bot's own server.
type Hook struct {
	// Before adds headers to a try. The time that it takes is not latency.
	Before func(ctx context.Context, header http.Header) error
	// Failed sees a failed try, and may have it sent again by making its Outlook transport.Unprocessed.
	Failed func(*transport.Failure)
}

// Start begins a conversation.
func (b *Bot) Start(conversationID string) *Conversation {
	c := &Conversation{Bot: b, ID: conversationID, secrets: b.Env.Secrets, session: *b.client(), turn: &eval.Request{}, misses: map[string]miss{}}
	c.jar.onCookie = c.KeepSecret
	c.session.Jar = &c.jar
	return c
}

// AddHook adds a hook for the rest of the conversation.
func (c *Conversation) AddHook(hook Hook) { c.hooks = append(c.hooks, hook) }

// AddHeaders lets the hooks add theirs. Only a protocol that connects by itself needs to call it.
func (c *Conversation) AddHeaders(ctx context.Context, header http.Header) error {
	for _, hook := range c.hooks {
		if err := hook.Before(ctx, header); err != nil {
			return err
		}
	}
	return nil
}

// Failed shows the hooks a try's error. Only a protocol that connects by itself needs to call it.
func (c *Conversation) Failed(err error) {
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		for _, hook := range c.hooks {
			hook.Failed(failure)
		}
	}
}

// Client has the conversation's cookies, and the suite's proxy and certificates.
func (c *Conversation) Client() *http.Client { return &c.session }

// Secrets are the suite's, and those that this conversation has met.
func (c *Conversation) Secrets() *secret.Set { return c.secrets }

// KeepSecret masks a value from now on, under a name.
func (c *Conversation) KeepSecret(name, value string) {
	if grown := c.secrets.WithNamed(name, value); grown != c.secrets {
		c.secrets = grown
		c.newSecrets = append(c.newSecrets, value)
	}
}

// Record keeps an exchange, already masked, that was made without Do. It adds no latency.
func (c *Conversation) Record(exchange eval.Exchange) { c.exchanges = append(c.exchanges, exchange) }

// Recorded is the number of exchanges since Begin.
func (c *Conversation) Recorded() int { return len(c.exchanges) }

// Forget drops the exchanges from one place up to another.
func (c *Conversation) Forget(from, to int) { c.exchanges = slices.Delete(c.exchanges, from, to) }

// Latency is the bot's time since Begin.
func (c *Conversation) Latency() time.Duration { return c.latency }

// Spend counts time outside Do as the bot's latency.
func (c *Conversation) Spend(took time.Duration) { c.latency += took }

// Show passes on a new piece of the reply as it streams, without any thinking in tags.
// Within Do it also times the first token, and rules out another try.
func (c *Conversation) Show(piece string) {
	if piece == "" {
		return
	}
	if c.try != nil {
		c.try.MarkToken()
		c.streamed = append(c.streamed, piece...)
		if c.firstToken == 0 {
			c.firstToken = c.latency + c.try.FirstToken
		}
	}
	if c.show == nil {
		c.show = llm.WithoutThinking(c.turn.OnText)
	}
	c.show(piece)
}

// NoteUnshown tells of other text that the events under way add up to. If it holds a secret, the events are not recorded.
func (c *Conversation) NoteUnshown(text string) {
	if c.secrets.Mask(text) != text {
		c.streamed = append(append(c.streamed, '\n'), text...)
	}
}

// Begin starts a new record, for a turn whose values fill the templates. Nil keeps the last turn's.
func (c *Conversation) Begin(turn *eval.Request) {
	if turn != nil {
		c.turn = turn
	}
	c.record = record{started: time.Now()}
}

// End adds the record to a reply, and masks the error. Timings that the reply has already are kept.
func (c *Conversation) End(reply *eval.Reply, err error) error {
	if c.tooDeep != nil {
		err = c.tooDeep
	}
	if reply.Latency == 0 {
		reply.Latency = eval.MillisOf(c.latency)
	}
	if reply.FirstToken == 0 {
		reply.FirstToken = eval.MillisOf(c.firstToken)
	}
	reply.Exchanges = append(reply.Exchanges, c.exchanges...)
	reply.Secrets = append(reply.Secrets, c.newSecrets...)
	if len(c.newSecrets) > 0 {
		reply.Exchanges = c.secrets.Exchanges(reply.Exchanges)
	}
	if failure, failed := errors.AsType[*transport.Failure](err); failed {
		_ = failure.Masked(c.secrets)
	}
	c.record = record{}
	return err
}

// Waited is the time since Begin that was not the bot's, given the latency of a reply if it has its own.
func (c *Conversation) Waited(latency eval.Millis) eval.Millis {
	if latency == 0 {
		latency = eval.MillisOf(c.latency)
	}
	return max(transport.Waited(c.started, latency), 0)
}
