package bot

import (
	"maps"
	"net/http"
	"slices"
	"strings"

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
}

func (c *Conversation) missPath(name string, place capture, answer gjson.Result) {
	if answer.Exists() && c.captured[name] == nil {
		c.misses[name] = miss{place.path.String(), plain.Excerpt(c.secrets.Mask(place.path.WhatIsThere(answer)), 200)}
	}
}

func (c *Conversation) missHeader(name string, place capture, header http.Header) {
	if c.captured[name] == nil {
		names := strings.Join(slices.Sorted(maps.Keys(header)), ", ")
		c.misses[name] = miss{"header " + place.header, "it has the headers " + plain.Excerpt(names, 200)}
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

// MarkMissing notes on a reply the captures that the next turn's request uses, and that this conversation has never met.
func (c *Conversation) MarkMissing(reply *eval.Reply) {
	for _, name := range c.Bot.own.uses {
		if _, captures := c.Bot.captured[name]; !captures || c.captured[name] != nil {
			continue
		}
		place, isOwn := c.Bot.own.captures[name]
		if m, missed := c.misses[name]; missed {
			reply.MarkAbsent(eval.CapturePrefix+name, m.place+" ("+m.there+")")
		} else if isOwn {
			reply.MarkAbsent(eval.CapturePrefix+name, place.path.String()+place.header)
		}
	}
}
