package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

func (a *attempt) askOpenAI(request *Request, fields []field) error {
	// The model's name goes in as a field: go-openai would refuse some requests by the name alone.
	own := []field{a.client.modelField}
	chat := openai.ChatCompletionRequest{Messages: make([]openai.ChatCompletionMessage, len(request.Messages))}
	for i, message := range request.Messages {
		chat.Messages[i] = openai.ChatCompletionMessage{Role: message.Role, Content: message.Content}
		if message.Content == "" {
			own = append(own, field{fmt.Sprintf("messages.%d.content", i), []byte(`""`)})
		}
	}
	for _, tool := range request.Tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: schemaOf(tool)}
		chat.Tools = append(chat.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	if len(request.Tools) > 0 && request.ToolChoice != "" {
		chat.ToolChoice = openAIToolChoice(request.ToolChoice)
	}
	w := &wrapper{attempt: a, route: routeChat, fields: append(own, fields...)}
	if request.Stream {
		return a.streamOpenAI(w, chat)
	}
	return a.completeOpenAI(w, chat)
}

func schemaOf(tool eval.Tool) json.RawMessage {
	if len(tool.Parameters) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Parameters
}

func openAIToolChoice(choice string) any {
	switch choice {
	case "auto", "none", "required":
		return choice
	}
	return openai.ToolChoice{Type: openai.ToolTypeFunction, Function: openai.ToolFunction{Name: choice}}
}

func (a *attempt) completeOpenAI(w *wrapper, chat openai.ChatCompletionRequest) error {
	completion, err := w.client().CreateChatCompletion(a.ctx, chat)
	if err != nil && !inUnusedField(err) {
		return err
	}
	if len(completion.Choices) == 0 || !w.sawMessage {
		return unexpectedShape("the answer has no choice with a message", a.try.Received())
	}
	choice := completion.Choices[0]
	a.addReasoning(choice.Message.ReasoningContent)
	a.addText(cmp.Or(choice.Message.Content, choice.Message.Refusal))
	for i, call := range choice.Message.ToolCalls {
		a.addTool(i, call.Function.Name, call.Function.Arguments)
	}
	a.stopReason = string(choice.FinishReason)
	a.inputTokens, a.outputTokens = completion.Usage.PromptTokens, completion.Usage.CompletionTokens
	return nil
}

// inUnusedField forgives a server that gives, say, created as a fraction. The rest is decoded all the same.
func inUnusedField(err error) bool {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	return ok && mismatch.Field != "" && !strings.HasPrefix(mismatch.Field, "choices")
}

func (a *attempt) streamOpenAI(w *wrapper, chat openai.ChatCompletionRequest) error {
	stream, err := w.client().CreateChatCompletionStream(a.ctx, chat)
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !inUnusedField(err) {
			return err
		}
		a.addChunk(&chunk)
	}
	switch {
	case !w.sawMessage:
		return noEvents(a.try)
	case a.stopReason == "" && !w.events.Done:
		return transport.BrokenStream("the stream ended before the reply was finished")
	}
	return nil
}

func noEvents(try *transport.Try) error {
	return &transport.Failure{Cause: "unreadable", Message: "the answer has no events with a reply", Detail: string(try.Received()), Hint: "if this server cannot stream, set stream: false"}
}

func (a *attempt) addChunk(chunk *openai.ChatCompletionStreamResponse) {
	if chunk.Usage != nil {
		a.inputTokens, a.outputTokens = chunk.Usage.PromptTokens, chunk.Usage.CompletionTokens
	}
	for _, choice := range chunk.Choices {
		if choice.Index != 0 {
			continue
		}
		a.addReasoning(choice.Delta.ReasoningContent)
		a.addText(choice.Delta.Content + choice.Delta.Refusal)
		for index, call := range choice.Delta.ToolCalls {
			if call.Index != nil {
				index = *call.Index
			}
			a.addTool(index, call.Function.Name, call.Function.Arguments)
		}
		a.stopReason = cmp.Or(string(choice.FinishReason), a.stopReason)
	}
}
