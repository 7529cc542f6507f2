// Package port finds the port of a server that Audition starts, and waits until it opens.
package port

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	"audition/internal/plain"
)

// Placeholder is how a suite writes the port.
var Placeholder = regexp.MustCompile(`\{\{\s*port\s*\}\}`)

// ErrEnded means that the server ended before it opened its port.
var ErrEnded = errors.New("ended")

var (
	freePort  = regexp.MustCompile(`^([^/]*//[^/?#]*:)0([/?#]|$)`)
	authority = regexp.MustCompile(`^(\w+)://(?:[^/?#]*@)?([^/?#]*)`)
)

// Fill puts a number in place of the port 0 of a URL.
func Fill(url, number string) string {
	return freePort.ReplaceAllString(url, "${1}"+number+"${2}")
}

// AddressOf gives the host and port of a URL, whose path may still hold placeholders.
func AddressOf(url string) string {
	parts := authority.FindStringSubmatch(url)
	if parts == nil {
		return url
	}
	scheme, host := strings.ToLower(parts[1]), parts[2]
	if _, _, err := net.SplitHostPort(host); err == nil {
		return host
	}
	if scheme == "https" || scheme == "wss" {
		return host + ":443"
	}
	return host + ":80"
}

// IsFree reports whether an address asks for any free port.
func IsFree(address string) bool { return strings.HasSuffix(address, ":0") }

// Claim gives the address that a new server should have. It refuses a fixed port on which something
// already answers, since the run would test that in place of the server that it starts.
func Claim(address string) (string, error) {
	if !IsFree(address) {
		if answers(address) {
			return "", fmt.Errorf("another program already listens on %s", address)
		}
		return address, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	host := strings.TrimSuffix(address, ":0")
	return fmt.Sprintf("%s:%d", host, listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// Await returns nil once something answers at the address.
func Await(ctx context.Context, address string, exited <-chan struct{}, limit time.Duration) error {
	timeout := time.After(limit)
	for !answers(address) {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-exited:
			return ErrEnded
		case <-timeout:
			return fmt.Errorf("did not open %s within %s", address, plain.Duration(limit))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func answers(address string) bool {
	connection, err := net.DialTimeout("tcp", address, time.Second)
	if err != nil {
		return false
	}
	_ = connection.Close()
	return true
}
