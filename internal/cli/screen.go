package cli

import (
	"context"
	"fmt"

	"audition/internal/heap"
	"audition/internal/routes"
	"audition/tui"
)

// show opens the terminal UI. When it returns, every run has ended and is saved.
func (p *program) show(ctx context.Context, start routes.Route) error {
	return p.showWith(ctx, routes.Launch{Start: start})
}

// showWith is show for a launch that brings more from outside the screen.
func (p *program) showWith(ctx context.Context, launch routes.Launch) error {
	notices := make(chan string, 16)
	p.mu.Lock()
	p.toScreen = notices
	p.mu.Unlock()

	launch.App, launch.Theme, launch.Notices = p.app, p.theme, notices
	heap.ScreenOpen.Store(true)
	err := tui.Show(ctx, routes.TicketFor(launch))
	heap.ScreenOpen.Store(false)

	p.mu.Lock()
	for _, text := range p.held {
		fmt.Fprintln(p.stderr, text)
	}
	p.toScreen, p.held = nil, nil
	p.mu.Unlock()
	p.app.StopRuns()
	return err
}
