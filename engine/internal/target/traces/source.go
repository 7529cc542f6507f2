package traces

import (
	"context"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/spans"
	"audition/engine/internal/target/bot"
)

const sourcePrefix = "/from/"

// Source is a program that Audition starts, and that plays one turn at a time. It exports to an address
// of its own, so its spans are known to be the turn's even if it does not continue our trace.
type Source struct {
	*tracer
	id      string
	flushes bool
}

// NewSource listens for a program's spans. Flushes says that it sends a turn's spans before it answers,
// as a program does that ends with the turn. Any other must continue the turn's traceparent. Close must follow.
func NewSource(spec *eval.TracesSpec, flushes bool) (*Source, error) {
	s := &Source{tracer: newTracer(spec), id: randomID(16), flushes: flushes}
	_, err := s.listening()
	return s, err
}

// Close stops listening, unless another target has the same address.
func (s *Source) Close() error { return s.shutdown(context.Background()) }

// Variables make the program's exporter send to this source.
func (s *Source) Variables() map[string]string {
	return exporterVariables("http://" + s.address + sourcePrefix + s.id)
}

// ServerVariables make the exporter of a server that Audition starts send to the receiver.
func ServerVariables(spec *eval.TracesSpec) map[string]string {
	return exporterVariables("http://" + newTracer(spec).address)
}

func exporterVariables(endpoint string) map[string]string {
	return map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT":        endpoint,
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": endpoint + "/v1/traces",
		"OTEL_EXPORTER_OTLP_PROTOCOL":        "http/protobuf",
		"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/protobuf",
		// By default an exporter gathers spans for five seconds, and drops all but 128 attributes of each.
		"OTEL_BSP_SCHEDULE_DELAY":         "50",
		"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "100000",
	}
}

// sourceOf gives the id in the path of an export, or "".
func sourceOf(path string) string {
	rest, found := strings.CutPrefix(path, sourcePrefix)
	if !found {
		return ""
	}
	id, _, _ := strings.Cut(rest, "/")
	return id
}

// Turn plays one turn of a program, which is told the traceparent.
type Turn func(ctx context.Context, request *eval.Request, traceparent string) (eval.Reply, error)

// Followed is a conversation with a program. Close must follow.
type Followed interface {
	bot.Protocol
	bot.Closer
}

// Follow gives the replies of one conversation the calls that the program's spans show.
func (s *Source) Follow(turn Turn) Followed {
	c := &conversation{tracer: s.tracer, said: map[int]*eval.Activity{}}
	if s.flushes {
		c.source = s.id
	}
	c.next = programTurns{c, turn}
	return c
}

type programTurns struct {
	conversation *conversation
	turn         Turn
}

func (p programTurns) Send(ctx context.Context, request *eval.Request) (eval.Reply, error) {
	return p.turn(ctx, request, p.conversation.newTraceparent())
}

// whyNotWhole is "" if the spans that a program has sent can be all of the turn's.
func whyNotWhole(all []spans.Span, parents []string) string {
	if len(all) == 0 {
		return "the program exported no spans; instrument it with OpenTelemetry, and give it an OTLP exporter over HTTP with no endpoint of its own"
	}
	known := map[string]bool{"": true}
	for _, span := range all {
		known[span.ID] = true
	}
	for _, span := range all {
		if !known[span.Parent] && !slices.Contains(parents, span.Parent) {
			return "the program answered before all of its spans had ended and been sent; have it finish its work and flush its exporter first"
		}
	}
	return ""
}
