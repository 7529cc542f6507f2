package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/files"
	"audition/internal/function"
	"audition/internal/starter"
)

// Chat says whom to talk to.
type Chat struct {
	// With holds files, URLs and models. None means this folder's suite.
	With []string
	// SystemFile is the system prompt of the models in With.
	SystemFile string
	Choices    Choices

	// found holds what was worked out about each URL.
	found map[string]*starter.Bot
	// own are the targets as a suite file writes them, in a chat that names no file.
	own []eval.Object
}

// OpenChat reads a chat's files, as they are now. The caller closes the engine.
func (a *App) OpenChat(ctx context.Context, chat *Chat) (*engine.Engine, error) {
	paths, targets, err := filesAndTargets(ctx, chat)
	if err != nil {
		return nil, err
	}
	options := chat.Choices.Options
	options.Env = a.withDemo(chat.withSecrets(os.LookupEnv), a.options.OnScreen)
	loaded, warnings, err := suite.LoadForChat(ctx, paths, targets, options)
	a.warn(warnings)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		chat.own = withPromptsInline(targets, &loaded)
	}
	if len(ChatTargets(&loaded)) == 0 {
		return nil, errors.New("there is nobody to talk to: these files have no target; name a suite, a URL or a model")
	}
	if len(paths) == 0 && len(targets) > 0 { // a function that the user has just named needs no further consent
		return engine.New(loaded, engine.Options{Code: max(a.options.Code, eval.CodeSandboxed), OnWait: a.notifyWaits()})
	}
	a.lendProof(&loaded, a.lastWholeRun(&loaded))
	return a.newEngine(loaded)
}

// hostAndPort is an address with no scheme. A model's tag, as in ollama/qwen3:8b, comes after a slash.
var hostAndPort = regexp.MustCompile(`^([\w.-]+|\[[\da-f:]+\]):\d+(/|$)`)

func filesAndTargets(ctx context.Context, chat *Chat) (paths []string, targets []eval.Object, err error) {
	prompted := false
	for _, name := range chat.With {
		switch {
		case strings.Contains(name, "://") || hostAndPort.MatchString(name) || functionIn(name) != "":
			target, err := chat.targetAt(ctx, name)
			if err != nil {
				return nil, nil, err
			}
			targets = append(targets, target)
		case namesFiles(name):
			paths = append(paths, name)
		default:
			target := eval.Object{"model": name, "stream": true}
			prompted = true
			if chat.SystemFile != "" {
				target["system_file"] = storableLocation(chat.SystemFile)
			}
			targets = append(targets, target)
		}
	}
	if chat.SystemFile != "" && !prompted {
		return nil, nil, errors.New("--system is for a model that is named on the command line; in a suite, write system_file")
	}
	return paths, targets, nil
}

// functionIn gives MODULE:FUNCTION, or "" for anything else, such as ollama/qwen3:latest.
func functionIn(name string) string {
	if strings.Contains(name, "/") && !strings.Contains(name, ".py:") {
		return ""
	}
	parsed, _ := function.Parse(name)
	return parsed
}

// namesFiles tells a path, even a mistyped one, from provider/model.
func namesFiles(name string) bool {
	_, err := os.Stat(name)
	return err == nil || strings.ContainsAny(name, "*?") || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// targetAt describes the bot at a bare URL, as a suite file would. Where only an answer gives the protocol
// away, the bot gets a hello in a conversation of its own, once for the whole chat.
func (c *Chat) targetAt(ctx context.Context, url string) (target eval.Object, err error) {
	if c.found[url] == nil {
		env, err := files.EnvFor(".")
		if err != nil {
			return nil, err
		}
		bot, err := engine.Discover(ctx, &starter.Lead{URL: url, Function: functionIn(url), Env: c.withSecrets(env.Lookup), Quietly: true})
		if err != nil {
			return nil, cmp.Or(ctx.Err(), CouldNotMeasure(fmt.Errorf("%w\nWhere a bot needs more than its address, write a suite with `audition init`, and chat on that", err)))
		}
		if c.found == nil {
			c.found = map[string]*starter.Bot{}
		}
		c.found[url] = bot
	}
	written, err := json.Marshal(c.found[url].Target)
	if err == nil {
		err = json.Unmarshal(written, &target)
	}
	return target, err
}

// withSecrets adds to a lookup of variables the credentials that were taken out of the URLs.
func (c *Chat) withSecrets(lookup func(string) (string, bool)) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for _, bot := range c.found {
			if value, set := bot.Secrets[name]; set {
				return value, true
			}
		}
		return lookup(name)
	}
}

// ChatTargets names the targets that can be talked to.
func ChatTargets(s *eval.Suite) (names []string) {
	for _, target := range s.Targets {
		if !target.Recorded {
			names = append(names, target.Name)
		}
	}
	return names
}

// ChatScript is a script with no turns, under the rules of the target's own scripts.
func ChatScript(s *eval.Suite, target string) eval.Script {
	script := eval.Script{ID: "chat"}
	if at := slices.IndexFunc(s.Scripts, func(own eval.Script) bool { return s.RulesFor(&own).Plays(target) }); at >= 0 {
		script.Rules, script.Source = s.Scripts[at].Rules, s.Scripts[at].Source
	}
	return script
}

// SayToAll sends a message of the user's own in every conversation at once. It leaves out those that a fault has cut off.
func SayToAll(ctx context.Context, steppers []*engine.Stepper, message string) error {
	var sending errgroup.Group
	for _, stepper := range steppers {
		sending.Go(func() error {
			if err := stepper.Insert(ctx, eval.Interaction{UserMessage: message}); !errors.Is(err, engine.ErrEnded) {
				return err
			}
			return nil
		})
	}
	return sending.Wait()
}
