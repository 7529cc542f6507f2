package native

import (
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/suite/internal/doc"
)

var tapKeys = []string{"provider", "listen", "base_url", "price"}

// tap reads a target's keys tap and use_model. It gives nil for a target that has no tap.
func (f File) tap(target *doc.Node) *eval.TapSpec {
	n, model := target.Get("tap"), target.Get("use_model")
	if n == nil {
		if model != nil {
			f.FailAt(model, "use_model needs a tap; name the provider that the agent calls, as in tap: openai")
		}
		return nil
	}
	spec := &eval.TapSpec{UseModel: f.RemoteModel(model)}
	if n.Kind != doc.Map {
		spec.Providers = f.tappedProviders(n)
	} else if f.Mapping(n, tapKeys) {
		spec.Providers = f.tappedProviders(f.Require(n, "provider", "openai"))
		spec.Listen = f.listenAddress(n.Get("listen"), "127.0.0.1:4319")
		spec.BaseURL = f.HTTPAddress(n.Get("base_url"))
		spec.Price = f.price(n.Get("price"))
	}
	if spec.BaseURL != "" && len(spec.Providers) > 1 {
		f.FailAt(n, "base_url is the address of one provider; with several, set a variable for each, such as OPENAI_BASE_URL")
	}
	if spec.Listen == "" && !target.Has("command", "python", "start") {
		f.FailAt(n, "Audition does not start this agent, so its tap needs a fixed address; write tap: {provider: %s, listen: \"127.0.0.1:4319\"}, "+
			"and point the agent's base URL there", strings.Join(spec.Providers[:min(len(spec.Providers), 1)], ""))
	}
	return spec
}

func (f File) tappedProviders(n *doc.Node) (providers []string) {
	if n != nil && n.Blank() {
		f.FailAt(n, "name the provider that the agent calls, as in tap: openai")
	}
	for _, item := range n.Items() {
		name := f.Choice(item, llm.Providers()...)
		if name != "" && !slices.Contains(providers, name) {
			providers = append(providers, name)
		}
	}
	return providers
}
