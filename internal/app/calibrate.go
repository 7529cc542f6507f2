package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/store"
)

// IsRowsFile tells a file of rows from a reference to a session, by its ending.
func IsRowsFile(ref string) bool {
	return slices.Contains([]string{".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".csv", ".tsv", ".xlsx", ".xlsm"}, strings.ToLower(filepath.Ext(ref)))
}

// LabelledRowsJob judges a file's labelled rows into a session, to be calibrated.
func (a *App) LabelledRowsJob(ctx context.Context, path string, choices Choices) (Job, error) {
	choices.StrictLabels = true
	loaded, err := a.LoadSuite(ctx, []string{path}, &choices)
	if err != nil {
		return Job{}, err
	}
	if !slices.ContainsFunc(loaded.Scripts, func(script eval.Script) bool {
		return slices.ContainsFunc(script.Interactions, func(turn eval.Interaction) bool { return turn.Label != nil })
	}) {
		return Job{}, fmt.Errorf("%s: too few labels: no row has one; add a label column, with 1 for a good reply and 0 for a bad one", path)
	}
	return a.NewJob(loaded), nil
}

// Calibrate holds a session's judges against its labels or, if a mode is named, against those of that category.
func (a *App) Calibrate(stored *store.Session, mode string) (*report.Calibration, error) {
	session, err := stored.Load(false)
	if err != nil {
		return nil, err
	}
	labels, err := a.LabelList(stored)
	if err != nil {
		return nil, err
	}
	if mode != "" && !slices.ContainsFunc(labels, func(l eval.Label) bool { return l.Shows(mode) }) {
		return nil, fmt.Errorf("no conversation of this session shows the mode %q; `audition notes` lists the categories", mode)
	}
	return new(report.Calibrate(&session, labels, mode)), nil
}

// CalibrationOutcome is Unmeasured if a judge errored, or met no label.
func CalibrationOutcome(c *report.Calibration) error {
	if slices.ContainsFunc(c.Judges, func(j report.JudgeCalibration) bool { return j.Errored > 0 || j.Good+j.Bad == 0 }) {
		return Unmeasured
	}
	return nil
}
