package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/goopenai"
	"audition/engine/internal/transport"
)

// answer reads a completion or a stream into the call's answer.
type answer struct {
	*api.Call
	// choice is the latest first choice as it came, for the fields that the library lacks.
	choice     gjson.Result
	sawMessage bool
	native     native
}

// readWhole reads into the library's types. Its client would decode the message three times over.
func readWhole(call *api.Call) error {
	a := &answer{Call: call}
	payload, err := a.ReadJSON()
	if err == nil {
		payload, err = a.standardize(payload)
	}
	if err != nil {
		return err
	}
	finish := a.choice.Get("finish_reason").Str
	if !a.sawMessage {
		if !api.EndingOf(finish).IsWhole() {
			a.StopReason = finish // a filter's stop may come with no message
			return nil
		}
		return api.UnexpectedShape("the answer has no choice with a message", a.Try.Received())
	}
	var message openai.ChatCompletionStreamChoiceDelta
	if err := json.Unmarshal([]byte(gjson.GetBytes(payload, "choices.0.message").Raw), &message); err != nil {
		return err
	}
	if len(message.ToolCalls) > transport.MaxCalls {
		return transport.TooManyCalls()
	}
	for i := range message.ToolCalls {
		message.ToolCalls[i].Index = nil // some servers give whole calls the same index
	}
	a.add(&message, openai.FinishReason(finish))
	a.Native = a.native.encode(len(a.ToolCalls()) > 0)
	return nil
}

func readStream(call *api.Call) error {
	a := &answer{Call: call}
	stream, err := goopenai.StreamReader(call, a.standardize).CreateChatCompletionStream(a.Context, openai.ChatCompletionRequest{})
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		for _, choice := range chunk.Choices {
			if choice.Index == 0 {
				a.add(&choice.Delta, choice.FinishReason)
			}
		}
	}
	switch {
	case !a.sawMessage && !api.EndingOf(a.StopReason).IsFault():
		return a.NoEvents()
	case a.StopReason == "" && !a.SawDone():
		return transport.BrokenStream("the stream ended before the reply was finished")
	}
	a.Native = a.native.encode(len(a.ToolCalls()) > 0)
	return nil
}

// legacyIndex keeps a function_call apart from tool_calls.
const legacyIndex = -1

// add takes a message, or a piece of one.
func (a *answer) add(message *openai.ChatCompletionStreamChoiceDelta, finish openai.FinishReason) {
	raw := a.choice.Get(a.messageKey())
	a.AddReasoning(message.ReasoningContent)
	a.AddText(cmp.Or(message.Content, message.Refusal))
	a.native.addMessage(raw, a.InEvents)
	for i, call := range message.ToolCalls {
		index := i
		if call.Index != nil {
			index = *call.Index
		}
		a.native.addCall(a.AddCall(index, call.ID, call.Function.Name, call.Function.Arguments), raw, i)
	}
	if legacy := message.FunctionCall; legacy != nil && *legacy != (openai.FunctionCall{}) && len(message.ToolCalls) == 0 {
		a.AddCall(legacyIndex, "", legacy.Name, legacy.Arguments)
	}
	// A router may call it a plain stop where the provider behind it told of a fault.
	if behind := a.choice.Get("native_finish_reason").Str; api.EndingOf(behind).IsFault() {
		finish = openai.FinishReason(behind)
	}
	// A closing "stop" does not undo an earlier chunk's bad ending.
	if finish != "" && api.EndingOf(a.StopReason).IsWhole() {
		a.StopReason = string(finish)
	}
}

func (a *answer) messageKey() string {
	if a.InEvents {
		return "delta"
	}
	return "message"
}
