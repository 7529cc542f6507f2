package llm

import (
	"regexp"

	"audition/engine/eval"
)

var snapshotPattern = regexp.MustCompile(`-(\d{8}|\d{4}-\d\d-\d\d)$`)

// PriceOf returns the model's own price, else the listed one, else nil. A server named by base_url has no listed price.
func PriceOf(m eval.Model) *eval.Price {
	if m.Price != nil || m.BaseURL != "" {
		return m.Price
	}
	return listedPrice(m.Provider + "/" + snapshotPattern.ReplaceAllString(m.Model, ""))
}

func listedPrice(ref string) *eval.Price {
	switch ref {
	case "openai/gpt-4o-mini":
		return &eval.Price{Input: 0.15, Output: 0.60}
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
