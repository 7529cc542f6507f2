package cli

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// listenForAgents gives an address that agents call, and the connections that they make.
func listenForAgents(t *testing.T) (port int, accept func() net.Conn) {
	if _, err := exec.LookPath("python3"); err != nil || runtime.GOOS == "windows" {
		t.Skip("this needs python3 and a Unix")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().(*net.TCPAddr).Port, func() net.Conn {
		connection, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = connection.Close() })
		return connection
	}
}

// stubbornAgent and its child each hold a connection for as long as they live, and heed no signal or closed input.
const stubbornAgent = `
import os, signal, socket, time
def reply(message):
    for name in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT): signal.signal(name, signal.SIG_IGN)
    os.fork()
    alive = socket.create_connection(("127.0.0.1", %d))
    time.sleep(120)
if __name__ == "__main__":
    time.sleep(0.1)
    reply("")
`

func TestNothingIsLeftRunningAfterAKill(t *testing.T) {
	t.Parallel()
	port, accept := listenForAgents(t)
	for _, target := range []string{
		"python: support:reply",
		"command: [python3, support.py]",
		"command: [python3, support.py], keep_alive: true",
		"start: [python3, support.py], url: 'http://127.0.0.1:{{port}}'",
	} {
		p := newProject(t)
		p.write("support.py", fmt.Sprintf(stubbornAgent, port))
		p.write("audition.yaml", "targets: [{"+target+"}]\nscripts: [{id: s, interactions: [{user_message: hi, reference_reply: hi}]}]")
		run := p.start("run", "--allow-code")
		agent, child := accept(), accept()
		if err := run.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		run.exits(-1)
		for _, connection := range []net.Conn{agent, child} {
			if _, err := connection.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
				t.Errorf("%s: got %v, want the end of the process", target, err)
			}
		}
	}
}

func TestExploreShowsNoSecretOfWhatItWillPlayAgainst(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("this needs a shell")
	}
	p := newProject(t)
	p.write("bot.sh", `echo '{"agent_reply": "hi"}'`)
	p.write("audition.yaml", `
targets: [{command: [sh, bot.sh, --api-key, canary1234567890, "postgresql://app:canary0987654321@127.0.0.1/db"]}]
checks: [{type: contains, value: hi}]
scripts: [{id: s, interactions: [{user_message: one}]}]`)
	said := p.start("explore", "--allow-code", "--budget", "3").exits(0).stderr.String()
	if !strings.Contains(said, "sh bot.sh --api-key") || strings.Contains(said, "canary") {
		t.Errorf("got %s", said)
	}
}

const promptedAgent = `
import socket
PROMPT = open("prompt.md").read()
def reply(message):
    open("ledger.txt", "a").write("paid\n")
    with socket.create_connection(("127.0.0.1", %d)) as test:
        test.sendall(("%s " + PROMPT).encode())
    return message
`

func TestWatchStartsAnAgentAfreshWhenItsCodeOrPromptChanges(t *testing.T) {
	t.Parallel()
	port, accept := listenForAgents(t)
	p := newProject(t, "PYTHONDONTWRITEBYTECODE=1")
	p.write("audition.yaml", "targets: [{python: support:reply}]\nscripts: [{id: s, interactions: [{user_message: hi, reference_reply: hi}]}]")
	p.write("support.py", fmt.Sprintf(promptedAgent, port, "first"))
	p.write("prompt.md", "terse")
	p.write("ledger.txt", "")
	wantHeard := func(want string) {
		t.Helper()
		if heard, _ := io.ReadAll(accept()); string(heard) != want {
			t.Errorf("got %q, want %q", heard, want)
		}
	}
	watch := p.start("run", "--watch", "--allow-code")
	wantHeard("first terse")
	p.write("prompt.md", "warm")
	wantHeard("first warm")
	p.write("support.py", fmt.Sprintf(promptedAgent, port, "second"))
	wantHeard("second warm")
	_ = watch.Process.Signal(os.Interrupt)
	watch.exits(130)
}
