package llm

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/transport"
)

// attempt is one try at a call.
type attempt struct {
	api.Call
	client *Client
	// answered means that the provider gave a reply, which is paid for even if it is of no use.
	answered bool
	reply    Response
}

func (c *Client) newAttempt(ctx context.Context, d *dialect, route string) *attempt {
	a := &attempt{client: c, Call: api.Call{Context: ctx, Try: transport.Begin(ctx, c.timeout)}}
	a.Send = func(body []byte) error {
		err := a.Try.Send(c.http, transport.Request{
			Method: http.MethodPost, URL: c.base + route + c.query, Header: d.sentHeader, Body: body, Streams: a.Streams(),
		})
		a.Try.Shown.Header = d.shownHeader
		return err
	}
	return a
}

func (a *attempt) ask(request *Request, d *dialect) error {
	prompt := a.client.promptOf(request, d)
	renamed := fitToolNames(prompt)
	if prompt.Stream {
		onText := WithoutThinking(request.OnText)
		a.OnPiece = func(text string) {
			a.Try.MarkToken()
			if text != "" {
				onText(text)
			}
		}
	}
	a.Fields = d.fields(request, prompt)
	var tooDeep error
	a.OnTooDeep = func(err error) { tooDeep = err }
	if err := d.api.Ask(&a.Call, prompt); err != nil {
		return a.readRefusal(err)
	}
	a.answered = true
	err := cmp.Or(a.conclude(), tooDeep)
	renamed.restore(a.reply.ToolCalls)
	if len(a.ProviderCalls) > 0 {
		a.reply.ProviderCalls, a.reply.ProviderMark = a.ProviderCalls, api.ProviderCallMark(d.api.Name)
	}
	if err != nil {
		return err
	}
	a.reply.Native = api.NativeOf(d.api.Name, a.Native)
	return checkPromptLength(prompt, a.Tokens)
}

// conclude reads the stop reason, and splits off the thinking.
func (a *attempt) conclude() error {
	text, thinking, closed := SplitThinking(a.Text())
	a.reply = Response{Text: text, Reasoning: a.Reasoning() + thinking, ToolCalls: a.ToolCalls()}
	ending := api.EndingOf(a.StopReason)
	if ending == api.CutOff {
		a.reply.CutOff = true
		return nil
	}
	if err := api.CheckEnding(a.StopReason); err != nil {
		return err
	}
	nameless := slices.ContainsFunc(a.reply.ToolCalls, func(call eval.ToolCall) bool { return call.Name == "" })
	if nameless || ending == api.ToolUse && len(a.reply.ToolCalls) == 0 {
		a.reply.ToolCalls = nil
		return api.UnexpectedShape("the model called a tool, but the call cannot be read", a.Try.Received())
	}
	if !closed {
		return UnclosedThinking()
	}
	return nil
}

func (a *attempt) report(r *Response) {
	r.Text, r.Reasoning, r.CutOff = a.reply.Text, a.reply.Reasoning, a.reply.CutOff
	r.ToolCalls, r.Native = a.reply.ToolCalls, a.reply.Native
	// What an earlier try had the provider run has run all the same.
	if len(a.reply.ProviderCalls) > 0 {
		r.ProviderCalls = append(r.ProviderCalls, a.reply.ProviderCalls...)
		r.ProviderMark = a.reply.ProviderMark
	}
	r.Latency, r.FirstToken = eval.MillisOf(a.Try.Took), eval.MillisOf(a.Try.FirstToken)
	if a.answered {
		r.Usage = r.Usage.Plus(usageOf(a.client.price, a.Tokens.Input, a.Tokens.Output))
	}
}
