package llm

import (
	"fmt"
	"math/bits"
	"slices"
	"unicode"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/transport"
)

// promptOf gives a request the form that the server takes.
func (c *Client) promptOf(request *Request, d *dialect) *api.Prompt {
	messages := api.Messages(request.Messages, d.api.Name)
	if c.provider.fitHistory != nil {
		messages = c.provider.fitHistory(messages)
	}
	if d.noSystemRole {
		messages = withoutSystemRole(messages)
	}
	if d.objectArguments {
		for _, message := range messages {
			for i, call := range message.Calls {
				message.Calls[i].Arguments = api.ObjectArguments(call)
			}
		}
	}
	prompt := &api.Prompt{
		Model: c.model.Model, Messages: messages, Tools: request.Tools, ToolChoice: request.ToolChoice,
		Stream: request.Stream || d.parameters.stream, Deterministic: request.Deterministic,
	}
	if request.AfterTools && prompt.ToolChoice != "none" {
		prompt.ToolChoice = ""
	}
	return prompt
}

// withoutSystemRole puts each system message at the start of the user's next one.
func withoutSystemRole(messages []api.Message) []api.Message {
	for i := len(messages) - 1; i >= 0; i-- {
		if messages[i].Role != eval.RoleSystem {
			continue
		}
		messages[i].Role = eval.RoleUser
		if i+1 < len(messages) && messages[i+1].Role == eval.RoleUser {
			messages[i].Text += "\n\n" + messages[i+1].Text
			messages = slices.Delete(messages, i+1, i+2)
		}
	}
	return messages
}

// smallestWindow is below any context length in use. A smaller count is a stand-in's, or is that of the uncached part.
const smallestWindow = 2000

// checkPromptLength refuses a reply to a prompt of which the server read only a part, as Ollama does without a word.
func checkPromptLength(prompt *api.Prompt, tokens api.Tokens) error {
	read, atWindow := tokens.Input, isWindowSize(tokens.Input)
	if read < smallestWindow && !atWindow {
		return nil
	}
	if tokens.Cached > read || !atWindow {
		read += tokens.Cached
	}
	var size textSize
	for _, message := range prompt.Messages {
		size.add(message.Text)
		for _, call := range message.Calls {
			size.add(call.ArgumentsText())
			size.add(call.ResultText())
		}
	}
	// A count that is just a window's size is suspect by itself, so less proof will do.
	if 10*read >= 9*size.fewestTokens && (!atWindow || 6*read >= size.characters) {
		return nil
	}
	return &transport.Failure{
		Cause:   api.CausePromptCut,
		Message: fmt.Sprintf("the server read only %d tokens of a prompt of %d characters, so the model did not see all of it", tokens.Input, size.characters),
		Hint:    "raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH)",
	}
}

// isWindowSize reports whether a count is within a few tokens of a power of two, from 1,024 up.
func isWindowSize(tokens int) bool {
	const slack = 4
	if tokens < 1024-slack {
		return false
	}
	return tokens-1<<(bits.Len(uint(tokens+slack))-1) <= slack
}

// textSize bounds the tokens of text from below: no tokenizer takes less than one
// for a word, for ten of its letters, or for four characters of an unspaced script.
type textSize struct{ characters, fewestTokens int }

func (s *textSize) add(text string) {
	const perToken, perLetter, perIdeograph = 20, 2, 5
	room := 0
	for _, r := range text {
		s.characters++
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
			room = 0
			continue
		}
		if room <= 0 {
			s.fewestTokens, room = s.fewestTokens+1, perToken
		}
		room -= perLetter
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			room -= perIdeograph - perLetter
		}
	}
}
