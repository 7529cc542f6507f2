package transport

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/internal/plain"
)

const excerptLength = 300

// Outlook says whether another try could help, and whether it is harmless.
type Outlook int

const (
	// Final failures would only happen again.
	Final Outlook = iota
	// Transient failures may pass, but the request may have been processed.
	Transient
	// Unprocessed requests surely had no effect.
	Unprocessed
)

// Failure is a try that gave no usable answer. It never wraps a context's
// error, so that a timeout is not taken for an interrupted run.
type Failure struct {
	// Cause is the kind of failure in a word or two.
	Cause   string
	Message string
	// Detail is outside text of any length. Only an excerpt is shown.
	Detail string
	Hint   string

	Status     int
	Outlook    Outlook
	RetryAfter time.Duration
	// StopsRun makes the failure an eval.ErrCredentials.
	StopsRun bool
	// ModelsFault means that the model under test did wrong, so that its turn fails rather than errors.
	ModelsFault bool
	// Reported is the error in the response's body, if it has one. It is not masked, so it is never shown.
	Reported gjson.Result
	// skipped marks a try that was never made, and so says nothing new about the server.
	skipped bool
	tooDeep bool
}

func (f *Failure) Error() string {
	text := f.Message
	if excerpt := plain.Excerpt(f.Detail, excerptLength); excerpt != "" {
		text += ": " + excerpt
	}
	if f.Hint != "" {
		text += "; " + f.Hint
	}
	return text
}

// Is lets errors.Is find eval.ErrCredentials.
func (f *Failure) Is(target error) bool { return f.StopsRun && target == eval.ErrCredentials }

// Masked hides secrets while the detail is still whole, and returns f.
func (f *Failure) Masked(secrets *secret.Set) *Failure {
	f.Message, f.Detail, f.Hint = secrets.Mask(f.Message), secrets.Mask(f.Detail), secrets.Mask(f.Hint)
	return f
}

// Cause names the kind of an error, without the values involved.
func Cause(err error) string {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Cause
	}
	return CauseError
}

func statusFailure(response *http.Response, body []byte) *Failure {
	status := response.StatusCode
	cause := "HTTP " + strconv.Itoa(status)
	failure := &Failure{Cause: cause, Message: cause, Detail: ErrorText(body), Status: status, Reported: ErrorOf(body)}
	failure.RetryAfter = cmp.Or(retryAfter(response.Header), waitWithin(failure))
	switch {
	case status == http.StatusTooManyRequests:
		failure.Outlook = Unprocessed
	case status == http.StatusServiceUnavailable && (failure.RetryAfter > 0 || response.Header.Get("Retry-After") != ""):
		// A bare 503 may be a proxy's, which gave up on a bot that had acted.
		failure.Outlook = Unprocessed
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		failure.Outlook = Transient
	}
	return failure
}

// ErrorOf finds the error in a JSON body: under "error", within a list as Gemini sends it, or the whole if it calls itself one.
func ErrorOf(body []byte) gjson.Result {
	if !bytes.Contains(body, []byte(`"error"`)) { // as in most answers, which then need no parsing
		return gjson.Result{}
	}
	root := gjson.ParseBytes(body)
	if root.IsArray() {
		root = root.Get("0")
	}
	reported := root.Get("error")
	if reported.Type == gjson.Null && (root.Get("type").Str == "error" || root.Get("object").Str == "error") {
		return root
	}
	return reported
}

// ErrorText picks the message out of an error's body, or else gives all of it.
func ErrorText(body []byte) string {
	if !gjson.ValidBytes(body) {
		return string(body)
	}
	reported := ErrorOf(body)
	text := cmp.Or(reported.Get("message").Str, reported.Str, gjson.GetBytes(body, "message").Str, gjson.GetBytes(body, "detail").Str, string(body))
	if param := reported.Get("param").Str; !strings.Contains(text, param) {
		text += " (" + param + ")"
	}
	return text
}

var waitPattern = regexp.MustCompile(`(?i)(?:try again|retry) (?:in|after) ((?:[\d.]+(?:ms|h|m|s))+\b|[\d.]+ seconds?)`)

// waitWithin reads the wait that a body asks for: in Google's details, or in the words of a 429.
func waitWithin(failure *Failure) time.Duration {
	written := failure.Reported.Get("details.#.retryDelay|0").Str
	if match := waitPattern.FindStringSubmatch(failure.Detail); written == "" && match != nil && failure.Status == http.StatusTooManyRequests {
		written = strings.NewReplacer(" seconds", "s", " second", "s").Replace(strings.ToLower(match[1]))
	}
	wait, _ := time.ParseDuration(written) // none, if it cannot be read
	return max(wait, 0)
}

func retryAfter(header http.Header) time.Duration {
	const longest = 1e9 // keeps a Duration from overflowing
	if millis, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && millis > 0 {
		return time.Duration(min(millis, longest) * float64(time.Millisecond))
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longest) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// networkFailure explains an error of net/http that is not a timeout of ours.
func networkFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return &Failure{Cause: CauseUnknownHost, Message: fmt.Sprintf("there is no host named %s", lookup.Name), Hint: "check the address"}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Failure{
			Cause: CauseTLS, Message: "no secure connection", Detail: err.Error(),
			Hint: "if your network has its own certificate authority, name its PEM file in SSL_CERT_FILE, in the environment or in .env",
		}
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return &Failure{Cause: CauseTLS, Message: "no secure connection", Detail: err.Error(), Hint: "if that is meant, write http:// for https://"}
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return &Failure{Cause: CauseRefused, Message: "connection refused", Hint: "is the server running?", Outlook: Unprocessed}
	}
	if neverSent(err) {
		return &Failure{Cause: CauseNoConnection, Message: "no connection", Detail: err.Error(), Outlook: Unprocessed}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return &Failure{Cause: CauseConnectionLost, Message: "the connection closed before the answer was complete", Outlook: Transient}
	}
	return &Failure{Cause: CauseConnectionLost, Message: "the connection failed", Detail: err.Error(), Outlook: Transient}
}

func neverSent(err error) bool {
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return operation.Op == "dial" || operation.Op == "proxyconnect"
	}
	// net/http exports neither of these errors.
	return strings.HasSuffix(err.Error(), "server closed idle connection") || strings.HasSuffix(err.Error(), "TLS handshake timeout")
}
