// Package tui is Audition's terminal UI. Only Audition's own command line opens it; it is not part of the Go API.
package tui

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"audition/internal/interrupt"
	"audition/internal/routes"
	"audition/themes"
	"audition/tui/internal/look"
	_ "audition/tui/internal/noquery" // keeps start-up from waiting on the terminal
	"audition/tui/internal/router"
	"audition/tui/internal/screen"
)

// ErrInterrupted means that the user left with Ctrl-C, or that a signal or the context ended the UI.
var ErrInterrupted = errors.New("interrupted")

// Show runs the UI until the user leaves, and restores the terminal. It stops no run.
func Show(ctx context.Context, ticket routes.Ticket) error {
	launch := routes.LaunchOf(ticket)
	inks, err := lookFor(launch.Theme)
	if err != nil {
		return err
	}
	ctx, stop := interrupt.Context(ctx, syscall.SIGQUIT)
	defer stop()
	root := router.New(router.Config{
		Env:   screen.Env{Ctx: ctx, App: launch.App, Look: inks, Now: time.Now},
		Start: launch.Start, Runs: launch.Runs, Notices: launch.Notices, Status: launch.Status,
		Clipboard: func(text string) error {
			_, err := io.WriteString(os.Stdout, ansi.SetSystemClipboard(text))
			return err
		},
	})
	defer root.Close()
	program := tea.NewProgram(&painter{model: root, out: os.Stdout}, tea.WithFPS(1),
		tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithAltScreen(), tea.WithMouseCellMotion())
	_, err = program.Run()
	if errors.Is(err, tea.ErrInterrupted) || ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

func lookFor(name string) (*look.Look, error) {
	theme, err := themes.Load(name)
	if err != nil {
		return nil, err
	}
	if os.Getenv("NO_COLOR") != "" {
		return look.New(themes.Theme{}, termenv.ANSI), nil // bold and reverse are not colours
	}
	// Show is only called on a terminal, which termenv would doubt wherever CI is set.
	return look.New(theme, termenv.NewOutput(os.Stdout, termenv.WithTTY(true)).EnvColorProfile()), nil
}
