package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/store"
	"audition/tui/internal/act"
	"audition/tui/internal/screen"
)

// side is a session, or one target of it.
type side struct {
	stored  *store.Session
	session *act.Loaded
	target  string
}

// result is a comparison with what it compared.
type result struct {
	report.Comparison
	before, after side
	// rows are the scripts, the most pressing first.
	rows []*report.ScriptChange
	// headline and status are kept, as each takes a pass over all scripts.
	headline string
	status   eval.Status
}

func loadSide(stored *store.Session) (side, error) {
	session, err := act.Load(stored)
	return side{stored: stored, session: session}, err
}

// load compares what a route names. Given one session alone, it takes its first two targets, or else an earlier session.
func load(sessions *store.Store, route screen.Compare) (*result, error) {
	before, err := loadSide(route.A)
	after, targets := before, route.Targets
	switch {
	case err != nil:
	case route.B != nil:
		after, err = loadSide(route.B)
	case len(targets) == 2:
	case len(before.targets()) > 1:
		targets = before.targets()[:2]
	default:
		before, err = earlier(sessions, &after.session.Header)
	}
	if err != nil {
		return nil, err
	}
	if len(targets) == 2 {
		before.target, after.target = targets[0], targets[1]
	}
	return between(before, after), nil
}

func earlier(sessions *store.Store, later *eval.Header) (side, error) {
	stored, err := act.Earlier(sessions, later)
	if stored == nil {
		return side{}, cmp.Or(err, errors.New("this session has one target, and no earlier session has its name; run the suite again, or mark two sessions in the list of sessions"))
	}
	return loadSide(stored)
}

// between keeps a comparison that is inconclusive, as its headline says why.
func between(before, after side) *result {
	r := &result{before: before, after: after}
	if before.target == "" {
		r.Comparison, _ = report.Compare(&before.session.Session, &after.session.Session)
	} else {
		r.Comparison, _ = report.CompareAcross(&before.session.Session, before.target, &after.session.Session, after.target)
	}
	r.rows, r.headline, r.status = r.Notable(), r.Headline(), r.Status()
	for i := range r.Scripts {
		if r.Scripts[i].Change == report.Same {
			r.rows = append(r.rows, &r.Scripts[i])
		}
	}
	return r
}

func (s side) targets() []string {
	names := make([]string, len(s.session.Suite.Targets))
	for i, target := range s.session.Suite.Targets {
		names[i] = target.Name
	}
	return names
}

// shown is a conversation of one side.
type shown struct {
	side
	title        string
	conversation *eval.Conversation
}

// conversations are the attempts of a script that part ways, or else the first of each side that played it.
func (r *result) conversations(change *report.ScriptChange) []shown {
	before := eval.Key{Script: change.Script, Target: change.Target, Attempt: 1}
	after := before
	if at := slices.IndexFunc(r.Targets, func(t report.TargetChange) bool { return t.After.Name == change.Target }); at >= 0 {
		before.Target = r.Targets[at].Before.Name
	}
	if d := change.Divergence; d != nil {
		before, after = d.Before, d.After
	}
	var both []shown
	if c := r.before.session.ByKey[before]; c != nil && change.Change != report.Added {
		both = append(both, shown{r.before, fmt.Sprintf("before · %s #%d", c.Target, c.Attempt), c})
	}
	if c := r.after.session.ByKey[after]; c != nil && change.Change != report.Removed {
		both = append(both, shown{r.after, fmt.Sprintf("after · %s #%d", c.Target, c.Attempt), c})
	}
	return both
}
