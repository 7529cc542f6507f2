package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
)

const (
	ionosAddress     = "https://openai.inference.de-txl.ionos.com"
	ionosRetiredHost = "inference.de-txl.ionos.com"
	ionosModel       = "meta-llama/Llama-3.3-70B-Instruct"
)

// ErrNoKey marks a model whose key is not set.
var ErrNoKey = errors.New("no API key")

// Address says where a model's calls go, and which variable's value goes with them, if any.
func Address(m eval.Model, lookup func(string) (string, bool)) (baseURL, keyVariable string) {
	if m.Provider == eval.Offline {
		return "", ""
	}
	base, err := baseOf(m, lookup)
	if err != nil {
		return m.BaseURL, cmp.Or(m.APIKeyEnv, variableOf(m.Provider, "API_KEY")) // the key may follow
	}
	keyVariable, _ = keyOf(m, base, lookup)
	secrets := secret.Of(&eval.Suite{Env: lookup, Rules: []eval.Rules{{Embedder: &m}}})
	return secrets.Mask(base.String()), keyVariable
}

// baseOf gives the address to which a route, such as /chat/completions, is added.
func baseOf(m eval.Model, lookup func(string) (string, bool)) (*url.URL, error) {
	p, source := providers()[m.Provider], "base_url"
	address, err := placeholder.ExpandURL(m.BaseURL, lookup)
	if err != nil {
		return nil, fmt.Errorf("base_url: %w", err)
	}
	if m.BaseURL == "" {
		source = variableOf(m.Provider, "BASE_URL")
		address = cmp.Or(setting(lookup, source), p.address)
		if address == "" {
			return nil, fmt.Errorf("%s needs the address of your resource; set %s, or give a base_url", m.Provider, source)
		}
	}
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, fmt.Errorf("%s is not a web address; write it like http://localhost:8080/v1", source)
	}
	base.Path, base.RawPath = apiPath(base.Path, m.Provider, p), ""
	return base, nil
}

func apiPath(path, name string, p provider) string {
	path = strings.TrimRight(path, "/")
	if base, pasted := strings.CutSuffix(path, routeEmbeddings); pasted {
		return base
	}
	for _, modelAPI := range apis {
		if base, pasted := strings.CutSuffix(path, modelAPI.Route); pasted {
			return base
		}
	}
	switch {
	case path == "" || name == providerAzure && path == "/openai":
		return p.apiPath
	case name == providerAnthropic: // its clients take the address without /v1
		return strings.TrimSuffix(path, p.apiPath) + p.apiPath
	}
	return path
}

// keyOf names the variable with the key, or none. A provider's key does not follow a
// base_url to a third party: only api_key_env sends a key there.
func keyOf(m eval.Model, base *url.URL, lookup func(string) (string, bool)) (variable string, required bool) {
	p, variable := providers()[m.Provider], variableOf(m.Provider, "API_KEY")
	switch {
	case m.APIKeyEnv != "":
		return m.APIKeyEnv, true
	case m.BaseURL == "" || sameOrigin(base, p.address) || m.Provider == providerAzure && isAzure(base):
		return variable, !p.keyOptional
	case sameOrigin(base, setting(lookup, variableOf(m.Provider, "BASE_URL"))) || isLoopback(base.Hostname()):
		return variable, false
	}
	return "", false
}

func sameOrigin(base *url.URL, address string) bool {
	other, err := url.Parse(address)
	return err == nil && other.Scheme == base.Scheme && strings.EqualFold(other.Host, base.Host)
}

func isAzure(base *url.URL) bool {
	host := strings.ToLower(base.Hostname())
	return base.Scheme == "https" && (strings.HasSuffix(host, ".openai.azure.com") ||
		strings.HasSuffix(host, ".cognitiveservices.azure.com") || strings.HasSuffix(host, ".services.ai.azure.com"))
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// checkIONOS refuses the settings of the predictions API, which IONOS has shut down.
func checkIONOS(m eval.Model, lookup func(string) (string, bool)) error {
	base, err := baseOf(m, lookup)
	retiredHost := err == nil && strings.EqualFold(base.Hostname(), ionosRetiredHost)
	retiredID := err == nil && sameOrigin(base, ionosAddress) && uuid.Validate(m.Model) == nil
	if !retiredHost && !retiredID {
		return nil
	}
	return fmt.Errorf("IONOS has retired https://%s and its model ids; set IONOS_BASE_URL (or base_url) to its successor, %s/v1, "+
		"and IONOS_MODEL_ID (or model) to a model's name, such as %s", ionosRetiredHost, ionosAddress, ionosModel)
}
