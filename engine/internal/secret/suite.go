package secret

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
)

// ambientLength is the shortest value masked for a variable that the suite does not use.
const ambientLength = 12

// url.Parse refuses a MongoDB address with several hosts, and any with a placeholder in it.
var userInfoPattern = regexp.MustCompile(`://([^/:@]*):([^/]+)@`)

// Of returns every secret of a suite.
func Of(s *eval.Suite) *Set {
	c := collector{suite: s, set: &Set{variables: map[string]string{}}}
	for _, literal := range s.Origin.Literals {
		c.variable(literal.Name)
	}
	for i := range s.Targets {
		c.target(&s.Targets[i])
	}
	for i := range s.Rules {
		c.rules(&s.Rules[i])
	}
	if s.Repository != nil {
		c.address(s.Repository.URI)
	}
	c.ambient()
	return c.set
}

type collector struct {
	suite *eval.Suite
	set   *Set
}

func (c collector) variable(name string) {
	if value, found := c.suite.Lookup(name); found {
		c.set.add(name, value)
		if value = strings.TrimSpace(value); distinctive(value) {
			c.set.variables[Label(name)] = value
		}
	}
}

// template takes the variables of a template whose names pass the test.
func (c collector) template(text string, isSecret func(name string) bool) {
	variables, _, _ := placeholder.Names(text) // the loader reports bad templates
	for _, v := range variables {
		if isSecret(v.Name) {
			c.variable(v.Name)
		} else if value, found := c.suite.Lookup(v.Name); found {
			c.set.addPassword(value)
		}
	}
}

func (c collector) address(template string) {
	c.template(template, Named)
	if address, err := placeholder.Expand(template, c.suite.Lookup); err == nil {
		c.set.addPassword(address)
	}
}

// WithAddress returns a set that also masks the password of a URL.
func (s *Set) WithAddress(address string) *Set {
	child := &Set{parent: s}
	child.addPassword(address)
	return child
}

func (s *Set) addPassword(address string) {
	match := userInfoPattern.FindStringSubmatch(address)
	if match == nil {
		return
	}
	user, password := match[1], match[2]
	s.add("PASSWORD", password)
	if !distinctive(password) {
		s.spellings = append(s.spellings, spelling{":" + password + "@", ":" + Label("PASSWORD") + "@"})
	}
	if pair, err := url.PathUnescape(user + ":" + password); err == nil {
		s.add("BASIC_AUTH", base64.StdEncoding.EncodeToString([]byte(pair)))
	}
}

func (c collector) target(t *eval.TargetSpec) {
	switch {
	case t.HTTP != nil:
		for _, name := range slices.Sorted(maps.Keys(t.HTTP.Headers)) {
			c.template(t.HTTP.Headers[name], func(string) bool { return true })
		}
		c.address(t.HTTP.URL)
		var body any
		if json.Unmarshal(t.HTTP.Body, &body) == nil {
			mapStrings(body, func(text string) string { c.template(text, Named); return text })
		}
	case t.Chat != nil:
		c.template(t.Chat.System, Named)
		c.model(&t.Chat.Model)
	}
	c.command(t.Command)
}

func (c collector) command(spec *eval.CommandSpec) {
	if spec == nil {
		return
	}
	for _, arg := range spec.Args {
		c.template(arg, Named)
	}
}

func (c collector) rules(r *eval.Rules) {
	for i := range r.Judges {
		c.model(&r.Judges[i])
	}
	c.model(r.UserModel)
	c.model(r.Embedder)
	c.checks(r.Checks)
}

func (c collector) checks(specs []eval.CheckSpec) {
	for i := range specs {
		c.template(specs[i].ValueTemplate, Named)
		c.model(specs[i].Judge)
		c.command(specs[i].Command)
		c.checks(specs[i].Checks)
	}
}

func (c collector) model(m *eval.Model) {
	if m == nil {
		return
	}
	prefix := strings.ToUpper(m.Provider)
	if m.APIKeyEnv != "" {
		c.variable(m.APIKeyEnv)
	}
	c.variable(prefix + "_API_KEY")
	c.address(m.BaseURL)
	if address, found := c.suite.Lookup(prefix + "_BASE_URL"); found {
		c.set.addPassword(address)
	}
}

// ambient takes secrets that the suite does not use, but that a bot or a program beside it may know.
func (c collector) ambient() {
	take := func(name, value string) {
		if Named(name) && len(value) >= ambientLength {
			c.set.add(name, value)
		}
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		take(name, value)
	}
	for _, file := range c.suite.Origin.EnvFiles {
		values, _ := godotenv.Read(file) // the loader reports bad files
		for _, name := range slices.Sorted(maps.Keys(values)) {
			take(name, values[name])
		}
	}
}
