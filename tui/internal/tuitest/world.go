package tuitest

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/store"
)

// World is a folder, and the application that works in it.
type World struct {
	Dir     string
	App     *app.App
	Store   *store.Store
	Now     func() time.Time
	Runs    chan *app.Run
	Notices chan string
	Status  chan string
	// Editor stands for the user's editor, and is given its command line. The usual one changes nothing.
	Editor func(args []string) error

	t testing.TB
	// open means that a UI takes the application's notices.
	open atomic.Bool
}

// New returns an empty world.
func New(t testing.TB) *World {
	dir := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "config"))
	w := &World{Dir: dir, Now: time.Now, t: t, Runs: make(chan *app.Run, 1), Notices: make(chan string, 16)}
	w.Status, w.Editor = make(chan string, 1), func([]string) error { return nil }
	w.App = app.New(t.Context(), app.Options{Dir: filepath.Join(dir, ".audition"), Notify: w.notify})
	w.Store = w.App.Store()
	t.Cleanup(w.App.Close)
	return w
}

func (w *World) notify(notice app.Notice) {
	if w.open.Load() {
		select {
		case w.Notices <- notice.Text:
		default:
		}
	}
}

func (w *World) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// Write puts a file into the folder, and returns its path.
func (w *World) Write(name, text string) string {
	w.t.Helper()
	path := filepath.Join(w.Dir, name)
	w.check(os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Suite writes audition.yaml and loads it.
func (w *World) Suite(yaml string) eval.Suite {
	w.t.Helper()
	loaded, err := w.App.LoadSuite(w.t.Context(), []string{w.Write("audition.yaml", yaml)}, &app.Choices{})
	w.check(err)
	return loaded
}

// Start begins a run.
func (w *World) Start(s eval.Suite) *app.Run {
	w.t.Helper()
	run, err := w.App.Start(w.App.NewJob(s))
	w.check(err)
	return run
}

// Play runs a suite to its end.
func (w *World) Play(s eval.Suite) *store.Session {
	w.t.Helper()
	run := w.Start(s)
	<-run.Done()
	w.check(run.Err())
	return run.Session()
}
