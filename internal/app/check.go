package app

import (
	"context"
	"slices"

	"audition/engine"
)

// CheckResult describes a valid suite.
type CheckResult struct {
	Name     string          `json:"name"`
	Scripts  int             `json:"scripts"`
	Targets  int             `json:"targets"`
	Estimate engine.Estimate `json:"estimate"`
	Probes   []engine.Probe  `json:"probes"`
}

// Outcome is Unmeasured if a target or a judge did not answer its probe.
func (r *CheckResult) Outcome() error {
	if slices.ContainsFunc(r.Probes, func(p engine.Probe) bool { return !p.OK }) {
		return Unmeasured
	}
	return nil
}

// Check validates files and, if probe is set, tries each target and judge once. It calls onEstimate before it makes any request.
func (a *App) Check(ctx context.Context, paths []string, choices *Choices, probe bool, onEstimate func(*CheckResult)) (*CheckResult, error) {
	loaded, err := a.LoadSuite(ctx, paths, choices)
	if err != nil {
		return nil, err
	}
	e, err := a.newEngine(loaded)
	if err != nil {
		return nil, err
	}
	defer a.CloseEngine(e)
	result := &CheckResult{loaded.Name, len(loaded.Scripts), len(loaded.Targets), e.Estimate(), []engine.Probe{}}
	onEstimate(result)
	if probe {
		result.Probes = e.Probe(ctx)
	}
	return result, nil
}
