package discover

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"audition/engine/eval"
	"audition/engine/internal/lifecycle"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
	"audition/engine/internal/target"
	"audition/internal/starter"
)

// greetFunction says hello to a Python function through a tap on every provider that it may call, and notes which it did.
func greetFunction(ctx context.Context, lead *starter.Lead) (*starter.Bot, error) {
	bot := &starter.Bot{Target: starter.Target{Python: lead.Function, Tap: likelyProviders(lead.Env)}}
	if lead.Quietly {
		return bot, nil
	}
	spec := eval.TargetSpec{
		Name: lead.Function, Command: &eval.CommandSpec{Function: lead.Function, Dir: "."}, Tap: &eval.TapSpec{Providers: bot.Tap},
	}
	suite := &eval.Suite{Targets: []eval.TargetSpec{spec}, Env: lead.Env, Origin: eval.Origin{EnvFiles: lead.EnvFiles}}
	secrets := secret.Of(suite)
	// The user has named the function on the command line, which is consent to run it.
	agent, err := target.New(spec, target.Env{Suite: suite, Secrets: secrets, Code: eval.CodeSandboxed})
	if err != nil {
		return nil, err
	}
	reply, err := sayHello(ctx, agent.Start(uuid.NewString()), nil)
	err = cmp.Or(err, lifecycle.Shutdown(ctx, agent))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), errors.New(secrets.Mask(err.Error())))
	}
	bot.Reply, bot.Tap = secrets.Mask(reply.Text), nil
	for _, exchange := range reply.Exchanges {
		if call := exchange.ModelCall; call != nil && !slices.Contains(bot.Tap, call.Provider) {
			bot.Tap = append(bot.Tap, call.Provider)
		}
	}
	if bot.Tap == nil {
		bot.Notes = append(bot.Notes, "No model call came through the tap, so tool calls will not show. "+
			"If the agent calls a model, take any base URL out of its code, and give the target tap: openai or the like.")
		return bot, nil
	}
	// A hello reaches no sub-agent, which may call another provider. Its client and its key give it away.
	for _, provider := range spec.Tap.Providers {
		if !slices.Contains(bot.Tap, provider) && target.Imports(agent, provider) && llm.HasKey(provider, lead.Env) {
			bot.Tap = append(bot.Tap, provider)
		}
	}
	return bot, nil
}

// likelyProviders are the two whose clients most agents use, and any other that has a key and an address.
func likelyProviders(env func(string) (string, bool)) []string {
	providers := []string{"openai", "anthropic"}
	for _, name := range llm.Providers() {
		_, _, err := llm.BaseURL(eval.Model{Provider: name}, env)
		if err == nil && llm.HasKey(name, env) && !slices.Contains(providers, name) {
			providers = append(providers, name)
		}
	}
	return providers
}
