package label

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
	"audition/tui/internal/dialog"
	"audition/tui/internal/screen"
)

// sampleSize leaves enough labels for a first calibration, once repeated replies are dropped.
const sampleSize = 100

// offer is a set of a session's turns that could be labelled.
type offer struct {
	title string
	items []store.Item
}

type reviewing struct {
	env     screen.Env
	session *app.Loaded
	offers  []offer
}

// Review asks which of a session's turns to label, queues them, and opens the queue. Nobody is asked about the same reply twice.
func Review(env screen.Env, stored *store.Session) tea.Cmd {
	return screen.TryAndWait(env, "Reading the session", func() (*reviewing, error) {
		session, err := app.Load(stored)
		offers := []offer{
			{"Doubtful turns: failures and split judges", session.Items(report.Pick{Distinct: true, Failures: true, Split: true})},
			{"Only those on which the judges split", session.Items(report.Pick{Distinct: true, Split: true})},
			{"A sample of all turns, best for calibration", session.Items(report.Pick{Distinct: true, Sample: sampleSize})},
		}
		return &reviewing{env, session, slices.DeleteFunc(offers, func(o offer) bool { return len(o.items) == 0 })}, err
	}, (*reviewing).ask)
}

func (r *reviewing) ask() tea.Cmd {
	if len(r.offers) == 0 {
		return r.env.Notify("This session has no replies to review.")
	}
	var options []dialog.Option
	for _, o := range r.offers {
		options = append(options, dialog.Option{Label: o.title, Note: plain.Count(len(o.items), "turn")})
	}
	options = append(options, dialog.Option{Label: "Doubtful turns, after a model has reviewed them", Note: "calls a model"})
	return r.env.Ask(dialog.Pick("Which turns do you want to label?", options, func(i int) tea.Cmd {
		if i == len(r.offers) {
			return r.askModel()
		}
		return screen.Try(r.env, func() (string, error) { return r.env.App.QueueTurns(&r.session.Header, r.offers[i].items) }, r.open)
	}))
}

func (r *reviewing) open(queue string) tea.Cmd {
	return tea.Batch(r.env.Notify(""), r.env.Open(routes.Queue{Name: queue}))
}

func (r *reviewing) askModel() tea.Cmd {
	suggested := ""
	for _, rules := range r.session.Suite.Rules {
		if judges := rules.ModelJudges(); len(judges) > 0 {
			suggested = judges[0].Name
		}
	}
	about := "As provider/model, such as openai/gpt-5.4-mini. What it approves with confidence is left out; the rest is queued by priority."
	return r.env.Ask(dialog.Prompt("Which model reviews?", about, suggested, func(model string) tea.Cmd {
		model = strings.TrimSpace(model)
		if model == "" {
			return r.env.Notify("No model was named, so nothing was reviewed.")
		}
		review := func() (string, error) { return r.env.App.ReviewDoubtful(r.env.Ctx, r.session.Stored, model) }
		return tea.Batch(r.env.Notify(fmt.Sprintf("%s is reviewing… The queue opens when it is done; leaving this screen cancels it.", model)),
			dialog.Trusted(r.env, r.session.Stored, review, r.open))
	}))
}
