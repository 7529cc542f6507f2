package transport

import (
	"errors"
	"fmt"
)

// MaxCalls bounds the tool calls of one reply, far above what an agent makes in a turn.
const MaxCalls = 2000

// TooManyCalls is the failure of a reply with more than MaxCalls.
func TooManyCalls() *Failure {
	return &Failure{Cause: CauseTooLarge, Message: fmt.Sprintf("the reply has more than %d tool calls", MaxCalls), Hint: "see whether the agent is in a loop"}
}

// MaxNesting is the limit on a reply's values, as on a file's. Indenting a value takes the square of its depth.
const MaxNesting = 100

// readDepth is how deep an answer is read at all, since its readers recurse. It leaves room for what wraps a reply's values.
const readDepth = 10 * MaxNesting

// IsTooDeep reports whether an error is that of TooDeep.
func IsTooDeep(err error) bool {
	failure, failed := errors.AsType[*Failure](err)
	return failed && failure.tooDeep
}

// TooDeep is the failure of something whose values are nested beyond MaxNesting.
func TooDeep(what string) *Failure {
	return &Failure{Cause: CauseTooLarge, Message: fmt.Sprintf("%s has values nested more than %d deep, which is the limit", what, MaxNesting), tooDeep: true}
}

// WithinDepth refuses JSON that is too deep to be read, also within a string, which may be read as JSON in turn.
// Beside that failure it gives the JSON with a 0 for each part that is too deep, as the calls in it may already break a ban.
func WithinDepth(data []byte) ([]byte, error) {
	if len(data) <= readDepth {
		return data, nil
	}
	var kept []byte
	keptFrom := 0
	depth, depthAtQuote, quoted := 0, 0, false
	for i := 0; i < len(data); i++ {
		wasTooDeep := depth > readDepth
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
		case ']', '}':
			depth = max(depth-1, 0)
		}
		switch isTooDeep := depth > readDepth; {
		case isTooDeep && !wasTooDeep:
			kept = append(append(kept, data[keptFrom:i]...), '0')
			keptFrom = len(data)
		case wasTooDeep && !isTooDeep && data[i] == '"':
			keptFrom = i
		case wasTooDeep && !isTooDeep:
			keptFrom = i + 1
		}
	}
	if kept == nil {
		return data, nil
	}
	return append(kept, data[keptFrom:]...), TooDeep("the response")
}
