package spans

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"audition/engine/eval"
)

type kind int

const (
	otherSpan kind = iota
	// wrapperSpan is a chain, a graph or a function. Like an agent's, it may have what the user said and saw.
	wrapperSpan
	agentSpan
	// asideSpan is a guardrail, an evaluator or a retriever, whose models do not speak with the user.
	asideSpan
	modelSpan
	toolSpan
)

var kindsByWord = map[string]kind{
	"llm": modelSpan, "chat": modelSpan, "text_completion": modelSpan, "generate_content": modelSpan, "completion": modelSpan, "generation": modelSpan,
	"tool": toolSpan, "execute_tool": toolSpan, "ai.toolcall": toolSpan,
	"agent": agentSpan, "invoke_agent": agentSpan,
	"ai.generatetext": agentSpan, "ai.streamtext": agentSpan, "ai.generateobject": agentSpan, "ai.streamobject": agentSpan,
	"chain": wrapperSpan, "invoke_workflow": wrapperSpan, "workflow": wrapperSpan,
	"guardrail": asideSpan, "evaluator": asideSpan, "retriever": asideSpan, "retrieval": asideSpan, "reranker": asideSpan, "rerank": asideSpan,
	"embedding": otherSpan, "embeddings": otherSpan, "create_agent": otherSpan, "ai.embed.doembed": otherSpan, "ai.embedmany.doembed": otherSpan,
}

func (s *Span) kind() kind {
	a := s.attributes
	for _, key := range []string{"openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind", "llm.request.type", "ai.operationId", typeKey} {
		if found, known := kindsByWord[strings.ToLower(a[key])]; known {
			return found
		}
	}
	switch {
	case a.first("gen_ai.tool.name", "ai.toolCall.name") != "":
		return toolSpan
	case a.first("gen_ai.request.model", "ai.prompt.messages") != "":
		return modelSpan
	// The attribute that gives the kind may be among those that were dropped.
	case s.lostAttributes && len(a.under("llm"))+len(a.under("gen_ai")) > 0:
		return modelSpan
	case s.agentName() != "":
		return agentSpan
	case a["ai.prompt"] != "":
		return agentSpan
	case a[typeKey] != "":
		return wrapperSpan
	}
	return otherSpan
}

// IsAgentWork reports whether the span is an agent's, a model's or a tool's.
func (s *Span) IsAgentWork() bool { return s.kind() != otherSpan && s.kind() != asideSpan }

func (s *Span) agentName() string { return s.attributes.first("gen_ai.agent.name", "agent_name") }

func (s *Span) isWholeTrace() bool { return s.attributes[typeKey] == wholeTrace }

func (s *Span) usage() eval.Usage {
	count := func(keys ...string) int {
		number, _ := strconv.Atoi(s.attributes.first(keys...)) // none, if it is not given
		return max(number, 0)
	}
	return eval.Usage{
		Calls:        1,
		InputTokens:  count("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
		OutputTokens: count("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
	}
}

// ConversationID is the id that this span gives its conversation, or "".
func (s *Span) ConversationID() string {
	return s.attributes.first("gen_ai.conversation.id", "session.id", "gen_ai.thread.id", "langfuse.session.id",
		"traceloop.association.properties.session_id", "ai.telemetry.metadata.sessionId", "ai.telemetry.metadata.threadId")
}

// Service names the program that the span sends a request to, if that may run tools of its own. A model or a database does not.
func (s *Span) Service() string {
	a := s.attributes
	if !s.isRequest || s.kind() == modelSpan || a.first("db.system", "db.system.name") != "" {
		return ""
	}
	if address, err := url.Parse(a.first("url.full", "http.url")); err == nil && address.Host != "" {
		return address.Host
	}
	return cmp.Or(a.first("server.address", "net.peer.name", "rpc.service"), s.Name)
}
