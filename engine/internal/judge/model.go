package judge

import (
	"context"
	"errors"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/internal/plain"
)

// Caps on the length of an answer. The second leaves room for a model that thinks first.
const (
	tokenCap       = 1024
	largerTokenCap = 8192
)

var (
	errUnreadable = errors.New("unreadable answer")
	errCutOff     = errors.New("the answer was cut off")
)

// inquiry is what asking a model took, whether or not an answer came of it.
type inquiry struct {
	usage   eval.Usage
	latency eval.Millis
	trace   eval.Trace
}

// ask sends a prompt and reads the answer. It asks once more if the answer is
// unreadable, and once more with a larger cap if it is cut off.
func ask[T any](ctx context.Context, client *llm.Client, p prompt, request llm.Request,
	read func(answer string, data []string) (T, error),
) (result T, spent inquiry, err error) {
	request.Messages, request.MaxTokens, spent.trace.Prompt = p.messages(), tokenCap, p.text
	for askedAgain := false; ; {
		response, err := client.Complete(ctx, request)
		spent.note(response, err)
		switch {
		case err != nil:
			return result, spent, err
		case response.CutOff && (request.MaxTokens == largerTokenCap || client.HasOwnLimit()):
			return result, spent, fmt.Errorf("%w at the token limit; raise max_tokens in the model's parameters", errCutOff)
		case response.CutOff:
			request.MaxTokens = largerTokenCap
			spent.trace.Notes = append(spent.trace.Notes, "cut off; asked again with a larger token limit")
			continue
		}
		result, err = read(response.Text, p.data)
		if err == nil {
			return result, spent, nil
		}
		if askedAgain {
			return result, spent, fmt.Errorf("%w, twice: %w; it said %q", errUnreadable, err, plain.Excerpt(response.Text, 120))
		}
		askedAgain = true
		spent.trace.Notes = append(spent.trace.Notes, "asked again, as "+err.Error())
		// The same words at temperature 0 would bring the same answer.
		request.Messages[1].Content += "\nAn earlier answer could not be read. Answer once, in your own words, " +
			"in exactly the shape and range asked for, and quote no JSON."
	}
}

func (q *inquiry) note(response llm.Response, err error) {
	q.usage = q.usage.Plus(response.Usage)
	q.latency += response.Latency
	q.trace.Notes = append(q.trace.Notes, response.Notes...)
	switch {
	case response.Reasoning != "":
		q.trace.Answers = append(q.trace.Answers, "<think>"+response.Reasoning+"</think>\n"+response.Text)
	case err == nil || response.Text != "":
		q.trace.Answers = append(q.trace.Answers, response.Text)
	}
}

// stopping returns an error that must end the work, where any other is only recorded.
func stopping(ctx context.Context, err error) error {
	if errors.Is(err, eval.ErrCredentials) {
		return err
	}
	if err != nil {
		return ctx.Err()
	}
	return nil
}
