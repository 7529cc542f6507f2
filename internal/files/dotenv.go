package files

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The syntax is python-dotenv's, as that is what reads the same file for most agents.
// The Go libraries take a bare $ for a variable, and so change passwords.
var (
	envBlank      = regexp.MustCompile(`^(?:\s+|#.*|(?:export[ \t]+)?[\pL\pN_.-]+[ \t]*(?:\n|$))`)
	envAssignment = regexp.MustCompile(`^(?:export[ \t]+)?([\pL\pN_.-]+)[ \t]*[=:]([ \t]*)`)
	envQuoted     = regexp.MustCompile(`^('(?:\\'|[^'])*'|"(?:\\(?s:.)|[^"\\])*")[ \t]*(?:#.*)?(?:\n|$)`)
	envComment    = regexp.MustCompile(`[ \t]#.*`)

	envReference       = regexp.MustCompile(`\\\$|\$\{(\w+)(?::-([^}]*))?\}`)
	envQuotedReference = regexp.MustCompile(`\\[\\"'$nrt]|\$\{(\w+)(?::-([^}]*))?\}`)
	envEscapes         = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\\`, `\`, `\`, "")
)

// EnvError is a line of a .env file that cannot be read. It never quotes the line, which may hold a secret.
type EnvError struct {
	File    string
	Line    int
	Message string
}

func (e *EnvError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// ReadEnv gives the variables of a .env file. A ${NAME} in a value is taken from lookup, or else from an earlier line.
func ReadEnv(path string, lookup func(string) (string, bool)) (map[string]string, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	values := map[string]string{}
	known := func(name string) string {
		if value, set := lookup(name); set {
			return value
		}
		return values[name]
	}
	for rest := text; rest != ""; {
		if blank := envBlank.FindString(rest); blank != "" {
			rest = rest[len(blank):]
			continue
		}
		name, written, after, ok := cutAssignment(rest)
		line := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
		switch {
		case strings.ContainsRune(rest, 0) || !utf8.ValidString(written):
			return nil, &EnvError{path, line, "is not UTF-8 text; save it with the encoding UTF-8"}
		case !ok:
			return nil, &EnvError{path, line, "cannot be read; write each line as NAME=value, and close every quote"}
		}
		values[name], rest = envValue(written, known), after
	}
	return values, nil
}

// cutAssignment takes NAME=value off the start of text. Written is the value with its quotes, and without a comment.
func cutAssignment(text string) (name, written, rest string, ok bool) {
	start := envAssignment.FindStringSubmatch(text)
	if start == nil {
		return "", "", "", false
	}
	name, space, rest := start[1], start[2], text[len(start[0]):]
	if quoted := envQuoted.FindStringSubmatch(rest); quoted != nil {
		return name, quoted[1], rest[len(quoted[0]):], true
	}
	line, rest, _ := strings.Cut(rest, "\n")
	unclosed := strings.HasPrefix(line, `"`) || strings.HasPrefix(line, "'")
	return name, strings.TrimSpace(envComment.ReplaceAllString(space+line, "")), rest, !unclosed
}

// envValue takes what is in single quotes as it stands. Elsewhere it fills in ${NAME} and ${NAME:-default}.
func envValue(written string, known func(string) string) string {
	special := envReference
	switch {
	case strings.HasPrefix(written, "'"):
		return strings.ReplaceAll(written[1:len(written)-1], `\'`, "'")
	case strings.HasPrefix(written, `"`):
		written, special = written[1:len(written)-1], envQuotedReference
	}
	return special.ReplaceAllStringFunc(written, func(found string) string {
		if found[0] == '\\' {
			return envEscapes.Replace(found)
		}
		reference := special.FindStringSubmatch(found)
		if value := known(reference[1]); value != "" {
			return value
		}
		return reference[2]
	})
}

// AddToEnv appends variables to a .env file, which only the owner may read and Git is to ignore.
func AddToEnv(path string, variables map[string]string) error {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(&lines, "%s=%s\n", name, envQuote(variables[name]))
	}
	if err := ignoreInGit(path); err != nil {
		return err
	}
	if err := appendLines(path, lines.String(), 0o600); err != nil {
		return err
	}
	_ = os.Chmod(path, 0o600) // not every file system has modes
	return nil
}

// ignoreInGit lists a file in the .gitignore beside it, unless that names it already.
func ignoreInGit(path string) error {
	list, name := filepath.Join(filepath.Dir(path), ".gitignore"), filepath.Base(path)
	text, _ := ReadText(list) // appendLines reports one that cannot be read
	for line := range strings.Lines(text) {
		if matches, _ := filepath.Match(strings.TrimPrefix(strings.TrimSpace(line), "/"), name); matches {
			return nil
		}
	}
	return appendLines(list, name+"\n", 0o666)
}

// envQuote prefers single quotes, which every reader of .env files takes in the same way.
func envQuote(value string) string {
	if !strings.ContainsAny(value, "'\\\r\n") {
		return "'" + value + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "${", `\${`, "\n", `\n`, "\r", `\r`).Replace(value) + `"`
}

// appendLines adds to a text file, which it makes with that mode if there is none.
func appendLines(path, lines string, mode fs.FileMode) error {
	existing, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(existing, 0) {
		return fmt.Errorf("%s cannot be added to; save it as UTF-8", path)
	}
	if len(existing) > 0 && existing[len(existing)-1] != '\n' {
		lines = "\n" + lines
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines)
	return errors.Join(err, file.Close())
}
