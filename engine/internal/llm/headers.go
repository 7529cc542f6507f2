package llm

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

// setCredentials reads the model's headers and its key. A header of the user's may stand in for the key.
func (c *Client) setCredentials(base *url.URL, lookup func(string) (string, bool)) (err error) {
	if c.headers, err = transport.ExpandHeaders(c.model.Headers, lookup); err != nil {
		return err
	}
	variable, required := keyOf(c.model, base, lookup)
	ownKey := c.headers.Get(cmp.Or(c.provider.keyHeader, "Authorization")) != "" || c.model.APIKeyEnv == "" && c.headers.Get("Authorization") != ""
	if variable == "" || ownKey || c.model.Auth != nil && (c.model.APIKeyEnv == "" || c.provider.keyHeader == "") {
		return nil
	}
	c.key = setting(lookup, variable)
	switch {
	case c.key == "" && required:
		return fmt.Errorf("%w: set %s in the environment or in .env", ErrNoKey, variable)
	case strings.ContainsFunc(c.key, unicode.IsControl):
		return fmt.Errorf("%s has a line break or another control character in it; paste the key again", variable)
	}
	c.keyVariable = variable
	return nil
}

// headersFor returns the headers as they are sent, and with the names of variables in place of their values.
func (c *Client) headersFor(modelAPI *api.API) (sent, shown http.Header) {
	sent = http.Header{"Content-Type": {"application/json"}}
	maps.Copy(sent, modelAPI.Header)
	shown = maps.Clone(sent)
	if c.key != "" {
		name, scheme := c.provider.keyHeader, ""
		if name == "" {
			name, scheme = "Authorization", "Bearer "
		}
		sent.Set(name, scheme+c.key)
		shown.Set(name, scheme+secret.Label(c.keyVariable))
	}
	maps.Copy(sent, c.headers)
	for name, template := range c.model.Headers {
		shown.Set(name, template)
	}
	return sent, shown
}
