package message

import (
	"regexp"
	"slices"
	"strings"
)

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// readingVerbs open the names of tools that change nothing.
	readingVerbs = strings.Fields("get list search find lookup look read fetch query retrieve describe view show count check verify validate calculate think")
)

// OnlyReads guesses from its name that a tool changes nothing. Any other is taken to act.
func OnlyReads(tool string) bool {
	tool = tool[strings.LastIndex(tool, "__")+1:] // an MCP server's name may come first
	words := strings.FieldsFunc(strings.ToLower(wordStart.ReplaceAllString(tool, "${1}_$2")), func(r rune) bool { return r < 'a' || r > 'z' })
	joinsAnother := slices.Contains(words, "and") || slices.Contains(words, "or")
	return len(words) > 0 && slices.Contains(readingVerbs, words[0]) && !joinsAnother
}
