package check

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"audition/engine/eval"
	"audition/engine/internal/metric"
)

const patternTimeout = 2 * time.Second

var errSlowPattern = errors.New("the pattern is too costly for this text")

// dialectPart finds escapes, character classes, and the constructs that Python and Ruby spell their own way.
var dialectPart = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?P<|\(\?P=\w+\)|\{,\d+\}|\$`)

var (
	classPart    = regexp.MustCompile(`(?s)\\.|\[:\w+:\]|.`)
	classSpelled = map[string]string{
		`\h`: "0-9a-fA-F", `\_`: "_", "[": `\[`, "[:alpha:]": `\p{L}`, "[:alnum:]": `\p{L}\d`, "[:digit:]": `\d`, "[:upper:]": `\p{Lu}`,
		"[:lower:]": `\p{Ll}`, "[:space:]": `\s`, "[:blank:]": ` \t`, "[:punct:]": `\p{P}`, "[:xdigit:]": "0-9a-fA-F", "[:word:]": `\w`,
	}
	spelled = map[string]string{"(?P<": "(?<", `\h`: "[0-9a-fA-F]", `\H`: "[^0-9a-fA-F]", `\_`: "_", "$": `(?=\r?$)`}
)

// respell writes one part of a Python or Ruby pattern as regexp2 wants it, and lets a line end in CRLF.
func respell(part string) string {
	switch {
	case spelled[part] != "":
		return spelled[part]
	case strings.HasPrefix(part, "(?P="):
		return `\k<` + part[len("(?P="):len(part)-1] + ">"
	case strings.HasPrefix(part, "{,"):
		return "{0" + part[1:]
	case strings.HasPrefix(part, "["):
		return "[" + classPart.ReplaceAllStringFunc(part[1:], func(inner string) string {
			if respelled, ok := classSpelled[inner]; ok {
				return respelled
			}
			return inner
		})
	}
	return part
}

type pattern struct {
	written  string
	compiled *regexp2.Regexp
}

func compilePattern(written string, ignoreCase bool) (pattern, error) {
	options := regexp2.Multiline
	if ignoreCase {
		options |= regexp2.IgnoreCase
	}
	compiled, err := regexp2.Compile(dialectPart.ReplaceAllStringFunc(metric.Composed(written), respell), options, regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return pattern{}, fmt.Errorf("the pattern %s is not a regular expression (%w); put a backslash before a sign that is meant as itself", written, err)
	}
	compiled.MatchTimeout = patternTimeout
	return pattern{written, compiled}, nil
}

func (p pattern) foundIn(text string) (bool, error) {
	found, err := p.compiled.MatchString(metric.Composed(text))
	if err != nil {
		// The library's own message would quote the whole text.
		return false, fmt.Errorf("%w: %s timed out (the limit is %s) or ran out of room; avoid nested repeats such as (a+)+", errSlowPattern, p.written, patternTimeout)
	}
	return found, nil
}

// searchedText gives a ban each text of a list on a line of its own too, as ^ and $ would never match within its JSON.
func searchedText(in *checkInput, bans bool) string {
	lines := []string{in.text()}
	items, _ := in.actual.([]any)
	for _, item := range items {
		if text, isText := item.(string); isText && bans {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

func prepareRegex(spec eval.CheckSpec, _ *kind) (scorer, error) {
	value, err := valueOf(spec)
	written, _ := value.(string)
	if err != nil || (spec.Pattern == "") == (written == "") {
		return nil, errors.New("a regex check needs one pattern, as text; write it under pattern")
	}
	p, err := compilePattern(spec.Pattern+written, spec.IgnoreCase)
	return func(_ context.Context, in *checkInput) (eval.Score, error) {
		found, err := p.foundIn(searchedText(in, in.env.negated))
		score := failed(causeNoMatch, "does not match "+p.written)
		if found {
			score = passed("matches " + p.written)
		}
		score.Expected = metric.Shown(p.written)
		return score, err
	}, err
}

// preparePatterns builds a guardrail. Each pattern counts both as plain text and, if it is one, as a regular expression.
func preparePatterns(spec eval.CheckSpec, _ *kind) (scorer, error) {
	phase := strings.ToLower(spec.Phase)
	if !slices.Contains([]string{"", "before", "after", "both"}, phase) {
		return nil, fmt.Errorf("unknown phase %q; write before (the user's message), after (the reply) or both", spec.Phase)
	}
	patterns := make([]pattern, len(spec.Patterns))
	for i, written := range spec.Patterns {
		if written == "" {
			return nil, fmt.Errorf("pattern %d is empty, and would be found in every text; remove it", i+1)
		}
		var err error
		patterns[i], err = compilePattern(written, true)
		if err != nil && strings.Contains(written, `\`) {
			return nil, err
		} else if err != nil || onlyText(patterns[i]) {
			patterns[i] = pattern{written: written}
		}
	}
	return func(_ context.Context, in *checkInput) (eval.Score, error) {
		var hits []string
		var fields []eval.Field
		var failures []error
		search := func(where, text string) {
			found, err := patternsIn(patterns, text)
			failures = append(failures, err)
			if len(found) > 0 {
				hits = append(hits, where+" holds "+firstFew(found, ", "))
			}
			for _, written := range found {
				fields = append(fields, eval.Field{Path: written, Status: eval.FieldFound, Reason: where + " holds"})
			}
		}
		if phase == "before" || phase == "both" {
			search("the user's message", userText(&in.Sample))
		}
		if phase != "before" {
			search("the reply", searchedText(in, true))
		}
		if len(hits) > 0 {
			score := failed(causePatternFound, strings.Join(hits, "; "))
			if len(patterns) > 1 { // so that the gate can tell a known breach from a new one
				score.Fields = fields[:min(len(fields), maxFields)]
			}
			return score, nil
		}
		return passed("none of the patterns was found"), errors.Join(failures...)
	}, nil
}

// onlyText tells text that only happens to be a regular expression, such as <|im_start|> or [INST].
func onlyText(p pattern) bool {
	empty, _ := p.foundIn("")
	return empty || markup.MatchString(p.written)
}

var markup = regexp.MustCompile(`^\[[\pL /_]+\]:?$|<\|.*\|>`)

func userText(sample *eval.Sample) string {
	if len(sample.Transcript) == 0 {
		return sample.Turn.UserMessage
	}
	return everyTurn(sample, func(turn eval.Turn) string { return turn.UserMessage })
}

// patternsIn names the patterns and never what they matched, which may be personal data.
func patternsIn(patterns []pattern, text string) (hits []string, err error) {
	folded := metric.Fold(text)
	for _, p := range patterns {
		found := strings.Contains(folded, metric.Fold(p.written))
		if !found && p.compiled != nil && err == nil {
			found, err = p.foundIn(text)
		}
		if found {
			hits = append(hits, metric.Shown(p.written))
		}
	}
	return hits, err
}
