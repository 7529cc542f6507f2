package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
)

// ErrRefused means that the user has not allowed code to run in the way it would have to.
var ErrRefused = errors.New("code was not run")

// ErrNotAllowed is the refusal under eval.CodeRefused.
var ErrNotAllowed = fmt.Errorf("%w: this check runs code; pass --allow-code if you trust the suite", ErrRefused)

const scratchBytes = 128 << 20

// systemPaths are what programs need to start. The rest of /usr stays hidden, as projects live in /usr/src.
var systemPaths = []string{
	"/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local/lib",
	"/usr/share/zoneinfo", "/etc/alternatives", "/etc/ld.so.cache", "/nix/store",
}

// Python is the machine's python3. It is safe for concurrent use.
type Python struct {
	executable string
	// jail is the bubblewrap command to put before it; noJail says why there is none.
	jail   []string
	noJail error
	// slots keeps sessions from starving each other of the time that they are allowed.
	slots chan struct{}
}

// installation is where Python says that it lives. The python3 on PATH may be only a launcher.
type installation struct {
	Executable, Binary string
	Prefixes           []string
}

const describeInstallation = `import json, os, sys
print(json.dumps({"Executable": sys.executable, "Binary": os.path.realpath(sys.executable),
  "Prefixes": [sys.prefix, sys.base_prefix, sys.base_exec_prefix, os.path.realpath(sys.base_prefix)]}))`

// FindPython locates python3 and tries it inside bubblewrap.
func FindPython(ctx context.Context) (*Python, error) {
	out, err := output(ctx, "python3", "-I", "-c", describeInstallation)
	if err != nil {
		return nil, fmt.Errorf("this check needs python3 on PATH: %w", err)
	}
	var home installation
	if err := json.Unmarshal(out, &home); err != nil {
		return nil, fmt.Errorf("python3 did not say where it is installed: %w", err)
	}
	python := &Python{executable: home.Executable, slots: make(chan struct{}, runtime.NumCPU())}
	python.jail, python.noJail = jailFor(ctx, home)
	return python, nil
}

// Permitted says why Python may not run under a policy, or returns nil.
func (p *Python) Permitted(policy eval.CodePolicy) error {
	switch {
	case policy == eval.CodeRefused:
		return ErrNotAllowed
	case p.noJail != nil && policy != eval.CodeUnsandboxed:
		return fmt.Errorf("%w: %w; install bubblewrap, or pass --allow-code=unsandboxed to run the code with all your rights", ErrRefused, p.noJail)
	}
	return nil
}

func jailFor(ctx context.Context, home installation) ([]string, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bubblewrap (bwrap) is not on PATH")
	}
	help, err := output(ctx, bwrap, "--help")
	if err != nil {
		return nil, err
	}
	jail := []string{bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--dev", "/dev"}
	for _, scratch := range []string{"/tmp", "/dev/shm"} {
		if strings.Contains(string(help), "--size") { // since bubblewrap 0.7
			jail = append(jail, "--size", strconv.Itoa(scratchBytes))
		}
		jail = append(jail, "--tmpfs", scratch)
	}
	jail = append(jail, home.mounts()...)
	jail = append(jail, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--")
	if _, err := output(ctx, slices.Concat(jail, []string{home.Executable, "-I", "-c", "import json"})...); err != nil {
		return nil, fmt.Errorf("bubblewrap does not work here (%w)", err)
	}
	return jail, nil
}

// mounts shows Python's libraries but not its whole prefix, which may be a home or a project.
func (home installation) mounts() []string {
	paths := append(slices.Clone(systemPaths), home.Binary)
	for _, prefix := range home.Prefixes {
		for _, name := range []string{"lib", "lib64", "pyvenv.cfg"} {
			paths = append(paths, filepath.Join(prefix, name))
		}
	}
	var args, shown []string
	visible := func(path string) bool {
		return slices.ContainsFunc(shown, func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") })
	}
	for _, path := range paths {
		if !visible(path) {
			args, shown = append(args, "--ro-bind-try", path, path), append(shown, path)
		}
	}
	if !visible(home.Executable) {
		args = append(args, "--symlink", home.Binary, home.Executable)
	}
	return args
}

func output(ctx context.Context, args ...string) ([]byte, error) {
	result, err := Exec(ctx, eval.CommandSpec{Args: args}, nil)
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("%s ended with code %d: %s", args[0], result.ExitCode, plain.Excerpt(string(result.Stderr), 200))
	}
	return result.Stdout, err
}
