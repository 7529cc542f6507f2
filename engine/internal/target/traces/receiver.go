// Package traces gives a bot's turns their tool calls from the OpenTelemetry spans that it exports.
package traces

import (
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"audition/engine/internal/spans"
)

const (
	// maxExport bounds one request, after decompression.
	maxExport = 32 << 20
	// A trace is bounded in size and in spans.
	maxTraceSize = 16 << 20
	maxSpans     = 5000
)

// receiver takes OTLP over HTTP at one address, and keeps only the traces that are expected.
type receiver struct {
	address string
	server  *http.Server
	// users is guarded by the mutex of receivers.
	users int

	mutex    sync.Mutex
	expected map[string]*trace
	// exports counts the requests that could be read, and refusal says why the last other one could not.
	exports int
	refusal string
}

// trace is guarded by its receiver's mutex.
type trace struct {
	spans []spans.Span
	size  int
	// incomplete says why spans of it may have been lost.
	incomplete string
	changed    chan struct{}
}

// receivers are shared by all targets of the process, since a port can be opened once.
var receivers = struct {
	sync.Mutex
	byAddress map[string]*receiver
}{byAddress: map[string]*receiver{}}

// listen starts a receiver or joins the one at that address. Release must follow.
func listen(address string) (*receiver, error) {
	receivers.Lock()
	defer receivers.Unlock()
	r := receivers.byAddress[address]
	if r == nil {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, err
		}
		r = &receiver{address: address, expected: map[string]*trace{}}
		r.server = &http.Server{Handler: r, ReadTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
		go func() { _ = r.server.Serve(listener) }() // if it ends early, turns say that their spans never came
		receivers.byAddress[address] = r
	}
	r.users++
	return r, nil
}

func (r *receiver) release() error {
	receivers.Lock()
	defer receivers.Unlock()
	r.users--
	if r.users > 0 {
		return nil
	}
	delete(receivers.byAddress, r.address)
	return r.server.Close()
}

// expect collects the spans that have one of these ids as their trace's or their source's.
func (r *receiver) expect(ids ...string) (t *trace, forget func()) {
	t = &trace{changed: make(chan struct{}, 1)}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, id := range ids {
		r.expected[id] = t
	}
	return t, func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		for _, id := range ids {
			delete(r.expected, id)
		}
	}
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	isJSON := strings.Contains(request.Header.Get("Content-Type"), "json")
	switch path := request.URL.Path; {
	case request.Method == "PRI":
		r.refuse("the bot exports over gRPC; set its OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf", false)
		http.Error(w, "OTLP over HTTP only", http.StatusHTTPVersionNotSupported)
		return
	case request.Method != http.MethodPost:
		http.Error(w, "POST spans to /v1/traces", http.StatusMethodNotAllowed)
		return
	case strings.HasSuffix(path, "/v1/metrics"), strings.HasSuffix(path, "/v1/logs"):
		// These go to the same address by default. Taking them spares the bot's log.
	default:
		all, err := decode(request, isJSON)
		if err != nil {
			r.refuse("an export could not be read: "+err.Error(), true)
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.keep(all, sourceOf(path))
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
	if isJSON {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "{}")
	}
}

func decode(request *http.Request, isJSON bool) (_ []spans.Span, err error) {
	var body io.Reader = request.Body
	switch encoding := strings.ToLower(request.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		body, err = gzip.NewReader(body)
	case "deflate":
		body, err = zlib.NewReader(body)
	default:
		err = fmt.Errorf("it is compressed as %.20q; use gzip", encoding)
	}
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(body, maxExport+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxExport:
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxExport>>20)
	case isJSON:
		return spans.DecodeJSON(data)
	}
	return spans.DecodeProtobuf(data)
}

// refuse notes an export that was lost. It may have held spans of any turn under way.
func (r *receiver) refuse(why string, lostSpans bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.refusal = why
	for _, t := range r.expected {
		if lostSpans {
			t.incomplete = why
			t.announce()
		}
	}
}

// keep gives each span to the turn that has its trace, or else to the turn of the program that sent it.
func (r *receiver) keep(all []spans.Span, source string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.exports++
	for _, span := range all {
		t := cmp.Or(r.expected[span.TraceID], r.expected[source])
		if t == nil {
			continue
		}
		t.size += span.Size
		if t.size > maxTraceSize || len(t.spans) >= maxSpans {
			t.incomplete = fmt.Sprintf("the turn's trace is over the limit of %d MiB or %d spans", maxTraceSize>>20, maxSpans)
		} else {
			t.spans = append(t.spans, span)
		}
		t.announce()
	}
}

func (t *trace) announce() {
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// read gives what has come so far. Spans are only appended, so they can be read without the mutex.
func (r *receiver) read(t *trace) (all []spans.Span, incomplete string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return t.spans, t.incomplete
}

// advice is the likeliest reason why a trace is not complete.
func (r *receiver) advice(t *trace) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch {
	case len(t.spans) > 0:
		return "some came, but not the one under the turn's traceparent; raise traces.wait, and see that the bot exports the span of its request"
	case r.exports > 0:
		return "others came, so see that the bot continues the trace in the traceparent header, or raise traces.wait"
	case r.refusal != "":
		return r.refusal
	}
	return "have the bot export OTLP over HTTP to http://" + r.address + "/v1/traces"
}
