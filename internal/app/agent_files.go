package app

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"audition/engine/eval"
)

// mostAgentFolders keeps a suite in a home folder from making us read and watch all of it.
const mostAgentFolders = 500

var (
	codeFile   = regexp.MustCompile(`(?i)\.(py|[cm]?[jt]sx?|go|rb|rs|java|kt|cs|php|exs?|sh)$`)
	textFile   = regexp.MustCompile(`(?i)\.(md|txt|ya?ml|json|toml|xml|prompt[a-z]?|j2|jinja2?|tmpl|hbs|baml)$`)
	promptName = regexp.MustCompile(`(?i)prompt|instruction|system|persona|policy|\.(j2|jinja2?|tmpl|hbs|baml)$`)
	// othersFolder holds what was installed or built.
	othersFolder = regexp.MustCompile(`^(\..*|node_modules|__pycache__|site-packages|vendor|dist|build|target)$`)
)

// AgentFiles are the files in the folders of the programs that a suite starts, the nearest first.
type AgentFiles struct {
	// Prompts are told by their names.
	Prompts, Code []string
	// Other text may be a prompt too, or something that a run writes, such as a ledger or a report.
	Other []string
}

// FindAgentFiles finds none for a target that Audition does not start.
func FindAgentFiles(targets ...eval.TargetSpec) (found AgentFiles) {
	seen := map[string]bool{}
	for _, target := range targets {
		program := target.Program()
		if program == nil || !filepath.IsAbs(program.Dir) {
			continue
		}
		found.addNamed(program, seen)
		found.addFolder(program.Dir, seen)
	}
	return found
}

// addNamed adds the files that a program's function, arguments and variables name, which may lie in another folder.
func (f *AgentFiles) addNamed(program *eval.CommandSpec, seen map[string]bool) {
	module, _, _ := strings.Cut(program.Function, ":")
	named := append([]string{strings.ReplaceAll(module, ".", "/") + ".py"}, program.Args...)
	for _, value := range program.Env {
		named = append(named, value)
	}
	for _, path := range named {
		if !filepath.IsAbs(path) {
			path = filepath.Join(program.Dir, path)
		}
		if isRegularFile(path) {
			f.add(path, filepath.Base(path), seen)
		}
	}
}

func (f *AgentFiles) addFolder(root string, seen map[string]bool) {
	folders := []string{root}
	for i := 0; i < min(len(folders), mostAgentFolders) && !seen[root]; i++ {
		entries, _ := os.ReadDir(folders[i]) // a folder that we may not read is not the agent's
		for _, entry := range entries {
			path := filepath.Join(folders[i], entry.Name())
			switch {
			case strings.HasPrefix(entry.Name(), "."):
			case !entry.IsDir():
				f.add(path, strings.TrimPrefix(path, root), seen)
			case !othersFolder.MatchString(entry.Name()) && !isRegularFile(filepath.Join(path, "pyvenv.cfg")):
				folders = append(folders, path)
			}
		}
	}
	seen[root] = true
}

func (f *AgentFiles) add(path, name string, seen map[string]bool) {
	switch {
	case seen[path]:
	case codeFile.MatchString(name):
		f.Code = append(f.Code, path)
	case textFile.MatchString(name) && promptName.MatchString(name):
		f.Prompts = append(f.Prompts, path)
	case textFile.MatchString(name):
		f.Other = append(f.Other, path)
	}
	seen[path] = true
}

// Sources are the files that only a person changes.
func (f AgentFiles) Sources() []string { return slices.Concat(f.Prompts, f.Code) }

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// WrittenAfter gives the first of some files that was written after a time, or "".
func WrittenAfter(paths []string, then time.Time) string {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.ModTime().After(then) {
			return path
		}
	}
	return ""
}
