package mapping

import (
	"regexp"
	"slices"
	"strings"

	"audition/engine/internal/message"
	"audition/internal/plain"
)

// noteAbsent records a part that no event had. Many bots leave out what is empty, so only the whole run can tell a wrong path.
// A default is the user's word that the path is right, which holds unless the calls are plainly elsewhere.
func (d *reading) noteAbsent(part string) {
	if firstOf(d.defaults, part).Exists() && (part != partToolCalls || !d.hasCallsElsewhere()) {
		return
	}
	if !d.isBots && part == partError {
		return
	}
	setting := part
	if d.isBots {
		setting = "response." + part
	}
	sought := d.paths(part)
	// Only keys are kept, as a value cut short could hold part of a secret.
	if there := d.whatIsThere(part); keyList.MatchString(there) {
		sought += " (" + plain.Excerpt(there, 200) + ")"
	}
	d.reply.MarkAbsent(setting, sought)
}

var keyList = regexp.MustCompile(`^(the top level|\S+) has the keys `)

// hasCallsElsewhere reports whether a response lists calls under a key that no path reads.
func (d *reading) hasCallsElsewhere() bool {
	for _, e := range d.events {
		for key, value := range e.data.ForEach {
			if d.keys[key.Str] || !value.IsArray() {
				continue
			}
			first := value.Get("0")
			if first.IsObject() && message.Call(first).Name != "" && (key.Str == partToolCalls || message.ArgumentsIn(first).Exists()) {
				return true
			}
		}
	}
	return false
}

// missesText reports whether no event has the reply's path, even with null at it.
func (d *reading) missesText() bool {
	for _, s := range d.parts[partReply] {
		for i := range d.events {
			if value := s.find(&d.events[i]); value.Exists() && !s.path.Plural() {
				return false
			}
		}
	}
	return d.parts[partReply] != nil
}

// whatIsThere describes the last event that a part could have been in.
func (d *reading) whatIsThere(part string) string {
	first := d.parts[part][0]
	for _, e := range slices.Backward(d.events) {
		if e.data.Exists() && first.where.Holds(e.name, e.data) {
			return first.path.WhatIsThere(e.data)
		}
	}
	for _, e := range d.events {
		if e.data.Exists() {
			return "nothing fits its where, such as " + e.text
		}
	}
	return "it is not JSON"
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "", "/", "", ":", "")

func plainWord(text string) string { return withoutSeparators.Replace(strings.ToLower(text)) }
