package llm

import (
	"regexp"

	"audition/engine/eval"
)

// snapshotPattern is the date of an Anthropic model. OpenAI's dated models may differ in price.
var snapshotPattern = regexp.MustCompile(`-\d{8}$`)

// PriceOf returns the model's own price, else the listed one, else nil. A server named by base_url has no listed price.
func PriceOf(m eval.Model) *eval.Price {
	if m.Price != nil || m.BaseURL != "" {
		return m.Price
	}
	return listedPrice(m.Provider + "/" + snapshotPattern.ReplaceAllString(m.Model, ""))
}

// listedPrice has list prices of December 2026, from the table in LiteLLM 1.114.2.
// Models whose price depends on the prompt's length are left out.
func listedPrice(ref string) *eval.Price {
	price := func(input, output float64) *eval.Price { return &eval.Price{Input: input, Output: output} }
	switch ref {
	case "openai/gpt-4o-mini", "mistral/mistral-small-latest":
		return price(0.15, 0.60)
	case "openai/gpt-4o":
		return price(2.50, 10)
	case "openai/gpt-4.1":
		return price(2, 8)
	case "openai/gpt-4.1-mini":
		return price(0.40, 1.60)
	case "openai/gpt-5.2":
		return price(1.75, 14)
	case "openai/gpt-5.4-mini":
		return price(0.75, 4.50)
	case "openai/gpt-5.4-nano":
		return price(0.20, 1.25)
	case "openai/text-embedding-3-small":
		return price(0.02, 0)
	case "openai/text-embedding-3-large":
		return price(0.13, 0)
	case "anthropic/claude-haiku-4-5":
		return price(1, 5)
	case "anthropic/claude-sonnet-4-6":
		return price(3, 15)
	case "anthropic/claude-sonnet-5", "anthropic/claude-sonnet-5-5":
		return price(2, 10)
	case "anthropic/claude-opus-5":
		return price(5, 25)
	case "anthropic/claude-opus-5-5":
		return price(4, 20)
	case "mistral/mistral-medium-latest":
		return price(1.50, 7.50)
	case "mistral/mistral-large-latest":
		return price(0.70, 2.10)
	case "mistral/mistral-embed":
		return price(0.10, 0)
	}
	return nil
}

// usageOf counts one call. Without token counts its cost is unknown.
func usageOf(price *eval.Price, input, output int) eval.Usage {
	usage := eval.Usage{Calls: 1, InputTokens: input, OutputTokens: output}
	if price != nil && (input+output > 0 || *price == eval.Price{}) {
		usage.Cost = new((float64(input)*price.Input + float64(output)*price.Output) / 1e6)
	}
	return usage
}
