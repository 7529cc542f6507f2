package mapping

import (
	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// usageOf reads what a program says that a turn has used, in our spelling or a provider's.
func usageOf(written gjson.Result) (eval.Usage, error) {
	if isEmpty(written) {
		return eval.Usage{}, nil
	}
	input := firstOf(written, "input_tokens", "prompt_tokens", "inputTokens", "promptTokens")
	output := firstOf(written, "output_tokens", "completion_tokens", "outputTokens", "completionTokens")
	cost := firstOf(written, "cost", "cost_usd")
	known := false
	for _, figure := range []gjson.Result{input, output, cost} {
		if figure.Exists() && (figure.Type != gjson.Number || figure.Num < 0) {
			return eval.Usage{}, unreadableUsage(written)
		}
		known = known || figure.Exists()
	}
	if !known {
		return eval.Usage{}, unreadableUsage(written)
	}
	usage := eval.Usage{Calls: max(int(firstOf(written, "calls", "requests").Int()), 1), InputTokens: int(input.Int()), OutputTokens: int(output.Int())}
	if cost.Exists() {
		usage.Cost = &cost.Num
	}
	return usage, nil
}

func unreadableUsage(written gjson.Result) error {
	failure := Failure("", `usage must be like {"input_tokens": 120, "output_tokens": 30, "cost": 0.002}, but is`)
	failure.Detail = written.Raw
	return failure
}
