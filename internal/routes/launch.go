package routes

import "audition/internal/app"

// Launch is what the command line opens the UI with.
type Launch struct {
	App *app.App
	// Theme is a built-in theme's name or a file's path; empty means the default.
	Theme string
	Start Route
	// Runs brings runs started from outside the UI, and Notices lines to show. Either may be nil.
	Runs    <-chan *app.Run
	Notices <-chan string
	// Status brings a line that stays on every screen until the next one. It may be nil.
	Status <-chan string
}

// Ticket carries a Launch into the public package tui. It has no fields or methods, so other modules see nothing of the application.
type Ticket struct{ launch Launch }

// TicketFor wraps a Launch.
func TicketFor(launch Launch) Ticket { return Ticket{launch} }

// LaunchOf unwraps it.
func LaunchOf(ticket Ticket) Launch { return ticket.launch }
