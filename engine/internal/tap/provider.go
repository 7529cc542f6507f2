package tap

import (
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
)

const anthropicName = "anthropic"

// server is an address that requests are forwarded to.
type server struct {
	base *url.URL
	// apiPath is how the provider's own address ends, such as /v1.
	apiPath string
}

// provider is a service that the agent calls.
type provider struct {
	server
	name string
	// isPublic means that the address is the provider's own.
	isPublic bool
	// key is the one in the provider's variable. It is never sent: it only tells the agent from a stranger.
	key string
}

// addressVariables are those from which clients take a provider's address. A model target reads the first.
func addressVariables(provider string) []string {
	prefix := strings.ToUpper(provider)
	names := []string{prefix + "_BASE_URL", prefix + "_API_BASE"}
	switch provider {
	case anthropicName:
		return append(names, "ANTHROPIC_API_URL")
	case "azure":
		return append(names, "AZURE_OPENAI_ENDPOINT")
	}
	return names
}

func keyVariable(provider string) string { return strings.ToUpper(provider) + "_API_KEY" }

func newProvider(name string, spec *eval.TapSpec, suite *eval.Suite) (*provider, error) {
	model, source := eval.Model{Provider: name, BaseURL: spec.BaseURL}, "base_url"
	// An agent whose gateway is named only in one of the other variables must not have its key sent elsewhere.
	for _, variable := range addressVariables(name) {
		if value, _ := suite.Lookup(variable); model.BaseURL == "" && strings.TrimSpace(value) != "" {
			model.BaseURL, source = "${"+variable+"}", variable
		}
	}
	base, apiPath, err := llm.BaseURL(model, suite.Lookup)
	if err != nil {
		return nil, fmt.Errorf("tap: %s", strings.Replace(err.Error(), "base_url is", source+" is", 1))
	}
	if isAt(base, spec.Listen) {
		return nil, fmt.Errorf("%s names the tap itself, which would forward to itself; set that address only for the agent, "+
			"or give the provider's real one as the tap's base_url", source)
	}
	key, _ := suite.Lookup(keyVariable(name))
	isPublic := model.BaseURL == "" && base.Scheme == "https"
	return &provider{server: server{base, apiPath}, name: name, isPublic: isPublic, key: strings.TrimSpace(key)}, nil
}

// isAt reports whether an address leads to the place where a tap listens.
func isAt(address *url.URL, listen string) bool {
	host, port, _ := net.SplitHostPort(listen) // empty for a tap on a free port
	ip := net.ParseIP(address.Hostname())
	isLocal := address.Hostname() == "localhost" || ip.IsLoopback() || ip.IsUnspecified()
	return listen != "" && address.Port() == port && (isLocal || address.Hostname() == host)
}

// clientPath is what a provider's clients expect at the end of a base URL. Most add their version themselves.
func (p *provider) clientPath() string {
	if p.name == "openai" {
		return p.apiPath
	}
	return ""
}

// urlOf gives the address of a route. Clients differ on whether a base URL holds the version, so it may be there or not.
func (s *server) urlOf(path, query string) *url.URL {
	to := *s.base
	to.User, to.Fragment, to.RawQuery = nil, "", query
	route, versioned := cutSegments(path, s.apiPath)
	if !versioned {
		route, versioned = cutSegments(path, "/v1")
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	// Such routes stand beside the API, as Ollama's /api/tags and Azure's /openai/deployments do.
	if !versioned && (first == "api" || strings.HasPrefix(s.apiPath, "/"+first+"/")) {
		to.Path = strings.TrimSuffix(to.Path, s.apiPath)
	}
	to.Path += route
	return &to
}

// addCredentials adds those that are written in the server's address.
func (s *server) addCredentials(r *http.Request) {
	if user := s.base.User; user != nil && r.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		r.SetBasicAuth(user.Username(), password)
	}
	r.URL.RawQuery = strings.Trim(r.URL.RawQuery+"&"+s.base.RawQuery, "&")
}

// keysIn lists the keys that a request carries.
func keysIn(r *http.Request) (keys []string) {
	for _, name := range []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"} {
		if words := strings.Fields(r.Header.Get(name)); len(words) > 0 {
			keys = append(keys, words[len(words)-1])
		}
	}
	return keys
}

// knows reports whether a request carries the key that Audition has for the provider.
func (p *provider) knows(r *http.Request) bool {
	for _, key := range keysIn(r) {
		if subtle.ConstantTimeCompare([]byte(key), []byte(p.key)) == 1 {
			return true
		}
	}
	return false
}
