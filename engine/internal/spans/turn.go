package spans

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/message"
)

// Turn is what a trace tells of a turn. Whatever it does not record is empty. The reply has the text, calls, steps
// and usage, and the tools on offer. Its calls, or its text, are marked unseen where the spans cannot show them.
type Turn struct {
	message.Turn
	ConversationID string
	// Opening is the system prompt and the earlier turns, as the model was given them.
	Opening []eval.Message
	Tools   []eval.Tool
	// Resumed means that the turn began in an earlier trace, as each call of a model may have a trace of its own.
	Resumed bool
	// Results answer an earlier trace's calls, where the first model was given these and no history.
	Results []*message.Result
}

// TurnOf reads the spans of a turn that was just played, in any order. It reports false if none is an agent's, a model's or a tool's.
func TurnOf(all []Span) (turn Turn, found bool) {
	nodes := treeOf(all)
	if !slices.ContainsFunc(nodes, func(n *node) bool { return n.IsAgentWork() }) {
		return turn, false
	}
	turn = stretchesOf(nodes, false)[0].turn(false)
	for _, n := range nodes {
		turn.ConversationID = cmp.Or(turn.ConversationID, n.ConversationID())
	}
	return turn, true
}

// TurnsOf reads a logged trace, which may hold several runs of an agent. One that is no agent's, such as that of a health check, has no turn.
func TurnsOf(all []Span) (turns []Turn) {
	nodes := treeOf(all)
	if !slices.ContainsFunc(nodes, func(n *node) bool { return n.IsAgentWork() }) {
		return nil
	}
	for _, s := range stretchesOf(nodes, true) {
		turns = append(turns, s.turn(true))
	}
	return turns
}

// HelperAnswer is the text of a model that worked for the bot, such as a router or a critic, and not for the user.
var HelperAnswer = message.Omission{Noun: "answer", Detail: " of a model that did not speak with the user"}

// builder makes a turn of a stretch.
type builder struct {
	*stretch
	Turn
	// last is the model whose answer ends the turn, and seen is the reply as a wrapper has it. Either may be empty.
	last  *node
	seen  string
	steps []*step
}

func (s *stretch) turn(logged bool) Turn {
	b := &builder{stretch: s}
	b.findUser()
	b.findReply()
	b.addModels()
	b.addWrappersCalls()
	b.steps = joinRuns(b.steps, runsOf(s.tools))
	slices.SortStableFunc(b.steps, func(x, y *step) int { return x.at.Compare(y.at) })
	addResults(b.steps, s.models)
	b.writeReply()
	b.findOpening()
	b.markUnseen(logged)
	return b.Turn
}

func (b *builder) findUser() {
	var prompts []string
	var source *node
	for _, speaker := range b.speakers {
		if asked := speaker.read().asked(); asked != "" {
			prompts = append(prompts, asked, speaker.read().system())
			source = cmp.Or(source, speaker)
		}
	}
	if source != nil {
		b.User = source.read().asked()
	}
	for _, wrapper := range b.opening {
		if question := wrapper.question(prompts); question != "" {
			b.User, source = question, cmp.Or(source, wrapper)
			break
		}
	}
	if source != nil {
		b.LeftOut = slices.DeleteFunc(slices.Clone(source.read().current().LeftOut), func(o message.Omission) bool {
			return o == message.StrayResult || o == message.LateSystemMessage
		})
	}
}

func (b *builder) findReply() {
	answers := b.answers()
	for _, wrapper := range b.closing {
		if b.seen == "" {
			b.seen = wrapper.saw(b.User, answers)
		}
	}
	for _, model := range slices.Backward(b.models) {
		if model.isAside() {
			continue
		}
		b.last = cmp.Or(b.last, model)
		if b.seen != "" && strings.TrimSpace(model.read().answer().Reply.Text) == strings.TrimSpace(b.seen) {
			b.last = model
			return
		}
	}
}

// speaksWithUser tells the models whose words the user gets from helpers, which have a prompt and a message of their own.
func (b *builder) speaksWithUser(model *node) bool {
	if model.isAside() || model.Start.After(b.last.Start) {
		return false
	}
	own, last := model.read(), b.last.read()
	if model == b.last || len(own.answer().Reply.ToolCalls) > 0 {
		return true
	}
	same := func(a, b string) bool { return a == b || a == "" || b == "" }
	return same(own.asked(), last.asked()) && (own.system() == last.system() || own.asked() == "" || last.asked() == "")
}

func (b *builder) addModels() {
	for _, model := range b.models {
		c := model.read()
		b.Reply.Usage = b.Reply.Usage.Plus(model.usage())
		b.Tools = append(b.Tools, c.tools...)
		b.addUnrecorded(model)
		answer := c.answer()
		speaks := b.speaksWithUser(model)
		if !speaks && !model.isAside() && answer.Reply.Text != "" {
			b.LeftOut = append(b.LeftOut, HelperAnswer)
		}
		// A wrapper may have changed the last words before the user saw them.
		isReplaced := model == b.last && b.seen != "" && !message.EndsInCall(&answer.Reply) && lastText(&answer.Reply) != b.seen
		b.addSteps(&answer, model, speaks && !isReplaced)
		b.LeftOut = append(b.LeftOut, answer.LeftOut...)
		for what, why := range answer.Reply.Unseen {
			b.Reply.MarkUnseen(what, why)
		}
	}
}

func (b *builder) addSteps(from *message.Turn, by *node, withText bool) {
	for _, s := range from.Reply.Steps {
		if s.Type == eval.StepTool {
			b.steps = append(b.steps, &step{at: by.Start, call: new(from.Reply.ToolCalls[*s.Call]), askedBy: by})
		} else if withText {
			b.steps = append(b.steps, &step{at: by.Start, text: s.Text})
		}
	}
}

// addUnrecorded adds the calls that a model was told of, where the answer that made them is in no span of this trace.
func (b *builder) addUnrecorded(model *node) {
	c := model.read()
	begun := c.current()
	isFirst := len(b.speakers) > 0 && model == b.speakers[0]
	if isFirst && c.asked() == "" {
		b.Results = lastResults(c.input)
	}
	if isFirst && len(begun.Reply.ToolCalls) > 0 {
		b.Resumed = true
		b.addSteps(begun, model, true)
		b.backdate(b.steps)
		return
	}
	if !model.isAside() {
		b.addMissing(begun.Reply.ToolCalls, model)
	}
}

// backdate puts steps that were only told of before every span, so that the runs of tools can be paired with them.
func (b *builder) backdate(steps []*step) {
	for _, s := range steps {
		s.at = time.Time{}
		s.askedBy = &node{Span: &Span{}}
	}
}

// addMissing adds those of the calls that no step has yet.
func (b *builder) addMissing(calls []eval.ToolCall, by *node) {
	taken := map[*step]bool{}
	at := time.Time{}
	if len(b.steps) > 0 {
		at = b.steps[len(b.steps)-1].at
	}
	for _, call := range calls {
		known := slices.IndexFunc(b.steps, func(s *step) bool {
			if s.call == nil || taken[s] || s.call.Name != call.Name {
				return false
			}
			return s.call.ID == call.ID || s.call.ID == "" || call.ID == "" || message.SameJSON(s.call.Arguments, call.Arguments)
		})
		if known < 0 {
			known = len(b.steps)
			b.steps = append(b.steps, &step{at: at, call: &call, askedBy: &node{Span: by.Span}})
		} else if by.isWrapper() {
			fill(b.steps[known].call, &call)
		}
		taken[b.steps[known]] = true
	}
}

// addWrappersCalls reads an output that has the whole turn, as a graph's state does.
func (b *builder) addWrappersCalls() {
	for _, wrapper := range b.closing {
		whole := wrapper.read().answer()
		switch {
		case len(whole.Reply.ToolCalls) == 0:
			continue
		case len(b.steps) == 0:
			b.addSteps(&whole, wrapper, true)
			b.backdate(b.steps)
		default:
			b.addMissing(whole.Reply.ToolCalls, wrapper)
		}
		return
	}
}

func (b *builder) writeReply() {
	before := &step{}
	for _, s := range b.steps {
		if s.call == nil {
			b.Reply.AddText(s.text)
		} else if _, isAnswer := message.FinalAnswer(s.call); !isAnswer {
			b.Reply.AddCall(*s.call, s.askedBy != nil && s.askedBy == before.askedBy)
		}
		before = s
	}
	if !strings.HasSuffix(strings.TrimSpace(b.Reply.Text), strings.TrimSpace(b.seen)) {
		b.Reply.AddText(b.seen)
	}
	b.Answered = len(b.Reply.Steps) > 0
	for _, wrapper := range b.opening {
		b.Tools = append(b.Tools, wrapper.read().tools...)
	}
	for _, tool := range b.Tools {
		b.Reply.Offer(tool.Name, tool.Parameters)
	}
}

// findOpening takes the prompt and the history of the first model that speaks with the user, or else a wrapper's.
func (b *builder) findOpening() {
	sources := slices.DeleteFunc(slices.Clone(b.models), func(model *node) bool { return !b.speaksWithUser(model) })
	var system, history []eval.Message
	for _, source := range append(sources[:min(len(sources), 1)], b.opening...) {
		given := &source.read().given
		opening := given.History(b.earlierTurns(given))
		prompt := 0
		for prompt < len(opening) && opening[prompt].Role == eval.RoleSystem {
			prompt++
		}
		if len(system) == 0 {
			system = opening[:prompt]
		}
		if len(history) == 0 && len(given.Turns) > 0 {
			history = opening[prompt:]
		}
	}
	b.Opening = slices.Concat(system, history)
}

// earlierTurns counts those of an input that came before this turn, in which a model may be told more in the user's role.
func (b *builder) earlierTurns(given *message.Transcript) int {
	if len(b.speakers) > 0 {
		first := b.speakers[0].read()
		if at := len(first.given.Turns) - 1; at >= 0 && at < len(given.Turns) && given.Turns[at].User == first.asked() {
			return at
		}
	}
	return max(len(given.Turns)-1, 0)
}

const recordContent = "; have the bot's instrumentation record the content of messages and tool calls"

func (b *builder) markUnseen(logged bool) {
	gap := b.gap
	for _, model := range b.models {
		gap = cmp.Or(gap, model.read().gap)
	}
	why := cmp.Or(gap, b.whyCallsAreUnseen())
	if logged {
		why = cmp.Or(why, b.whyLogShowsNoCalls())
	}
	if why != "" {
		b.Reply.MarkUnseen(eval.ObserveToolCalls, why)
	}
	if !logged {
		return // The bot's own answer has the text.
	}
	if why := b.whyTextIsUnseen(gap); why != "" {
		b.Reply.MarkUnseen(eval.ObserveReply, why)
		b.Answered = true
	}
}

func (b *builder) whyCallsAreUnseen() string {
	for _, s := range b.steps {
		if s.call != nil && s.isNameless() {
			return s.ran.label() + " is a tool's, and does not say which" + recordContent
		}
	}
	for _, model := range b.models {
		c := model.read()
		if api.EndingOf(c.ending) != api.ToolUse || slices.ContainsFunc(c.output, func(m message.Message) bool { return len(m.Calls()) > 0 }) {
			continue
		}
		if !slices.ContainsFunc(b.steps, func(s *step) bool { return s.ran != nil && !s.ran.Start.Before(model.Start) }) {
			return "a model called a tool, but no span says which" + recordContent
		}
	}
	return ""
}

// whyLogShowsNoCalls asks more of a log than of a played turn, as a log may have been exported in part.
func (b *builder) whyLogShowsNoCalls() string {
	switch {
	case len(b.tools) > 0:
		return ""
	case len(b.models) == 0 && len(b.Reply.ToolCalls) == 0:
		return "the trace has no span or observation of a model or a tool; record and export those too"
	case slices.ContainsFunc(b.models, func(model *node) bool { return !model.read().answered() && model.Error == "" }):
		return "the trace has neither a model's output nor a tool's span" + recordContent
	}
	return ""
}

// whyTextIsUnseen says why the user's message or the reply of a logged turn cannot be trusted, or gives "".
func (b *builder) whyTextIsUnseen(gap string) string {
	isHidden := func(n *node) bool { return n.written("input") == hidden }
	switch {
	case b.User == "" && gap != "":
		return gap
	case b.User == "" && slices.ContainsFunc(b.models, isHidden):
		return hiddenInput
	case b.User == "":
		return ""
	case b.last != nil && api.EndingOf(b.last.read().ending).IsFault() && (b.seen == "" || b.seen == b.last.read().answer().Reply.Text):
		return api.CheckEnding(b.last.read().ending).Error()
	case b.seen != "", b.last != nil && b.last.read().answered():
		return ""
	case gap != "":
		return gap
	}
	for _, wrapper := range b.closing {
		if wrapper.written("output") == hidden {
			return hiddenOutput
		}
		if wrapper.written("output") != "" && !wrapper.read().answered() {
			return "the output of " + wrapper.label() + " is in a form that Audition does not know"
		}
	}
	if b.last != nil && b.Answered {
		return "the trace does not hold the last answer of its model" + recordContent
	}
	return ""
}
