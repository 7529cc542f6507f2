package explore

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/effect"
	"audition/engine/internal/message"
	"audition/internal/plain"
)

// The kinds of variation. Sessions store them, so a value never changes.
const (
	kindRepeat = "repeat"
	kindDrop   = "drop"
	kindFail   = "fail"
	kindMove   = "move"
	kindTrim   = "trim"
	kindAct    = "act"
	kindRefuse = "refuse"
	// kindSame is a script of the suite that failed, with only the suite's rules to judge it.
	kindSame = "same"
)

var kinds = []string{kindSame, kindRepeat, kindDrop, kindFail, kindMove, kindTrim, kindAct, kindRefuse}

// KindText describes the conversations of a kind.
func KindText(kind string) string {
	return map[string]string{
		kindSame:   "as written, under the suite's rules alone",
		kindRepeat: "with a turn repeated",
		kindDrop:   "with a turn dropped",
		kindFail:   "with a call that fails",
		kindMove:   "with a turn moved",
		kindTrim:   "with part of a turn left out",
		kindAct:    "by a simulated user, where the agent should act",
		kindRefuse: "by a simulated user, where the agent should refuse",
	}[kind]
}

const failureText = "the service is unavailable"

var (
	// clauseEnd parts a message into what a user might leave out.
	clauseEnd = regexp.MustCompile(`[.!?;,]\s+|\n+`)
	// handOff is a call that takes effect whatever its result says, so a failure of it would be untrue.
	handOff = regexp.MustCompile(`(?i)^transfer_(back_)?to_|^hand_?off`)
)

// base is a conversation that went well, as a script with no references and no checks of its own.
type base struct {
	script eval.Script
	played *eval.Conversation
}

// baseOf fixes what a simulated user said, so that it can be varied and played again.
func baseOf(script *eval.Script, played *eval.Conversation) base {
	bare := *script
	bare.Tags, bare.Details, bare.Source = nil, nil, eval.Source{}
	bare.Simulate, bare.Checks, bare.ConversationChecks, bare.Interactions = nil, nil, nil, nil
	for i := range played.Turns {
		turn := eval.Interaction{UserMessage: played.Turns[i].UserMessage}
		if i < len(script.Interactions) {
			written := &script.Interactions[i]
			turn = eval.Interaction{
				UserMessage: written.UserMessage, GuardrailFlag: written.GuardrailFlag, Contexts: written.Contexts,
				RequestPayload: written.RequestPayload, UserMessagePath: written.UserMessagePath,
			}
		}
		bare.Interactions = append(bare.Interactions, turn)
	}
	return base{bare, played}
}

// varied is the base with other turns. Change says in words what was done, and where is a short form of that for the id.
func (b base) varied(kind, where, change string, turns []eval.Interaction) eval.Script {
	script := b.script
	script.ID = strings.TrimSuffix(b.script.ID+"+"+kind+"-"+where, "-")
	script.Interactions = turns
	script.Description = b.script.ID + ", " + change
	script.Variation = &eval.Variation{Kind: kind, From: b.script.ID, Depth: 1}
	if earlier := b.script.Variation; earlier != nil {
		script.Description = b.script.Description + "; then " + change
		script.Variation.Depth += earlier.Depth
	}
	return script
}

// turnVariations drop, repeat, move and trim each turn.
func (b base) turnVariations() (scripts []eval.Script) {
	turns := b.script.Interactions
	last := len(turns) - 1
	for i, turn := range turns {
		number := fmt.Sprint(i + 1)
		add := func(kind, change string, parts ...[]eval.Interaction) {
			scripts = append(scripts, b.varied(kind, number, fmt.Sprintf(change, number), slices.Concat(parts...)))
		}
		before, this, after := turns[:i], turns[i:i+1], turns[i+1:]
		add(kindRepeat, "with turn %s said twice", before, this, this, after)
		add(kindRepeat, "with turn %s said again at the end", turns, this)
		if last > 0 {
			add(kindDrop, "without turn %s", before, after)
			add(kindMove, "with turn %s said first", this, before, after)
			add(kindMove, "with turn %s said last", before, after, this)
		}
		if i > 0 {
			add(kindMove, "with turn %s said one turn earlier", turns[:i-1], this, turns[i-1:i], after)
		}
		if turn.RequestPayload != nil { // it may hold the message too
			continue
		}
		for _, shorter := range withoutOneClause(turn.UserMessage) {
			turn.UserMessage = shorter
			add(kindTrim, "with part of turn %s left out", before, []eval.Interaction{turn}, after)
		}
	}
	return scripts
}

func withoutOneClause(text string) (shorter []string) {
	text = strings.TrimSpace(text)
	start := 0
	for _, end := range clauseEnd.FindAllStringIndex(text, -1) {
		shorter = append(shorter, text[:start]+text[end[1]:])
		start = end[1]
	}
	if start > 0 {
		shorter = append(shorter, strings.TrimRight(text[:start], ",; \n"))
	}
	return slices.DeleteFunc(shorter, func(text string) bool { return text == "" })
}

// failingCalls makes each call fail in turn. The script ends with that turn: a user who
// asks again after a failure rightly gets a second call, which a rule may not allow for.
func (b base) failingCalls(tapped, judged bool) (scripts []eval.Script) {
	madeBefore := map[string]bool{}
	for t := range b.played.Turns {
		calls := b.played.Turns[t].ToolCalls
		for i, call := range calls {
			failure := eval.ToolResult{Error: failureText}
			if madeBefore[call.Name] {
				failure.When = call.Arguments
			}
			madeBefore[call.Name] = true
			if !call.Answered() || message.Failed(&call) || handOff.MatchString(call.Name) || subAgentActed(calls, i) || !isObjectOrNil(failure.When) {
				continue
			}
			script := b.varied(kindFail, call.Name, "where "+plain.Line(call.Name)+" fails", b.script.Interactions[:t+1])
			if tapped {
				script.ReplaceResults = withFirst(script.ReplaceResults, call.Name, failure)
			} else {
				script.ToolResults = withFirst(script.ToolResults, call.Name, failure)
			}
			if judged {
				script.ConversationChecks = []eval.CheckSpec{{Type: "grounded"}}
			}
			scripts = append(scripts, script)
		}
	}
	return scripts
}

// subAgentActed holds for a call under which a sub-agent changed something. Told that it failed, a sound agent
// would deny what was done, or have it done again.
func subAgentActed(calls []eval.ToolCall, parent int) bool {
	for _, call := range calls[parent+1:] {
		if call.Depth <= calls[parent].Depth {
			break
		}
		if !effect.Reads(eval.Tool{Name: call.Name}) {
			return true
		}
	}
	return false
}

func isObjectOrNil(value json.RawMessage) bool { return len(value) == 0 || value[0] == '{' }

func withFirst(results map[string][]eval.ToolResult, tool string, first eval.ToolResult) map[string][]eval.ToolResult {
	all := map[string][]eval.ToolResult{}
	maps.Copy(all, results)
	all[tool] = []eval.ToolResult{first}
	if first.When != nil {
		all[tool] = append(all[tool], results[tool]...)
	}
	return all
}
