package bot

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/jsonpath"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/secret"
)

// capture says where a response holds a value: in a header, or else at a path.
type capture struct {
	header string
	path   *jsonpath.Path
}

func compileCaptures(written map[string]string) (map[string]capture, error) {
	captures := map[string]capture{}
	for name, place := range written {
		if header, inHeader := strings.CutPrefix(place, "header:"); inHeader {
			captures[name] = capture{header: http.CanonicalHeaderKey(strings.TrimSpace(header))}
			continue
		}
		path, err := jsonpath.Parse(place)
		if err != nil {
			return nil, fmt.Errorf("capture.%s: %w", name, err)
		}
		captures[name] = capture{path: path}
	}
	return captures, nil
}

// capturedNames takes a captured value for a secret if its name, its path, or a header that it comes or goes in, says so.
func capturedNames(requests []eval.RequestSpec) map[string]bool {
	inSecretHeader, names := map[string]bool{}, map[string]bool{}
	for _, request := range requests {
		for header, template := range request.Headers {
			_, placeholders, _ := placeholder.Names(template) // compileRequest reports bad templates
			for _, p := range placeholders {
				inSecretHeader[p.Name] = inSecretHeader[p.Name] || secret.InHeader(http.CanonicalHeaderKey(header))
			}
		}
	}
	for _, request := range requests {
		for name, place := range request.Capture {
			header, inHeader := strings.CutPrefix(place, "header:")
			names[name] = names[name] || secret.Named(name) || inSecretHeader[name] || strings.HasSuffix(strings.ToLower(place), "token") ||
				inHeader && secret.InHeader(http.CanonicalHeaderKey(strings.TrimSpace(header)))
		}
	}
	return names
}

// Capture keeps the values that later requests need, from an answer to this one. One that is absent or null stays as it was.
func (c *Conversation) Capture(request *Request, answer gjson.Result) {
	for name, place := range request.captures {
		switch value := place.path.Find(answer); value.Type {
		case gjson.Null:
			if place.path != nil {
				c.missPath(name, place, answer)
			}
		case gjson.String:
			c.keep(name, value.Str, value.Str)
		default:
			c.keep(name, json.RawMessage(value.Raw), value.Raw)
		}
	}
}

func (c *Conversation) captureHeaders(request *Request, header http.Header) {
	for name, place := range request.captures {
		if value := header.Get(place.header); value != "" {
			c.keep(name, value, value)
		} else if place.header != "" {
			c.missHeader(name, place, header)
		}
	}
}

func (c *Conversation) keep(name string, value any, text string) {
	if c.captured == nil {
		c.captured = eval.Object{}
	}
	delete(c.misses, name)
	if !slices.Contains(c.fresh, name) {
		c.fresh = append(c.fresh, name)
	}
	c.captured[name] = value
	if c.Bot.captured[name] {
		c.KeepSecret(name, text)
	}
}

// jar reports each cookie that may be a secret. Most bots set none, so the real jar is made for the first.
type jar struct {
	cookies  *cookiejar.Jar
	onCookie func(name, value string)
}

func (j *jar) SetCookies(address *url.URL, cookies []*http.Cookie) {
	if j.cookies == nil {
		j.cookies, _ = cookiejar.New(nil) // it never fails
	}
	j.cookies.SetCookies(address, cookies)
	for _, cookie := range cookies {
		if secret.InCookie(cookie.Name, cookie.Value) {
			j.onCookie(secret.Cookie, cookie.Value)
		}
	}
}

func (j *jar) Cookies(address *url.URL) []*http.Cookie {
	if j.cookies == nil {
		return nil
	}
	return j.cookies.Cookies(address)
}
