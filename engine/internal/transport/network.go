package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/http/httpproxy"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/internal/files"
)

const certificateVariable = "SSL_CERT_FILE"

// UseNetworkSettings gives connections the proxy and the certificates that a suite's
// variables name. Go reads them only from the process, and so would miss a .env.
func UseNetworkSettings(connections *http.Transport, s *eval.Suite) {
	setting := func(name string) string {
		upper, _ := s.Lookup(name)
		lower, _ := s.Lookup(strings.ToLower(name))
		return cmp.Or(upper, lower)
	}
	proxyFor := (&httpproxy.Config{HTTPProxy: setting("HTTP_PROXY"), HTTPSProxy: setting("HTTPS_PROXY"), NoProxy: setting("NO_PROXY")}).ProxyFunc()
	roots, rootsErr := trustedRoots(s)
	if roots != nil {
		connections.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	connections.Proxy = func(request *http.Request) (*url.URL, error) {
		if rootsErr != nil && request.URL.Scheme == "https" {
			return nil, &Failure{Cause: CauseTLS, Message: rootsErr.Error(), Hint: "name a file with PEM certificates"}
		}
		return proxyFor(request.URL)
	}
}

// trustedRoots returns the system's certificates with those of SSL_CERT_FILE, or nil for the system's alone.
func trustedRoots(s *eval.Suite) (*x509.CertPool, error) {
	path, _ := s.Lookup(certificateVariable)
	if path == "" {
		return nil, nil
	}
	fromProcess := path == os.Getenv(certificateVariable)
	if !fromProcess && !filepath.IsAbs(path) {
		path = filepath.Join(envFileDir(s, certificateVariable), path)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	certificates, err := os.ReadFile(path)
	switch {
	case roots.AppendCertsFromPEM(certificates):
		return roots, nil
	case fromProcess: // it may be meant for another program
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%s cannot be read: %w", certificateVariable, err)
	}
	return nil, fmt.Errorf("%s names %s, which has no certificate", certificateVariable, path)
}

// envFileDir is the folder of the .env that sets a variable, which a path in it follows.
func envFileDir(s *eval.Suite, name string) string {
	for _, file := range s.Origin.EnvFiles {
		if values, _ := files.ReadEnv(file, s.Lookup); values[name] != "" { // the loader reports bad files
			return filepath.Dir(file)
		}
	}
	return ""
}

// ExpandHeaders fills in the ${VARIABLES} of headers that are the same for every request.
func ExpandHeaders(templates map[string]string, lookup func(string) (string, bool)) (http.Header, error) {
	header := http.Header{}
	for name, template := range templates {
		value, err := placeholder.Expand(template, lookup)
		if err != nil {
			return nil, fmt.Errorf("the header %s: %w", name, err)
		}
		value = strings.TrimSpace(value)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the header %q has a line break or another character that HTTP does not allow", name)
		}
		header.Set(name, value)
	}
	return header, nil
}
