// Package app holds each use case once, for both the command line and the screen.
// It prints nothing: it returns values, and reports everything else through Options.Notify.
package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/store"
)

// Options are the user's choices that hold for every use case.
type Options struct {
	// Dir is the data folder; empty means $AUDITION_DIR, or .audition.
	Dir string
	// Trust accepts sessions made elsewhere without asking.
	Trust bool
	Code  eval.CodePolicy
	// OnScreen slows the demo enough to watch, and sends no notice of a run's waits, which the screen shows itself.
	OnScreen bool
	// Notify may be nil. It is called from any goroutine.
	Notify func(Notice)
}

// Notice is something to tell the user beside a result. Its text may come from outside.
type Notice struct {
	Text string
	// Transient means that it is of no use once the moment has passed.
	Transient bool
}

// App is the application. Its methods may be called from any goroutine.
type App struct {
	// lifetime ends when the program is interrupted. Runs belong to it, not to the screen that starts them.
	lifetime context.Context
	options  Options
	store    *store.Store
	demo     demoBots
	followed followedLabels

	mu   sync.Mutex
	runs []*Run
	// closing counts the engines that are being closed in the background.
	closing sync.WaitGroup
}

// New touches nothing on disk. Close the App when done.
func New(lifetime context.Context, options Options) *App {
	dir := cmp.Or(options.Dir, os.Getenv("AUDITION_DIR"), store.DefaultDir)
	return &App{lifetime: lifetime, options: options, store: store.Open(dir)}
}

// Close stops whatever still runs, and waits until it is saved.
func (a *App) Close() {
	a.StopRuns()
	a.closing.Wait()
	a.demo.close()
}

// Store is for reading, and for a change that is one call of the store's. Anything more is a method of App.
func (a *App) Store() *store.Store { return a.store }

func (a *App) notify(notice Notice) {
	if a.options.Notify != nil {
		a.options.Notify(notice)
	}
}

func (a *App) notice(format string, args ...any) {
	a.notify(Notice{Text: fmt.Sprintf(format, args...)})
}

func (a *App) warn(warnings []suite.Problem) {
	for _, warning := range warnings {
		a.notice("warning: %s", warning)
	}
}
