package suite

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

const (
	fetchTimeout = time.Minute
	maxRedirects = 10
)

func isURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// publicName leaves out the parts of a URL that may be secret.
func publicName(address string) string {
	if !isURL(address) {
		return address
	}
	scheme, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "?")
	if host, _, _ := strings.Cut(rest, "/"); strings.Contains(host, ":") || strings.Contains(host, "@") {
		rest = rest[strings.LastIndex(rest, "@")+1:]
	}
	return scheme + "://" + rest
}

// fetch reads remote scripts. Typed is the address before its variables were filled in.
func (l *loader) fetch(address, typed string, from eval.Position) *source {
	name := publicName(typed)
	data, err := l.download(address)
	if err != nil {
		l.fail(from, "cannot fetch %s: %v; check the address, or save the file and give its path", name, err)
		return nil
	}
	f := l.parse(name, data)
	if f != nil {
		f.remote = true
	}
	return f
}

func (l *loader) download(address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(l.ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("it is not a valid URL")
	}
	client := http.Client{Timeout: fetchTimeout, CheckRedirect: stayOnHost}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // The wrapper repeats the URL, with its query.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return doc.ReadAll(response.Body, response.ContentLength)
}

func stayOnHost(next *http.Request, via []*http.Request) error {
	if next.URL.Hostname() != via[0].URL.Hostname() {
		return fmt.Errorf("it redirects to another host, %s", next.URL.Host)
	}
	if len(via) >= maxRedirects {
		return errors.New("it redirects too often")
	}
	return nil
}

// hostOf names an address by its host, or returns "" if it is no HTTP address.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || !isURL(address) {
		return ""
	}
	return parsed.Host
}
