package tap

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/llm/anthropic"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/chat"
	"audition/engine/internal/llm/responses"
	"audition/engine/internal/transport"
)

// substitute is the model that answers in place of the agent's own.
type substitute struct {
	model eval.Model
	// client is nil where the model is one of the agent's own provider, which the agent's key pays for.
	client *llm.Client
	server
}

var apiNames = map[*api.API]string{chat.API: "Chat Completions", responses.API: "OpenAI's Responses", anthropic.API: "Anthropic's Messages"}

func newSubstitute(spec *eval.TapSpec, providers []*provider, env Env) (*substitute, error) {
	model, err := llm.Resolve(*spec.UseModel, env.Suite.Lookup)
	if err != nil {
		return nil, fmt.Errorf("use_model: %w", err)
	}
	s := &substitute{model: model}
	if !slices.ContainsFunc(providers, s.mayStandInFor) {
		return nil, fmt.Errorf("use_model: %s does not speak the protocol of an agent that calls %s, and the tap translates nothing; "+
			"name a model that does, or give the base_url and api of a gateway that translates", model.Name, providers[0].name)
	}
	if !slices.ContainsFunc(providers, func(p *provider) bool { return !s.isOf(p) }) {
		return s, nil
	}
	s.client, err = env.Pool.Client(model)
	if err != nil {
		return nil, fmt.Errorf("use_model: %w", err)
	}
	s.base, s.apiPath, err = llm.BaseURL(model, env.Suite.Lookup)
	if err != nil {
		return nil, fmt.Errorf("use_model: %w", err)
	}
	if isAt(s.base, spec.Listen) {
		return nil, fmt.Errorf("use_model: the address of %s is that of the tap itself; give the model its real one as base_url", model.Name)
	}
	for _, p := range providers {
		if spec.Listen != "" && s.client.HasCredentials() && !s.isOf(p) && p.key == "" {
			return nil, fmt.Errorf("use_model: any program can reach %s, so the tap spends the key of %s only on requests that carry the agent's; "+
				"set %s to the key that the agent sends", spec.Listen, model.Name, keyVariable(p.name))
		}
	}
	return s, nil
}

func (s *substitute) mayStandInFor(p *provider) bool {
	if p.name == anthropicName {
		return llm.MaySpeak(s.model, anthropic.API)
	}
	return llm.MaySpeak(s.model, chat.API) || llm.MaySpeak(s.model, responses.API)
}

// isOf reports whether the model is reached just as the agent reaches that provider.
func (s *substitute) isOf(p *provider) bool {
	m := &s.model
	return m.Provider == p.name && m.BaseURL == "" && m.APIKeyEnv == "" && m.Auth == nil && len(m.Headers) == 0
}

var errStranger = errors.New("the request does not carry the agent's key")

// harmlessHeaders are those of an agent's that another provider may see.
var harmlessHeaders = []string{"Accept", "Content-Type", "User-Agent", "Anthropic-Version", "Anthropic-Beta"}

// redirect turns a request into one for the substitute.
func (s *substitute) redirect(x *exchange) (err error) {
	if !llm.MaySpeak(s.model, x.api) {
		return s.cannotSpeak(x.api, "")
	}
	x.body, err = llm.AddressedTo(s.model, x.api, x.body)
	if err != nil {
		return err
	}
	x.substitute = s
	if s.isOf(x.provider) {
		return nil
	}
	if s.client.HasCredentials() && !x.isAgents {
		return errStranger
	}
	header := http.Header{}
	for _, name := range harmlessHeaders {
		if values := x.out.Header[name]; values != nil {
			header[name] = values
		}
	}
	x.out.Header, x.out.URL = header, s.urlOf(x.api.Route, "")
	if err := s.client.Authorize(x.out.Context(), header); err != nil {
		return err
	}
	s.addCredentials(x.out)
	x.keys = append(x.keys, keysIn(x.out)...)
	return nil
}

func (s *substitute) cannotSpeak(modelAPI *api.API, evidence string) *transport.Failure {
	return &transport.Failure{
		Cause:   CauseUseModel,
		Message: fmt.Sprintf("the agent speaks %s, which %s does not%s", apiNames[modelAPI], s.model.Name, evidence),
		Hint:    "the tap translates nothing, so give use_model a model that speaks it, or have the agent use another protocol",
	}
}

// refusal explains a request that the substitute did not answer.
func (s *substitute) refusal(x *exchange, words string) *transport.Failure {
	if x.status == http.StatusNotFound || x.status == http.StatusMethodNotAllowed || x.status == http.StatusNotImplemented {
		return s.cannotSpeak(x.api, fmt.Sprintf(", or its server has no such model (%s)", words))
	}
	return &transport.Failure{Cause: CauseUseModel, Message: s.model.Name + " did not answer the agent", Detail: words}
}
