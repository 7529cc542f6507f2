package compare

import (
	"cmp"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/routes"
)

// result is a comparison with what it compared.
type result struct {
	report.Comparison
	before, after app.Side
	// targets lists those of each side's session.
	targets [2][]string
	// rows are the scripts, the most pressing first.
	rows []*report.ScriptChange
	// headline and status are kept, as each takes a pass over all scripts.
	headline string
	status   eval.Status
	// broke and fixed name the scripts that lead the screen.
	broke, fixed []string
}

// load compares what a route names.
func load(a *app.App, route routes.Compare, reading *app.Reading) (_ *result, err error) {
	before, after := app.Side{Stored: route.A}, app.Side{Stored: cmp.Or(route.B, route.A)}
	if len(route.Targets) == 2 {
		before.Target, after.Target = route.Targets[0], route.Targets[1]
	} else if route.B == nil {
		if before, after, err = a.DefaultSides(route.A); err != nil {
			return nil, err
		}
	}
	return between(before, after, reading)
}

// between keeps a comparison of sides that do not fit, as its headline says why.
func between(before, after app.Side, reading *app.Reading) (*result, error) {
	c, err := app.Compare(before, after, reading)
	if c == nil {
		return nil, err
	}
	r := &result{Comparison: c.Result, before: c.Before, after: c.After, targets: [2][]string{before.TargetNames(), after.TargetNames()}}
	r.rows, r.headline, r.status = r.Notable(), r.Headline(), r.Status()
	slices.SortStableFunc(r.rows, func(a, b *report.ScriptChange) int { return rank(a) - rank(b) })
	r.broke, r.fixed = r.BrokeAndFixed()
	for i := range r.Scripts {
		if r.Scripts[i].Change == report.Same {
			r.rows = append(r.rows, &r.Scripts[i])
		}
	}
	return r, nil
}

// The order of the list.
const (
	broke = iota
	fixed
	other
)

func rank(change *report.ScriptChange) int {
	switch {
	case change.Broke():
		return broke
	case change.Change == report.Fixed:
		return fixed
	}
	return other
}

// shown is a conversation of one side.
type shown struct {
	app.Side
	title        string
	script       eval.Script
	conversation eval.Conversation
}

// conversations reads the attempts of a script that part ways, or else the first of each side that played it.
func (r *result) conversations(change *report.ScriptChange) (both []shown, err error) {
	before := eval.Key{Script: change.Script, Target: change.Target, Attempt: 1}
	after := before
	if at := slices.IndexFunc(r.Targets, func(t report.TargetChange) bool { return t.After.Name == change.Target }); at >= 0 {
		before.Target = r.Targets[at].Before.Name
	}
	if d := change.Divergence; d != nil {
		before, after = d.Before, d.After
	}
	read := func(side app.Side, when string, key eval.Key) {
		one := shown{Side: side, title: fmt.Sprintf("%s · %s #%d", when, key.Target, key.Attempt)}
		one.script, err = side.Stored.Script(key.Script)
		if err == nil {
			one.conversation, err = side.Stored.Conversation(key)
		}
		both = append(both, one)
	}
	if change.Change != report.Added {
		read(r.before, "before", before)
	}
	if change.Change != report.Removed && err == nil {
		read(r.after, "after", after)
	}
	return both, err
}
