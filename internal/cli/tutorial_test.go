//go:build unix

package cli

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The test swaps the port of the tutorial's model for a free one.
const tutorialPort = "9100"

var fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

// TestTutorial follows docs/tutorial.md. A block that is not console is written to the file that its fence names, or added to it after >>.
// In a console block, each command must print the lines under it, in that order,
// and must succeed unless `echo $?` follows it.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	r := tutorialReader{project: newProject(t), port: "0"}
	r.dir = filepath.Join(r.dir, "clone")
	for _, folder := range []string{"examples/tutorial", "examples/agents/inprocess"} {
		if err := os.CopyFS(filepath.Join(r.dir, folder), os.DirFS("../../"+folder)); err != nil {
			t.Fatal(err)
		}
	}
	r.followPage(string(page))
}

// followPage writes a page's files and runs its commands.
func (r *tutorialReader) followPage(page string) {
	blocks := fencedBlock.FindAllStringSubmatch(page, -1)
	if len(blocks) == 0 {
		r.t.Fatal("the page has no commands")
	}
	for _, block := range blocks {
		text := strings.ReplaceAll(block[2], tutorialPort, r.port)
		if _, file, named := strings.Cut(block[1], " "); named {
			file, adds := strings.CutPrefix(file, ">>")
			if adds {
				text = r.read(file) + text
			}
			r.write(file, text)
		} else if block[1] == "console" {
			r.follow(strings.Split("\n"+text, "\n$ ")[1:])
		} else {
			r.t.Fatalf("a block of %q would go untested", block[1])
		}
	}
}

type tutorialReader struct {
	*project
	port string
}

// follow takes steps: each a command, then the lines that it prints.
func (r *tutorialReader) follow(steps []string) {
	code := 0
	for i, step := range steps {
		command, want, _ := strings.Cut(step, "\n")
		var got string
		switch {
		case command == "echo $?":
			if fmt.Sprint(code) != strings.TrimSpace(want) {
				r.t.Fatalf("%s\nexits with %d, want %s", steps[i-1], code, want)
			}
			continue
		case strings.HasPrefix(command, "cd "):
			r.dir = filepath.Join(r.dir, strings.TrimPrefix(command, "cd "))
		case strings.HasSuffix(command, " &"):
			r.serve(strings.TrimSuffix(command, " &"))
		default:
			cmd := r.shell(command)
			out, _ := cmd.CombinedOutput() // the code says it all
			got, code = string(out), cmd.ProcessState.ExitCode()
		}
		if stated := i+1 < len(steps) && strings.HasPrefix(steps[i+1], "echo $?"); code != 0 && !stated {
			r.t.Fatalf("%s exits with %d:\n%s", command, code, got)
		}
		rest := got
		for line := range strings.Lines(want) {
			var found bool
			if _, rest, found = strings.Cut(rest, strings.TrimSpace(line)); !found {
				r.t.Fatalf("%s does not print %q:\n%s", command, line, got)
			}
		}
	}
}

func (r *tutorialReader) shell(command string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "sh", "-c", "exec "+command)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

// serve starts the model, which lasts until the test ends, and learns its port.
func (r *tutorialReader) serve(command string) {
	cmd := r.shell(command)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = cmd.Wait() })
	if _, err := fmt.Fscanf(bufio.NewReader(out), "listening on 127.0.0.1:%s", &r.port); err != nil {
		r.t.Fatalf("%s gave no address: %v", command, err)
	}
}
