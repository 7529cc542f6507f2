package tap

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"audition/engine/internal/transport"
)

// port is a listening address. One conversation has it at a time, so every request is that conversation's.
type port struct {
	address string
	// secretPath opens the path of every request of a process that Audition started. A fixed address has none.
	secretPath string
	server     *http.Server
	// owner forwards the requests that come while no conversation has the port.
	owner *Tap

	taken     chan struct{}
	following atomic.Pointer[conversation]
	// users counts the taps that share the port. The mutex of shared guards it.
	users int
}

// shared holds the ports that suites name, since the targets of a matrix, or a run and a chat, may name the same.
var shared = struct {
	sync.Mutex
	ports map[string]*port
}{ports: map[string]*port{}}

// silent keeps net/http's own messages off the screen. What matters of them is in the exchanges.
var silent = log.New(io.Discard, "", 0)

func listen(address, secretPath string, owner *Tap) (*port, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, &transport.Failure{
			Cause: CauseCannotListen, Message: fmt.Sprintf("the tap cannot listen on %s", address), Detail: err.Error(),
			Hint: "wait for another run that uses the address, or choose another port under listen",
		}
	}
	p := &port{address: listener.Addr().String(), secretPath: secretPath, owner: owner, taken: make(chan struct{}, 1), users: 1}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute, ErrorLog: silent}
	go func() { _ = p.server.Serve(listener) }() // it ends with release
	return p, nil
}

func sharePort(t *Tap) (*port, error) {
	shared.Lock()
	defer shared.Unlock()
	if p := shared.ports[t.spec.Listen]; p != nil {
		p.users++
		return p, nil
	}
	p, err := listen(t.spec.Listen, "", t)
	if err == nil {
		shared.ports[t.spec.Listen] = p
	}
	return p, err
}

func (p *port) release() {
	shared.Lock()
	defer shared.Unlock()
	p.users--
	if p.users == 0 {
		delete(shared.ports, p.owner.spec.Listen)
		_ = p.server.Close() // nothing is left to do about a listener that does not close
	}
}

// take waits until no other conversation has the port.
func (p *port) take(ctx context.Context, c *conversation) error {
	select {
	case p.taken <- struct{}{}:
		p.following.Store(c)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *port) leave() {
	p.following.Store(nil)
	<-p.taken
}
