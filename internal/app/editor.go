package app

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"
	"gopkg.in/yaml.v3"

	"audition/engine/eval"
	"audition/internal/files"
	"audition/store"
)

// Place is somewhere in the user's files that decides how a turn goes.
type Place struct {
	What string
	eval.Position
}

// PlacesToEdit lists what may be changed for a turn, the likeliest first. The suite must be trusted.
func PlacesToEdit(s *eval.Suite, script *eval.Script, turn int, target string) []Place {
	var prompt, code, checks, settings Place
	for _, spec := range s.Targets {
		if spec.Name == target && spec.Recorded && len(s.Origin.Inputs) > 0 && s.Origin.Inputs[0] != script.Source.File {
			checks = Place{"the suite and its checks", eval.Position{File: s.Origin.Inputs[0]}} // a recorded reply stays as it is
		}
		if spec.Name == target && !spec.Recorded {
			settings = Place{"the target " + target, spec.Source}
			if spec.Chat != nil {
				prompt = Place{"the system prompt of " + target, spec.Chat.SystemSource}
			}
			agent := FindAgentFiles(spec)
			if len(agent.Prompts) > 0 {
				prompt = Place{"the prompt of " + target, eval.Position{File: agent.Prompts[0]}}
			}
			if len(agent.Code) > 0 {
				code = Place{"the code of " + target, eval.Position{File: agent.Code[0]}}
			}
		}
	}
	scripted := Place{"the script", script.Source.Position}
	if line := lineOfTurn(script.Source, turn); line > 0 {
		scripted.What, scripted.Line = fmt.Sprintf("turn %d of the script", turn), line
	}
	if IsChat(script) {
		scripted = Place{}
	}
	return slices.DeleteFunc([]Place{prompt, code, checks, scripted, settings}, func(p Place) bool {
		return !filepath.IsAbs(p.File) || !isRegularFile(p.File)
	})
}

// StoredTurn is what editing a turn of a session needs.
type StoredTurn struct {
	Suite  eval.Suite
	Script eval.Script
	Places []Place
}

// TurnToEdit finds a stored turn in the user's files. The error may be *UntrustedError.
func (a *App) TurnToEdit(session *store.Session, key eval.Key, turn int) (*StoredTurn, error) {
	stored, err := a.TrustedSuite(session)
	if err != nil {
		return nil, err
	}
	script := stored.Script(key.Script)
	if script == nil {
		return nil, fmt.Errorf("the session has no script %q", key.Script)
	}
	return &StoredTurn{stored, *script, PlacesToEdit(&stored, script, turn, key.Target)}, nil
}

// lineOfTurn finds a turn in a YAML or JSON file as it is now, or gives 0.
func lineOfTurn(script eval.Source, turn int) int {
	if script.Digest == "" || turn < 1 {
		return 0
	}
	var root yaml.Node
	if text, err := files.ReadText(script.File); err != nil || yaml.Unmarshal([]byte(text), &root) != nil || len(root.Content) == 0 {
		return 0
	}
	node := root.Content[0]
	for _, step := range strings.Split(fmt.Sprintf("%s/interactions/%d", script.Pointer, turn-1), "/")[1:] {
		node = child(node, step)
		if node == nil {
			return 0
		}
	}
	return node.Line
}

func child(node *yaml.Node, step string) *yaml.Node {
	for i, kid := range node.Content {
		if node.Kind == yaml.SequenceNode && strconv.Itoa(i) == step || node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == step {
			return cmp.Or(kid.Alias, kid)
		}
	}
	return nil
}

// Editor is the command that opens $VISUAL or $EDITOR at a place, and ends when the user is done.
func Editor(at eval.Position) (*exec.Cmd, error) {
	chosen := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	if chosen == "vi" && runtime.GOOS == "windows" {
		chosen = "notepad"
	}
	words := []string{chosen}
	if _, err := exec.LookPath(chosen); err != nil { // a path may hold spaces and backslashes
		words, err = shlex.Split(chosen)
		if err != nil || len(words) == 0 {
			return nil, fmt.Errorf("%q is no command; set VISUAL or EDITOR to your editor", chosen)
		}
	}
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(words[0]), filepath.Ext(words[0])))
	return exec.Command(words[0], slices.Concat(words[1:], editorArguments(name, at))...), nil
}

// editorArguments also makes an editor with a window of its own wait, or the turn would be retried before the edit.
func editorArguments(editor string, at eval.Position) []string {
	line := strconv.Itoa(max(at.Line, 1))
	switch editor {
	case "vi", "vim", "nvim", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe", "mg", "editor", "sensible-editor":
		return []string{"+" + line, at.File}
	case "gvim", "mvim":
		return []string{"-f", "+" + line, at.File}
	case "gedit":
		return []string{"--wait", "+" + line, at.File}
	case "code", "code-insiders", "codium", "cursor", "windsurf":
		return []string{"--wait", "--goto", at.File + ":" + line}
	case "subl", "zed":
		return []string{"--wait", at.File + ":" + line}
	case "hx", "helix":
		return []string{at.File + ":" + line}
	case "idea", "goland", "pycharm", "webstorm":
		return []string{"--wait", "--line", line, at.File}
	}
	return []string{at.File}
}
