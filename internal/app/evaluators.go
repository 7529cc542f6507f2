package app

import (
	"cmp"
	"slices"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
)

// Evaluators lists the built-in checks, metrics and templates, and the user's from dirs. As in a run, the user's replaces a built-in one of its name.
func Evaluators(dirs []string) ([]eval.Evaluator, error) {
	templates, err := suite.Templates(dirs)
	if err != nil {
		return nil, err
	}
	builtIn := engine.Evaluators()
	all := slices.Clone(builtIn)
	for _, template := range templates {
		var base eval.Evaluator
		if i := slices.IndexFunc(builtIn, func(e eval.Evaluator) bool { return e.Name == template.Check.Type }); i >= 0 {
			base = builtIn[i]
		}
		all = slices.DeleteFunc(all, func(e eval.Evaluator) bool { return strings.EqualFold(e.Name, template.Name) })
		all = append(all, eval.Evaluator{
			Name: template.Name, Kind: "custom", Description: cmp.Or(template.Description, base.Description),
			Threshold:        cmp.Or(template.Check.Threshold, base.Threshold),
			RequiresExpected: template.Check.RequiresExpected || base.RequiresExpected,
		})
	}
	return all, nil
}
