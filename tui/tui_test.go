//go:build linux

package tui

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"audition/internal/app"
	"audition/internal/interrupt/interrupttest"
	"audition/internal/routes"
)

const childVariable = "AUDITION_TEST_UI"

// TestMain is the UI itself when this binary is started on a terminal by a test.
func TestMain(m *testing.M) {
	dir := os.Getenv(childVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	// A nil run makes the UI panic.
	asked, runs := make(chan os.Signal, 1), make(chan *app.Run)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		<-asked
		runs <- nil
	}()
	ctx := context.Background()
	launch := routes.Launch{App: app.New(ctx, app.Options{Dir: dir, OnScreen: true}), Start: routes.Home{}, Runs: runs}
	err := Show(ctx, routes.TicketFor(launch))
	launch.App.Close()
	fmt.Printf("left: %v.\n", err)
}

// terminal is one that never answers a query.
type terminal struct {
	t     *testing.T
	pty   *os.File
	child *exec.Cmd
	shown bytes.Buffer
}

func startOnTerminal(t *testing.T, env ...string) *terminal {
	interrupttest.HeedInChildren()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	child := exec.CommandContext(ctx, os.Args[0])
	child.Env = append(env, "TERM=xterm-256color", "GORACE=atexit_sleep_ms=0", childVariable+"="+t.TempDir())
	file, err := pty.StartWithSize(child, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		_ = child.Wait() // it was just killed, unless it had left
		file.Close()
	})
	term := &terminal{t: t, pty: file, child: child}
	term.readUntil("No sessions yet.")
	return term
}

func (term *terminal) readUntil(text string) {
	for buffer := make([]byte, 4096); !strings.Contains(term.shown.String(), text); {
		n, err := term.pty.Read(buffer)
		if term.shown.Write(buffer[:n]); err != nil {
			term.t.Fatalf("%v before %q in %q", err, text, term.shown.String())
		}
	}
}

func TestStartUpAsksTheTerminalNothing(t *testing.T) {
	shown := startOnTerminal(t).shown.String()
	if strings.Contains(shown, "\x1b]11;?") || strings.Contains(shown, "\x1b[6n") {
		t.Errorf("it waited for an answer: %q", shown)
	}
	if !strings.Contains(shown, "38;5;") {
		t.Errorf("there is no colour in %q", shown)
	}
}

func TestNoColorLeavesOnlyBoldAndReverse(t *testing.T) {
	shown := startOnTerminal(t, "NO_COLOR=1").shown.String()
	if strings.Contains(shown, "38;") || strings.Contains(shown, "48;") || !strings.Contains(shown, "\x1b[1;7m") {
		t.Errorf("got %q", shown)
	}
}

func TestTheDemoRunsOnATerminal(t *testing.T) {
	term := startOnTerminal(t, "XDG_CONFIG_HOME="+t.TempDir())
	for _, step := range [][2]string{{"D", "Scripts"}, {"q", "left: <nil>."}} {
		if _, err := term.pty.WriteString(step[0]); err != nil {
			t.Fatal(err)
		}
		term.readUntil(step[1])
	}
}

func TestEveryExitRestoresTheTerminal(t *testing.T) {
	for name, exit := range map[string]struct {
		typed  string
		signal syscall.Signal
		want   string
	}{
		"q":         {typed: "q", want: "left: <nil>."},
		"ctrl+c":    {typed: "\x03", want: "left: interrupted."},
		"panic":     {signal: syscall.SIGUSR1, want: "left: program was killed: program experienced a panic."},
		"interrupt": {signal: syscall.SIGINT, want: "left: interrupted."},
		"terminate": {signal: syscall.SIGTERM, want: "left: interrupted."},
		"hang up":   {signal: syscall.SIGHUP, want: "left: interrupted."},
	} {
		t.Run(name, func(t *testing.T) {
			term := startOnTerminal(t)
			_, err := term.pty.WriteString(exit.typed)
			if exit.signal != 0 {
				err = term.child.Process.Signal(exit.signal)
			}
			term.readUntil(exit.want)
			modes, modesErr := unix.IoctlGetTermios(int(term.pty.Fd()), unix.TCGETS)
			if err := errors.Join(err, modesErr); err != nil || modes.Lflag&unix.ECHO == 0 || modes.Lflag&unix.ICANON == 0 {
				t.Errorf("the terminal is still raw (%v)", err)
			}
			shown := term.shown.String()
			for mode, restored := range map[string]string{"\x1b[?1049h": "\x1b[?1049l", "\x1b[?25l": "\x1b[?25h", "\x1b[?1002h": "\x1b[?1002l"} {
				if strings.LastIndex(shown, restored) < strings.LastIndex(shown, mode) {
					t.Errorf("%q is not undone", mode)
				}
			}
			if name == "panic" && !strings.Contains(shown[strings.LastIndex(shown, "\x1b[?1049l"):], "nil pointer") {
				t.Errorf("the cause went with the screen: %q", shown)
			}
		})
	}
}
