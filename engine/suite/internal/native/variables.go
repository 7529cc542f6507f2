package native

import (
	"slices"

	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

// templateKeys hold templates that are filled when they are used, so that their values are never stored.
var templateKeys = []string{"url", "headers", "body", "system", "command", "start", "interpreter", "env", "base_url", "uri", "token_url", "client_id", "client_secret"}

// dataKeys hold the user's own JSON, in which no key means anything to us.
var dataKeys = []string{"parameters", "value", "arguments", "result", "schema", "results", "metrics", "capture", "where", "until", "greeting", "env_namespace"}

// ExpandVariables fills in ${NAME} at and below n, except in templates.
func (f File) ExpandVariables(n *doc.Node) {
	switch {
	case slices.Contains(templateKeys, n.Key):
	case n.Key == "value" && n.Kind == doc.String && read.SecretVariableIn(n.Text) != "":
		f.SecretValues[n] = true
		f.RequireVariables(n, n.Text)
	case n.Kind == doc.String || slices.Contains(dataKeys, n.Key):
		n.EachString(f.ExpandString)
	default:
		for _, kid := range n.Children() {
			f.ExpandVariables(kid)
		}
	}
}
