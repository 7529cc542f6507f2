package widget

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/themes"
	"audition/tui/internal/look"
)

func TestWideCharactersAreCutWhole(t *testing.T) {
	const text = "確認済み 👩🏽‍🔬 ok"
	for width, want := range map[int]string{9: "確認済み…", 8: "確認済… ", 11: "確認済み … ", 12: "確認済み 👩🏽‍🔬…", 15: text + " "} {
		if got := Fit(text, width); got != want {
			t.Errorf("in %d cells: %q, want %q", width, got, want)
		}
	}
	if got := Wrap(text, 9, nil); !slices.Equal(got, []string{"確認済み", "👩🏽‍🔬 ok"}) {
		t.Errorf("wrapped as %q", got)
	}
}

func TestWrapBreaksAtSpacesAndKeepsIndents(t *testing.T) {
	got := Wrap("one two three\n\n    if x:\nabcdefghijkl", 9, nil)
	if want := []string{"one two", "three", "", "    if x:", "abcdefghi", "jkl"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "word", " ", "  ", "\n", "予約", "👩🏽‍🔬", "é", "e\u0301", "🇩🇪", "❤️", "\x1b[2J", "\r", "\t", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		text, width := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""), rapid.IntRange(2, 20).Draw(t, "width")
		lines := Wrap(text, width, nil)
		for _, line := range lines {
			if Width(line) > width || plain.Text(line) != line {
				t.Fatalf("%q is too wide, or not harmless", line)
			}
		}
		solid := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if got, want := solid(strings.Join(lines, "")), solid(plain.Text(text)); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestEveryWrappedLineCarriesItsOwnInk(t *testing.T) {
	bracket := func(text string) string { return "<" + text + ">" }
	got := WrapSpans([]Span{{"one ", nil}, {"two three", bracket}, {"!", nil}}, 7)
	if want := []string{"one <two>", "<three>!"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOverlayKeepsTheWidthOverWideCharacters(t *testing.T) {
	base := []string{"予約予約予約"}
	if Overlay(base, []string{"[box]!"}, 1, 0); base[0] != " [box]! 予約" {
		t.Errorf("got %q", base[0])
	}
}

func TestOneFailureAmongManyShowsInTheBar(t *testing.T) {
	l := look.New(themes.Theme{Failed: "1"}, termenv.ANSI)
	bar := Outcomes(l, eval.Summary{Passed: 9999, Failed: 1}, 10)
	if Width(bar) != 10 || !strings.Contains(bar, "\x1b[31m") {
		t.Errorf("got %q", bar)
	}
	if got := ansi.Strip(Bar(l, l.Text, 0.99, 5)); got != "━━━━╌" {
		t.Errorf("nearly all is drawn as %q", got)
	}
}
