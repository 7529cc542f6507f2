package llm

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/internal/llm/api"
	"audition/engine/internal/transport"
)

// readRefusal finds the errors that tell of what the model wrote, and not of the request or the service.
func (a *attempt) readRefusal(err error) error {
	failure, failed := errors.AsType[*transport.Failure](err)
	if !failed || failure.Status != http.StatusBadRequest && failure.Cause != api.CauseProviderError {
		return err
	}
	code, written := failure.Reported.Get("code").Str, failure.Reported.Get("failed_generation").String()
	switch {
	case mentions(failure.Detail+" "+written, "output limit was reached", "max completion tokens reached", "max_tokens was reached"):
		a.answered, a.reply = true, Response{CutOff: true}
		return nil
	case code == "tool_use_failed":
		failure.Message = "the model wrote a tool call that the provider cannot read"
	case code == "json_validate_failed", code == "output_parse_failed":
		failure.Message = "the model wrote a reply that is not in the format asked for"
	default:
		return err
	}
	a.answered = true
	failure.Cause, failure.ModelsFault, failure.Outlook = api.CauseMalformedOutput, true, transport.Final
	if written != "" {
		failure.Detail = written + " (" + failure.Detail + ")"
	}
	return failure
}

// explain adds what a status means when it comes from a model provider.
func (c *Client) explain(failure *transport.Failure, body []byte) {
	switch status := failure.Status; {
	case failure.ModelsFault:
	case status == http.StatusUnauthorized, status == http.StatusBadRequest && refusesKey(body):
		failure.StopsRun, failure.Hint = true, c.keyHint()
	case status == http.StatusPaymentRequired || status != 0 && outOfCredit(failure.Reported):
		failure.StopsRun, failure.Outlook = true, transport.Final
		failure.Hint = "the account of " + c.model.Name + " is out of credit or quota; add some, then resume the session"
	case status == http.StatusTooManyRequests && dailyQuotaIsUsed(failure):
		failure.StopsRun, failure.Outlook = true, transport.Final
		failure.Hint = "the daily quota of " + c.model.Name + " is used up; resume the session when it is renewed"
	case status == http.StatusRequestTimeout, status == http.StatusConflict:
		failure.Outlook = transport.Transient
	case status == http.StatusInternalServerError && blamesItself(failure.Detail):
		failure.Outlook = transport.Final
	case status == http.StatusNotFound, status == http.StatusBadRequest && refusesModel(failure):
		failure.Hint = c.nameHint()
	}
}

func (c *Client) keyHint() string {
	switch {
	case c.tokens != nil:
		return "the token of " + c.model.Name + " was refused; check its auth"
	case c.key != "":
		return "the key in " + c.keyVariable + " was refused for " + c.model.Name + "; correct it"
	case len(c.headers) > 0:
		return "the headers of " + c.model.Name + " were refused; correct them, or name the variable that holds a key in api_key_env"
	}
	return "no key was sent for " + c.model.Name + "; name the variable that holds one in api_key_env"
}

// nameHint knows that the first part of a served name, such as openai/gpt-oss-120b, is taken for the provider.
func (c *Client) nameHint() string {
	hint := "check the address, and the model's name (" + c.model.Model + ")"
	whole := c.model.Provider + "/" + c.model.Model
	if strings.Contains(c.model.Model, "/") || strings.HasPrefix(c.address, cmp.Or(c.provider.address, c.address)) {
		return hint
	}
	return hint + "; if the server calls it " + whole + ", add `provider: openai` beside `model: " + whole + "`"
}

func refusesModel(failure *transport.Failure) bool {
	return failure.Reported.Get("code").Str == "model_not_found" ||
		mentions(failure.Detail, "model") && mentions(failure.Detail, "does not exist", "not found", "invalid model", "not a valid model", "unknown model")
}

// blamesItself knows the 500s with which llama.cpp refuses a request.
func blamesItself(detail string) bool {
	return mentions(detail, "too large to process", "parse tool call arguments") || refusesSystemRole(detail)
}

// outOfCredit knows the 429s and 400s of OpenAI and Anthropic that no wait will mend.
func outOfCredit(reported gjson.Result) bool {
	codes := reported.Get("code").Str + " " + reported.Get("type").Str + " " + reported.Get("details.error_code").Str
	return mentions(codes, "insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit") ||
		mentions(reported.Get("message").Str, "credit balance is too low", "api usage limits")
}

// dailyQuotaIsUsed disregards the short wait that Gemini names even then. Others refill through the day, and their wait holds.
func dailyQuotaIsUsed(failure *transport.Failure) bool {
	if mentions(failure.Reported.Get("details.#.violations").Raw, "perday", "per_day") {
		return true
	}
	return mentions(failure.Detail, "per day", "per-day", "per_day", "daily") && (failure.RetryAfter == 0 || failure.RetryAfter > 2*time.Minute)
}

// refusesKey knows Gemini's words for a bad key, which come with a 400.
func refusesKey(body []byte) bool {
	return mentions(string(body), "api_key_invalid", "api key not valid", "pass a valid api key")
}
