package native

import (
	"regexp"
	"slices"
	"strings"

	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
)

// This file handles values that would be taken for something else than what their writer meant.

// unquoteBody makes a body that is JSON within quotes the document itself, unless it is to be sent as plain text.
func (f File) unquoteBody(body, headers *doc.Node) {
	if !body.Is(doc.String) || slices.ContainsFunc(headers.Children(), isTextContentType) || body.Unquote() {
		return
	}
	if quotedObject.MatchString(body.Text) {
		f.FailAt(body, `body looks like JSON but is not, so it would be sent as one string; write it as a mapping, such as {text: "{{user_message}}"}`)
	}
}

var quotedObject = regexp.MustCompile(`^\s*\{\s*["']?[\w.-]+["']?\s*:`)

func isTextContentType(header *doc.Node) bool {
	return strings.EqualFold(header.Key, "Content-Type") && strings.HasPrefix(strings.ToLower(strings.TrimSpace(header.Text)), "text/")
}

// refuseFileNames reports a prompt that only names a file, as the model would be sent the name.
func (f File) refuseFileNames(prompts *doc.Node, fix string) {
	for _, n := range prompts.Items() {
		name := strings.TrimSpace(n.Text)
		if strings.HasPrefix(name, "file://") || (promptFileName.MatchString(name) && read.PathExists(read.JoinPath(f.Dir(), name))) {
			f.FailAt(n, "%s is the text itself, so the model would be sent the file's name; %s", n.Key, fix)
		}
	}
}

var promptFileName = regexp.MustCompile(`(?i)^\S+\.(txt|md|j2|jinja2?|prompt)$`)

// warnWithout reports the keys of a mapping that do nothing, for want of another.
func (f File) warnWithout(n *doc.Node, wanted string, keys ...string) {
	for _, key := range keys {
		if value := n.Get(key); !value.Blank() {
			f.WarnOnceAt(value, "%s does nothing without %s; add that, or remove it", key, wanted)
		}
	}
}

var variableInText = regexp.MustCompile(`\$\{[A-Z][A-Z0-9_]*\}`)

// refuseVariables reports a ${VARIABLE} in a script's ban. A script reads no variable, so the ban could never fire.
func (f File) refuseVariables(banned ...*doc.Node) {
	for _, n := range banned {
		if n == nil {
			continue
		}
		n.EachString(func(text *doc.Node) {
			if variable := variableInText.FindString(text.Text); variable != "" {
				f.FailAt(text, `a script reads no variable, so this would ban the very letters %s; move the check to the suite's checks, or to ban those letters write pattern: '\$\{%s\}'`,
					variable, variable[2:len(variable)-1])
			}
		})
	}
}
