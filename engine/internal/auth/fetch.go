package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/program"
	"audition/engine/internal/sandbox"
	"audition/engine/internal/transport"
	"audition/internal/files"
)

func byOAuth2(spec *eval.OAuth2Spec, suite *eval.Suite) (fetcher, error) {
	address, addressErr := placeholder.ExpandURL(spec.TokenURL, suite.Lookup)
	id, idErr := placeholder.Expand(spec.ClientID, suite.Lookup)
	password, passwordErr := placeholder.Expand(spec.ClientSecret, suite.Lookup)
	if err := cmp.Or(addressErr, idErr, passwordErr); err != nil {
		return nil, fmt.Errorf("auth: %w", err)
	}
	config := &clientcredentials.Config{TokenURL: address, ClientID: id, ClientSecret: password, Scopes: spec.Scopes}
	if spec.Audience != "" {
		config.EndpointParams = url.Values{"audience": {spec.Audience}}
	}
	client := transport.ForBot(suite, true)
	return func(ctx context.Context) (string, time.Time, *transport.Failure) {
		ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, client), fetchTimeout)
		defer cancel()
		token, err := config.Token(ctx)
		if err == nil {
			return token.AccessToken, token.Expiry, nil
		}
		failure := &transport.Failure{Message: "POST " + spec.TokenURL, Detail: err.Error()}
		if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
			status := refusal.Response.StatusCode
			failure.Message += fmt.Sprintf(": HTTP %d", status)
			failure.Detail = cmp.Or(strings.TrimSpace(refusal.ErrorCode+" "+refusal.ErrorDescription), transport.ErrorText(refusal.Body))
			if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
				failure.Outlook = transport.Unprocessed
			} else {
				failure.Hint = "check token_url, client_id, client_secret and scopes"
			}
		} else if ctx.Err() != nil {
			failure.Detail = "no answer within " + fetchTimeout.String()
		} else if network, lost := errors.AsType[*url.Error](err); lost {
			failure.Detail, failure.Outlook = network.Err.Error(), transport.Unprocessed
		}
		return "", time.Time{}, failure
	}, nil
}

func byCommand(spec eval.CommandSpec, suite *eval.Suite, code eval.CodePolicy) (fetcher, error) {
	spec, shown, err := program.Prepare(spec, suite, code)
	if err != nil {
		return nil, fmt.Errorf("auth: %w", err)
	}
	return func(ctx context.Context) (string, time.Time, *transport.Failure) {
		// What it printed is never shown, as it may be a token.
		result, err := sandbox.Exec(ctx, spec, nil)
		switch {
		case err != nil:
			return "", time.Time{}, &transport.Failure{Message: err.Error(), Detail: string(result.Stderr)}
		case result.ExitCode != 0:
			return "", time.Time{}, &transport.Failure{Message: fmt.Sprintf("%s ended with exit code %d", shown, result.ExitCode), Detail: string(result.Stderr)}
		}
		return strings.TrimPrefix(strings.TrimSpace(files.Decode(result.Stdout, "")), "Bearer "), time.Time{}, nil
	}, nil
}
