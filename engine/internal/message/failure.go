package message

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// Failure says whether a call failed, and in what words: by its Error, by a mark in its wrapper, or because the
// result is itself an error, such as {"error": "wrong PIN"} or "Error: no such order". A result that only mentions
// an error has not failed. Nor has a call with no outcome, which callers tell by Answered.
func Failure(call *eval.ToolCall) (words string, failed bool) {
	if call.Error != "" {
		return call.Error, true
	}
	result := ReadResult(gjson.ParseBytes(call.Result))
	if result.Error != "" {
		return result.Error, true
	}
	return failureIn(gjson.ParseBytes(result.Value), 0)
}

// Failed is Failure without the words.
func Failed(call *eval.ToolCall) bool {
	_, failed := Failure(call)
	return failed
}

func failureIn(value gjson.Result, depth int) (words string, failed bool) {
	if value.Type == gjson.String {
		if isErrorText(value.Str) {
			return value.Str, true
		}
		value = gjson.ParseBytes(Parsed(value.Str))
	}
	f := FieldsOf(value)
	if f.isError() {
		return cmp.Or(ErrorText(f.errorValue()), f.Text("message", "reason", "detail"), value.Raw), true
	}
	// ADK and MCP servers put what is no object under one key.
	if sole := f.Get("result", "output"); len(f) == 1 && sole.Exists() && depth < maxWrappers {
		inner := ReadResult(sole)
		if inner.Error != "" {
			return inner.Error, true
		}
		return failureIn(gjson.ParseBytes(inner.Value), depth+1)
	}
	return "", false
}

// errorValue is what an object has under a key for an error's words, if that is set.
func (f Fields) errorValue() gjson.Result {
	for _, key := range []string{"error", "Error", "error_message", "errorMessage", "exception"} {
		if IsSet(f[key]) && f[key].Type != gjson.True && f[key].Type != gjson.Number {
			return f[key]
		}
	}
	return gjson.Result{}
}

// reportKeys are those of an object that tells only how a call went, and nothing of an order or a job.
var reportKeys = []string{"status", "code", "message", "msg", "reason", "detail", "details", "errors", "error", "body", "headers", "statusCode", "status_code"}

func (f Fields) isError() bool {
	status := lettersOf(f.Text("status", "Status"))
	verdict := f.Get("success", "ok")
	code := f.Get("statusCode", "status_code", "status", "error").Num
	switch {
	case f.Get("is_error", "isError", "tool_call_error").Bool(), f["error"].Type == gjson.True:
		return true
	case verdict.Type == gjson.False, status == "error", strings.HasSuffix(f.Text("type"), "_result_error"):
		return true
	case verdict.Type == gjson.True, status == "success", status == "ok":
		return false
	case f.errorValue().Exists():
		return true
	}
	// In a record of something else, such as a payment that failed, these are about that thing.
	isFailure := status == "failed" || status == "failure" || status == "fail" || code >= 400 && code < 600 || f["errors"].IsArray() && IsSet(f["errors"])
	return isFailure && f.Only(reportKeys...)
}

var (
	// errorOpening matches how tools, and the frameworks that catch their exceptions, begin to tell of a failure.
	errorOpening = regexp.MustCompile(`(?i)^[^\pL\pN]{0,4}(?:` + strings.Join([]string{
		`(?:(?:tool|mcp|api|http|execution|validation|internal|unexpected|fatal) )?(?:error|exception|failed|failure)(?: -?\d{3,5}| code)?(?:\*\*)?(?:\s*[:!\]]| - |\.?$)`,
		`error (?:(?:while|when|during) \w+|in (?:tool|function|call)|occurred|\w+ing\b[^\n]*:)`,
		`error (?:executing|invoking|calling|running)\b`,
		`(?:an? (?:\w+ )?(?:error|exception) (?:has )?occurred|(?:i )?encountered (?:an )?error)`,
		`failed to \w`,
		`(?:the )?(?:tool|function)(?: call| execution| ['"\x60]?[\w.-]+['"\x60]?)? (?:failed|raised|was (?:denied|rejected|not approved))`,
		`user (?:rejected|denied) the tool call`,
		`traceback \(most recent call last\)`,
		`tool_use_error>`,
	}, "|") + `)`)
	exceptionOpening = regexp.MustCompile(`^(?:\w+\.)*[A-Z]\w*(?:Error|Exception)(?::\s|\()`)
	// harmlessOpening is a count of no errors, or the title of a text about errors.
	harmlessOpening = regexp.MustCompile(`(?i)^\W*(?:(?:error|failed|failure|exception)(?: code)?:\s*(?:0|none|null|false|n/a)\s*(?:$|[,;\n]|\.(?:\s|$))|` +
		`error (?:handling|reporting|logging|tracking|monitoring)\b)`)
	errorEndings = []string{"Fix the errors and try again.", "Please fix your mistakes."}
)

func isErrorText(text string) bool {
	text = strings.TrimSpace(text)
	if slices.ContainsFunc(errorEndings, func(ending string) bool { return strings.HasSuffix(text, ending) }) {
		return true
	}
	opening := text[:min(len(text), 200)]
	return (errorOpening.MatchString(opening) || exceptionOpening.MatchString(opening)) && !harmlessOpening.MatchString(opening)
}

// troubleWords are those of which an exception's message usually has one.
var troubleWords = regexp.MustCompile(`(?i)\b(?:` + strings.Join([]string{
	`err(?:or|no)|exception|fail(?:ed|ure|s)?|unavailable|unreachable|offline|is down|timed out|timeout|exceeded|too many`,
	`refused|denied|declined|rejected|forbidden|unauthori[sz]ed|expired|invalid|incorrect|wrong|unknown|unexpected|missing|mismatch`,
	`cannot|unable|(?:can|could|does|did|is)(?: not|n?'t)|not (?:found|allowed|permitted|available|supported)|no such|has no|out of range`,
}, "|") + `)\b`)

// longestException is the length up to which a text may be an exception's message, and no document.
const longestException = 300

// MayBeException reports whether a call that has not plainly failed gave a text such as "payment gateway unavailable".
// Some frameworks tell a model of an exception by its bare message, and a tool may as well return those words.
func MayBeException(call *eval.ToolCall) bool {
	value := gjson.ParseBytes(Value(call))
	return value.Type == gjson.String && len(value.Str) <= longestException && troubleWords.MatchString(value.Str) && !Failed(call)
}

// IsFailedStatus reports whether the status of a call, a job or a response says that it ended badly.
func IsFailedStatus(status string) bool {
	word := lettersOf(status)
	for _, ending := range []string{"error", "failed", "failure", "exception", "fatal", "abort", "aborted", "cancelled", "canceled", "expired", "incomplete"} {
		if strings.HasSuffix(word, ending) {
			return word != "noerror"
		}
	}
	return slices.Contains([]string{"fail", "errored", "crashed", "timeout", "timedout"}, word)
}

// IsSet is false for the many ways to write "no error".
func IsSet(value gjson.Result) bool {
	switch {
	case value.IsObject():
		return value.Get("code").Raw != "0" && slices.ContainsFunc(value.Get("@values").Array(), IsSet)
	case value.IsArray():
		return slices.ContainsFunc(value.Array(), IsSet)
	case value.Type == gjson.String:
		word := strings.ToLower(strings.TrimSpace(value.Str))
		return !slices.Contains([]string{"", "0", "false", "no", "none", "null", "nil", "n/a", "ok", "success", "no error", "no_error", "noerror"}, word)
	}
	return value.Bool()
}

// ErrorText is the words of an error that is a text, or an object with a message.
func ErrorText(value gjson.Result) string {
	return cmp.Or(FieldsOf(value).Text("message"), value.String())
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
