package tap

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"audition/engine/eval"
	"audition/engine/internal/message"
)

// This file is about agents that put calls or results into plain text.

// shortestID is the length from which an id does not turn up in a text by chance.
const shortestID = 5

// hearProse takes the results that a request tells in prose: a message names the call, and the next gives what came
// of it. It returns a call that it has confirmed, or nil.
func (c *conversation) hearProse(r *request, fresh []int) (confirmed *call) {
	for _, a := range c.turn.asks {
		for _, made := range a.calls {
			if a.passed || !made.Unconfirmed {
				continue
			}
			seen, told := r.observation(made, fresh)
			text := seen.text
			made.observed = told
			if !told {
				text, told = r.complaint(made)
			}
			lines := strings.Split(seen.text, "\n")
			switch {
			case a.agent != r.agent:
				// A hand-off may sum the history up for the next agent, with the id at the call and again at its result.
				told = len(made.ID) >= shortestID && slices.ContainsFunc(fresh, func(i int) bool {
					return strings.Count(r.messages[i].Text(), made.ID) > 1
				})
				made.Unconfirmed = !told
			case told && len(a.calls) == 1:
				c.confirm(made, new(message.ReadResult(message.String(text))), text)
			case told && len(lines) == len(a.calls):
				nth := seen.placeOf(made)
				made.line = seen.line + nth
				c.confirm(made, new(message.ReadResult(message.String(lines[nth]))), lines[nth])
			case told:
				// Nothing says which result is whose, so the calls count as run only if none failed.
				told = !slices.ContainsFunc(strings.Split(text, "\n"), tellsOfFailure)
				made.Unconfirmed = !told
				made.irreplaceable = told && c.replacements.entryFor(made) >= 0
			}
			if told {
				confirmed = made
			}
		}
	}
	return confirmed
}

func tellsOfFailure(text string) bool {
	return message.Failed(&eval.ToolCall{Result: eval.JSONOrText(text)})
}

// label matches a heading such as "Observation:".
var label = regexp.MustCompile(`^\pL+(?: \pL+)?:\s+`)

// observation is the text that follows the assistant's account of its calls.
type observation struct {
	account, text string
	// line is where text starts in its message, from 0.
	line int
}

func (r *request) observation(made *call, fresh []int) (_ observation, found bool) {
	for _, i := range fresh {
		account := r.messages[i]
		if account.Role != eval.RoleAssistant || len(account.Calls()) > 0 || !mentions(account.Text(), made) {
			continue
		}
		if i+1 == len(r.messages) || r.messages[i+1].Role == eval.RoleAssistant || r.messages[i+1].Text() == "" {
			continue
		}
		whole := strings.TrimRightFunc(r.messages[i+1].Text(), unicode.IsSpace)
		text := whole
		if first, rest, _ := strings.Cut(text, "\n"); len(made.ID) >= shortestID && strings.HasSuffix(first, made.ID) {
			text = rest
		}
		if !tellsOfFailure(text) {
			text = label.ReplaceAllString(text, "")
		}
		text = strings.TrimSpace(text)
		return observation{account: account.Text(), text: text, line: strings.Count(whole, "\n") - strings.Count(text, "\n")}, true
	}
	return observation{}, false
}

// placeOf is a call's place among those that were made with it: as the account lists their ids, or else as the model asked.
func (o observation) placeOf(made *call) int {
	calls := slices.Clone(made.ask.calls)
	isNamed := func(c *call) bool { return len(c.ID) >= shortestID && strings.Contains(o.account, c.ID) }
	if !slices.ContainsFunc(calls, func(c *call) bool { return !isNamed(c) }) {
		slices.SortStableFunc(calls, func(a, b *call) int { return strings.Index(o.account, a.ID) - strings.Index(o.account, b.ID) })
	}
	return slices.Index(calls, made)
}

// complaint finds a failure that is told with no account of its call: what the request adds at its end names the tool.
func (r *request) complaint(made *call) (text string, found bool) {
	text = strings.TrimSpace(strings.TrimPrefix(r.lastWords(), made.ask.lastWords))
	return text, mentions(text, made) && tellsOfFailure(text)
}

// lastWords is the text of the last message, if that is the user's.
func (r *request) lastWords() string {
	if len(r.messages) == 0 || r.messages[len(r.messages)-1].Role != eval.RoleUser {
		return ""
	}
	return strings.Clone(r.messages[len(r.messages)-1].Text())
}

func mentions(text string, made *call) bool {
	return strings.Contains(text, made.Name) || len(made.ID) >= shortestID && strings.Contains(text, made.ID)
}

const callsAsText = "the agent's model writes its calls as text or code, which the tap cannot read; " +
	"switch the agent to the provider's own tool calling, or take the calls from traces"

// noteFeedback finds an agent that acts on its model's text: within one turn it offers no tools, and
// sends an answer back with something after it.
func (t *turn) noteFeedback(r *request, fresh []int) {
	for _, a := range t.asks {
		said := strings.TrimSpace(a.text)
		if a.agent != r.agent || a.hadTools || said == "" {
			continue
		}
		for _, i := range fresh {
			m := r.messages[i]
			isOwn := m.Role == eval.RoleAssistant || len(said) >= shortestQuote
			if isOwn && strings.Contains(m.Text(), said) {
				t.unreadable = callsAsText
			}
		}
		if r.fields.Text("previous_response_id") != "" {
			t.unreadable = callsAsText
		}
	}
}

// shortestQuote is the length from which a text is not repeated by chance.
const shortestQuote = 16

// writtenCall matches the usual ways to prompt a model into calling a tool in text.
var writtenCall = regexp.MustCompile(`(?im)^\W*Action Input\W*:|<invoke\b|<\|python_tag\|>|<end_code>|<code>\n|` +
	`"(?:tool|tool_name|function|action|name)"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|args|parameters|action_input|tool_input|tool_args)"\s*:|tool_args\W`)

// textualCalls says why the turn's text may hold calls, or is empty.
func (t *turn) textualCalls(reply string) string {
	hadTools, isRelayed := false, false
	for _, a := range t.asks {
		text := strings.TrimSpace(a.text)
		inReply := text != "" && strings.Contains(reply, text)
		if len(a.calls) == 0 && !inReply && (message.HasCallInText(text) || writtenCall.MatchString(text)) {
			return callsAsText
		}
		hadTools = hadTools || a.hadTools || len(a.calls) > 0
		isRelayed = isRelayed || inReply || strings.TrimSpace(reply) != "" && strings.Contains(text, strings.TrimSpace(reply))
	}
	if !hadTools && !isRelayed {
		return "no model was offered a tool in this turn, and the reply is not a model's, so the agent's own code decided what to do; take its calls from traces"
	}
	return ""
}
