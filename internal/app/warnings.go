package app

import (
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/store"
)

// Warnings names the paths and captures that no response of a session had. It reads a target's conversations only while one is left.
func (a *App) Warnings(session *store.Session) (warnings []string, err error) {
	outcomes, _, err := session.Outcomes(0)
	if err != nil {
		return nil, err
	}
	never, settled := map[string]*eval.NeverMet{}, map[string]bool{}
	for i := range outcomes {
		key := outcomes[i].Key
		if settled[key.Target] {
			continue
		}
		c, err := session.ConversationWithoutTraces(key)
		if err != nil {
			return nil, err
		}
		if never[key.Target] == nil {
			never[key.Target] = &eval.NeverMet{}
		}
		settled[key.Target] = !never[key.Target].Narrow(&c)
	}
	for _, target := range slices.Sorted(maps.Keys(never)) {
		warnings = append(warnings, eval.AbsenceWarnings(target, never[target].Absent)...)
	}
	return warnings, nil
}
