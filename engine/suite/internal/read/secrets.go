package read

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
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
	queryParameter     = regexp.MustCompile(`[?&]([\w.-]+)=([^&#]+)`)
	notInVariable      = regexp.MustCompile(`[^A-Z0-9]+`)
)

// splitSecret finds the secret in text: a URL's password or lone user, or a credential without its scheme.
func splitSecret(text string, inURL bool) (before, value, after string) {
	pattern := credentialPattern
	if inURL {
		pattern = urlPasswordPattern
	}
	span := pattern.FindStringSubmatchIndex(text)
	if span == nil && inURL {
		span = secret.KeyAsUser.FindStringSubmatchIndex(text)
	}
	if span == nil {
		return text, "", ""
	}
	return text[:span[2]], text[span[2]:span[3]], text[span[3]:]
}

// ExtractCredential returns a template for the credential typed at n, which keeps it out of the suite.
func (f *File) ExtractCredential(n *doc.Node, label string) string {
	scheme, value, _ := splitSecret(f.Text(n), false)
	if value == "" {
		return scheme
	}
	return scheme + f.ExtractSecret(n, label, value, eval.Literal{})
}

// ExtractPassword returns the URL at n as a template without its password. AsTemplate makes a template of the rest.
func (f *File) ExtractPassword(n *doc.Node, asTemplate func(string) string) string {
	text := f.Text(n)
	before, password, after := splitSecret(text, true)
	if password == "" || placeholder.IsTemplate(password) {
		return asTemplate(text)
	}
	return asTemplate(before) + f.ExtractSecret(n, "url_password", password, eval.Literal{InURL: true}) + asTemplate(after)
}

// Address reads a URL that may hold variables.
func (f *File) Address(n *doc.Node) string {
	template := f.ExtractPassword(n, strings.TrimSpace)
	f.RequireVariables(n, template)
	return template
}

// ExtractQueryKeys takes the keys out of the query of a template made from the URL at n.
func (f *File) ExtractQueryKeys(n *doc.Node, template string) string {
	return queryParameter.ReplaceAllStringFunc(template, func(pair string) string {
		name, written, _ := strings.Cut(pair[1:], "=")
		value, err := url.QueryUnescape(written)
		if err != nil || opensTemplate(written) || (name != "key" && !secret.InField(name)) {
			return pair
		}
		return pair[:1] + name + "=" + f.ExtractSecret(n, name, value, eval.Literal{Parameter: name})
	})
}

// ExtractFieldSecret makes a template of the text at n, if it is a credential typed into a body under that name.
func (f *File) ExtractFieldSecret(n *doc.Node, name string) (extracted bool) {
	if !n.Is(doc.String) || n.Blank() || opensTemplate(n.Text) || !secret.InField(name) {
		return false
	}
	n.Text = f.ExtractCredential(n, name)
	return true
}

// ExtractSecret turns a secret that was typed into the file into a ${VARIABLE}, so that it is never
// stored. The literal says where in the text at n it stands, for reading it again on resume.
func (f *File) ExtractSecret(n *doc.Node, label, value string, literal eval.Literal) string {
	base := "SECRET_" + notInVariable.ReplaceAllString(strings.ToUpper(label), "_")
	name := base
	for number := 2; f.literals[name] != ""; number++ {
		name = base + "_" + strconv.Itoa(number)
	}
	literal.Name, literal.File = name, f.Path
	literal.Path, _ = f.Root.PathTo(n)
	f.literals[name] = value
	f.Origin.Literals = append(f.Origin.Literals, literal)
	return "${" + name + "}"
}

// RereadSecrets gives the variables of ExtractSecret their values again, from the files.
func (l *Loader) RereadSecrets(literals []eval.Literal) {
	for _, literal := range literals {
		if value := l.rereadLiteral(literal); value != "" {
			l.literals[literal.Name] = value
		}
	}
}

// rereadLiteral returns "" if the file no longer holds the secret.
func (l *Loader) rereadLiteral(literal eval.Literal) string {
	data, err := FileBytes(literal.File)
	if err != nil {
		return ""
	}
	root, err := doc.Parse(literal.File, data, l.isColumn)
	if err != nil {
		return ""
	}
	n := root
	for _, step := range literal.Path {
		n.Unquote() // A body may be JSON within quotes.
		n = n.At([]string{step})
	}
	if n == nil {
		return ""
	}
	if literal.Parameter != "" {
		_, query, _ := strings.Cut(strings.TrimSpace(n.Text), "?")
		values, _ := url.ParseQuery(query) // the pairs that can be read will do
		return values.Get(literal.Parameter)
	}
	_, value, _ := splitSecret(n.Text, literal.InURL)
	return value
}

// Secrets returns those that are known so far: of the process, of the .env files, and those that were typed into files.
func (l *Loader) Secrets() *secret.Set {
	if sources := len(l.Origin.EnvFiles) + len(l.Origin.Literals); l.secrets == nil || sources != l.secretSources {
		known := eval.Suite{Origin: l.Origin, Env: l.Lookup}
		known.Origin.EnvFiles = append(slices.Clip(l.Origin.EnvFiles), ".env") // also for a load that needs no variables
		l.secrets, l.secretSources = secret.Of(&known), sources
	}
	return l.secrets
}

// IsCredentialHeader passes over counts, such as X-Max-Tokens.
func IsCredentialHeader(name string) bool {
	upper := strings.ReplaceAll(strings.ToUpper(name), "TOKENS", "")
	return secret.Named(upper) || secret.InHeader(http.CanonicalHeaderKey(upper)) || credentialHeader.MatchString(upper)
}

// opensTemplate also holds for a mistyped template, which must be reported rather than sent as a secret.
func opensTemplate(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "{{")
}
