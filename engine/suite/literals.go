package suite

import (
	"regexp"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
	"audition/engine/suite/internal/doc"
)

var (
	credentialPattern  = regexp.MustCompile(`(?is)^(?:(?:bearer|basic|token) +)?(.+)$`)
	urlPasswordPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://[^/:]*:([^/]+)@`)
	credentialHeader   = regexp.MustCompile(`AUTH(ORIZATION|ENTICATION|$|[-_])|COOKIE`)
	notInVariable      = regexp.MustCompile(`[^A-Z0-9]+`)
)

// splitSecret finds the secret in text: a URL's password, or a credential without its scheme.
func splitSecret(text string, inURL bool) (before, value, after string) {
	pattern := credentialPattern
	if inURL {
		pattern = urlPasswordPattern
	}
	span := pattern.FindStringSubmatchIndex(text)
	if span == nil {
		return text, "", ""
	}
	return text[:span[2]], text[span[2]:span[3]], text[span[3]:]
}

// liftCredential returns a template for the credential typed at n, which keeps it out of the suite.
func (f *source) liftCredential(n *doc.Node, label string) string {
	scheme, value, _ := splitSecret(f.text(n), false)
	if value == "" {
		return scheme
	}
	return scheme + f.lift(n, label, value, false)
}

// liftPassword returns the URL at n as a template without its password. Asis makes a template of the rest.
func (f *source) liftPassword(n *doc.Node, asIs func(string) string) string {
	text := f.text(n)
	before, password, after := splitSecret(text, true)
	if password == "" || isTemplate(password) {
		return asIs(text)
	}
	return asIs(before) + f.lift(n, "url_password", password, true) + asIs(after)
}

// address reads a URL that may hold variables.
func (f *source) address(n *doc.Node) string {
	template := f.liftPassword(n, strings.TrimSpace)
	f.requireVariables(n, template)
	return template
}

func (f *source) lift(n *doc.Node, label, value string, inURL bool) string {
	base := "SECRET_" + notInVariable.ReplaceAllString(strings.ToUpper(label), "_")
	name := base
	for number := 2; f.env.literals[name] != ""; number++ {
		name = base + "_" + strconv.Itoa(number)
	}
	path, _ := f.root.PathTo(n)
	f.env.literals[name] = value
	f.origin.Literals = append(f.origin.Literals, eval.Literal{Name: name, File: f.path, Path: path, InURL: inURL})
	return "${" + name + "}"
}

// rereadLiteral returns "" if the file no longer holds the secret.
func rereadLiteral(literal eval.Literal) string {
	data, err := readLimited(literal.File)
	if err != nil {
		return ""
	}
	root, err := doc.Parse(literal.File, data, isRowColumn)
	if err != nil {
		return ""
	}
	n := root.At(literal.Path)
	if n == nil {
		return ""
	}
	_, value, _ := splitSecret(n.Text, literal.InURL)
	return value
}

// isCredentialHeader passes over counts, such as X-Max-Tokens.
func isCredentialHeader(name string) bool {
	upper := strings.ReplaceAll(strings.ToUpper(name), "TOKENS", "")
	return secret.Named(upper) || credentialHeader.MatchString(upper)
}

// isTemplate reports whether text names a variable or a placeholder.
func isTemplate(text string) bool {
	variables, placeholders, err := placeholder.Names(text)
	return err == nil && len(variables)+len(placeholders) > 0
}
