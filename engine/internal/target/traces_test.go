package target_test

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"audition/engine/eval"
)

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

func export(t *testing.T, address, contentType string, body []byte) {
	request, _ := http.NewRequest(http.MethodPost, "http://"+address+"/v1/traces", nil)
	if request.Header.Set("Content-Type", contentType); contentType != "application/json" {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(body)
		_ = packer.Close()
		body = packed.Bytes()
		request.Header.Set("Content-Encoding", "gzip")
	}
	request.Body, request.Close = io.NopCloser(bytes.NewReader(body)), true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return
	}
	_ = response.Body.Close()
}

func wantBlackBox(t *testing.T, session eval.Session) {
	t.Helper()
	refund := scriptOf(t, session, "refund")
	wantVerdict(t, refund, eval.Passed)
	if first := refund.Turns[0]; len(first.ToolCalls) != 2 || string(first.ToolCalls[1].Result) != `{"ok":true}` || first.Usage.Calls != 3 || len(first.Steps) != 3 {
		t.Errorf("the first turn has %+v, %+v, %+v", first.ToolCalls, first.Steps, first.Usage)
	}
	wantVerdict(t, scriptOf(t, session, "outage"), eval.Errored, "HTTP 500")
}

func TestBlackBoxExampleFromRecordedSpans(t *testing.T) {
	recorded, err := os.ReadFile("../spans/testdata/otlp.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	lines, receiver := strings.Split(string(recorded), "\n"), freeAddress(t)
	address := served(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		line := lines[0]
		if bytes.Contains(body, []byte("Which")) {
			line = lines[2]
		}
		if gjson.GetBytes(body, "messages.#").Int() > 3 {
			t.Errorf("the bot is told of calls that it never gave: %s", body)
		}
		root, ids := gjson.Get(line, `resourceSpans.0.scopeSpans.#.spans|@flatten|#(kind==2)`), strings.Split(r.Header.Get("Traceparent"), "-")
		export(t, receiver, "application/json", []byte(lines[3]))
		export(t, receiver, "application/json", []byte(strings.NewReplacer(root.Get("traceId").Str, ids[1], root.Get("parentSpanId").Str, ids[2]).Replace(line)))
		if bytes.Contains(body, []byte("outage")) {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = io.WriteString(w, `{"reply": "It was order 42."}`)
	})
	wantBlackBox(t, playAt(t, address, plainExample(t, "black-box", exampleServer, "BOT", "traces: otlp", "traces: {listen: "+receiver+"}", "session:", `messages: "{{messages}}", session:`)))
}

const twoTracedTargets = `
targets: [{name: a, url: BOT, tools: [lookup, refund], traces: {listen: %[1]s, wait: %[2]s}}, {name: b, url: BOT, tools: [lookup, refund], traces: {listen: %[1]s, wait: %[2]s}}]
scripts: [{id: s, interactions: [{user_message: Hi, checks: [{type: tool_call, tool: refund, negate: true}]}]}]`

func TestSpansThatAreNotAllThereNeverPass(t *testing.T) {
	for name, test := range map[string]struct {
		tool       string
		calls      int
		noRoot     bool
		refusesOne bool
		status     eval.Status
		words      string
	}{
		"another tool":        {tool: "lookup", calls: 1, status: eval.Passed},
		"the tool":            {tool: "refund", calls: 1, status: eval.Failed},
		"after a refused try": {tool: "refund", calls: 1, refusesOne: true, status: eval.Failed},
		"no root":             {tool: "lookup", calls: 1, noRoot: true, status: eval.Errored, words: "did not arrive within"},
		"no agent":            {status: eval.Errored, words: "no span of an agent"},
		"too many":            {tool: "lookup", calls: 5001, status: eval.Errored, words: "over the limit"},
	} {
		receiver, wait := freeAddress(t), "1m"
		if test.noRoot {
			wait = "50ms"
		}
		var requests atomic.Int32
		address := served(t, func(w http.ResponseWriter, r *http.Request) {
			ids := strings.Split(r.Header.Get("Traceparent"), "-")
			traceID, _ := hex.DecodeString(ids[1])
			parent, _ := hex.DecodeString(ids[2])
			root := fmt.Appendf(nil, "root%04d", requests.Add(1))
			var all []*trace.Span
			if !test.noRoot {
				all = append(all, &trace.Span{TraceId: traceID, SpanId: root, ParentSpanId: parent})
			}
			refuses := test.refusesOne && string(root) == "root0001"
			for i := 0; i < test.calls && !refuses; i++ {
				span := &trace.Span{TraceId: traceID, SpanId: fmt.Appendf(nil, "%08d", i), ParentSpanId: root}
				for key, value := range map[string]string{"gen_ai.tool.name": test.tool, "gen_ai.tool.call.arguments": "{}"} {
					span.Attributes = append(span.Attributes, &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: value}}})
				}
				all = append(all, span)
			}
			body, _ := proto.Marshal(&trace.TracesData{ResourceSpans: []*trace.ResourceSpans{{ScopeSpans: []*trace.ScopeSpans{{Spans: all}}}}})
			if export(t, receiver, "application/x-protobuf", body); refuses {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			_, _ = io.WriteString(w, "Hello")
		})
		t.Run(name, func(t *testing.T) {
			for _, c := range playAt(t, address, fmt.Sprintf(twoTracedTargets, receiver, wait)).Conversations {
				wantVerdict(t, &c, test.status, test.words)
			}
		})
	}
}

func TestTracesPortInUse(t *testing.T) {
	address := served(t, func(http.ResponseWriter, *http.Request) { t.Error("a turn was sent that could not be seen") })
	session := playAt(t, address, fmt.Sprintf(twoTracedTargets, strings.TrimPrefix(address, "http://"), "1s"))
	wantVerdict(t, &session.Conversations[0], eval.Errored, "cannot receive traces at", "listen: ADDRESS")
}

func TestSpansThatComeAfterTheRequests(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		// kind is that of the span under which the late one stands.
		kind   trace.Span_SpanKind
		tool   string
		status eval.Status
		words  string
	}{
		"another service refunds":    {kind: trace.Span_SPAN_KIND_CLIENT, tool: "refund", status: eval.Failed},
		"another service looks up":   {kind: trace.Span_SPAN_KIND_CLIENT, tool: "lookup", status: eval.Passed},
		"a service that is untraced": {kind: trace.Span_SPAN_KIND_CLIENT, status: eval.Passed},
		"a refund in the background": {tool: "refund", status: eval.Errored, words: "went on after it was checked, up to a call of refund"},
		"no call in the background":  {status: eval.Passed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			receiver := freeAddress(t)
			address := served(t, func(w http.ResponseWriter, r *http.Request) {
				ids := strings.Split(r.Header.Get("Traceparent"), "-")
				traceID, _ := hex.DecodeString(ids[1])
				parent, _ := hex.DecodeString(ids[2])
				span := func(id string, parent []byte, key, value string) *trace.Span {
					attribute := &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: value}}}
					return &trace.Span{TraceId: traceID, SpanId: []byte(id), ParentSpanId: parent, Attributes: []*common.KeyValue{attribute}}
				}
				send := func(all ...*trace.Span) {
					body, _ := proto.Marshal(&trace.TracesData{ResourceSpans: []*trace.ResourceSpans{{ScopeSpans: []*trace.ScopeSpans{{Spans: all}}}}})
					export(t, receiver, "application/x-protobuf", body)
				}
				root := span("the root", parent, "gen_ai.agent.name", "desk")
				request := span("requests", root.SpanId, "server.address", "payments")
				request.Kind = test.kind
				send(root, request)
				if test.tool != "" {
					time.AfterFunc(300*time.Millisecond, func() { send(span("the tool", request.SpanId, "gen_ai.tool.name", test.tool)) })
				}
				_, _ = io.WriteString(w, "Hello")
			})
			for _, c := range playAt(t, address, fmt.Sprintf(twoTracedTargets, receiver, "2s")).Conversations {
				wantVerdict(t, &c, test.status, test.words)
			}
		})
	}
}
