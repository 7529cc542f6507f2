package a2a

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/protocol"
)

// endpoint is how a card says that its agent is reached. Only the path of its
// address is used, so that no card can send us, or the target's headers, to another host.
type endpoint struct {
	path, tenant          string
	rest, legacy, streams bool
	// elsewhere is the host that the card names, if it is not the target's.
	elsewhere string
}

// Open reads the agent's card.
func (c *client) Open(ctx context.Context) error {
	server, err := c.Request()
	if err != nil {
		return err
	}
	card, err := c.findCard(ctx, server)
	if err != nil {
		return err
	}
	offered := card.Get("supportedInterfaces").Array()
	if len(offered) == 0 { // version 0.3
		offered = append([]gjson.Result{card}, card.Get("additionalInterfaces").Array()...)
	}
	for _, offer := range offered {
		binding := cmp.Or(offer.Get("protocolBinding").Str, offer.Get("preferredTransport").Str, offer.Get("transport").Str, "JSONRPC")
		version := cmp.Or(offer.Get("protocolVersion").Str, card.Get("protocolVersion").Str)
		legacy := strings.HasPrefix(version, "0.") || version == "" && !card.Get("supportedInterfaces").Exists()
		address, err := url.Parse(offer.Get("url").Str)
		if err != nil || address.String() == "" || !strings.EqualFold(binding, "JSONRPC") && (binding != "HTTP+JSON" || legacy) {
			continue
		}
		c.endpoint = endpoint{
			path: address.EscapedPath(), tenant: offer.Get("tenant").Str, rest: binding == "HTTP+JSON", legacy: legacy,
			streams: card.Get("capabilities.streaming").Bool(),
		}
		if own, err := url.Parse(server.URL); err == nil && !strings.EqualFold(own.Host, address.Host) {
			c.elsewhere = address.Host
		}
		return nil
	}
	return c.Unexpected("the agent's card offers neither JSON-RPC nor version 1 of HTTP+JSON", card.Raw)
}

// findCard looks under the target's address, then at its server's root. The address may also be the card's own.
func (c *client) findCard(ctx context.Context, server bot.Request) (gjson.Result, error) {
	base := strings.TrimSuffix(server.Path(), "/")
	paths := []string{base}
	if !strings.HasSuffix(base, ".json") {
		paths = nil
		for _, under := range slices.Compact([]string{base, ""}) {
			paths = append(paths, under+"/.well-known/agent-card.json", under+"/.well-known/agent.json")
		}
	}
	var first error
	for _, path := range paths {
		card, err := c.Ask(ctx, server.At(http.MethodGet).WithPath(path), nil)
		if status := protocol.StatusOf(err); status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
			return card, err
		}
		first = cmp.Or(first, err)
	}
	return gjson.Result{}, protocol.Hint(first, "give the address of the agent, or of its card")
}
