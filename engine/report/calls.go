package report

import (
	"audition/engine/eval"
	"audition/engine/internal/message"
)

// CallFailure gives the words of a tool's error, also where only the text of its result shows one.
func CallFailure(call *eval.ToolCall) (words string, failed bool) { return message.Failure(call) }
