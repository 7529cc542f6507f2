package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/auth"
	"audition/engine/internal/llm/anthropic"
	"audition/engine/internal/llm/api"
)

// This file serves the tap, which passes on requests that an agent has written.

// APIAt gives the API that a request's path belongs to, or nil.
func APIAt(path string) *api.API {
	// A thread's messages are those of OpenAI's Assistants.
	if strings.Contains(path, "/threads/") {
		return nil
	}
	for _, modelAPI := range apis {
		if strings.HasSuffix(path, modelAPI.Route) {
			return modelAPI
		}
	}
	return nil
}

// BaseURL gives the address to which a model's routes are added, and the path with which the provider's own ends.
func BaseURL(m eval.Model, lookup func(string) (string, bool)) (base *url.URL, apiPath string, err error) {
	base, err = baseOf(m, lookup)
	return base, providers()[m.Provider].apiPath, err
}

// MaySpeak is false where a resolved model surely does not take an API's requests. Otherwise only its server can tell.
func MaySpeak(m eval.Model, modelAPI *api.API) bool {
	own, err := apiOf(m)
	if err == nil && (m.API != "" || own == anthropic.API) {
		return own == modelAPI
	}
	return modelAPI != anthropic.API || m.BaseURL != "" || m.Provider == "ollama"
}

// AddressedTo gives a request's body the name and the parameters of a resolved model.
func AddressedTo(m eval.Model, modelAPI *api.API, body []byte) ([]byte, error) {
	c := &Client{model: m, provider: providers()[m.Provider]}
	p, err := c.parametersFor(modelAPI)
	if err != nil {
		return nil, err
	}
	name, _ := json.Marshal(m.Model) // a string always encodes
	fields := append([]api.Field{{Path: "model", Value: name}}, p.fields...)
	if p.ownLimit {
		limitField := cmp.Or(modelAPI.LimitField, p.limitField, c.defaultLimitField())
		fields = append(fields, api.Field{Path: fieldMaxTokens}, api.Field{Path: fieldMaxCompletionTokens}, api.Field{Path: limitField, Value: p.limit})
	}
	return api.WithFields(body, fields)
}

// HasCredentials reports whether the client's requests carry a key, a token or a header of the user's.
func (c *Client) HasCredentials() bool {
	return c.key != "" || c.tokens != nil || len(c.headers) > 0 || c.base != c.address || c.query != ""
}

// Authorize adds the client's key, token and headers to those of a request.
func (c *Client) Authorize(ctx context.Context, header http.Header) error {
	own, _ := c.headersFor(&api.API{})
	maps.Copy(header, own)
	if c.tokens == nil {
		return nil
	}
	return (&auth.Bearer{Source: c.tokens}).Authorize(ctx, header)
}

// UsageOf counts one call at a price, which may be nil.
func UsageOf(price *eval.Price, tokens api.Tokens) eval.Usage {
	return usageOf(price, tokens.Input, tokens.Output)
}
