package secret

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/walk"
)

// mostInScripts bounds the credentials of scripts that a whole run knows, as each one slows all masking.
// Any further one is masked within its own script.
const mostInScripts = 100

// longestLine bounds the search in one argument, which is not linear.
const longestLine = 16 << 10

var (
	// credentialField is stricter than Named, as a body or a query also has passengers and keywords.
	credentialField = regexp.MustCompile(`(?i)(^|[-_.])((access|auth|bearer|client|secret|subscription|private)[-_]?(key|token|secret)|token|secret|pwd|jwt|authorization)$|(api[-_]?(key|token|secret)|password|passwd|passphrase)$`)
	// keyField may name a credential or the key of a cache, so its value decides.
	keyField = regexp.MustCompile(`(?i)(^|[-_.])(key|pass|auth|code|sig|signature|credentials?)$`)

	// keyShape matches the keys that say whose they are: OpenAI's and Anthropic's, GitHub's, Slack's, Google's and the like.
	keyShape = regexp.MustCompile(`\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|(?:gh[pousr]|github_pat|hf|gsk)_\w{20,}|xox[a-z]-[\w-]{16,}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)`)
	// These three find a credential within a longer text. Their last group is the value.
	passwordInURL = regexp.MustCompile(`://[^/:@\s]*(:)([^/\s]+)@`)
	assignment    = regexp.MustCompile(`(?:^|[\s?&;"'{,])(-{0,2}[A-Za-z][\w.-]*)((?:=|"?: ?)["']?(?i:(?:bearer|basic|token) )?)([^\s&;"'#,}]+)`)
	flagInLine    = regexp.MustCompile(`(?:^|\s)(--?[A-Za-z][\w-]*)(\s+["']?)([^\s"'-][^\s"']*)`)

	notInName = regexp.MustCompile(`[^A-Z0-9]+`)
	randomRun = regexp.MustCompile(`[A-Za-z0-9]{16,}`)
)

// InField reports whether a field of a body, a parameter of a query or a flag is named like a credential.
func InField(name string) bool { return credentialField.MatchString(name) }

func isCredential(name, value string) bool {
	const shortestKey = 12
	if value == "" || strings.ContainsAny(value[:1], "<[") { // such as a model's stop token
		return false
	}
	return InField(name) || keyField.MatchString(name) && (placeholder.IsTemplate(value) || len(value) >= shortestKey && mixed(value))
}

func mixed(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit) && strings.ContainsFunc(text, unicode.IsLetter)
}

// typed takes the credentials that are spelt out in a suite: in commands, in a model's parameters, and wherever their shape shows.
func (c collector) typed() {
	outline := *c.suite
	outline.Scripts = nil
	walk.Settings(&outline, c.typedSetting)
	walk.Each(&outline, func(_ walk.Field, command *eval.CommandSpec) { c.typedInCommand(command.Args) })
	walk.Each(&outline, func(_ walk.Field, model *eval.Model) { c.inData().typedInFields("", model.Parameters) })
	walk.Each(&outline, func(at walk.Field, fields *map[string]string) {
		if !at.Holds.Inert() {
			c.typedInFields("", *fields)
		}
	})
	most := len(c.set.entries) + len(c.set.short) + mostInScripts
	for i := range c.suite.Scripts {
		if len(c.set.entries)+len(c.set.short) >= most {
			c.set.partial = true
			return
		}
		c.typedInScript(&c.suite.Scripts[i])
	}
}

// ForScript returns a set that has all the credentials of one of the suite's scripts.
func (s *Set) ForScript(script *eval.Script) *Set {
	if s == nil || !s.partial {
		return s
	}
	return s.withTypedIn(script)
}

func (s *Set) withTypedIn(script *eval.Script) *Set {
	own := collector{suite: &eval.Suite{}, set: &Set{parent: s, variables: map[string]string{}}}
	own.typedInScript(script)
	return own.set
}

func (c collector) typedInScript(script *eval.Script) {
	c.typedInChecks(script.Checks)
	c.typedInChecks(script.ConversationChecks)
	for i := range script.Interactions {
		c.typedInChecks(script.Interactions[i].Checks)
		if payload := script.Interactions[i].RequestPayload; payload != nil {
			c.inData().typedInFields("", payload)
		}
	}
}

func (c collector) typedInChecks(checks []eval.CheckSpec) {
	for i := range checks {
		if command := checks[i].Command; command != nil {
			c.typedInCommand(command.Args)
		}
		c.typedInChecks(checks[i].Checks)
	}
}

func (c collector) typedSetting(at walk.Field, text string) {
	if at.Holds == walk.File || at.Holds == walk.Variable {
		return
	}
	c.typedInText(text)
	if at.Holds != walk.URL && at.Holds != walk.Address {
		return
	}
	address, query, _ := strings.Cut(text, "?")
	c.typedInLine("?" + query)
	// A webhook's address is its credential.
	if _, path, isHook := strings.Cut(address, "hook"); isHook {
		for _, part := range strings.Split(path, "/")[1:] {
			if slices.ContainsFunc(randomRun.FindAllString(part, -1), mixed) {
				c.credential("webhook", "/", part)
			}
		}
	}
}

// typedInText takes what is a credential even within prose.
func (c collector) typedInText(text string) {
	for _, key := range keyShape.FindAllString(text, -1) {
		if mixed(key) {
			c.credential("key", "", key)
		}
	}
	for _, match := range passwordInURL.FindAllStringSubmatch(text, -1) {
		if password := match[2]; placeholder.IsTemplate(password) || isOwnPassword(text, password) {
			c.credential("url_password", "", password)
		} else {
			c.set.addBetween(":", password, "@", Label(typedName("url_password")))
		}
	}
}

// typedInLine takes NAME=value, Name: value and --name value, as a query or a line for a shell has them.
func (c collector) typedInLine(line string) {
	line = line[:min(len(line), longestLine)]
	for _, pattern := range []*regexp.Regexp{assignment, flagInLine} {
		for rest := line; ; {
			at := pattern.FindStringSubmatchIndex(rest)
			if at == nil {
				break
			}
			c.typedArgument(rest[at[2]:at[3]], rest[at[4]:at[5]], rest[at[6]:at[7]])
			rest = rest[at[6]:] // the value may hold another, as in --env=API_KEY=value
		}
	}
}

func (c collector) typedArgument(name, separator, value string) {
	user, password, isPair := strings.Cut(value, ":")
	switch {
	case isPair && (name == "-u" || name == "--user") && strings.ContainsFunc(user, unicode.IsLetter): // unlike Docker's 1000:1000
		c.credential("password", user+":", password)
	case isCredential(name, value):
		c.credential(name, name+separator, value)
	}
}

func (c collector) typedInCommand(args []string) {
	for i, arg := range args {
		if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.HasPrefix(arg, "-") {
			c.typedArgument(args[i-1], " ", arg)
		}
		name, value, assigns := strings.Cut(arg, "=")
		isLine := strings.Contains(value, " ") && !strings.HasPrefix(name, "-")
		if assigns && !isLine && !strings.ContainsAny(name, " ?;") && isCredential(name, value) {
			c.credential(name, name+"=", value) // the whole of it, as a password may have any character
			continue
		}
		c.typedInText(arg)
		c.typedInLine(arg)
	}
}

// typedInFields looks at each text of a JSON value, under the name of its field.
func (c collector) typedInFields(name string, value any) {
	switch fields := reflect.ValueOf(value); fields.Kind() {
	case reflect.Map:
		keys := fields.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			c.typedInFields(key.String(), fields.MapIndex(key).Interface())
		}
	case reflect.Slice:
		for i := range fields.Len() {
			c.typedInFields(name, fields.Index(i).Interface())
		}
	case reflect.String:
		text, isText := value.(string)
		if isText && isCredential(name, text) {
			c.credential(name, name+`":"`, text)
		}
		c.typedInText(text)
	}
}

// credential takes a typed value, or the variables that stand in its place.
// One that is too plain to be masked everywhere is masked where it follows before.
func (c collector) credential(name, before, value string) {
	label := Label(typedName(name))
	switch {
	case placeholder.IsTemplate(value) && c.isData:
	case placeholder.IsTemplate(value):
		c.template(value, func(variable string) bool { return value == Label(variable) || Named(variable) })
	case isMaskable(name, value):
		label = c.set.add(typedName(name), value)
		if label != "" {
			c.set.variables[label] = strings.TrimSpace(value)
		}
	case before != "" && !c.set.holds(before+value):
		c.set.addBetween(before, value, "", label)
		c.set.short = append(c.set.short, entry{value: value, label: label})
	}
}

// typedName is the name under which a credential is shown that has no variable.
func typedName(field string) string {
	return "SECRET_" + strings.Trim(notInName.ReplaceAllString(strings.ToUpper(field), "_"), "_")
}
