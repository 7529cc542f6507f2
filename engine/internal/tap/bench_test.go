//go:build unix

package tap_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/tap"
)

// benchProvider answers at once, so that any time is the tap's. Asked for ?stream, it sends fifty pieces.
func benchProvider(b *testing.B) *httptest.Server {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.URL.RawQuery != "stream" {
			fmt.Fprintf(w, `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":9}}`, strings.Repeat("word ", 50))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for range 50 {
			fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"word "}}]}`+"\n\n")
			w.(http.Flusher).Flush()
		}
		fmt.Fprint(w, `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	b.Cleanup(provider.Close)
	return provider
}

func benchTap(b *testing.B, provider *httptest.Server) *tap.Tap {
	opened, err := tap.Open(&eval.TapSpec{Providers: []string{"openai"}, BaseURL: provider.URL}, envWith(nil))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(opened.Close)
	return opened
}

// benchRequest has a prompt of 4 KB, twenty tools, and that many earlier calls with results of 1 KB.
func benchRequest(calls int) string {
	var tools string
	for i := range 20 {
		tools += fmt.Sprintf("tool_%d ", i)
	}
	messages := []string{hello}
	for i := range calls {
		messages = append(messages, ran(fmt.Sprintf(`call_%d tool_1 {"id":"%d"}`, i, i), strings.Repeat("data ", 200)))
	}
	return chat(strings.Repeat("Be kind. ", 450), tools, messages...)
}

// firstLine times a request up to the first line of its answer, which is all of one that is not streamed.
func firstLine(b *testing.B, url, body string) time.Duration {
	started := time.Now()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		b.Error(err)
		return 0
	}
	defer response.Body.Close()
	answer := bufio.NewReader(response.Body)
	_, _ = answer.ReadString('\n')
	took := time.Since(started)
	_, _ = io.Copy(io.Discard, answer)
	return took
}

// BenchmarkAdded makes each request both directly and through a tap, and reports the medians.
func BenchmarkAdded(b *testing.B) {
	for name, query := range map[string]string{"call": "", "first token": "?stream"} {
		b.Run(name, func(b *testing.B) {
			provider, body := benchProvider(b), benchRequest(10)
			opened := benchTap(b, provider)
			url := opened.Environ()["OPENAI_BASE_URL"] + "/chat/completions" + query
			var direct, tapped []time.Duration
			dialogue := opened.Follow(agent(func(context.Context, eval.Request) (eval.Reply, error) {
				direct = append(direct, firstLine(b, provider.URL+"/v1/chat/completions"+query, body))
				tapped = append(tapped, firstLine(b, url, body))
				return eval.Reply{}, nil
			}))
			for b.Loop() {
				if reply, _ := dialogue.Send(b.Context(), eval.Request{}); reply.Usage.Calls != 1 {
					b.Fatalf("the tap did not see the call: %+v", reply)
				}
			}
			median := func(times []time.Duration) float64 {
				slices.Sort(times)
				return float64(eval.MillisOf(times[len(times)/2]))
			}
			b.ReportMetric(median(direct), "direct-ms")
			b.ReportMetric(median(tapped), "tapped-ms")
			b.ReportMetric(median(tapped)-median(direct), "added-ms")
		})
	}
}

// BenchmarkHundredConversations plays them all at once, each through its own tap, with ten turns of three streamed calls.
// The peak is that of the whole process, which also holds the agents and the provider.
func BenchmarkHundredConversations(b *testing.B) {
	provider := benchProvider(b)
	for b.Loop() {
		var all sync.WaitGroup
		kept := make([][]eval.Reply, 100)
		for i := range kept {
			opened, calls := benchTap(b, provider), 0
			dialogue := opened.Follow(agent(func(context.Context, eval.Request) (eval.Reply, error) {
				for range 3 {
					firstLine(b, opened.Environ()["OPENAI_BASE_URL"]+"/chat/completions?stream", benchRequest(calls))
					calls++
				}
				return eval.Reply{}, nil
			}))
			all.Go(func() {
				for range 10 {
					reply, _ := dialogue.Send(b.Context(), eval.Request{})
					kept[i] = append(kept[i], reply)
				}
			})
		}
		all.Wait()
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	kibibytes := float64(usage.Maxrss)
	if runtime.GOOS == "darwin" {
		kibibytes /= 1024
	}
	b.ReportMetric(kibibytes/1024, "peak-MiB")
}
