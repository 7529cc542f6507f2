// Package tap is a loopback proxy between an agent and its model provider. From the traffic it learns each turn's
// tool calls, prompts and tokens, whatever framework the agent is built on.
//
// A request is forwarded first and read afterwards, so the agent does not wait for the tap. It is read first
// only where a script, blame or a fork has something to change in it.
package tap

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/lifecycle"
	"audition/engine/internal/llm"
	"audition/engine/internal/secret"
	"audition/engine/internal/transport"
)

// Env is what a tap needs from its run.
type Env struct {
	Suite   *eval.Suite
	Pool    *llm.Pool
	Secrets *secret.Set
}

// Tap watches one process of an agent, a conversation at a time.
type Tap struct {
	spec      *eval.TapSpec
	env       Env
	providers []*provider
	// substitute is nil without use_model.
	substitute *substitute
	client     *http.Client

	mutex sync.Mutex
	// port is nil until the tap listens.
	port *port
}

// Check says what is wrong with a tap's settings, without listening.
func Check(spec *eval.TapSpec, env Env) error {
	_, err := newTap(spec, env)
	return err
}

func newTap(spec *eval.TapSpec, env Env) (*Tap, error) {
	t := &Tap{spec: spec, env: env, client: transport.ForProviders(env.Suite)}
	for _, name := range spec.Providers {
		p, err := newProvider(name, spec, env.Suite)
		if err != nil {
			return nil, err
		}
		t.providers = append(t.providers, p)
	}
	if spec.UseModel == nil {
		return t, nil
	}
	var err error
	t.substitute, err = newSubstitute(spec, t.providers, env)
	return t, err
}

// Open gives a listening tap for a process that Audition starts.
func Open(spec *eval.TapSpec, env Env) (*Tap, error) {
	t, err := newTap(spec, env)
	if err != nil {
		return nil, err
	}
	if spec.Listen == "" {
		t.port, err = listen("127.0.0.1:0", "/"+rand.Text(), t)
	} else {
		t.port, err = sharePort(t)
	}
	return t, err
}

// listening gives the tap's port, and opens a shared one on first use.
func (t *Tap) listening() (_ *port, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.port == nil {
		t.port, err = sharePort(t)
	}
	return t.port, err
}

// Close stops listening.
func (t *Tap) Close() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.port != nil {
		t.port.release()
		t.port = nil
	}
	t.client.CloseIdleConnections()
}

// Environ gives the variables that send the requests of an agent's process through a tap that was opened.
func (t *Tap) Environ() map[string]string {
	origin, variables := "http://"+t.port.address+t.port.secretPath, map[string]string{}
	for _, p := range t.providers {
		for _, name := range addressVariables(p.name) {
			variables[name] = origin + "/" + p.name + p.clientPath()
		}
		// Clients do not start without a key, though use_model will send none of theirs.
		if p.key == "" && t.substitute != nil && !t.substitute.isOf(p) {
			variables[keyVariable(p.name)] = "unused"
		}
	}
	// A proxy that the agent inherits would capture loopback.
	upper, _ := t.env.Suite.Lookup("NO_PROXY")
	lower, _ := t.env.Suite.Lookup("no_proxy")
	variables["NO_PROXY"], variables["no_proxy"] = withLoopback(cmp.Or(upper, lower)), withLoopback(cmp.Or(lower, upper))
	return variables
}

func withLoopback(hosts string) string {
	if strings.TrimSpace(hosts) == "*" {
		return hosts
	}
	return strings.TrimPrefix(hosts+",127.0.0.1,localhost", ",")
}

// Around puts a tap on an agent that is already running. It listens from the first conversation on.
func Around(inner eval.Target, spec *eval.TapSpec, env Env) (eval.Target, error) {
	t, err := newTap(spec, env)
	if err != nil {
		return nil, err
	}
	return &tapped{inner, t}, nil
}

type tapped struct {
	inner eval.Target
	tap   *Tap
}

func (t *tapped) Start(conversationID string) eval.Dialogue {
	return t.tap.Follow(t.inner.Start(conversationID))
}

func (t *tapped) Shutdown(ctx context.Context) error {
	defer t.tap.Close()
	return lifecycle.Shutdown(ctx, t.inner)
}

// providerFor picks the provider that a request is for, and gives the rest of its path.
func (t *Tap) providerFor(r *http.Request, path string) (_ *provider, rest string) {
	for _, p := range t.providers {
		if rest, named := cutSegments(path, "/"+p.name); named {
			return p, rest
		}
	}
	isAnthropics := r.Header.Get("Anthropic-Version") != "" || strings.HasSuffix(path, "/v1/messages")
	fitting := slices.DeleteFunc(slices.Clone(t.providers), func(p *provider) bool { return (p.name == anthropicName) != isAnthropics })
	if len(fitting) == 1 {
		return fitting[0], path
	}
	// A gateway may take another provider's API. A provider's own address must not get another's key.
	if len(t.providers) == 1 && !t.providers[0].isPublic {
		return t.providers[0], path
	}
	return nil, path
}

// cutSegments is strings.CutPrefix for whole segments of a path.
func cutSegments(path, prefix string) (rest string, found bool) {
	rest, found = strings.CutPrefix(path, prefix)
	if !found || rest != "" && rest[0] != '/' {
		return path, false
	}
	return rest, true
}
