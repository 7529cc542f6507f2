package play

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
	"audition/engine/internal/portable"
	"audition/engine/internal/reach"
	"audition/engine/internal/secret"
	"audition/engine/internal/walk"
	"audition/engine/internal/walk/walktest"
)

func TestEveryTextFieldOfASuiteSaysWhatItHolds(t *testing.T) {
	walktest.Filled[eval.Suite](func(path, holds string) string {
		if !slices.Contains(walk.Kinds, walk.Kind(holds)) {
			t.Errorf("Suite.%s needs a `holds` tag: one of %v, as described in package walk", path, walk.Kinds)
		}
		return ""
	})
}

func TestEverySettingOfASuiteIsShownAndItsSecretsMasked(t *testing.T) {
	type setting struct {
		path, variable string
		holds          walk.Kind
	}
	var settings []setting
	suite := walktest.Filled[eval.Suite](func(path, holds string) string {
		kind, variable := walk.Kind(holds), fmt.Sprintf("KEY_%03d", len(settings))
		if strings.Contains(path, ".Recorded.") { // what a reply once held reaches nothing, whatever its type
			kind = walk.Text
		}
		settings = append(settings, setting{path, variable, kind})
		if kind == walk.Variable {
			return variable
		}
		return "${" + variable + "}"
	})
	suite.Env = func(name string) (string, bool) { return "value-of-" + name, true }
	reaches, secrets := reach.Of(&suite), secret.Of(&suite)
	verbs := map[walk.Kind]string{walk.URL: "calls", walk.Listen: "listens on", walk.File: "reads the file"}
	for _, s := range settings {
		if verb := verbs[s.holds]; verb != "" {
			playtest.Want(t, s.path+" is shown", slices.Contains(reaches, verb+" ${"+s.variable+"}"), true)
		}
		isRead := !s.holds.Inert() && s.holds != walk.File
		playtest.Want(t, s.path+" reads its variable", slices.Contains(reaches, "reads the variable "+s.variable), isRead)
		playtest.Want(t, s.path+" is masked", secrets.Mask("value-of-"+s.variable) == "${"+s.variable+"}", isRead)
		if strings.HasSuffix(s.path, ".Args") && !s.holds.Inert() {
			playtest.Want(t, s.path+" is shown", strings.Contains(strings.Join(reaches, "\n"), `runs ["${`+s.variable), true)
		}
	}
}

func TestADigestIgnoresPlacesAndNothingElse(t *testing.T) {
	digest := func(changed string) string {
		suite := walktest.Filled[eval.Suite](func(path, _ string) string { return fmt.Sprint("is ", path == changed) })
		digest, err := portable.Suite(&suite)
		playtest.Want(t, "error", err, nil)
		return digest
	}
	plain := digest("")
	walktest.Filled[eval.Suite](func(path, holds string) string {
		if part, _, _ := strings.Cut(path, "."); (part == "Targets" || part == "Rules") && !strings.HasSuffix(path, ".Dir") {
			playtest.Want(t, path+" counts", digest(path) != plain, walk.Kind(holds) != walk.Place)
		}
		return ""
	})
}

// leaking puts a secret, followed by the field's path, into all text that is not a word of our own.
func leaking[T any]() T {
	return walktest.Filled[T](func(path, holds string) string {
		if walk.Kind(holds) == walk.Keyword {
			return ""
		}
		return "canary-value-71 " + path
	})
}

func TestEveryStoredTextIsMasked(t *testing.T) {
	walktest.Filled[eval.Conversation](func(path, holds string) string {
		part, _, _ := strings.Cut(path, ".")
		if !slices.Contains([]string{"Turns", "Scores", "Unclosed"}, part) && walk.Kind(holds) != walk.Keyword {
			t.Errorf("Conversation.%s is not masked, as only turns, scores and what is unclosed are", path)
		}
		return ""
	})
	check := eval.CheckSpec{Type: "custom", Custom: eval.CheckFunc(func(context.Context, eval.Sample) ([]eval.Score, error) {
		score := leaking[eval.Score]()
		score.Status = eval.Errored
		return []eval.Score{score}, nil
	})}
	turn := leaking[eval.Interaction]()
	turn.Checks = []eval.CheckSpec{check}
	scripts := []eval.Script{{ID: "s", Interactions: []eval.Interaction{turn}, ConversationChecks: turn.Checks}}
	suite := playtest.Suite(func(_ context.Context, r eval.Request) (eval.Reply, error) {
		r.OnUnclosed(leaking[eval.Unclosed]())
		return leaking[eval.Reply](), nil
	}, scripts, leakCheck())
	suite.Env = canary

	stored := []any{secret.Of(&suite).Turn(leaking[eval.Turn]())}
	playtest.Want(t, "error", newEngine(t, suite, Options{}).Run(t.Context(), eval.RecorderFunc(func(c eval.Conversation) error {
		stored = append(stored, c)
		return nil
	})), nil)
	text, err := json.Marshal(stored)
	playtest.Want(t, "error", err, nil)
	playtest.Want(t, "the reply was stored", strings.Contains(string(text), `"${SHOP_PASS} ToolCalls.Result"`), true)
	for _, leak := range strings.Split(string(text), "canary-value-71")[1:] {
		t.Errorf("not masked: %.40s", leak)
	}
}
