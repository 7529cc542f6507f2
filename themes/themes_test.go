package themes

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func loadText(t *testing.T, text string) (Theme, error) {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestAFileChangesOnlyTheRolesThatItNames(t *testing.T) {
	want, _ := Load("light")
	want.Accent, want.Failed, want.Selection = "#f0a", "196", ""
	got, err := loadText(t, "\ufeffbase: light\r\naccent: \"#f0a\"\r\nfailed: 196\r\nselection: \"\"\r\n")
	if err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"user: 4\naccent: #ff00aa": `mine.yaml:2: accent is not a colour; write "#rrggbb" in quotes`,
		"accent: 256":              "mine.yaml:1: accent is not a colour",
		"accent: [1]":              "mine.yaml:1: accent is not a colour",
		"acent: 4":                 `mine.yaml:1: unknown role "acent"; use one of accent,`,
		"base: solar":              `mine.yaml:1: unknown base "solar"`,
		"- accent":                 "write one role a line",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Load("drak"); err == nil || !strings.Contains(err.Error(), "default, dark, light, high-contrast") {
		t.Errorf("an unknown name gives %v", err)
	}
}

// luminance is WCAG's relative luminance.
func luminance(hex string) (sum float64) {
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		level, _ := strconv.ParseUint(hex[1+2*i:3+2*i], 16, 8)
		linear := math.Pow((float64(level)/255+0.055)/1.055, 2.4)
		if level <= 10 {
			linear = float64(level) / 255 / 12.92
		}
		sum += weight * linear
	}
	return sum
}

func TestBuiltInThemesReadOnTheirBackgrounds(t *testing.T) {
	for _, c := range []struct {
		name, background string
		least            float64
	}{
		{"default", "#ffffff", 3.5}, {"default", "#1e1e1e", 3.5},
		{"dark", "#1e1e1e", 4.5}, {"light", "#ffffff", 4.5}, {"high-contrast", "#000000", 7},
	} {
		theme, err := Load(c.name)
		if err != nil {
			t.Fatal(err)
		}
		for _, colour := range []string{theme.Muted, theme.Accent, theme.User, theme.Code, theme.Passed, theme.Failed, theme.Errored} {
			a, b := luminance(colour)+0.05, luminance(c.background)+0.05
			if contrast := max(a/b, b/a); contrast < c.least {
				t.Errorf("%s: %s on %s has a contrast of %.1f", c.name, colour, c.background, contrast)
			}
		}
	}
}
