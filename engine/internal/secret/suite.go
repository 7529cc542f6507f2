package secret

import (
	"encoding/base64"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/walk"
	"audition/internal/files"
)

// ambientLength is the shortest value masked for a variable that the suite does not use, unless it is a password.
const ambientLength = 12

const basicAuth = "BASIC_AUTH"

// url.Parse refuses a MongoDB address with several hosts, and any with a placeholder in it.
var userInfoPattern = regexp.MustCompile(`://([^/:@]*):([^/]+)@`)

// KeyAsUser captures the user of a web address that has no password, which is how some services take their key.
var KeyAsUser = regexp.MustCompile(`(?i)^\s*(?:http|ws)s?://([^/:@?#]+):?@`)

// Of returns every secret of a suite.
func Of(s *eval.Suite) *Set {
	c := collector{suite: s, set: &Set{variables: map[string]string{}}}
	for _, literal := range s.Origin.Literals {
		c.variable(literal.Name)
	}
	walk.Settings(s, c.setting)
	walk.Each(s, func(_ walk.Field, m *eval.Model) { c.provider(m.Provider) })
	walk.Each(s, func(_ walk.Field, tap *eval.TapSpec) {
		for _, provider := range tap.Providers {
			c.provider(provider)
		}
	})
	c.ambient()
	c.typed()
	return c.set
}

// Around returns the secrets of the process, and of the .env files in some folders and in the working directory.
func Around(dirs ...string) *Set {
	var s eval.Suite
	for _, dir := range append(dirs, ".") {
		s.Origin.EnvFiles = append(s.Origin.EnvFiles, filepath.Join(dir, ".env"))
	}
	return Of(&s)
}

type collector struct {
	suite *eval.Suite
	set   *Set
	// isData means that the text at hand is no template, so a ${NAME} in it reads no variable.
	isData bool
}

func (c collector) inData() collector {
	c.isData = true
	return c
}

func (c collector) variable(name string) {
	value, _ := c.suite.Lookup(name)
	value = strings.TrimSpace(value)
	if !isMaskable(name, value) {
		value = ""
	}
	c.set.fromVariable(name, func() { c.set.add(name, value) })
	c.set.variables[Label(name)] = value
}

// template takes the variables of a template whose names pass the test.
func (c collector) template(text string, isSecret func(name string) bool) {
	variables, _, _ := placeholder.Names(text) // the loader reports bad templates
	for _, v := range variables {
		if isSecret(v.Name) {
			c.variable(v.Name)
		} else if value, found := c.suite.Lookup(v.Name); found {
			c.set.fromVariable(v.Name, func() { c.set.addPassword(value) })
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
	if match := KeyAsUser.FindStringSubmatch(address); match != nil {
		s.add("PASSWORD", match[1])
		s.addBasicAuth(match[1], "")
	}
	match := userInfoPattern.FindStringSubmatch(address)
	if match == nil {
		return
	}
	user, password := match[1], match[2]
	if isOwnPassword(address, password) {
		s.add("PASSWORD", password)
	} else {
		s.addBetween(":", password, "@", Label("PASSWORD"))
	}
	s.addBasicAuth(user, password)
}

// isOwnPassword is false for one that is too plain to mask, or that only repeats the user or the database, as in shop:shop@db/shop.
func isOwnPassword(address, password string) bool {
	return distinctive(password) || isPassword("password", password) && strings.Count(address, password) == 1
}

func (s *Set) addBasicAuth(user, password string) {
	if pair, err := url.PathUnescape(user + ":" + password); err == nil {
		s.add(basicAuth, base64.StdEncoding.EncodeToString([]byte(pair)))
	}
}

func (c collector) setting(at walk.Field, text string) {
	switch at.Holds {
	case walk.File:
	case walk.Variable:
		c.variable(text)
	case walk.Template, walk.Listen:
		c.template(text, Named)
	case walk.URL, walk.Address:
		c.address(text)
	default:
		c.template(text, func(string) bool { return true })
	}
}

// provider takes the variables that a model reads without naming them.
func (c collector) provider(name string) {
	prefix := strings.ToUpper(name)
	c.variable(prefix + "_API_KEY")
	if address, found := c.suite.Lookup(prefix + "_BASE_URL"); found {
		c.set.fromVariable(prefix+"_BASE_URL", func() { c.set.addPassword(address) })
	}
}

// ambient takes secrets that the suite does not use, but that a bot or a program beside it may know.
func (c collector) ambient() {
	for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(entry, "=")
		c.unused(name, value)
	}
	for _, file := range c.suite.Origin.EnvFiles {
		values := c.envFile(file)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			c.unused(name, values[name])
		}
	}
}

// envFile reads no file of another name, which a session from elsewhere could list.
func (c collector) envFile(path string) map[string]string {
	if filepath.Base(path) != ".env" {
		return nil
	}
	values, _ := files.ReadEnv(path, c.suite.Lookup) // the loader reports bad files
	return values
}

// unused takes a variable that is named like a secret, and the password of one such as DATABASE_URL.
func (c collector) unused(name, value string) {
	c.set.fromVariable(name, func() {
		if Named(name) && len(value) >= ambientLength || isPassword(name, value) && distinctive(value) {
			c.set.add(name, value)
		}
		if !strings.Contains(value, "://") {
			return
		}
		if user := KeyAsUser.FindStringSubmatch(value); user != nil && len(user[1]) >= ambientLength {
			c.set.add(name+"_PASSWORD", user[1])
		}
		match := userInfoPattern.FindStringSubmatch(value)
		switch {
		case match == nil || c.set.holds(match[2]):
		case len(match[2]) >= ambientLength, isPassword("password", match[2]) && distinctive(match[2]) && strings.Count(value, match[2]) == 1:
			c.set.add(name+"_PASSWORD", match[2])
		default: // postgres:postgres must not hide that word everywhere
			c.set.addBetween(":", match[2], "@", Label(name+"_PASSWORD"))
		}
	})
}

// addBetween masks a value only where it stands between two texts.
func (s *Set) addBetween(before, value, after, label string) {
	if !s.holds(before + value + after) {
		s.addEntry(before+value+after, before+label+after)
	}
}
