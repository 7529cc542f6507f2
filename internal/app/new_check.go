package app

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/store"
)

// Scope says where a new check holds.
type Scope int

// The scopes, from the narrowest.
const (
	ThisTurn Scope = iota
	ThisScript
	EveryConversation
)

func (s Scope) String() string {
	return [...]string{"this turn", "this script", "every conversation"}[s]
}

// NewCheck is a check that a person is about to add.
type NewCheck struct {
	Spec  eval.CheckSpec
	Scope Scope
	// Script and Turn are where it was started from.
	Script string
	Turn   int
	// Mode is the category of failures that it is to catch, if any.
	Mode string
	// Judge names the model that answers a check in words.
	Judge string
}

// CheckSetting is what a session offers a new check.
type CheckSetting struct {
	// Tools lists those that were called or offered anywhere in the session.
	Tools []string
	// Judges are the suite's models or, if it has none, the providers whose keys are set.
	Judges []string
	// Conversations counts those that were played, and OfScript those of one script.
	Conversations, OfScript int
}

// CheckSetting reads a session for what a check on one of its scripts could name.
func (a *App) CheckSetting(stored *store.Session, script string) (setting CheckSetting, err error) {
	session, err := Outline(stored)
	if err != nil {
		return setting, err
	}
	for _, judge := range modelJudges(&session.Suite) {
		setting.Judges = append(setting.Judges, judge.Name)
	}
	if len(setting.Judges) == 0 {
		setting.Judges = a.ProvidersWithKeys(session)
	}
	tools := map[string]bool{}
	err = stored.Batches(false, func(part *eval.Session) {
		for i := range part.Conversations {
			c := &part.Conversations[i]
			setting.Conversations++
			if c.Script == script {
				setting.OfScript++
			}
			for t := range c.Turns {
				for name := range c.Turns[t].Offered {
					tools[name] = true
				}
				for _, call := range c.Turns[t].ToolCalls {
					tools[call.Name] = true
				}
			}
		}
	})
	setting.Tools = slices.Sorted(maps.Keys(tools))
	return setting, err
}

func modelJudges(s *eval.Suite) (models []eval.Model) {
	for _, rules := range s.Rules {
		for _, judge := range rules.ModelJudges() {
			if !slices.ContainsFunc(models, func(m eval.Model) bool { return m.Name == judge.Name }) {
				models = append(models, judge)
			}
		}
	}
	return models
}

// ProposeCheck makes the edit that adds a check. A file, if named, takes the place of the one that would be chosen.
// The error may be *UntrustedError.
func (a *App) ProposeCheck(stored *store.Session, c NewCheck, file string) (edit suite.Edit, err error) {
	script, err := a.ScriptToEdit(stored, c.Script)
	if err != nil {
		return edit, err
	}
	outline, err := stored.Outline()
	if err != nil {
		return edit, err
	}
	lacksJudge := c.Judge != "" && len(modelJudges(&outline)) == 0
	if c.Scope == EveryConversation {
		if lacksJudge {
			c.Spec.Judge = &eval.Model{Name: c.Judge}
		}
		return a.proposeSuiteCheck(&outline, c.Spec, file)
	}
	edit, err = a.proposeScriptCheck(script, c, file)
	if lacksJudge {
		edit.Warnings = append(edit.Warnings, "A script cannot name a judge. Put "+c.Judge+" under the suite's judges, or run it with --judge.")
	}
	return edit, err
}

func (a *App) proposeSuiteCheck(played *eval.Suite, spec eval.CheckSpec, file string) (suite.Edit, error) {
	inputs := played.Origin.Inputs
	if at := slices.IndexFunc(inputs, suite.IsSuiteFile); at >= 0 && file == "" {
		file = inputs[at]
	}
	file = cmp.Or(file, StarterFile)
	if !filepath.IsAbs(file) {
		file = filepath.Join(a.projectDir(), file)
	}
	isLive := slices.ContainsFunc(played.Targets, func(t eval.TargetSpec) bool { return !t.Recorded })
	if _, err := os.Stat(file); err != nil && isLive {
		return suite.Edit{}, errors.New("this session has no suite in Audition's own format to take a rule for every conversation; name one, or add the check to this script")
	}
	return suite.AddSuiteCheck(file, inputs, spec)
}

// proposeScriptCheck edits the script in place or, where it is a log's, a row's or a case's, saves it with the check.
func (a *App) proposeScriptCheck(script eval.Script, c NewCheck, file string) (suite.Edit, error) {
	turn := eval.WholeConversation
	if c.Scope == ThisTurn {
		turn = c.Turn
	}
	if file == "" && suite.IsEditable(script) {
		return suite.AddCheck(a.journal().Follow(script), turn, c.Spec)
	}
	c.addTo(&script)
	return a.ProposeScripts(cmp.Or(file, SpareScriptFile), script)
}

// addTo puts a check of a narrow scope into its script.
func (c NewCheck) addTo(script *eval.Script) {
	if c.Scope == ThisScript {
		script.ConversationChecks = append(script.ConversationChecks, c.Spec)
		return
	}
	turn := &script.Interactions[c.Turn-1]
	turn.Checks = append(turn.Checks, c.Spec)
}
