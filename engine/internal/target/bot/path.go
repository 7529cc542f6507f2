package bot

import (
	"strings"

	"audition/engine/internal/transport"
)

// Path is the address's path, as it is sent.
func (r Request) Path() string {
	_, path, _ := splitAddress(r.URL)
	return path
}

// WithPath replaces the address's path, which is already escaped. The server and the query stay.
func (r Request) WithPath(path string) Request {
	return r.with(func(t *transport.Request) {
		server, _, query := splitAddress(t.URL)
		t.URL = server + "/" + strings.TrimPrefix(path, "/") + query
	})
}

// splitAddress does not parse, since an address with names in place of its secrets may not be valid.
func splitAddress(address string) (server, path, query string) {
	if at := strings.IndexAny(address, "?#"); at >= 0 {
		address, query = address[:at], address[at:]
	}
	scheme, rest, _ := strings.Cut(address, "://")
	if at := strings.Index(rest, "/"); at >= 0 {
		return scheme + "://" + rest[:at], rest[at:], query
	}
	return address, "", query
}
