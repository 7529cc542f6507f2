package app

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"audition/engine/eval"
)

// gitTimeout keeps a huge working tree from holding a run up.
const gitTimeout = 5 * time.Second

// commitOf asks git for the commit that a suite's folder is at, and whether tracked files differ from it.
// The commit is empty outside a repository, or without git.
func commitOf(ctx context.Context, suite *eval.Suite) (commit string, dirty bool) {
	if len(suite.Origin.Inputs) == 0 {
		return "", false
	}
	folder := "."
	if first := suite.Origin.Inputs[0]; filepath.IsAbs(first) {
		folder = filepath.Dir(first)
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	git := exec.CommandContext(ctx, "git", "-C", folder, "-c", "core.fsmonitor=false", "--no-optional-locks",
		"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no")
	out, err := git.Output()
	if err != nil {
		return "", false
	}
	for line := range strings.Lines(string(out)) {
		if id, found := strings.CutPrefix(line, "# branch.oid "); found {
			commit = strings.TrimSpace(id)
		}
		dirty = dirty || !strings.HasPrefix(line, "#")
	}
	if commit == "(initial)" {
		return "", false
	}
	return commit, dirty
}
