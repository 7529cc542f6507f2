package llm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm/anthropic"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/chat"
	"audition/engine/internal/llm/responses"
)

const (
	providerOpenAI    = "openai"
	providerAnthropic = "anthropic"
	providerAzure     = "azure"
	providerIONOS     = "ionos"
)

// provider is what sets one service apart from the others.
type provider struct {
	// api is nil for Chat Completions.
	api     *api.API
	address string
	// apiPath is added to an address that has no path.
	apiPath      string
	defaultModel string
	// modelVariable is where LevelApp reads the model's name, if not from <PROVIDER>_MODEL_ID.
	modelVariable string
	// keyHeader carries the bare key; empty means Authorization: Bearer.
	keyHeader   string
	keyOptional bool
	limitField  string
	// renames gives the provider's own name for a common parameter.
	renames map[string]string
	// fitHistory, if set, mends what the provider would refuse in a history.
	fitHistory func([]api.Message) []api.Message
	// needless names the API's extras that the provider does not need.
	needless []string
}

func providers() map[string]provider {
	oldLimit := map[string]string{fieldMaxCompletionTokens: fieldMaxTokens}
	return map[string]provider{
		providerOpenAI: {
			address: "https://api.openai.com", apiPath: "/v1", defaultModel: "gpt-5.4-mini", modelVariable: "OPENAI_MODEL",
			limitField: fieldMaxCompletionTokens,
		},
		providerAzure: {apiPath: "/openai/v1", keyHeader: "Api-Key", limitField: fieldMaxCompletionTokens},
		providerAnthropic: {
			address: "https://api.anthropic.com", apiPath: "/v1", defaultModel: "claude-haiku-4-5", keyHeader: "X-Api-Key",
			api: anthropic.API, limitField: fieldMaxTokens,
		},
		"mistral": {
			address: "https://api.mistral.ai", apiPath: "/v1", defaultModel: "mistral-small-latest",
			limitField: fieldMaxTokens, fitHistory: fitForMistral, needless: []string{chat.FieldStreamOptions},
			renames: map[string]string{fieldMaxCompletionTokens: fieldMaxTokens, "seed": "random_seed"},
		},
		providerIONOS: {address: ionosAddress, apiPath: "/v1", defaultModel: ionosModel, limitField: fieldMaxTokens},
		"groq":        {address: "https://api.groq.com", apiPath: "/openai/v1", modelVariable: "GROK_MODEL", limitField: fieldMaxCompletionTokens},
		"gemini":      {address: "https://generativelanguage.googleapis.com", apiPath: "/v1beta/openai", modelVariable: "GEMINI_MODEL", limitField: fieldMaxTokens},
		"ollama": {
			address: "http://localhost:11434", apiPath: "/v1", defaultModel: "llama3.2", keyOptional: true,
			limitField: fieldMaxTokens, renames: oldLimit,
		},
	}
}

var mistralCallID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

// fitForMistral meets its rules: ids of one form, no blank reply, and no user straight after a tool.
func fitForMistral(messages []api.Message) (fitted []api.Message) {
	api.FitCallIDs(messages, mistralCallID)
	for _, m := range messages {
		if m.Role == eval.RoleAssistant && m.Blank() && len(m.Calls) == 0 {
			continue
		}
		if m.Role != eval.RoleAssistant && len(fitted) > 0 && len(fitted[len(fitted)-1].Calls) > 0 {
			fitted = append(fitted, api.Message{Role: eval.RoleAssistant, Text: "(no reply)"})
		}
		fitted = append(fitted, m)
	}
	return fitted
}

func variableOf(provider, suffix string) string { return strings.ToUpper(provider) + "_" + suffix }

// Parse reads provider/model, a bare provider, or offline.
func Parse(ref string) (eval.Model, error) {
	name, model, _ := strings.Cut(strings.TrimSpace(ref), "/")
	name = strings.ToLower(name)
	if name == eval.Offline && model == "" {
		return eval.Model{Name: eval.Offline, Provider: eval.Offline}, nil
	}
	if _, known := providers()[name]; !known {
		return eval.Model{}, unknownProvider(ref)
	}
	if model == "" {
		return eval.Model{Provider: name}, nil
	}
	return eval.Model{Name: name + "/" + model, Provider: name, Model: model}, nil
}

// Providers lists the providers' names.
func Providers() []string { return slices.Sorted(maps.Keys(providers())) }

// HasKey reports whether a provider's key is set.
func HasKey(provider string, lookup func(string) (string, bool)) bool {
	key, _ := lookup(variableOf(provider, "API_KEY"))
	return strings.TrimSpace(key) != ""
}

// WithKeys lists the providers that can be named with no more ado: their key is set, and they have a model.
// The most widely used come first.
func WithKeys(lookup func(string) (string, bool)) (ready []string) {
	for _, name := range []string{providerOpenAI, providerAnthropic, "mistral", providerIONOS, "groq", "gemini", providerAzure} {
		_, err := modelID(eval.Model{Provider: name}, lookup)
		if err == nil && HasKey(name, lookup) {
			ready = append(ready, name)
		}
	}
	return ready
}

func unknownProvider(ref string) error {
	return fmt.Errorf("%q names no provider; write provider/model with one of %s, or give a base_url for any OpenAI-compatible server",
		ref, strings.Join(Providers(), ", "))
}

// Resolve fills in the provider, model and name. It needs no key.
// With no Provider, Model is read as by Parse, or as a compatible server's model if there is a BaseURL.
func Resolve(m eval.Model, lookup func(string) (string, bool)) (eval.Model, error) {
	m, err := withProvider(m)
	if err != nil {
		return m, err
	}
	if m.Provider != eval.Offline {
		m.Model, err = modelID(m, lookup)
		if err != nil {
			return m, err
		}
		modelAPI, err := apiOf(m)
		if err != nil {
			return m, err
		}
		if _, set := m.Parameters["messages"]; set {
			return m, errors.New("messages cannot be a parameter, as the script supplies them; remove it")
		}
		if _, set := m.Parameters["input"]; set && modelAPI == responses.API {
			return m, errors.New("input cannot be a parameter, as the script supplies it; remove it")
		}
		if err := checkIONOS(m, lookup); err != nil {
			return m, err
		}
	}
	if m.Name == "" {
		m.Name = strings.TrimSuffix(m.Provider+"/"+m.Model, "/")
	}
	return m, nil
}

func withProvider(m eval.Model) (eval.Model, error) {
	if m.Provider != "" {
		parsed, err := Parse(m.Provider)
		m.Provider = parsed.Provider
		return m, err
	}
	parsed, err := Parse(m.Model)
	switch {
	case err == nil:
		m.Provider, m.Model = parsed.Provider, parsed.Model
	case m.BaseURL != "":
		m.Provider, err = providerOpenAI, nil
	}
	return m, err
}

func modelID(m eval.Model, lookup func(string) (string, bool)) (string, error) {
	p, variable := providers()[m.Provider], variableOf(m.Provider, "MODEL_ID")
	if id := cmp.Or(m.Model, setting(lookup, variable), setting(lookup, cmp.Or(p.modelVariable, variable)), p.defaultModel); id != "" {
		return id, nil
	}
	return "", fmt.Errorf("%s has no default model; write %s/MODEL, or set %s", m.Provider, m.Provider, variable)
}

// setting reads a variable, without the spaces or line break that a pasted value often has.
func setting(lookup func(string) (string, bool), name string) string {
	value, _ := lookup(name)
	return strings.TrimSpace(value)
}
