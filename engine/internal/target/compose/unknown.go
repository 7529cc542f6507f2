package compose

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"audition/engine/internal/transport"
	"audition/internal/plain"
)

// Unknown counts an event of a type that the protocol does not have. Checks on tools cannot pass beside one.
func (d *Draft) Unknown(kind string) {
	if d.unknown == nil {
		d.unknown = map[string]int{}
	}
	d.unknown[kind]++
}

var mayChangeText = regexp.MustCompile(`(?i)text|message|content|reset|retract|replace|remove|error`)

// Unread is the error of a reply whose text may be in events that were not understood, or nil.
func (d *Draft) Unread() error {
	kinds := slices.Collect(maps.Keys(d.unknown))
	if len(kinds) == 0 || d.HasText() && !slices.ContainsFunc(kinds, mayChangeText.MatchString) {
		return nil
	}
	return &transport.Failure{
		Cause: transport.CauseUnreadable, Message: d.describeUnknown() + ", which may hold or change the reply",
		Hint: "remove protocol, and say where the reply is with stream and response",
	}
}

func (d *Draft) describeUnknown() string {
	total := 0
	for _, count := range d.unknown {
		total += count
	}
	kinds := plain.Excerpt(strings.Join(slices.Sorted(maps.Keys(d.unknown)), ", "), 120)
	if total == 1 {
		return "the stream has 1 event of a type that Audition does not know (" + kinds + ")"
	}
	return fmt.Sprintf("the stream has %d events of types that Audition does not know (%s)", total, kinds)
}
