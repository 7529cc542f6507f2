package target

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/transport"
)

func TestTurnIsSentAgainOnlyIfUnprocessedOrAskedFor(t *testing.T) {
	for _, c := range []struct {
		status  int
		retries *int
		calls   int
	}{
		{429, nil, 2}, {503, nil, 1}, {503, new(1), 2}, {500, nil, 1}, {401, nil, 1},
		{500, new(1), 2}, {404, new(3), 1}, {408, new(3), 1}, {429, new(0), 1},
	} {
		var calls atomic.Int64
		reply, err := botAt(t, eval.HTTPSpec{Retries: c.retries, RetryBackoff: 1}, func(w http.ResponseWriter, _ *http.Request) {
			if calls.Add(1) == 1 {
				w.WriteHeader(c.status)
			}
		}).Start("c").Send(t.Context(), saying("hi"))
		if int(calls.Load()) != c.calls || len(reply.Exchanges) != c.calls || reply.Exchanges[0].Status != c.status ||
			(err == nil) != (c.calls == 2) || errors.Is(err, eval.ErrCredentials) {
			t.Errorf("%d: %d calls, %v", c.status, calls.Load(), err)
		}
	}
}

func TestBrokenConnectionNeverReplaysATurn(t *testing.T) {
	for _, spec := range []eval.HTTPSpec{
		{Method: "GET"},
		{Body: []byte(`{}`), Headers: map[string]string{"idempotency-key": "{{conversation_id}}"}},
		{Body: []byte(`{}`)},
	} {
		var calls atomic.Int64
		dialogue := botAt(t, spec, func(http.ResponseWriter, *http.Request) {
			if calls.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		}).Start("c")
		send(t, dialogue, saying("first"))
		if _, err := dialogue.Send(t.Context(), saying("pay")); Cause(err) != "connection lost" || calls.Load() != 2 {
			t.Errorf("%+v: %d calls, %v", spec, calls.Load(), err)
		}
	}
}

func TestServerThatHangsUpAfterEachStreamLosesNoTurn(t *testing.T) {
	dialogue := botAt(t, eval.HTTPSpec{Stream: "sse"}, func(w http.ResponseWriter, _ *http.Request) {
		connection, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer connection.Close()
		fmt.Fprint(connection, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ndata: a\n\n")
		_, _ = connection.Read(make([]byte, 1)) // hangs up as late as possible
	}).Start("c")
	for range 3 {
		send(t, dialogue, saying("hi"))
	}
}

func TestDeadOrHangingBotIsAnError(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	dead := mustBuild(t, eval.TargetSpec{HTTP: &eval.HTTPSpec{URL: closed.URL, RetryBackoff: 1}})
	if _, err := dead.Start("c").Send(t.Context(), saying("hi")); Cause(err) != "connection refused" || !strings.Contains(err.Error(), closed.URL) {
		t.Errorf("got %v", err)
	}
	hanging := botAt(t, eval.HTTPSpec{Timeout: eval.Duration(50 * time.Millisecond)}, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if reply, err := hanging.Start("c").Send(t.Context(), saying("hi")); Cause(err) != "timeout" || len(reply.Exchanges) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestResponseOverTheLimitIsRefusedAfterUnpacking(t *testing.T) {
	reply, err := botAt(t, eval.HTTPSpec{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
		defer packed.Close()
		_, _ = packed.Write(make([]byte, transport.MaxResponse+1))
	}).Start("c").Send(t.Context(), saying("hi"))
	if Cause(err) != "too large" || !strings.Contains(err.Error(), "32 MiB") || len(reply.Exchanges[0].ResponseBody) > 2<<20 {
		t.Errorf("got %v", err)
	}
}

func TestMaxParallelBoundsRequestsAndConnectionsAreReused(t *testing.T) {
	var inFlight atomic.Int64
	var mutex sync.Mutex
	connections := map[string]bool{}
	bot := botAt(t, eval.HTTPSpec{MaxParallel: 3}, func(w http.ResponseWriter, r *http.Request) {
		if inFlight.Add(1) > 3 {
			t.Error("too many at once")
		}
		defer inFlight.Add(-1)
		time.Sleep(time.Millisecond)
		mutex.Lock()
		defer mutex.Unlock()
		connections[r.RemoteAddr] = true
		fmt.Fprint(w, "ok")
	})
	var group sync.WaitGroup
	for range 60 {
		group.Go(func() { send(t, bot.Start("c"), saying("hi")) })
	}
	if group.Wait(); len(connections) > 10 {
		t.Errorf("60 turns took %d connections", len(connections))
	}
}

func TestRedirects(t *testing.T) {
	report := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Header["X-Shop"], r.Header["Referer"], string(body))
	}
	elsewhere := serve(t, report)
	for _, c := range []struct {
		method, body, to string
		status           int
		want             string
	}{
		{"POST", `"hi"`, "/final", 307, "[" + canary + `] []"hi"`},
		{"GET", "", "/final", 307, "[" + canary + "] []"},
		{"POST", `"hi"`, elsewhere, 308, `[] []"hi"`},
		{"POST", `"${SHOP_PASS}"`, elsewhere, 307, "secret in the body"},
		{"POST", `"hi"`, "/final", 301, "drop the request's body"},
		{"GET", "", "/", 302, "without end"},
	} {
		spec := eval.HTTPSpec{URL: "/?key=${SHOP_PASS}", Method: c.method, Body: []byte(c.body), Headers: map[string]string{"X-Shop": "${SHOP_PASS}"}}
		reply, err := botAt(t, spec, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/final" {
				report(w, r)
				return
			}
			http.Redirect(w, r, c.to, c.status)
		}).Start("c").Send(t.Context(), saying("hi"))
		if err == nil && reply.Text != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %q, %v", c, reply.Text, err)
		}
	}
}

func TestTurnThatWasAcceptedIsNotSentAgainIfItsResultIsBusy(t *testing.T) {
	reply, err := botAt(t, eval.HTTPSpec{Body: []byte(`{}`)}, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, "/result", http.StatusSeeOther)
			return
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}).Start("c").Send(t.Context(), saying("pay"))
	if Cause(err) != "HTTP 503" || len(reply.Exchanges) != 1 {
		t.Errorf("got %v after %d tries", err, len(reply.Exchanges))
	}
}

func TestEchoedSecretIsInNoErrorOrExchange(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"error body": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, strings.Repeat("x", 290)+canary, http.StatusUnauthorized)
		},
		"header":      func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Echo", canary) },
		"redirect":    func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/?again="+canary, http.StatusFound) },
		"key":         answering("", `data: {"`+canary+`":1}`+"\n\n"),
		"record cut":  answering("", strings.Repeat("x", 1<<20-8)+canary),
		"two events":  answering("", "data: {\"t\":\"dummy-\"}\n\ndata: {\"t\":\"canary-71\"}\n\n"),
		"thinking":    answering("", "event: reasoning\ndata: {\"t\":\"dummy-\"}\n\nevent: reasoning\ndata: {\"t\":\"canary-71\"}\n\ndata: {\"t\":\"ok\"}\n\n"),
		"half stream": answering("", "data: {\"t\":\"dummy-\"}\n\ndata: {\"t\":\"can"),
		"cut body": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, canary[:10])
		},
	} {
		spec := eval.HTTPSpec{
			URL: "/?key=${SHOP_PASS}", Headers: map[string]string{"X-Shop": "${SHOP_PASS}"}, Body: []byte(`["${SHOP_PASS}"]`),
			Stream: "sse", Response: eval.ResponseSpec{AgentReply: "t"},
		}
		reply, err := botAt(t, spec, handler).Start("c").Send(t.Context(), saying("hi"))
		if shown := fmt.Sprint(err, reply.Exchanges); strings.Contains(shown, "dummy") || reply.Exchanges[0].RequestHeaders["X-Shop"] != "${SHOP_PASS}" {
			t.Errorf("%s: got %.600s", name, shown)
		}
	}
}

func TestShortSecretIsHiddenWhereItIsSentAndNowhereElse(t *testing.T) {
	spec := eval.HTTPSpec{URL: "/?key=${TINY_KEY}", Headers: map[string]string{"X-City": "${CITY}"}, Body: []byte(`["${TINY_KEY}","{{user_message}}"]`)}
	reply := send(t, botAt(t, spec, answering("", "the end")).Start("c"), saying("the start"))
	x := reply.Exchanges[0]
	if !strings.HasSuffix(x.URL, "/?key=${TINY_KEY}") || x.RequestHeaders["X-City"] != "${CITY}" || x.RequestBody != `["${TINY_KEY}","the start"]` || x.ResponseBody != "the end" {
		t.Errorf("got %+v", x)
	}
}

func TestCookiesAndCapturedTokensBecomeSecrets(t *testing.T) {
	spec := eval.HTTPSpec{Headers: map[string]string{"Authorization": "Bearer {{jwt}}"}, Capture: map[string]string{"jwt": "jwt"}}
	dialogue := botAt(t, spec, func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "dummy-cookie"})
		fmt.Fprintf(w, `{"jwt":"dummy-token","seen":%q}`, r.Header.Get("Authorization")+" "+r.Header.Get("Cookie"))
	}).Start("c")
	first, second := send(t, dialogue, saying("a")), send(t, dialogue, saying("b"))
	if shown := fmt.Sprint(first.Exchanges, second.Exchanges); strings.Contains(shown, "dummy") || len(first.Secrets) != 2 || len(second.Secrets) != 0 ||
		!strings.Contains(second.Text, "Bearer dummy-token sid=dummy-cookie") || second.Exchanges[0].RequestHeaders["Cookie"] != "sid=${COOKIE}" {
		t.Errorf("got %+v then %+v", first, second)
	}
}

func TestA503IsSentAgainOnlyIfItAsksToBe(t *testing.T) {
	for retryAfter, want := range map[string]int64{"": 1, "0": 2} {
		var calls atomic.Int64
		_, err := botAt(t, eval.HTTPSpec{RetryBackoff: 1}, func(w http.ResponseWriter, _ *http.Request) {
			if calls.Add(1) == 1 {
				w.Header().Set("Retry-After", retryAfter)
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}).Start("c").Send(t.Context(), saying("Refund it"))
		if calls.Load() != want || want == 1 && !strings.Contains(err.Error(), "set retries") {
			t.Errorf("with Retry-After %q: %d calls, %v", retryAfter, calls.Load(), err)
		}
	}
}
