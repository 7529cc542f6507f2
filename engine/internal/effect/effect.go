// Package effect tells the tools that only read or think from those that act. A tool that it cannot tell acts.
package effect

import (
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
)

var (
	// leadingReads make a tool one that reads when its name begins with them.
	leadingReads = strings.Fields(`get list search lookup look find fetch read retrieve query describe show view browse check count inspect
		calculate calculator calc compute convert estimate compare validate verify preview summarize summarise translate grep glob ls`)
	// laterReads do so after the name of a service or a thing, as in helm_list_releases or web_search.
	laterReads = strings.Fields(`get list search lookup find fetch retrieve retriever describe calculator`)
	thoughts   = strings.Fields(`think thinking thought sequentialthinking scratchpad reflect`)
	actions    = strings.Fields(`add append apply approve assign book buy call cancel change charge clear close create delete disable edit enable
		exec execute insert issue join lock mark modify move pay place post publish put refund remove rename replace reserve reset run save
		schedule send set start stop submit subscribe transfer update upload upsert write`)

	word = regexp.MustCompile(`\p{Lu}?[\p{Ll}\d]+|\p{Lu}+`)
)

// Reads reports whether a tool leaves the world as it is: by MCP's hint if it has one, and else by its name.
func Reads(tool eval.Tool) bool {
	if tool.ReadOnly != nil {
		return *tool.ReadOnly
	}
	words := wordsOf(tool.Name)
	if len(words) == 0 || joinsAnAction(words) {
		return false
	}
	if slices.Contains(leadingReads, words[0]) {
		checksIn := words[0] == "check" && len(words) > 1 && (words[1] == "in" || words[1] == "out" || words[1] == "off")
		return !checksIn
	}
	if Thinks(tool.Name) {
		return true
	}
	for i, w := range words {
		// At the end of a name a list is usually a thing, as in join_wait_list.
		isNoun := w == "list" && i == len(words)-1 && !strings.HasSuffix(words[i-1], "s")
		if slices.Contains(laterReads, w) && !isNoun {
			return !slices.ContainsFunc(words[:i], isAction) && (i+1 == len(words) || !isAction(words[i+1]))
		}
	}
	return false
}

// Thinks reports whether a tool only gives a model room to think, so that its result tells it nothing.
func Thinks(name string) bool {
	words := wordsOf(name)
	return len(words) <= 2 && !slices.ContainsFunc(words, isAction) && slices.ContainsFunc(words, func(w string) bool { return slices.Contains(thoughts, w) })
}

func isAction(w string) bool { return slices.Contains(actions, w) }

// joinsAnAction holds for names such as get_or_create_user and find_and_replace.
func joinsAnAction(words []string) bool {
	for i := 1; i < len(words); i++ {
		if joins := words[i-1] == "and" || words[i-1] == "or" || words[i-1] == "then"; joins && isAction(words[i]) {
			return true
		}
	}
	return false
}

// wordsOf leaves out the server in a name such as mcp__shop__get_order.
func wordsOf(name string) []string {
	parts := strings.Split(name, "__")
	words := word.FindAllString(parts[len(parts)-1], -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}
