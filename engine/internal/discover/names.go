package discover

import (
	"regexp"
	"slices"
	"strings"
)

// messageNames are what bots call the user's message, the commonest first.
var messageNames = []string{"message", "text", "input", "query", "question", "prompt", "user_message", "user_input", "chat_input",
	"input_text", "user_query", "utterance", "content", "msg", "q"}

// usualMessageNames and conversationNames are tried on a bot that does not say what it reads.
var (
	usualMessageNames = messageNames[:7]
	conversationNames = []string{"session_id", "session", "sessionId", "conversation_id", "conversationId", "thread_id", "sender"}
)

var (
	conversationName = regexp.MustCompile(`(^|_)(session|conversation|conv|thread|chat|dialog|dialogue)(_?(id|uuid))$|^(session|conversation|thread|sender|sid)$`)
	historyName      = regexp.MustCompile(`^(\w+_)?(history|messages)$|^conversation$`)
)

func namesMessage(name string) bool      { return slices.Contains(messageNames, wordsOf(name)) }
func namesConversation(name string) bool { return conversationName.MatchString(wordsOf(name)) }
func namesHistory(name string) bool      { return historyName.MatchString(wordsOf(name)) }

func isProse(text string) bool { return strings.Contains(strings.TrimSpace(text), " ") }
