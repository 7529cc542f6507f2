package suite

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"audition/engine/eval"
)

// folder is a working directory's files, by path.
type folder map[string]string

// enter writes the files and makes their folder the working directory.
func (files folder) enter(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	return dir
}

// variables stands for the process's environment; each is NAME=value.
func variables(entries ...string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for _, entry := range entries {
			if value, found := strings.CutPrefix(entry, name+"="); found {
				return value, true
			}
		}
		return "", false
	}
}

func tryLoad(t testing.TB, o Options, paths ...string) (eval.Suite, []Problem, error) {
	if o.Env == nil {
		o.Env = variables()
	}
	return Load(t.Context(), paths, o)
}

// mustLoad returns the suite and its warnings, one a line.
func mustLoad(t testing.TB, o Options, paths ...string) (eval.Suite, string) {
	t.Helper()
	s, warnings, err := tryLoad(t, o, paths...)
	if err != nil {
		t.Fatalf("Load(%v):\n%v", paths, err)
	}
	return s, Problems(warnings).Error()
}

// mustRefuse returns the errors, one a line.
func mustRefuse(t testing.TB, o Options, paths ...string) string {
	t.Helper()
	_, _, err := tryLoad(t, o, paths...)
	var problems Problems
	if !errors.As(err, &problems) {
		t.Fatalf("Load(%v) gave %v, want problems", paths, err)
	}
	return problems.Error()
}

func wantSame[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	ignorePositions := cmp.Comparer(func(_, _ eval.Position) bool { return true })
	if diff := cmp.Diff(want, got, ignorePositions); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func stored(t testing.TB, s eval.Suite) string {
	t.Helper()
	data, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func namesOf[T any](items []T, name func(T) string) []string {
	var names []string
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

func idsIn(s eval.Suite) []string {
	return namesOf(s.Scripts, func(script eval.Script) string { return script.ID })
}

func targetsIn(s eval.Suite) []string {
	return namesOf(s.Targets, func(target eval.TargetSpec) string { return target.Name })
}

func judgesIn(rules eval.Rules) []string {
	return namesOf(rules.Judges, func(m eval.Model) string { return m.Name })
}

func planOf(s eval.Suite) []string {
	var plan []string
	for key := range s.Plan() {
		plan = append(plan, key.Script+"@"+key.Target)
	}
	return plan
}

const (
	botTarget = "targets: [{name: bot, url: 'http://127.0.0.1:1/chat'}]\n"
	oneScript = "scripts: [{id: a, interactions: [{user_message: hi, reference_reply: hello}]}]\n"
)

func endedContext(t testing.TB) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}
