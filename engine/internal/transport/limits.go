package transport

import "fmt"

// MaxCalls bounds the tool calls of one reply, far above what an agent makes in a turn.
const MaxCalls = 2000

// TooManyCalls is the failure of a reply with more than MaxCalls.
func TooManyCalls() *Failure {
	return &Failure{Cause: CauseTooLarge, Message: fmt.Sprintf("the reply has more than %d tool calls", MaxCalls), Hint: "see whether the agent is in a loop"}
}

// maxDepth bounds how deep an answer's JSON is nested, since its readers recurse.
const maxDepth = 1000

// CheckDepth refuses JSON that is nested too deep, also within a string, which may be read as JSON in turn.
func CheckDepth(data []byte) error {
	if len(data) <= maxDepth {
		return nil
	}
	depth, depthAtQuote, quoted := 0, 0, false
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			if quoted {
				depth = depthAtQuote
			}
			depthAtQuote, quoted = depth, !quoted
		case '[', '{':
			depth++
			if depth > maxDepth {
				return &Failure{Cause: CauseTooLarge, Message: fmt.Sprintf("the response is nested more than %d levels deep", maxDepth)}
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return nil
}
