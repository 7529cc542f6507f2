package chat

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/goopenai"
)

// standardize gives other servers' answers the shape that the library reads: content given
// as blocks, reasoning by its other name, and arguments given as an object.
func (a *answer) standardize(payload []byte) (_ []byte, err error) {
	a.countTokens(gjson.GetBytes(payload, "usage"))
	// The library gets only the choices, so that an odd field elsewhere, such as a fraction in created, does no harm.
	choices := gjson.GetBytes(payload, "choices")
	payload = []byte(`{"choices":` + cmp.Or(choices.Raw, "null") + "}")
	a.choice = choices.Get("0")
	if a.choice.Get("error").Exists() {
		if err := api.CheckPayload([]byte(a.choice.Raw)); err != nil {
			return nil, err
		}
	}
	message := a.choice.Get(a.messageKey())
	a.sawMessage = a.sawMessage || message.IsObject()
	set := func(field, text string) {
		if err == nil {
			payload, err = sjson.SetBytes(payload, "choices.0."+a.messageKey()+"."+field, text)
		}
	}
	message.ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == "content" && value.IsArray():
			set("content", joinBlocks(value, "text")+joinBlocks(value, "refusal"))
			if thinking := joinBlocks(value, "thinking"); thinking != "" {
				set("reasoning_content", thinking)
			}
		case key.Str == "reasoning" && value.Str != "":
			set("reasoning_content", value.Str)
		case key.Str == "function_call" && value.Get("arguments").IsObject():
			set("function_call.arguments", value.Get("arguments").Raw)
		case key.Str == "tool_calls":
			for i, call := range value.Array() {
				if arguments := call.Get("function.arguments"); arguments.IsObject() {
					set("tool_calls."+strconv.Itoa(i)+".function.arguments", arguments.Raw)
				}
			}
		}
		return true
	})
	return payload, err
}

func (a *answer) countTokens(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	count := func(path string) int { return int(usage.Get(path).Int()) }
	cached := 0
	if strings.Contains(usage.Raw, "cache") {
		cached = max(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens"), count("cached_tokens"),
			count("cache_read_input_tokens")+count("cache_creation_input_tokens"))
	}
	if tokens := goopenai.Tokens(count("prompt_tokens"), count("completion_tokens"), count("total_tokens"), cached); tokens != (api.Tokens{}) {
		a.Tokens = tokens
	}
}

// joinBlocks joins the content blocks of one type. Mistral nests text blocks within a thinking block.
func joinBlocks(blocks gjson.Result, blockType string) string {
	var joined strings.Builder
	for _, block := range blocks.Array() {
		if blockType == "text" && block.Type == gjson.String {
			joined.WriteString(block.Str)
		} else if block.Get("type").Str == blockType {
			joined.WriteString(joinBlocks(block.Get(blockType), "text"))
		}
	}
	return joined.String()
}
