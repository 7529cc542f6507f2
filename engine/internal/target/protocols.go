package target

import (
	"fmt"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/target/bot"
	"audition/engine/internal/target/socket"
	"audition/engine/internal/target/traces"
	"audition/internal/suggest"
)

// protocolKind is one way to take a turn to a bot.
type protocolKind struct {
	// build checks the spec, once for each target. It sends nothing.
	build func(*bot.Bot) (bot.NewProtocol, error)
	// observes is what it sees by itself, beside the parts that the target's response maps.
	observes []eval.Observable
	// keepsHistory says that it cannot be given a script's opening messages.
	keepsHistory bool
}

// protocolOf is the one place that picks a bot's protocol.
func protocolOf(spec *eval.HTTPSpec) protocolKind {
	switch {
	case spec.Protocol != "":
		return protocolNamed(spec.Protocol)
	case spec.Poll != nil:
		return protocolKind{build: newPoller}
	}
	return protocolKind{build: newByScheme}
}

// newByScheme needs the bot, since the scheme may come from a variable.
func newByScheme(b *bot.Bot) (bot.NewProtocol, error) {
	if address, _ := placeholder.Expand(b.Spec.URL, b.Env.Suite.Lookup); socket.IsAddress(address) { // bot.New has compiled it
		return socket.New(b)
	}
	return newPlainHTTP(b)
}

func protocolNamed(name string) protocolKind {
	if kind, known := frameworks[name]; known {
		return kind
	}
	return protocolKind{build: func(*bot.Bot) (bot.NewProtocol, error) {
		return nil, fmt.Errorf("there is no protocol %q; %s", name, suggest.Advice(name, Protocols()))
	}}
}

// Protocols lists the values of a target's protocol.
func Protocols() []string { return slices.Sorted(maps.Keys(frameworks)) }

// wrappers add to every protocol, the innermost first. Each gives nil for a target that does not ask for it.
var wrappers = []func(*bot.Bot) (bot.Wrapper, error){withAuth, traces.New}

func botObserves(spec *eval.HTTPSpec) func(eval.Observable) error {
	return func(what eval.Observable) error {
		orTap := ""
		if what == eval.ObserveToolCalls {
			orTap = ", or see the agent's calls with tap: openai"
		}
		switch {
		case what == eval.ObserveState:
			return errNoState
		case what == eval.ObserveToolCalls && spec.Until == nil && socket.IsAddress(spec.URL) && spec.Response.SourcesOf(string(what)) != nil:
			return socket.ErrNoEnd
		case slices.Contains(protocolOf(spec).observes, what), what == eval.ObserveToolCalls && spec.Traces != nil:
			return nil
		case spec.Protocol != "" && spec.Response.SourcesOf(string(what)) == nil:
			return fmt.Errorf("the protocol %s does not report it; remove the check, or say where its answers have it, as in response: {%s: PATH}%s", spec.Protocol, what, orTap)
		case spec.Response.SourcesOf(string(what)) != nil:
			return nil
		}
		return fmt.Errorf("say where the bot's response has it, as in response: {%s: PATH}%s", what, orTap)
	}
}
