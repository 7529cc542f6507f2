package target_test

import (
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"audition/engine/eval"
	"audition/engine/suite"
)

const pythonServer = `
import json, os, sys, traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        said = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]
        if said == "dies":
            print("out of memory", flush=True)
            os._exit(7)
        if said == "raises":
            print("Traceback (most recent call last):\nKeyError: 'no such order'", flush=True)
        self.send_response(500 if said == "raises" else 200)
        self.end_headers()
        self.wfile.write(f"{said} {os.getpid()}".encode())
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"open": true}')
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1] if sys.argv[1:] else os.environ["PORT"])), Handler).serve_forever()
`

var serverFiles = map[string]string{"server.py": pythonServer}

func TestAStartedServerTellsWhyItFailsAndIsStartedAgain(t *testing.T) {
	t.Parallel()
	session := playInOrder(t, suiteAmong(t, serverFiles, `targets:
  - start: [python3, server.py, "{{port}}"]
    url: "http://127.0.0.1:{{port}}/chat"
    state: "http://127.0.0.1:{{port}}/state"`+saying("one", "raises", "two", "dies", "three")+
		"  - {id: state, interactions: [{user_message: hi, reference_state: {open: true}}]}"))
	wantVerdict(t, scriptOf(t, session, "raises"), eval.Errored, "HTTP 500", "the server's log says KeyError: 'no such order'")
	wantVerdict(t, scriptOf(t, session, "dies"), eval.Errored, "ended with exit code 7", "out of memory")
	wantVerdict(t, scriptOf(t, session, "state"), eval.Passed)
	var processes []string
	for _, id := range []string{"one", "two", "three"} {
		c := scriptOf(t, session, id)
		wantVerdict(t, c, eval.Passed)
		processes = append(processes, strings.TrimPrefix(c.Turns[0].Text, id))
	}
	if processes[0] != processes[1] || processes[1] == processes[2] {
		t.Errorf("got the processes %v, want one until it died and one after", processes)
	}
}

func TestABackendIsTornDownAfterItsServerHasDied(t *testing.T) {
	t.Parallel()
	var tornDown atomic.Int32
	backend := served(t, func(http.ResponseWriter, *http.Request) { tornDown.Add(1) })
	session := playInOrder(t, suiteAmong(t, serverFiles, `targets:
  - start: [python3, server.py]
    url: "http://127.0.0.1:{{port}}/chat"
    teardown: [{url: "`+backend+`/reset"}]`+saying("dies", "after")))
	wantVerdict(t, scriptOf(t, session, "dies"), eval.Errored, "ended with exit code 7")
	wantVerdict(t, scriptOf(t, session, "after"), eval.Passed)
	if got := tornDown.Load(); got != 2 {
		t.Errorf("the backend was torn down %d times, want 2", got)
	}
}

func TestAFixedPortMustBeFree(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	loaded := suiteAmong(t, serverFiles, "targets: [{start: python3 server.py, url: 'http://"+address+"/chat'}]"+saying("one"))
	wantVerdict(t, scriptOf(t, playInOrder(t, loaded), "one"), eval.Passed)

	stale, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatalf("the server was not stopped: %v", err)
	}
	defer stale.Close()
	wantVerdict(t, scriptOf(t, playInOrder(t, loaded), "one"), eval.Errored, "another program already listens on "+address)
}

func TestAServerThatCannotStartNamesTheFix(t *testing.T) {
	t.Parallel()
	for start, words := range map[string][]string{
		"[no-such-server]":              {"cannot start no-such-server", "write its whole path"},
		"[python3, -c, 'import shoop']": {"exit code 1 before it opened its port: ModuleNotFoundError: No module named 'shoop'"},
		"[python3, -c, pass]":           {"stays in the foreground"},
	} {
		loaded := suiteAmong(t, nil, "targets: [{url: 'http://127.0.0.1:{{port}}', start: "+start+"}]"+saying("one"))
		wantVerdict(t, scriptOf(t, playInOrder(t, loaded), "one"), eval.Errored, words...)
	}
}

func TestMistakesInAStartedTargetAreRefused(t *testing.T) {
	for target, want := range map[string]string{
		`{start: [app, "{{port}}"]}`:                             "url",
		`{start: [app, "{{port}}"], url: "http://127.0.0.1:80"}`: "url needs it too",
		`{python: support.py}`:                                   "MODULE:FUNCTION",
		`{python: support:reply, env: {A: "${UNSET}"}}`:          "UNSET",
	} {
		path := filepath.Join(t.TempDir(), "audition.yaml")
		writeFile(t, path, "targets: ["+target+"]"+saying("one"))
		_, _, err := suite.Load(t.Context(), []string{path}, suite.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}
