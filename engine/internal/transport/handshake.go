package transport

import (
	"context"
	"io"
	"net/http"
)

// Handshake takes the place of Send for a connection that outlasts the try, such as a WebSocket's.
func (t *Try) Handshake(dial func(context.Context) (*http.Response, error)) error {
	response, err := dial(t.ctx)
	switch {
	case err == nil:
		return nil
	case response == nil || response.StatusCode == http.StatusSwitchingProtocols:
		return t.explain(err)
	}
	var body []byte
	if response.Body != nil {
		body, _ = io.ReadAll(response.Body) // the status is the news, even if the body breaks off
	}
	failure := statusFailure(response, body)
	if failure.Status == http.StatusServiceUnavailable {
		failure.Outlook = Unprocessed // no message has been sent
	}
	if response.StatusCode < http.StatusBadRequest || response.StatusCode == http.StatusMethodNotAllowed {
		failure.Hint = "this address does not answer as a WebSocket; check its path, or write http://"
	}
	return failure
}
