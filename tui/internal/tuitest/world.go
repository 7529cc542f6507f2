package tuitest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/store"
	"audition/tui/internal/screen"
)

// World is a folder with a store, and the Backend of the UIs opened on it.
type World struct {
	Dir     string
	Store   *store.Store
	Now     func() time.Time
	Runs    chan screen.Run
	Notices chan string
	// OnReview answers Backend.Review.
	OnReview func(session *store.Session, judge string) (queue string, err error)

	t testing.TB
}

// New returns an empty world.
func New(t testing.TB) *World {
	dir := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "config"))
	return &World{
		Dir: dir, Store: store.Open(filepath.Join(dir, ".audition")), Now: time.Now, t: t,
		Runs: make(chan screen.Run, 1), Notices: make(chan string, 1),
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
	loaded, _, err := suite.Load(w.t.Context(), []string{w.Write("audition.yaml", yaml)}, suite.Options{})
	w.check(err)
	return loaded
}

// Start begins a run.
func (w *World) Start(s eval.Suite) screen.Run {
	w.t.Helper()
	run, err := w.begin(s)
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

type run struct {
	*engine.Engine
	session *store.Session
	stop    context.CancelFunc
	done    chan struct{}
	err     error
}

func (r *run) Session() *store.Session { return r.session }
func (r *run) Stop()                   { r.stop() }
func (r *run) Done() <-chan struct{}   { return r.done }
func (r *run) Err() error              { return r.err }

func (w *World) begin(s eval.Suite) (screen.Run, error) {
	writer, err := w.Store.Create(eval.Header{}, s)
	if err != nil {
		return nil, err
	}
	return w.play(s, writer, nil)
}

func (w *World) play(s eval.Suite, writer *store.Writer, stored []eval.Conversation) (screen.Run, error) {
	e, err := engine.New(s, engine.Options{OnWait: writer.NoteWait})
	if err != nil {
		return nil, errors.Join(err, writer.Close(eval.Interrupted, err.Error()))
	}
	ctx, stop := context.WithCancel(w.t.Context())
	r := &run{Engine: e, session: writer.Session(), stop: stop, done: make(chan struct{})}
	w.t.Cleanup(func() { <-r.done })
	go func() {
		defer close(r.done)
		defer e.Close()
		status := eval.Completed
		if r.err = e.Resume(ctx, stored, writer); r.err != nil {
			status = eval.Interrupted
		}
		r.err = errors.Join(r.err, writer.Close(status, ""))
	}()
	return r, nil
}

// Demo runs the Clinic.
func (w *World) Demo(context.Context) (screen.Run, error) { return w.begin(w.Clinic()) }

// Init writes a file.
func (w *World) Init() (string, error) { return w.Write("audition.yaml", "name: starter\n"), nil }

func (w *World) trustedSuite(session *store.Session) (eval.Suite, error) {
	s, err := session.Suite()
	if err != nil {
		return s, err
	}
	if !w.Store.Trusted(session) {
		return s, &screen.UntrustedError{Reaches: s.Origin.Inputs}
	}
	return s, suite.Rebind(&s)
}

// Rerun loads the session's files again.
func (w *World) Rerun(ctx context.Context, from *store.Session, scripts []string) (screen.Run, error) {
	s, err := w.trustedSuite(from)
	if err == nil {
		s, _, err = suite.Load(ctx, s.Origin.Inputs, suite.Options{OnlyScripts: scripts})
	}
	if err != nil {
		return nil, err
	}
	return w.begin(s)
}

// Resume finishes a session.
func (w *World) Resume(_ context.Context, session *store.Session) (screen.Run, error) {
	s, err := w.trustedSuite(session)
	if err != nil {
		return nil, err
	}
	stored, err := session.Load(true)
	if err != nil {
		return nil, err
	}
	writer, err := session.Resume()
	if err != nil {
		return nil, err
	}
	return w.play(s, writer, stored.Conversations)
}

// Engine prepares the session's suite.
func (w *World) Engine(_ context.Context, session *store.Session) (*engine.Engine, error) {
	s, err := w.trustedSuite(session)
	if err != nil {
		return nil, err
	}
	return engine.New(s, engine.Options{})
}

// Review calls OnReview.
func (w *World) Review(_ context.Context, session *store.Session, judge string) (string, error) {
	return w.OnReview(session, judge)
}
