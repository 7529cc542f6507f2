package llm

import (
	"net/http"

	"github.com/tidwall/gjson"

	"audition/engine/internal/transport"
)

// checkPayload refuses a body or an event that is not JSON, or that is an error sent with status 200.
func checkPayload(payload []byte) error {
	if !gjson.ValidBytes(payload) {
		return unexpectedShape("the answer is not JSON", payload)
	}
	reported := gjson.GetBytes(payload, "error")
	if !reported.IsObject() && reported.Str == "" {
		return nil
	}
	failure := &transport.Failure{Cause: "provider error", Message: "the provider reports an error", Detail: transport.ErrorText(payload), Status: statusWithin(reported)}
	if failure.Status == http.StatusTooManyRequests || failure.Status >= http.StatusInternalServerError {
		failure.Outlook = transport.Transient
	}
	return failure
}

// statusWithin gives the status that an error object stands for, or 0.
func statusWithin(reported gjson.Result) int {
	if code := int(reported.Get("code").Int()); code >= http.StatusBadRequest && code < 600 {
		return code
	}
	switch reported.Get("type").Str {
	case "authentication_error":
		return http.StatusUnauthorized
	case "invalid_request_error":
		return http.StatusBadRequest
	case "rate_limit_error":
		return http.StatusTooManyRequests
	case "overloaded_error", "api_error", "server_error", "timeout_error":
		return http.StatusInternalServerError
	}
	return 0
}

func unexpectedShape(message string, payload []byte) error {
	return &transport.Failure{Cause: "unreadable", Message: message, Detail: string(payload), Hint: "check that the address is that of the provider's API"}
}

// explain adds what a status means when it comes from a model provider.
func (c *Client) explain(failure *transport.Failure, body []byte) {
	switch {
	case failure.Status == http.StatusUnauthorized, failure.Status == http.StatusBadRequest && refusesKey(body):
		failure.StopsRun, failure.Hint = true, c.keyHint()
	case failure.Status == http.StatusPaymentRequired || failure.Status != 0 && outOfCredit(body):
		failure.StopsRun, failure.Outlook = true, transport.Final
		failure.Hint = "the account of " + c.model.Name + " is out of credit or quota; add some, then resume the session"
	case failure.Status == http.StatusRequestTimeout, failure.Status == http.StatusConflict:
		failure.Outlook = transport.Transient
	case failure.Status == http.StatusInternalServerError && mentions(failure.Detail, "too large to process"):
		failure.Outlook = transport.Final // llama.cpp blames itself for an input that is too long
	case failure.Status == http.StatusNotFound:
		failure.Hint = "check the address, and the model's name (" + c.model.Model + ")"
	}
}

func (c *Client) keyHint() string {
	if c.key == "" {
		return "no key was sent for " + c.model.Name + "; name the variable that holds one in api_key_env"
	}
	return "the key in " + c.keyVariable + " was refused for " + c.model.Name + "; correct it"
}

// outOfCredit knows the 429s and 400s of OpenAI and Anthropic that no wait will mend.
func outOfCredit(body []byte) bool {
	reported := gjson.GetBytes(body, "error")
	codes := reported.Get("code").Str + " " + reported.Get("type").Str + " " + reported.Get("details.error_code").Str
	return mentions(codes, "insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit") ||
		mentions(reported.Get("message").Str, "credit balance is too low", "api usage limits")
}

// refusesKey knows Gemini's words for a bad key, which come with a 400.
func refusesKey(body []byte) bool {
	return mentions(string(body), "api_key_invalid", "api key not valid", "pass a valid api key")
}
