// Package target plays turns against the systems under test: HTTP bots,
// models, local commands and recorded replies.
package target

import (
	"context"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
)

// Env is what targets need from their run.
type Env struct {
	Suite   *eval.Suite
	Pool    *llm.Pool
	Secrets *secret.Set
	Code    eval.CodePolicy
	OnWait  func(eval.Wait)
}

// Cause names the kind of a target's error, such as "timeout" or "HTTP 500", without the values involved.
func Cause(err error) string { return transport.Cause(err) }

// recorded gives the replies that the scripts hold.
type recorded struct{}

func (r recorded) Start(string) eval.Dialogue { return r }

func (r recorded) Send(_ context.Context, request eval.Request) (eval.Reply, error) {
	if request.Turn.Recorded == nil {
		return eval.Reply{}, &transport.Failure{Cause: CauseNoRecordedReply, Message: "this turn has no recorded reply", Hint: "give it an agent_reply, or give the suite a target"}
	}
	reply := *request.Turn.Recorded
	if reply.ToolCalls == nil {
		reply.Absent = map[string]string{string(eval.ObserveToolCalls): "any tool_calls"}
	}
	err := mapping.SplitThinking(&reply)
	return reply, err
}
