package llm

import (
	"cmp"
	"fmt"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm/anthropic"
	"audition/engine/internal/llm/api"
	"audition/engine/internal/llm/chat"
	"audition/engine/internal/llm/responses"
)

// apis lists the APIs. A new one needs its package, and a place here.
var apis = []*api.API{chat.API, responses.API, anthropic.API}

// apiOf returns the API that a model names, or else its provider's.
func apiOf(m eval.Model) (*api.API, error) {
	if m.API == "" {
		return cmp.Or(providers()[m.Provider].api, chat.API), nil
	}
	var names []string
	for _, modelAPI := range apis {
		if strings.EqualFold(modelAPI.Name, m.API) {
			return modelAPI, nil
		}
		names = append(names, modelAPI.Name)
	}
	return nil, fmt.Errorf("api must be one of %s, not %q", strings.Join(names, ", "), m.API)
}
