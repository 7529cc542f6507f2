package eval

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// Object is a user's JSON object. Its numbers are json.Number, so that large
// ids are never rounded.
type Object map[string]any

// UnmarshalJSON decodes an object, keeping numbers as written.
func (o *Object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(o))
}

// Duration is a configured length of time, written as "60s" or "500ms".
type Duration time.Duration

// MarshalText writes the duration as Go does.
func (d Duration) MarshalText() ([]byte, error) {
	return []byte(time.Duration(d).String()), nil
}

// UnmarshalText reads a duration with its unit.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time; write it with a unit, such as 500ms or 60s", text)
	}
	*d = Duration(parsed)
	return nil
}

// Millis is a measured length of time in milliseconds.
type Millis float64

// MillisOf converts a duration, to the microsecond.
func MillisOf(d time.Duration) Millis { return Millis(d.Microseconds()) / 1000 }

// Duration converts back.
func (m Millis) Duration() time.Duration { return time.Duration(m * Millis(time.Millisecond)) }

// Position is a place in a user's file. Line counts from 1; 0 means unknown.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Usage counts model calls and what they cost.
type Usage struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Cost is in US dollars, and nil if the price of any call is unknown.
	Cost *float64 `json:"cost"`
}

// Plus returns the sum of both.
func (u Usage) Plus(other Usage) Usage {
	if other.Calls == 0 {
		return u
	}
	if u.Calls == 0 {
		return other
	}
	sum := Usage{
		Calls:        u.Calls + other.Calls,
		InputTokens:  u.InputTokens + other.InputTokens,
		OutputTokens: u.OutputTokens + other.OutputTokens,
	}
	if u.Cost != nil && other.Cost != nil {
		sum.Cost = new(*u.Cost + *other.Cost)
	}
	return sum
}
