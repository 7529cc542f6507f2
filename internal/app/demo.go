package app

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"audition/engine/eval"
	"audition/examples/demo"
	"audition/internal/files"
	"audition/internal/shopdemo"
)

const (
	demoVariable = "AUDITION_DEMO_URL"
	pacedPath    = "/paced"
	demoPace     = 300 * time.Millisecond
)

// DemoJob runs the clinic's suite.
func (a *App) DemoJob(ctx context.Context, choices *Choices, gate *Gate) (Job, error) {
	path, err := a.copyDemo("clinic.yaml", map[string]string{"clinic.yaml": demo.Suite})
	if err != nil {
		return Job{}, err
	}
	return a.RunJob(ctx, []string{path}, choices, gate)
}

// AgentDemoJob runs the suite of the shop's agent.
func (a *App) AgentDemoJob(ctx context.Context, choices *Choices, gate *Gate) (Job, error) {
	path, err := a.copyAgentDemo("shop.yaml")
	if err != nil {
		return Job{}, err
	}
	return a.RunJob(ctx, []string{path}, choices, gate)
}

// ExploreDemoJob explores the shop's agent, starting from tests that it passes.
func (a *App) ExploreDemoJob(ctx context.Context, choices *Choices, gate *Gate) (Job, error) {
	const budget = 40
	path, err := a.copyAgentDemo("explore.yaml")
	if err != nil {
		return Job{}, err
	}
	return a.ExploreJob(ctx, []string{path}, choices, Explore{Exploration: eval.Exploration{Budget: budget}, MaxCost: gate.MaxCost})
}

func (a *App) copyAgentDemo(suite string) (path string, err error) {
	contents := map[string]string{}
	for _, name := range []string{suite, "v1.md", "v2.md"} {
		content, err := demo.AgentFiles.ReadFile("agent/" + name)
		if err != nil {
			return "", err
		}
		contents[name] = string(content)
	}
	return a.copyDemo(suite, contents)
}

// copyDemo puts a suite in the data folder, so that editing, accepting and saving can be tried.
// The copy keeps the user's edits; another version of the suite gets another name.
func (a *App) copyDemo(suite string, contents map[string]string) (path string, err error) {
	folder := filepath.Join(a.store.Dir(), fmt.Sprintf("demo-%04x", uint16(crc32.ChecksumIEEE([]byte(contents[suite])))))
	a.store.MakeFolder()
	for name, content := range contents {
		if err := files.Create(filepath.Join(folder, name), files.Holding(content)); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("%w; choose a folder that can be written with --dir", err)
		}
	}
	return filepath.Join(folder, suite), nil
}

// Demo starts a DemoJob with no choices and no gate.
func (a *App) Demo(ctx context.Context) (*Run, error) {
	job, err := a.DemoJob(ctx, &Choices{}, &Gate{})
	if err != nil {
		return nil, err
	}
	return a.Start(job)
}

// ServeDemo serves the demo's bots until the App is closed.
func (a *App) ServeDemo(address string) (url string, err error) { return a.demo.serve(address) }

// withDemo wraps a lookup of variables: asking for the demo's URL starts its bots, so that a stored demo can be stepped at any time.
// Paced bots are slow enough to watch.
func (a *App) withDemo(lookup func(string) (string, bool), paced bool) func(string) (string, bool) {
	return func(name string) (string, bool) {
		if value, set := lookup(name); set || name != demoVariable {
			return value, set
		}
		url, err := a.demo.serve("127.0.0.1:0")
		if err != nil {
			a.notice("%s", err)
		}
		if paced {
			url += pacedPath
		}
		return url, err == nil
	}
}

// demoBots is the one server of the demo's bots in this process.
type demoBots struct {
	mu     sync.Mutex
	server *http.Server
}

func (d *demoBots) serve(address string) (url string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.server == nil {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return "", fmt.Errorf("cannot serve the demo's bots: %w", err)
		}
		bots := http.NewServeMux()
		for prefix, pace := range map[string]time.Duration{"": 0, pacedPath: demoPace} {
			bots.Handle(prefix+"/", http.StripPrefix(prefix, demo.Handler(pace)))
			bots.Handle(prefix+"/shop/", http.StripPrefix(prefix+"/shop", shopdemo.Handler(pace)))
		}
		server := &http.Server{Addr: listener.Addr().String(), Handler: bots, ReadHeaderTimeout: time.Minute}
		go func() { _ = server.Serve(listener) }() // it ends only when closed
		d.server = server
	}
	return "http://" + d.server.Addr, nil
}

func (d *demoBots) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.server != nil {
		d.server.Close()
	}
}
