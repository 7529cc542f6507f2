package llm

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
)

// Providers take only letters, digits, _ and - in a tool's name, and at most 64. MCP also allows dots, slashes and longer names.
const longestToolName = 64

func fitInName(r rune) rune {
	if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r
	}
	return '_'
}

func isFitName(name string) bool {
	return len(name) <= longestToolName && strings.Map(fitInName, name) == name
}

// toolNames gives a tool's own name for the one that the model was told.
type toolNames map[string]string

// fitToolNames renames, throughout a prompt, the tools whose names a provider would refuse.
func fitToolNames(prompt *api.Prompt) toolNames {
	var own toolNames
	offered := prompt.Tools
	fit := func(name string) string {
		if isFitName(name) {
			return name
		}
		told := nameToTell(name, offered)
		if own == nil {
			own = toolNames{}
		}
		own[told] = name
		return told
	}
	if slices.ContainsFunc(offered, func(tool eval.Tool) bool { return !isFitName(tool.Name) }) {
		prompt.Tools = slices.Clone(offered)
		for i := range prompt.Tools {
			prompt.Tools[i].Name = fit(prompt.Tools[i].Name)
		}
	}
	for _, message := range prompt.Messages {
		for i := range message.Calls {
			message.Calls[i].Name = fit(message.Calls[i].Name)
		}
	}
	prompt.ToolChoice = fit(prompt.ToolChoice)
	return own
}

// nameToTell adds a digest where the plain spelling is too long, or is also another tool's.
func nameToTell(name string, offered []eval.Tool) string {
	told := strings.Map(fitInName, name)
	taken := slices.ContainsFunc(offered, func(other eval.Tool) bool {
		return other.Name != name && strings.Map(fitInName, other.Name) == told
	})
	if !taken && len(told) <= longestToolName {
		return told
	}
	digest := sha256.Sum256([]byte(name))
	ending := fmt.Sprintf("_%x", digest[:3])
	return told[:min(len(told), longestToolName-len(ending))] + ending
}

// restore gives calls the names that the suite knows.
func (own toolNames) restore(calls []eval.ToolCall) {
	for i := range calls {
		if name, renamed := own[calls[i].Name]; renamed {
			calls[i].Name = name
		}
	}
}
