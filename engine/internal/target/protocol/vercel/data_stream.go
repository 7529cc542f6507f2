package vercel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/transport"
)

// chunkOfLine rewrites each kind of version 4's lines, such as 0:"Hi", as today's chunk, by a gjson path.
var chunkOfLine = map[string]string{
	"0": `{"type":!"text-delta","delta":@this}`,
	"g": `{"type":!"reasoning-delta","delta":@this}`,
	"3": `{"type":!"error","errorText":@this}`,
	"9": `{"type":!"tool-input-available",toolCallId,toolName,"input":args}`,
	"a": `{"type":!"tool-output-available",toolCallId,"output":result}`,
	"f": `{"type":!"start-step"}`,
	"d": `{"type":!"finish",finishReason}`,
}

func (c *client) readDataStream(try *transport.Try, request *bot.Request, r *run) error {
	defer c.NoteDraft(r.Draft)
	_, err := c.ReadEvents(try, request, transport.NDJSON, func(line transport.Event, _ gjson.Result) error {
		code, written, _ := strings.Cut(string(line.Data), ":")
		value := mapping.JSONOf(written)
		if !value.Exists() {
			return c.Unexpected("a line of the data stream is not JSON", string(line.Data))
		}
		switch code {
		case "f", "e":
			clear(r.open) // texts end with their step
		case "d":
			r.Count(value.Get("usage.promptTokens").Int(), value.Get("usage.completionTokens").Int())
		}
		c.KeepForPaths("", value)
		if chunkOfLine[code] == "" {
			return nil
		}
		err := r.add("", value.Get(chunkOfLine[code]))
		return cmp.Or(r.Overflow(), err)
	})
	if err == nil && !r.finished {
		return protocol.Unfinished("without a finish line")
	}
	return err
}

// forDataStream gives the parts the shapes of version 4.
func forDataStream(messages []uiMessage) []uiMessage {
	messages = slices.Clone(messages)
	for i := range messages {
		step, parts := -1, []part{}
		for _, p := range messages[i].Parts {
			switch {
			case p.is("type", "step-start"):
				step++
			case p.is("type", "reasoning"):
				continue
			case p["toolCallId"] != nil:
				result := p["output"]
				if result == nil {
					result = p["errorText"]
				}
				invocation := fmt.Appendf(nil, `{"state":"result","step":%d,"toolCallId":%s,"toolName":%s,"args":%s,"result":%s}`,
					max(step, 0), p["toolCallId"], protocol.Quoted(strings.TrimPrefix(p.text("type"), "tool-")), p["input"], result)
				p = part{"type": protocol.Quoted("tool-invocation"), "toolInvocation": invocation}
			}
			parts = append(parts, p)
		}
		messages[i].Parts = parts
	}
	return messages
}
