package suite

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"audition/engine/eval"
	"audition/engine/internal/secret"
)

// nameScripts gives every script an id of its own.
func (l *loader) nameScripts(scripts []eval.Script) {
	unnamed := map[string][]*eval.Script{}
	for i := range scripts {
		if script := &scripts[i]; script.ID == "" {
			script.ID = generatedID(script, nil)
			unnamed[script.ID] = append(unnamed[script.ID], script)
		}
	}
	for _, alike := range unnamed {
		for i := 0; len(alike) > 1 && i < len(alike); i++ {
			alike[i].ID = generatedID(alike[i], scriptSetting(alike[i]))
		}
	}
	for i := range scripts {
		scripts[i].ID = maskedID(&scripts[i], l.Secrets())
	}
	numberRepeats(len(scripts), func(i int) *string { return &scripts[i].ID })
}

// maskedID keeps secrets out of an id, which is stored and shown as it is. A generated one may have a part of a secret.
func maskedID(script *eval.Script, secrets *secret.Set) string {
	opening := openingOf(script)
	if masked := secrets.Mask(opening); masked != opening {
		if digest, generated := strings.CutPrefix(script.ID, idSlug(opening)); generated {
			return idSlug(masked) + digest
		}
	}
	return secrets.MaskName(script.ID)
}

// saidIn yields what the user says in a script, or is to want.
func saidIn(script *eval.Script) iter.Seq[string] {
	return func(yield func(string) bool) {
		more := true
		say := func(text string) { more = more && yield(text) }
		for i := range script.Interactions {
			say(script.Interactions[i].UserMessage)
		}
		if script.Simulate != nil {
			say(script.Simulate.Goal)
			say(script.Simulate.Persona)
		}
		for _, message := range script.Messages {
			say(message.Content)
		}
	}
}

func openingOf(script *eval.Script) string {
	for text := range saidIn(script) {
		if text != "" {
			return text
		}
	}
	return ""
}

// generatedID depends on what the user says, and not on the script's place or on what it expects.
func generatedID(script *eval.Script, salt []byte) string {
	said := make([]byte, 0, 256)
	for text := range saidIn(script) {
		said = append(append(said, text...), 0)
	}
	digest := sha256.Sum256(append(said, salt...))
	return idSlug(openingOf(script)) + "-" + hex.EncodeToString(digest[:3])
}

// scriptSetting is what tells apart scripts that say the same, or nil if there is nothing.
func scriptSetting(script *eval.Script) []byte {
	var payloads []eval.Object
	for i := range script.Interactions {
		if payload := script.Interactions[i].RequestPayload; payload != nil {
			payloads = append(payloads, payload)
		}
	}
	if payloads == nil && script.Description == "" && script.Details == nil {
		return nil
	}
	setting, _ := json.Marshal([]any{script.Description, script.Details, payloads}) // It was read from JSON.
	return setting
}

// idSlug is the first few words of text.
func idSlug(text string) string {
	const maxRunes = 24
	var slug []rune
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }) {
		runes := []rune(strings.ToLower(word))
		if len(slug) > 0 {
			if len(slug)+len(runes) >= maxRunes {
				break
			}
			slug = append(slug, '-')
		}
		slug = append(slug, runes[:min(len(runes), maxRunes)]...)
	}
	if len(slug) == 0 {
		return "script"
	}
	return string(slug)
}

// numberRepeats adds #2, #3 to repeated names, passing over those that are already in use.
func numberRepeats(count int, name func(int) *string) {
	// next is 0 for a name that is yet to be met, and then the number to try for its next repeat.
	next := make(map[string]int, count)
	for i := range count {
		next[*name(i)] = 0
	}
	if len(next) == count {
		return
	}
	for i := range count {
		base := *name(i)
		if next[base] == 0 {
			next[base] = 2
			continue
		}
		for taken := true; taken; next[base]++ {
			*name(i) = base + "#" + strconv.Itoa(next[base])
			_, taken = next[*name(i)]
		}
		next[*name(i)] = 2
	}
}
