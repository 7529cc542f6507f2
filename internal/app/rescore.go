package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"slices"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/plain"
	"audition/store"
)

// RescoreJob scores a session's replies again into a new session, by the files if any are given, and otherwise
// by the session's own suite. Unless fresh is set, a verdict whose judge request is unchanged is reused.
func (a *App) RescoreJob(ctx context.Context, source *store.Session, files []string, choices *Choices, gate *Gate, fresh bool) (Job, error) {
	scoring, err := a.rescoringSuite(ctx, source, files, *choices)
	if err != nil {
		return Job{}, err
	}
	if err := a.prepareGate(gate, scoring.Origin.Flags); err != nil {
		return Job{}, err
	}
	earlier, err := source.Header()
	if err != nil {
		return Job{}, err
	}
	if playsSomeScripts(&scoring) {
		a.lendProof(&scoring, source)
	}
	job := a.newJob(scoring, gate, eval.Header{From: []string{earlier.ID}, Commit: earlier.Commit, Dirty: earlier.Dirty})
	job.options.ScoreOnly = true
	job.play = func(ctx context.Context, e *engine.Engine, w *store.Writer) error {
		return e.RescoreStored(ctx, source, fresh, w)
	}
	return job, nil
}

func (a *App) rescoringSuite(ctx context.Context, source *store.Session, files []string, choices Choices) (eval.Suite, error) {
	stored, err := a.TrustedSuite(source)
	if err != nil {
		return stored, err
	}
	options := choices.Options
	options.Env = stored.Env
	if len(files) == 0 && choices.Scripts == "" {
		if file := editedFile(stored.Scripts); file != "" {
			a.notice("%s has changed since this session, whose own references are used; for the new ones, name the suite's file after the session", file)
		}
		return suite.Override(stored, options)
	}

	if len(files) == 0 {
		files = stored.Origin.Inputs
	}
	if len(choices.Targets) > 0 {
		if stored, err = suite.Override(stored, suite.Options{Targets: choices.Targets}); err != nil {
			return stored, err
		}
		choices.Targets = nil
	}
	loaded, err := a.LoadSuite(ctx, files, &choices)
	if err != nil {
		return loaded, err
	}
	return a.fitToSession(loaded, &stored)
}

// fitToSession fits a newly loaded suite to what a session played: its targets, its attempts and its scripts.
func (a *App) fitToSession(loaded eval.Suite, stored *eval.Suite) (eval.Suite, error) {
	played := make(map[string]int, len(stored.Scripts))
	for _, script := range stored.Scripts {
		played[script.ID] = script.Rules
	}
	all, loadedRules := loaded.Scripts, loaded.Rules
	loaded.Targets, loaded.Lent = withToolLists(stored.Targets, loaded.Targets), stored.Lent
	loaded.Shard, loaded.Scripts, loaded.Rules = nil, nil, nil
	paired := map[[2]int]int{}
	for _, script := range all {
		storedRules, wasPlayed := played[script.ID]
		if !wasPlayed {
			continue
		}
		pair := [2]int{script.Rules, storedRules}
		if _, known := paired[pair]; !known {
			rules := loadedRules[script.Rules]
			rules.Targets, rules.Attempts = stored.Rules[storedRules].Targets, stored.Rules[storedRules].Attempts
			paired[pair], loaded.Rules = len(loaded.Rules), append(loaded.Rules, rules)
		}
		script.Rules = paired[pair]
		loaded.Scripts = append(loaded.Scripts, script)
	}
	if len(loaded.Scripts) == 0 {
		return loaded, errors.New("the session played none of these scripts; they are matched by id")
	}
	if left := len(all) - len(loaded.Scripts); left > 0 {
		a.notice("Left out %s that the session did not play.", plain.Count(left, "script"))
	}
	return loaded, nil
}

// editedFile returns a script file that is no longer as it was loaded, if there is one.
func editedFile(scripts []eval.Script) string {
	var read []string
	for i := range scripts {
		source := scripts[i].Source
		if source.Digest == "" || slices.Contains(read, source.File) {
			continue
		}
		read = append(read, source.File)
		content, err := os.ReadFile(source.File)
		if sum := sha256.Sum256(content); err == nil && hex.EncodeToString(sum[:]) != source.Digest {
			return source.File
		}
	}
	return ""
}
