package message

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

var (
	reactAction = regexp.MustCompile(`(?s)^(?:.*?\n)??Action: *([^\n]+?)\s*\nAction Input:(.*?)(?:\nObservation:.*)?$`)
	reactAnswer = regexp.MustCompile(`(?s)^\s*Thought:.*?\n(?:Final )?Answer:\s*(.+)$`)
)

// WithoutReAct reads a model's output in which the call or the answer is written as text, as CrewAI, LlamaIndex
// and LangChain's older agents ask for. The user sees neither the thought nor the labels. Other output stays as it is.
func WithoutReAct(messages []Message) []Message {
	if len(messages) != 1 || len(messages[0].Calls()) > 0 {
		return messages
	}
	text := messages[0].Text()
	if strings.Contains(text, "Action Input:") {
		if match := reactAction.FindStringSubmatch(text); match != nil {
			call := &eval.ToolCall{Name: match[1]}
			if input := Parsed(strings.TrimSpace(match[2])); gjson.ParseBytes(input).IsObject() {
				call.Arguments = input
			}
			return []Message{{Role: eval.RoleAssistant, Parts: []Part{{Call: call}}}}
		}
	}
	if match := reactAnswer.FindStringSubmatch(text); match != nil {
		return []Message{Said(eval.RoleAssistant, match[1])}
	}
	return messages
}
