package mapping

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/internal/jsonpath"
	"audition/internal/plain"
	"audition/internal/suggest"
)

// noteAbsent records a part that no event had. Many bots leave out what is empty, so only the whole run can tell a wrong path.
// A default is the user's word that the path is right, which holds unless nearly that key is there.
func (d *reading) noteAbsent(part string) {
	if firstOf(d.defaults, part).Exists() && d.nearMiss(part) == "" {
		return
	}
	if !d.isBots && (part == partReply || part == partError) {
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

func (d *reading) nearMiss(part string) string {
	for _, s := range d.parts[part] {
		for i := range d.events {
			e := &d.events[i]
			if key := NearMiss(s.path, e.data); key != "" && !d.keys[key] && s.where.Holds(e.name, e.data) {
				return fmt.Sprintf("the response has no %s, but has the key %q there; correct the spelling", s.path, key)
			}
		}
	}
	return ""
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

// NearMiss gives the key that is there where a path names one that is spelt almost alike, or "".
func NearMiss(path *jsonpath.Path, value gjson.Result) string {
	for _, key := range path.Keys() {
		if child := jsonpath.Child(value, key); child.Exists() {
			value = child
			continue
		}
		var keys []string
		if value.IsObject() {
			value.ForEach(func(name, _ gjson.Result) bool {
				keys = append(keys, name.Str)
				return true
			})
		}
		return NearKey(key, keys)
	}
	return ""
}

// NearKey gives the one of keys that differs from key only by case, separators or a slip of the finger, or "".
func NearKey(key string, keys []string) string {
	const shortest = 4 // shorter words are all alike
	wanted := plainWord(key)
	for _, other := range keys {
		word := plainWord(other)
		if word == wanted {
			return other
		}
		// These are words of their own, and a bot may well send one and leave out the other.
		distinct := word == "content" || word == "contents" || word == "toolcallid" || word == "locked"
		if len(wanted) >= shortest && !distinct && suggest.Typo(wanted, []string{word}) != "" && (len(wanted) > shortest+1 || word[:min(1, len(word))] == wanted[:1]) {
			return other
		}
	}
	return ""
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "", "/", "", ":", "")

func plainWord(text string) string { return withoutSeparators.Replace(strings.ToLower(text)) }
