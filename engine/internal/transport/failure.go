package transport

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/internal/plain"
)

// Causes that more than one package gives or looks for.
const (
	CauseTimeout      = "timeout"
	CauseMapping      = "mapping"
	CauseBrokenStream = "broken stream"
	CauseTooLarge     = "too large"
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
	// skipped marks a try that was never made, and so says nothing new about the server.
	skipped bool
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
	return "error"
}

func statusFailure(response *http.Response, body []byte) *Failure {
	status := response.StatusCode
	cause := "HTTP " + strconv.Itoa(status)
	failure := &Failure{Cause: cause, Message: cause, Detail: ErrorText(body), Status: status, RetryAfter: retryAfter(response.Header)}
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		failure.Outlook = Unprocessed
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		failure.Outlook = Transient
	}
	return failure
}

// ErrorText picks the message out of an error's body, or else gives all of it.
func ErrorText(body []byte) string {
	if gjson.ValidBytes(body) {
		for _, path := range []string{"error.message", "error", "message", "detail"} {
			if message := gjson.GetBytes(body, path); message.Str != "" {
				return message.Str
			}
		}
	}
	return string(body)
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
		return &Failure{Cause: "unknown host", Message: fmt.Sprintf("there is no host named %s", lookup.Name), Hint: "check the address"}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return &Failure{Cause: "TLS", Message: "no secure connection", Detail: err.Error()}
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return &Failure{Cause: "connection refused", Message: "connection refused", Hint: "is the server running?", Outlook: Unprocessed}
	}
	if neverSent(err) {
		return &Failure{Cause: "no connection", Message: "no connection", Detail: err.Error(), Outlook: Unprocessed}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return &Failure{Cause: "connection lost", Message: "the connection closed before the answer was complete", Outlook: Transient}
	}
	return &Failure{Cause: "connection lost", Message: "the connection failed", Detail: err.Error(), Outlook: Transient}
}

func neverSent(err error) bool {
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return operation.Op == "dial" || operation.Op == "proxyconnect"
	}
	// net/http exports neither of these errors.
	return strings.HasSuffix(err.Error(), "server closed idle connection") || strings.HasSuffix(err.Error(), "TLS handshake timeout")
}
