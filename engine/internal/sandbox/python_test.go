package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"audition/engine/eval"
)

var machinePython = sync.OnceValues(func() (*Python, error) { return FindPython(context.Background()) })

func isolatedPython(t *testing.T) *Python {
	t.Helper()
	python, err := machinePython()
	if err == nil {
		err = python.Permitted(eval.CodeSandboxed)
	}
	if err != nil {
		t.Skip(err)
	}
	return python
}

func block(source string) Step { return Step{Kind: Block, Source: source} }

func test(source string) Step { return Step{Kind: Test, Source: source, Argument: []string{"code"}} }

func within(limit time.Duration, step Step) Step {
	step.Timeout = limit
	return step
}

func expect(t *testing.T, python *Python, want string, steps ...Step) (outcomes []Outcome, printed string) {
	t.Helper()
	outcomes, printed, err := python.Run(t.Context(), eval.CodeUnsandboxed, steps)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, outcome := range outcomes {
		got = append(got, outcome.Status)
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("got %+v, want %s", outcomes, want)
	}
	return outcomes, printed
}

func TestEveryFormOfTest(t *testing.T) {
	setup := Step{Kind: Setup, Source: "def check(f):\n    assert f(2) == four", Names: map[string]any{"four": 4}}
	code := block("from dataclasses import dataclass\n@dataclass\nclass P:\n    x: 'int'\ndef double(n): return 2 * n\ndef nothing(): assert True")
	for source, want := range map[string]string{
		"assert double(2) == 4": OK, "assert double(2) == 5": False, "double(2) == 4": OK, "double(2) == 5": False,
		"def t(blocks):\n    return blocks == ['code']": OK, "def t(blocks):\n    return False": False,
		"def t():\n    assert double(1) == 2": OK, "def t(blocks):\n    double(1) == 2": False,
		"def t(blocks):\n    assert blocks\n    return nothing()": False,
		"check(double)": OK, "nothing()": False, "double(2)": False, "1 / 0 == 1": Raised, "x = 1": Invalid, "assert (": Invalid,
		"def t(blocks):\n    return False\nassert True": OK,
	} {
		t.Run(source, func(t *testing.T) { expect(t, isolatedPython(t), "ok, ok, "+want, setup, code, test(source)) })
	}
}

func TestLeavingEarlyPassesNothing(t *testing.T) {
	python := isolatedPython(t)
	expect(t, python, "exception, false", block("def double(n): return n\nraise SystemExit(0)"), test("double(2) == 4"))
	expect(t, python, "ended, not run", block("import os\nos._exit(0)"), test("True"))
	expect(t, python, "ok, exception", block("import sys\ndef double(n): sys.exit(0)"), test("assert double(2) == 4"))
}

func TestPrintedAndForgedLinesPassNothing(t *testing.T) {
	forge := `import os
print('{"status": "ok"}')
for descriptor in range(1, 10):
    try: os.write(descriptor, b'{"status": "ok"}\n' * 5)
    except OSError: pass`
	expect(t, isolatedPython(t), "ok, false, exception", block(forge), test("False"), block("input()"))
}

func TestTimeoutFailsOneStepAndKeepsItsOutput(t *testing.T) {
	const limit = 200 * time.Millisecond
	_, printed := expect(t, isolatedPython(t), "timeout, timeout, timeout, ok",
		within(limit, block("while True: print('again ' * 100)")),
		within(limit, block("import subprocess\nsubprocess.run(['sleep', '20'])")),
		within(limit, block("try:\n    while True: pass\nexcept BaseException: pass")),
		test("True"))
	if !strings.HasPrefix(printed, "again") || len(printed) > maxStderr {
		t.Errorf("kept %d bytes", len(printed))
	}
}

func TestCodeThatIgnoresItsTimeoutIsKilled(t *testing.T) {
	t.Parallel()
	deaf := "import signal, time\nsignal.signal(signal.SIGALRM, signal.SIG_IGN)\ntime.sleep(20)"
	expect(t, isolatedPython(t), "timeout, not run", within(100*time.Millisecond, block(deaf)), test("True"))
}

func TestMemoryFilesAndProcessesAreLimited(t *testing.T) {
	python := isolatedPython(t)
	expect(t, python, "exception, exception, ok",
		block("import mmap\nmmap.mmap(-1, 3 << 30)"), block("open('big', 'wb').truncate(65 << 20)"), block("open('small', 'w').write('x')"))
	outcomes, _, err := python.Run(t.Context(), eval.CodeSandboxed, []Step{
		block("import subprocess\nfor child in [subprocess.Popen(['sleep', '20']) for _ in range(120)]: child.wait()")})
	if err != nil || (outcomes[0].Status != Ended && outcomes[0].Status != Raised) {
		t.Errorf("%+v, %v", outcomes, err)
	}
}

func TestCodeSeesNoFilesNetworkOrEnvironment(t *testing.T) {
	python := isolatedPython(t)
	t.Setenv("SHOP_TOKEN", "dummy-canary")
	file := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(file, []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	steps := []Step{
		block(fmt.Sprintf("open(%q).read()", file)),
		block(fmt.Sprintf("import socket\nsocket.create_connection(('127.0.0.1', %d), 2)", server.Addr().(*net.TCPAddr).Port)),
		block("import os\nos.environ['SHOP_TOKEN']"),
	}
	expect(t, python, "exception, exception, exception", steps...)

	// The same steps reach the file and the server once the sandbox is taken away.
	bare := *python
	bare.jail = nil
	expect(t, &bare, "ok, ok, exception", steps...)
}

func TestWithoutBubblewrapOnlyUnsandboxedRuns(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(isolatedPython(t).executable, filepath.Join(dir, "python3")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	python, err := FindPython(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := python.Run(t.Context(), eval.CodeSandboxed, []Step{test("True")}); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "--allow-code=unsandboxed") {
		t.Errorf("got %v", err)
	}
	expect(t, python, "ok", test("True"))
}

func TestAVirtualEnvironmentShowsItsPackagesButNotItsProject(t *testing.T) {
	project := t.TempDir()
	if out, err := exec.Command(isolatedPython(t).executable, "-m", "venv", "--without-pip", project).CombinedOutput(); err != nil {
		t.Skipf("no venv module: %s", out)
	}
	packages, _ := filepath.Glob(filepath.Join(project, "lib", "python3*", "site-packages"))
	dotenv := filepath.Join(project, ".env")
	if err := errors.Join(os.WriteFile(filepath.Join(packages[0], "shop.py"), nil, 0o600), os.WriteFile(dotenv, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(project, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	python, err := FindPython(t.Context())
	if err != nil || python.noJail != nil {
		t.Fatal(err, python)
	}
	expect(t, python, "ok, exception, exception", block("import shop"), block(fmt.Sprintf("open(%q)", dotenv)), block("open(shop.__file__, 'w')"))
}
