package app

import (
	"fmt"
	"io"
	"slices"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/files"
	"audition/store"
)

// Export says what to export, and how.
type Export struct {
	Session string
	// Format is one of report.Formats.
	Format string
	// Baseline names the session to compare with; empty means the one that it was run against, if any.
	Baseline string
	Options  report.ExportOptions
}

// ExportTo writes a session to w.
func (a *App) ExportTo(w io.Writer, export Export) error {
	stored, err := a.store.Find(export.Session)
	if err != nil {
		return err
	}
	options := export.Options
	if showsBaseline(export.Format) {
		options.Baseline, options.Comparison, err = a.compareWithBaseline(stored, export.Baseline)
		if err != nil {
			return err
		}
	}
	return a.writeReport(w, stored, export.Format, options)
}

func showsBaseline(format string) bool {
	return slices.Contains([]string{"json", "markdown", "html"}, format)
}

// compareWithBaseline gives the baseline's failures, and what has changed since. Both are nil if there is none.
func (a *App) compareWithBaseline(stored *store.Session, named string) (*eval.Session, *report.Comparison, error) {
	session, err := Outline(stored)
	if err != nil {
		return nil, nil, err
	}
	earlier, faults, err := a.baselineFaults(session, named, nil)
	if earlier == nil {
		return nil, nil, err
	}
	comparison, err := Compare(Side{Stored: earlier}, Side{Stored: stored}, nil)
	if comparison == nil {
		return nil, nil, err
	}
	return faults, &comparison.Result, nil // its Problem tells of any error
}

func (a *App) writeReport(w io.Writer, stored *store.Session, format string, options report.ExportOptions) error {
	session, err := Outline(stored)
	if err != nil {
		return err
	}
	options.Stored, options.Labels = stored, a.LabelsToShow(stored)
	options.Ranking = a.RankingOf(session.Header)
	return report.Export(w, format, session, options)
}

// ExportFile writes a session to a file, and makes its folder if need be.
func (a *App) ExportFile(path string, export Export) error {
	stored, err := a.store.Find(export.Session)
	if err != nil {
		return err
	}
	if files.Same(path, stored.Path()) {
		return fmt.Errorf("%s is the session itself; give -o another name", path)
	}
	outline, err := stored.Outline()
	if err != nil {
		return err
	}
	if err := refuseOverwrite(&outline, path); err != nil {
		return err
	}
	return files.Write(path, func(w io.Writer) error { return a.ExportTo(w, export) })
}
