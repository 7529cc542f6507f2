package tool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/program"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/transport"
	"audition/internal/files"
)

// post sends the arguments to the tool's URL.
func (s *server) post(ctx context.Context, call *eval.ToolCall) (eval.Exchange, error) {
	header := http.Header{"Content-Type": {"application/json"}}
	maps.Copy(header, s.header)
	try := transport.Begin(ctx, s.timeout)
	err := try.Send(s.client, transport.Request{Method: http.MethodPost, URL: s.url, Header: header, Body: call.Arguments})
	if err == nil {
		var body []byte
		body, err = try.ReadAll()
		if err == nil {
			call.Result = eval.JSONOrText(files.Decode(body, try.Response.Header.Get("Content-Type")))
		}
	} else if failure, failed := errors.AsType[*transport.Failure](err); failed && refusesCall(failure.Status) {
		if reason := strings.TrimSpace(failure.Detail); strings.HasPrefix(reason, "<") || failure.Status == http.StatusNotFound && noSuchRoute.MatchString(reason) {
			failure.Hint = "check its url; to give the model an error, answer with the reason as text or JSON"
		} else {
			call.Error, err = cmp.Or(reason, failure.Message), nil
		}
	}
	err = try.End(err, s.secrets)
	return try.Exchange(err, s.secrets, ""), err
}

// noSuchRoute is what web frameworks say of a mistyped address. Like a page of HTML, it does not come from the tool.
var noSuchRoute = regexp.MustCompile(`(?i)^(404:? ?)?((page |route \S+ )?not found)?$`)

// refusesCall tells a tool's own no, which the model should hear, from a status that says the tool did not work.
func refusesCall(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	}
	return status >= http.StatusBadRequest && status < http.StatusInternalServerError
}

// exec gives the arguments to the tool's program. One that fails and prints why refuses the call. One that prints nothing has crashed,
// and so has one that also writes to standard error, where what it printed is no JSON but perhaps a log.
func (s *server) exec(ctx context.Context, call *eval.ToolCall) (eval.Exchange, error) {
	started := time.Now()
	result, err := sandbox.Exec(ctx, *s.command, fmt.Appendf(nil, "%s\n", call.Arguments))
	exchange := program.Exchange(s.shown, call.Arguments, result, time.Since(started), s.secrets)
	failure := &transport.Failure{Cause: CauseBroken}
	output := strings.TrimSpace(files.Decode(result.Stdout, ""))
	switch {
	case errors.Is(err, sandbox.ErrTimeout):
		failure.Cause, failure.Message = CauseTimeout, err.Error()
	case err != nil:
		failure.Message = err.Error()
	case result.ExitCode == 0:
		call.Result = eval.JSONOrText(output)
		return exchange, nil
	case result.ExitCode > 0 && output != "" && (len(bytes.TrimSpace(result.Stderr)) == 0 || json.Valid([]byte(output))):
		call.Error = transport.ErrorText([]byte(output))
		return exchange, nil
	default:
		failure.Message, failure.Detail = fmt.Sprintf("%s ended with exit code %d", s.shown, result.ExitCode), program.LastLine(result.Stderr, s.secrets)
		failure.Hint = "to give the model an error, print it to standard output as JSON, such as {\"error\": \"no such order\"}"
	}
	exchange.Error = failure.Masked(s.secrets).Error()
	return exchange, failure
}
