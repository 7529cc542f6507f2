package bot

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/mapping"
	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// miss is why a capture has no value yet.
type miss struct {
	// place is the path or the header, and there says what the answer had instead.
	place, there string
	// misspelt means that the answer had a key that is spelt almost alike.
	misspelt bool
}

func (c *Conversation) missPath(name string, place capture, answer gjson.Result) {
	if !answer.Exists() || c.captured[name] != nil || c.misses[name].misspelt {
		return
	}
	if key := mapping.NearMiss(place.path, answer); key != "" {
		c.misses[name] = miss{place.path.String(), fmt.Sprintf("it has the key %q there", key), true}
	} else {
		c.misses[name] = miss{place: place.path.String(), there: plain.Excerpt(c.secrets.Mask(place.path.WhatIsThere(answer)), 200)}
	}
}

func (c *Conversation) missHeader(name string, place capture, header http.Header) {
	if c.captured[name] != nil {
		return
	}
	if key := mapping.NearKey(place.header, slices.Sorted(maps.Keys(header))); key != "" {
		c.misses[name] = miss{"header " + place.header, "it has the header " + key, true}
	} else {
		c.misses[name] = miss{place: "header " + place.header, there: "it has no such header"}
	}
}

func (c *Conversation) notCaptured(name string) *transport.Failure {
	if m, missed := c.misses[name]; missed {
		return mapping.Failure("correct capture."+name, "{{%s}} has no value, as no response had %s: %s", name, m.place, m.there)
	}
	return mapping.Failure("check capture."+name, "{{%s}} has no value, as no response gave one", name)
}

// RequireCaptured fails if a template uses a captured value that has not come, and is not optional.
func (c *Conversation) RequireCaptured(t *Template) error {
	for _, name := range t.uses {
		if _, captures := c.Bot.captured[name]; captures && c.captured[name] == nil {
			return c.notCaptured(name)
		}
	}
	return nil
}

// RequireCapturesOf fails unless every capture of a template has its value.
func (c *Conversation) RequireCapturesOf(t *Template) error {
	for _, name := range slices.Sorted(maps.Keys(t.captures)) {
		if c.captured[name] == nil {
			return c.notCaptured(name)
		}
	}
	return nil
}

// IsStale reports that a template uses values which the target's own request captures, and that this turn gave none of them.
func (c *Conversation) IsStale(t *Template) (stale bool) {
	for _, name := range t.uses {
		if _, own := c.Bot.own.captures[name]; own {
			if slices.Contains(c.fresh, name) {
				return false
			}
			stale = true
		}
	}
	return stale
}

// MarkMissing notes on a reply the target's captures that this conversation has never met.
func (c *Conversation) MarkMissing(reply *eval.Reply) {
	for name, place := range c.Bot.own.captures {
		if m, missed := c.misses[name]; missed {
			reply.MarkAbsent("capture."+name, m.place+" ("+m.there+")")
		} else if c.captured[name] == nil {
			reply.MarkAbsent("capture."+name, place.path.String()+place.header)
		}
	}
}
