package plain

import (
	"strings"
	"testing"
	"time"
)

func TestOutsideTextCannotControlTheTerminal(t *testing.T) {
	for text, want := range map[string]string{
		"one\rtwo\x1b[2J": "one␍two␛[2J",
		"a\r\nb\tc":       "a\nb    c",
		"\u009b31m\x7f":   `\u009b31m\u007f`,
		"abc\u202edef":    `abc\u202edef`,
		"bad\x9b":         "bad\ufffd",
		"確認済み 👩🏽‍🔬":       "確認済み 👩🏽‍🔬",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Log("a::b\n ::error::x\ny ##vso[z]"), "a::b\n \\::error::x\ny ##vso\\[z]"},
		{Line(" a\n\n b\x1b "), "a b␛"},
		{Excerpt("Köln am\nRhein", 8), "Köln am…"},
		{Excerpt("Köln", 4), "Köln"},
		{Excerpt(strings.Repeat("👩", 1000), 3), "👩👩…"},
		{Count(1, "turn") + Count(2, "turn"), "1 turn2 turns"},
		{Percent(0.999) + Percent(0.001) + Percent(1) + Percent(0), "99%1%100%0%"},
		{Cost(nil) + Cost(new(0.0)) + Cost(new(0.0012)) + Cost(new(1e-6)), "unknown$0.00$0.0012<$0.0001"},
		{Duration(820*time.Millisecond) + Duration(1500*time.Millisecond), "820ms1.5s"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
