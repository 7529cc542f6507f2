package play

import (
	"cmp"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/check"
	"audition/engine/internal/llm"
	"audition/engine/internal/target"
	"audition/engine/internal/walk"
)

// Rough sizes, in tokens, of what is not known before a run.
const (
	bytesPerToken       = 4
	unknownReplyTokens  = 150
	simulatedTurnTokens = 30
	judgePromptTokens   = 250
	verdictTokens       = 60
)

// Estimate is a rough forecast of a run with no retries. A simulated user is taken to use all its turns.
type Estimate struct {
	Conversations int `json:"conversations"`
	// Turns is also the number of calls to targets.
	Turns int `json:"turns"`
	// TargetUsage covers the targets that are models; JudgeUsage also simulated users.
	TargetUsage eval.Usage `json:"target_usage"`
	JudgeUsage  eval.Usage `json:"judge_usage"`
	// MostTargetCalls is set where tools answer a model. TargetUsage counts one call a turn, and this is what max_steps allows.
	MostTargetCalls int `json:"most_target_calls,omitempty"`
	// HasAgents means that a tapped agent makes model calls of its own, which cannot be foreseen.
	HasAgents bool `json:"has_agents,omitempty"`
}

// Estimate forecasts the calls and the cost of running the suite.
func (e *Engine) Estimate() Estimate {
	var estimate Estimate
	for key, script := range e.suite.Plan() {
		spec := e.suite.Target(key.Target)
		estimate.add(script, e.suite.RulesFor(script), spec.Chat)
		estimate.HasAgents = estimate.HasAgents || spec.Tap != nil
	}
	if estimate.MostTargetCalls == estimate.TargetUsage.Calls {
		estimate.MostTargetCalls = 0
	}
	return estimate
}

func (e *Estimate) add(script *eval.Script, rules eval.Rules, chat *eval.ChatSpec) {
	e.Conversations++
	history := 0
	for _, message := range script.Messages {
		history += tokens(message.Content)
	}
	turns := len(script.Interactions)
	if script.Simulate != nil {
		turns += cmp.Or(script.Simulate.MaxTurns, defaultMaxTurns)
	}
	for i := range turns {
		e.Turns++
		var asked eval.Interaction
		if i < len(script.Interactions) {
			asked = script.Interactions[i]
			history += tokens(asked.UserMessage)
		} else {
			e.JudgeUsage = e.JudgeUsage.Plus(forecast(*rules.UserModel, judgePromptTokens+history, simulatedTurnTokens))
			history += simulatedTurnTokens
		}
		reply := unknownReplyTokens
		if asked.ReferenceReply != nil {
			reply = tokens(*asked.ReferenceReply)
		}
		if chat != nil {
			e.TargetUsage = e.TargetUsage.Plus(forecast(chat.Model, tokens(chat.System)+toolTokens(chat.Tools)+history, reply))
			e.MostTargetCalls += target.MostSteps(chat, script)
		}
		history += reply
		if asked.ReferenceReply != nil && !rules.SkipReference {
			e.addVerdicts(rules.Judges, history+reply)
		}
		e.addChecks(slices.Concat(rules.Checks, script.Checks, asked.Checks), rules, history)
	}
	e.addChecks(conversationChecks(rules, script), rules, history)
}

func (e *Estimate) addChecks(specs []eval.CheckSpec, rules eval.Rules, history int) {
	walk.Each(specs, func(_ walk.Field, spec *eval.CheckSpec) {
		switch needs := check.Needs(*spec); {
		case len(spec.Checks) > 0: // its parts follow
		case spec.Judge != nil:
			e.addVerdicts([]eval.Model{*spec.Judge}, history)
		case needs.Judge:
			e.addVerdicts(rules.Judges, history)
		case needs.Embedder && rules.Embedder != nil:
			e.JudgeUsage = e.JudgeUsage.Plus(forecast(*rules.Embedder, 2*unknownReplyTokens, 0))
		}
	})
}

func (e *Estimate) addVerdicts(judges []eval.Model, material int) {
	for _, judge := range judges {
		if judge.Provider != eval.Offline {
			e.JudgeUsage = e.JudgeUsage.Plus(forecast(judge, judgePromptTokens+material, verdictTokens))
		}
	}
}

// ForecastVerdict forecasts one call of a judge with that prompt.
func ForecastVerdict(judge eval.Model, prompt string) eval.Usage {
	return forecast(judge, tokens(prompt), verdictTokens)
}

func tokens(text string) int { return (len(text) + bytesPerToken - 1) / bytesPerToken }

func toolTokens(tools []eval.Tool) (total int) {
	for _, tool := range tools {
		total += tokens(tool.Name + tool.Description + string(tool.Parameters))
	}
	return total
}

func forecast(model eval.Model, input, output int) eval.Usage {
	usage := eval.Usage{Calls: 1, InputTokens: input, OutputTokens: output}
	if price := llm.PriceOf(model); price != nil {
		usage.Cost = new((float64(input)*price.Input + float64(output)*price.Output) / 1e6)
	}
	return usage
}
