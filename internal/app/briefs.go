package app

import (
	"audition/engine/eval"
	"audition/internal/gate/stats"
	"audition/store"
)

// Attempts counts a session's attempts at one script on one target.
type Attempts struct {
	// Trials has those that passed or failed, confirming ones too.
	stats.Trials
	Errored, Pending int
}

// Status is passed only if every attempt has passed.
func (a Attempts) Status() eval.Status {
	switch {
	case a.Failed() > 0:
		return eval.Failed
	case a.Errored > 0:
		return eval.Errored
	case a.Pending > 0:
		return eval.Pending
	}
	return eval.Passed
}

// briefs is what a session's summaries say of each script, without reading a transcript.
type briefs struct {
	// order is that of the suite.
	order    []eval.ScriptOnTarget
	byScript map[eval.ScriptOnTarget]Attempts
}

func readBriefs(session *store.Session) (*briefs, error) {
	outline, index, outcomes, err := session.Summaries()
	if err != nil {
		return nil, err
	}
	b := &briefs{byScript: make(map[eval.ScriptOnTarget]Attempts, len(index))}
	outline.Scripts = make([]eval.Script, len(index))
	for i := range index {
		outline.Scripts[i] = eval.Script{ID: index[i].ID, Rules: index[i].Rules}
	}
	for planned := range outline.Plan() {
		key := eval.ScriptOnTarget{Script: planned.Script, Target: planned.Target}
		counts := b.byScript[key]
		if counts.Pending == 0 {
			b.order = append(b.order, key)
		}
		counts.Pending++
		b.byScript[key] = counts
	}
	for i := range outcomes {
		b.count(&outcomes[i])
	}
	return b, nil
}

func (b *briefs) count(o *eval.Outcome) {
	key := eval.ScriptOnTarget{Script: o.Script, Target: o.Target}
	counts := b.byScript[key]
	switch o.Status {
	case eval.Passed, eval.Failed:
		counts.Add(o.Status == eval.Passed)
	case eval.Errored:
		counts.Errored++
	default:
		return
	}
	if !o.Confirming {
		counts.Pending--
	}
	b.byScript[key] = counts
}
