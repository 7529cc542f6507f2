package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
)

// progressInterval keeps progress from flooding a log.
const progressInterval = 3 * time.Second

// play starts a job, shows it on the screen or as text, and returns its outcome.
func (p *program) play(job app.Job) error {
	r, err := p.app.Start(job)
	if err != nil {
		return err
	}
	if p.onScreen() {
		err = p.show(p.lifetime, routes.Session{Run: r})
	} else {
		p.follow(r)
	}
	return cmp.Or(err, p.conclude(r))
}

// follow prints a run's progress on standard error until it ends.
func (p *program) follow(r *app.Run) {
	if header, err := r.Session().Header(); err == nil {
		p.notice("%s: %s in session %s", plain.Line(header.Name), plain.Count(header.Summary.Total, "conversation"), header.ID)
	}
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for shown := -1; ; {
		select {
		case <-r.Done():
			return
		case <-ticker.C:
			if header, err := r.Session().Header(); err == nil && header.Summary.Pending != shown {
				shown = header.Summary.Pending
				p.notice("%d/%d: %s", header.Summary.Total-shown, header.Summary.Total, counts(header.Summary))
			}
		}
	}
}

func counts(s eval.Summary) string {
	return fmt.Sprintf("%d passed, %d failed, %d errored", s.Passed, s.Failed, s.Errored)
}

// conclude prints the result of a run that has ended, and returns its outcome.
func (p *program) conclude(r *app.Run) error {
	if outline, err := r.Session().Outline(); err == nil && outline.Exploration != nil {
		return p.concludeExploration(r)
	}
	result, err := p.app.Result(r)
	if err != nil {
		return err
	}
	return p.printResult(result)
}

// printResult returns the result's outcome, unless printing fails.
func (p *program) printResult(result app.Result) error {
	err := p.write(func(w io.Writer) error { return p.writeResult(w, result) })
	p.adviseOnUndecided(result.Stored)
	if result.Stopped != nil {
		p.notice("Stopped: %s. Go on with: audition resume %s", result.Stopped, result.Session.ID)
	}
	if errors.Is(result.Outcome, app.Interrupted) {
		return result.Outcome
	}
	return cmp.Or(err, result.Outcome)
}

func (p *program) adviseOnUndecided(stored *store.Session) {
	undecided, _ := p.app.Undecided(stored) // the result has been printed, and says what errored
	for line := range strings.Lines(undecided.Advice()) {
		p.notice("%s", strings.TrimSuffix(line, "\n"))
	}
}

func (p *program) writeResult(w io.Writer, result app.Result) (err error) {
	options := report.ExportOptions{Stored: result.Stored, Comparison: result.Comparison}
	switch session := result.Session; {
	case p.json:
		options.Labels = p.app.LabelsToShow(result.Stored)
		return report.Export(w, "json", session, options)
	case p.onScreen():
		_, err = fmt.Fprintf(w, "%s: %s. Open it again with: audition show %s\n", plain.Line(session.Name), counts(session.Summary), session.ID)
	default:
		err = options.WriteText(w, session)
	}
	if err != nil || result.Comparison == nil {
		return err
	}
	fmt.Fprintln(w)
	return result.Comparison.WriteText(w)
}
