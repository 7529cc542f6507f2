package keys

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const introduction = `# Keys

You need few keys to start. The last line of the screen shows the most useful ones, and ~?~ explains the main ten.
~:~ lists every action of the screen and finds one by its name, so this page is only for looking up.
[The screen](screen.md) explains what the keys act on.

A key means the same on every screen, except that ~n~ answers a question with no.
The mouse wheel scrolls, and a click selects. Hold Shift to select text with the mouse.

This page is generated from the keymap by ~UPDATE_GOLDEN=1 go test ./tui/internal/keys~.
`

func TestManualMatchesTheKeymap(t *testing.T) {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(introduction, "~", "`"))
	listed := map[string]bool{}
	for _, group := range allGroups() {
		heading := "\n## " + group.Title + "\n\n| Key | Does |\n|---|---|\n"
		for _, binding := range group.Bindings {
			if !listed[binding.Help] {
				listed[binding.Help] = true
				fmt.Fprintf(&page, "%s| `%s` | %s |\n", heading, strings.Join(binding.Labels(), "` `"), binding.Help)
				heading = ""
			}
		}
	}
	const path = "../../../docs/reference/keys.md"
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(path); err != nil || string(written) != page.String() {
		t.Fatalf("docs/reference/keys.md is out of date (%v); run UPDATE_GOLDEN=1 go test ./tui/internal/keys", err)
	}
}

func TestAKeyMeansOneThingOnEveryScreen(t *testing.T) {
	bindings := slices.Clone(meanings)
	for _, group := range allGroups() {
		bindings = append(bindings, group.Bindings...)
	}
	meaning := map[string]string{}
	for _, binding := range bindings {
		for _, key := range binding.Keys {
			if earlier, taken := meaning[key]; binding.meaning == No.meaning {
				continue
			} else if taken && earlier != binding.meaning {
				t.Errorf("%q is both %q and %q", key, earlier, binding.meaning)
			}
			meaning[key] = binding.meaning
		}
	}
}

func TestNoKeyMeansTwoThingsOnOneScreen(t *testing.T) {
	screens := [][]Group{{Session, Finding, Viewing, Acting}}
	for _, group := range allGroups() {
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

// allGroups lists every group, in the order of the manual.
func allGroups() []Group {
	return []Group{
		Everywhere, Moving, Dialogs, Session, Finding, Viewing, Acting, Home, Inspect,
		Stepping, Typing, Saving, Triaging, Comparing, Leaderboard, Exploring, Minimizing, Labelling, FailureModes, TryingCheck, Calibrating,
	}
}
