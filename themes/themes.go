// Package themes names the colours of the terminal UI by role.
package themes

import (
	"embed"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Theme gives each role a colour: "#rrggbb", a palette index from 0 to 255,
// or nothing for the terminal's own. The zero Theme has no colours.
type Theme struct {
	Text, Muted, Border, Accent, User, Code string
	Passed, Failed, Errored                 string
	// Selection is the background of the row under the cursor.
	Selection string
}

//go:embed *.yaml
var builtIn embed.FS

const defaultName = "default"

// Names lists the built-in themes.
func Names() []string { return []string{defaultName, "dark", "light", "high-contrast"} }

// Load returns a built-in theme by name, or reads a YAML file. No name means the default.
func Load(nameOrPath string) (Theme, error) {
	if nameOrPath == "" {
		nameOrPath = defaultName
	}
	if data, err := builtIn.ReadFile(strings.ToLower(nameOrPath) + ".yaml"); err == nil {
		return parse(nameOrPath, data, Theme{})
	}
	data, err := os.ReadFile(nameOrPath)
	if err != nil {
		return Theme{}, fmt.Errorf("no theme %q: give one of %s, or the path of a YAML file (%w)",
			nameOrPath, strings.Join(Names(), ", "), err)
	}
	base, err := Load(defaultName)
	if err != nil {
		return Theme{}, err
	}
	return parse(nameOrPath, data, base)
}

func (t *Theme) roles() map[string]*string {
	return map[string]*string{
		"text": &t.Text, "muted": &t.Muted, "border": &t.Border, "accent": &t.Accent, "user": &t.User, "code": &t.Code,
		"passed": &t.Passed, "failed": &t.Failed, "errored": &t.Errored, "selection": &t.Selection,
	}
}

var colour = regexp.MustCompile(`^(|#[[:xdigit:]]{3}|#[[:xdigit:]]{6}|25[0-5]|2[0-4]\d|1?\d?\d)$`)

// parse lays a file's roles over theme, or over the built-in one that its `base` names.
func parse(file string, data []byte, theme Theme) (Theme, error) {
	var entries map[string]yaml.Node
	if err := yaml.Unmarshal(data, &entries); err != nil {
		return Theme{}, fmt.Errorf(`%s: %w; write one role a line, such as accent: "#7c72f0"`, file, err)
	}
	if base, ok := entries["base"]; ok {
		if !slices.Contains(Names(), base.Value) {
			return Theme{}, fmt.Errorf("%s:%d: unknown base %q; use one of %s", file, base.Line, base.Value, strings.Join(Names(), ", "))
		}
		var err error
		if theme, err = Load(base.Value); err != nil {
			return Theme{}, err
		}
		delete(entries, "base")
	}
	roles := theme.roles()
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		value := entries[name]
		role, ok := roles[name]
		if !ok {
			return Theme{}, fmt.Errorf("%s:%d: unknown role %q; use one of %s", file, value.Line, name, strings.Join(slices.Sorted(maps.Keys(roles)), ", "))
		}
		// An unquoted #rrggbb is a comment to YAML, and so reads as null.
		if value.Kind != yaml.ScalarNode || value.Tag == "!!null" || !colour.MatchString(value.Value) {
			return Theme{}, fmt.Errorf(`%s:%d: %s is not a colour; write "#rrggbb" in quotes, a number from 0 to 255, or "" for the terminal's own`, file, value.Line, name)
		}
		*role = value.Value
	}
	return theme, nil
}
