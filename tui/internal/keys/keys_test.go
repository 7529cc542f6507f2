package keys

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const introduction = `# Keys

` + "`?`" + ` shows the keys of the screen that you are on. The mouse wheel scrolls, and a click selects;
hold Shift to select text with the mouse. [The screen](screen.md) explains what the keys act on.

This page is generated from the keymap by ` + "`UPDATE_GOLDEN=1 go test ./tui/internal/keys`" + `.
`

func TestManualMatchesTheKeymap(t *testing.T) {
	var page strings.Builder
	page.WriteString(introduction)
	for _, group := range All() {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Does |\n|---|---|\n", group.Title)
		for _, binding := range group.Bindings {
			fmt.Fprintf(&page, "| `%s` | %s |\n", strings.Join(binding.Labels(), "` `"), binding.Help)
		}
	}
	const path = "../../../docs/keys.md"
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(path); err != nil || string(written) != page.String() {
		t.Fatalf("docs/keys.md is out of date (%v); run UPDATE_GOLDEN=1 go test ./tui/internal/keys", err)
	}
}

func TestNoKeyMeansTwoThingsOnOneScreen(t *testing.T) {
	screens := [][]Group{{Session, Finding, Viewing, Acting}}
	for _, group := range All() {
		if group.Title != Everywhere.Title {
			screens = append(screens, []Group{group})
		}
	}
	for _, groups := range screens {
		meaning := map[string]string{}
		for _, group := range slices.Concat(groups, []Group{Everywhere}) {
			for _, binding := range group.Bindings {
				for _, key := range binding.Keys {
					if earlier, taken := meaning[key]; taken {
						t.Errorf("%s: %q is both %q and %q", groups[0].Title, key, earlier, binding.Help)
					}
					meaning[key] = binding.Help
				}
			}
		}
	}
}
