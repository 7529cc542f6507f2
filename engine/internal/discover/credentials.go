package discover

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"audition/engine/internal/secret"
)

var (
	// credentialName applies to a name's words, so that it finds apiKey but not max_tokens or keyword.
	credentialName = regexp.MustCompile(`(^|_)((api|access|auth|secret)?(key|token)|secret|password|passwd|passphrase|passcode|pwd|pin|otp|hmac|auth|authorization|authentication|bearer|jwt|[cx]srf\w*|sig|signature|credentials?|cookie|nonce)(_|$)`)
	tokenValue     = regexp.MustCompile(`^(eyJ[\w-]+\.[\w-]+\.|(sk|pk|ghp|xox.)[-_][\w-]{12}|Bearer )`)
	randomValue    = regexp.MustCompile(`^[\w+/=.~-]{20,}$`)
	longRun        = regexp.MustCompile(`[A-Za-z0-9]{16,}`)
	// settingName applies to a name's words, and routeWord to a part of a path. Neither is a credential.
	settingName = regexp.MustCompile(`(^|_)(accept|type|model|lang|language|locale|timezone|tz|role|mode|format|version|max_\w*tokens|temperature|top_p|timestamp)$`)
	routeWord   = regexp.MustCompile(`^[A-Z]?[a-z]{0,15}([A-Z_.:-][a-z]{2,15}){0,3}$|^v[\d.]+[a-z]*\d?$`)
	filledIn    = regexp.MustCompile(`\$\{\w+\}|\{\{\w+\}\}`)
	authScheme  = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	wordBreak   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notInName   = regexp.MustCompile(`[^a-z0-9]+`)
)

// wordsOf spells sessionId and Session-Id as session_id.
func wordsOf(name string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(wordBreak.ReplaceAllString(name, "${1}_$2")), "_"), "_")
}

func isCredential(name, value string) bool {
	return value != "" && (credentialName.MatchString(wordsOf(name)) || tokenValue.MatchString(value))
}

// looksRandom is for headers and queries, where a key may go by any name.
func looksRandom(value string) bool {
	return randomValue.MatchString(value) && strings.ContainsAny(value, "0123456789")
}

// holdsKey is stricter, for bodies and paths, which also have slugs, UUIDs and the names of models.
func holdsKey(text string) bool {
	return slices.ContainsFunc(longRun.FindAllString(text, -1), func(run string) bool {
		return strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter)
	})
}

// hide returns a template that reads a credential from a variable. A variable with another value is left alone.
func (s *search) hide(label, value string) string {
	scheme := authScheme.FindString(value)
	value = value[len(scheme):]
	base := "BOT_" + strings.ToUpper(strings.TrimPrefix(wordsOf(label), "x_"))
	if !secret.Named(base) { // only such a name is masked wherever it stands
		base += "_SECRET"
	}
	name := base
	for number := 2; ; number++ {
		existing, taken := s.lookup(name)
		if !taken {
			s.Secrets[name] = value
		}
		if !taken || existing == value {
			break
		}
		name = fmt.Sprintf("%s_%d", base, number)
	}
	s.masks = s.masks.WithNamed(name, value)
	return scheme + secret.Label(name)
}

var (
	hookWord = regexp.MustCompile(`(?i)^((incoming)?web_?)?hooks?([-_]?test|b2)?$|^triggers?$`)
	// plainRoute is what may follow a hook without being its secret.
	plainRoute = regexp.MustCompile(`^(|chat|bot|messages?|rest|catch|stream|invoke|run|paths|manual|v[\d.]+)$`)
	uuidForm   = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// hideKeysInPath is for webhooks, whose address is their credential.
func (s *search) hideKeysInPath() {
	var parts []string
	inHook := false
	for part := range strings.SplitSeq(s.path, "/") {
		last := len(parts) - 1
		switch {
		case strings.Contains(part, "{{"), plainRoute.MatchString(part), hookWord.MatchString(part):
		case holdsKey(part), uuidForm.MatchString(part), looksRandom(part) && !isSlug(part):
			part = s.hide("path", part)
		case inHook && (hookWord.MatchString(parts[last]) || !routeWord.MatchString(part)):
			// The part before goes with it, or a secret that is a word would be masked in every reply.
			if !filledIn.MatchString(parts[last]) {
				part, parts = parts[last]+"/"+part, parts[:last]
			}
			part = s.hide("path", part)
		}
		inHook = inHook || hookWord.MatchString(part)
		parts = append(parts, part)
	}
	s.moveTo(strings.Join(parts, "/"))
}

func isSlug(part string) bool {
	return part == strings.ToLower(part) && strings.ContainsAny(part, "-_")
}

// hideKeysInQuery takes what is left once the message has been found, and is too odd for a setting.
func (s *search) hideKeysInQuery() {
	const shortestKey = 8
	for i, pair := range s.query {
		name, written, paired := strings.Cut(pair, "=")
		value, err := url.QueryUnescape(written)
		switch {
		case strings.Contains(pair, "{") || err != nil:
		case !paired && holdsKey(pair):
			s.query[i] = s.hide("query", pair)
		case len(value) >= shortestKey && strings.ContainsAny(value, "0123456789") && !settingName.MatchString(wordsOf(name)):
			s.query[i] = name + "=" + s.hide(name, value)
		}
	}
	s.moveTo(s.path)
}

// noteUnclassified names the places, but not the values, of what the suite holds as it was given and is not known to be harmless.
func (s *search) noteUnclassified() {
	var places []string
	consider := func(place, name, value string) {
		const shortestCredential = 4
		literal := filledIn.ReplaceAllString(authScheme.ReplaceAllString(value, ""), "")
		if len(literal) >= shortestCredential && !settingName.MatchString(wordsOf(name)) {
			places = append(places, place)
		}
	}
	for i, part := range strings.Split(s.path, "/") {
		if !routeWord.MatchString(part) {
			consider(fmt.Sprintf("part %d of the path", i), "", part)
		}
	}
	for _, pair := range s.query {
		if name, value, paired := strings.Cut(pair, "="); paired {
			consider("?"+name, name, value)
		} else {
			consider("the query", "", pair)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if name != "Origin" && name != "User-Agent" {
			consider("the header "+name, name, s.Headers[name])
		}
	}
	if s.lead.Request != nil { // any other body is our own
		eachScalar(s.Body, "", "", consider)
	}
	if holdsKey(s.System) {
		places = append(places, "the system message")
	}
	if len(places) > 0 {
		s.note("The suite holds these as they were given, and any may be a credential: " + strings.Join(slices.Compact(places), ", ") +
			". Move such a value to .env, and write its variable, such as ${BOT_KEY}, in its place.")
	}
}

// eachScalar visits the texts and numbers of a body. The items of a list share its path.
func eachScalar(value any, path, key string, visit func(path, key, text string)) {
	switch value := value.(type) {
	case object:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			eachScalar(value[name], childPath(path, name), name, visit)
		}
	case []any:
		for _, item := range value {
			eachScalar(item, path+"[*]", key, visit)
		}
	case string, json.Number:
		visit(path, key, fmt.Sprint(value))
	}
}
