package redact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file finds keys, IBANs and US social security numbers.

var (
	// keyMarks are in every text that keyPattern matches, which is too slow to try on all.
	keyMarks   = []string{"sk-", "sk_", "rk_", "whsec_", "AKIA", "ASIA", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox", "AIza", "hf_", "gsk_", "xai-", "eyJ", "earer ", "PRIVATE KEY", "://"}
	keyPattern = regexp.MustCompile(`\b(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}|A[KS]IA[A-Z\d]{16}\b|gh[posu]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|` +
		`xox[abprs]-[\w-]{10,}|AIza[\w-]{30,}|(?:hf_|gsk_|xai-)[A-Za-z\d]{30,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)|` +
		`\b[Bb]earer ([\w.~+/-]{20,}=*)|://[^\s:/@]+:([^\s/@]+)@|(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?)`)
	// keyLabel is the name of a field whose whole value is a secret.
	keyLabel = regexp.MustCompile(`(?i)(?:api[ -]?key|password|passphrase|(?:client|api) ?secret|secret ?(?:access ?)?key|(?:access|refresh|auth) ?token)$`)

	ibanPattern = regexp.MustCompile(`(?i)\b[A-Z]{2}\d\d(?:[ \-\x{a0}]?[A-Z\d]){11,30}`)
	ssnPattern  = regexp.MustCompile(`\d{3}[ .-]?\d\d[ .-]?\d{4}`)
	dashedSSN   = regexp.MustCompile(`^\d{3}-\d\d-\d{4}$`)
	ssnWords    = regexp.MustCompile(`(?i)(?:\bssn|social security|\bsocial\b)[^\d\n]{0,24}$`)
)

// keysIn gives the places of keys, tokens and passwords.
func keysIn(text, label string) (all [][]int) {
	if len(text) >= 6 && !strings.ContainsAny(text, " \n") && keyLabel.MatchString(label) {
		return [][]int{{0, len(text)}}
	}
	if !slices.ContainsFunc(keyMarks, func(mark string) bool { return strings.Contains(text, mark) }) {
		return nil
	}
	for _, groups := range keyPattern.FindAllStringSubmatchIndex(text, -1) {
		for at := range slices.Chunk(groups[2:], 2) {
			if at[0] >= 0 && !strings.HasPrefix(text[at[0]:], "${") { // which is masked already
				all = append(all, at)
			}
		}
	}
	return all
}

// ibansIn takes the longest stretch with a right check sum, as the words after an IBAN look like more of it.
func ibansIn(text string) (all [][]int) {
	for from := 0; ; {
		at := ibanPattern.FindStringIndex(text[from:])
		if at == nil {
			return all
		}
		start, end := from+at[0], from+at[1]
		for end > start && (isAt(text, end, letterSet+digitSet) || !isAt(text, end-1, letterSet+digitSet) || !isIBAN(ibanKey(text[start:end]))) {
			end--
		}
		if end > start {
			all = append(all, []int{start, end})
		}
		from = max(end, start+4)
	}
}

func ibanKey(written string) string {
	return strings.ToUpper(strings.NewReplacer(" ", "", "-", "", "\u00a0", "").Replace(written))
}

// ibanLengths has the countries' lengths, which keep the one id in 97 that has a right check sum from being taken for an IBAN.
var ibanLengths = map[int]string{
	15: "NO", 16: "BE", 18: "DK FI FO GL NL SD FK", 19: "MK SI", 20: "AT BA EE KZ LT LU XK MN", 21: "CH HR LI LV", 22: "BG BH CR DE GB GE IE ME RS VA",
	23: "AE GI IL IQ TL SO OM", 24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "PT ST LY", 26: "IS TR", 27: "FR GR IT MC MR SM BI DJ",
	28: "AL AZ BY CY DO GT HU LB PL SV NI", 29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}

func isIBAN(key string) bool {
	return len(key) > 4 && slices.Contains(strings.Fields(ibanLengths[len(key)]), key[:2]) && ibanRemainder(key) == 1
}

func ibanRemainder(iban string) (remainder int) {
	for _, c := range iban[4:] + iban[:4] {
		if c >= 'A' {
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		} else {
			remainder = (remainder*10 + int(c-'0')) % 97
		}
	}
	return remainder
}

// standInIBAN is valid, at a bank code that does not exist.
func standInIBAN(n int) string {
	account := fmt.Sprintf("00000000%010d", n)
	return fmt.Sprintf("DE%02d%s", 98-ibanRemainder("DE00"+account), account)
}

// ssnsIn takes the usual spelling on its own, and any other if the words before it say so or it was met before.
func ssnsIn(text, label string, known map[string]string) (all [][]int) {
	for _, at := range ssnPattern.FindAllStringIndex(text, -1) {
		written := text[at[0]:at[1]]
		if !standsAlone(text, at) {
			continue
		}
		if dashedSSN.MatchString(written) || known[ssnKey(written)] != "" || ssnWords.MatchString(label+" "+text[max(at[0]-50, 0):at[0]]) {
			all = append(all, at)
		}
	}
	return all
}

func ssnKey(written string) string { return "ssn " + digitsOf(written) }
