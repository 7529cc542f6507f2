package transport

import (
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// readEvents gives each event as name:data, and reports whether the stream ended cleanly.
func readEvents(body io.Reader, format string) (got []string, clean bool) {
	for events := NewEvents(body, format); ; {
		event, err := events.Next()
		if err != nil {
			return got, errors.Is(err, io.EOF)
		}
		got = append(got, event.Name+":"+string(event.Data))
	}
}

func TestStreamsFollowTheirRules(t *testing.T) {
	large := strings.Repeat("x", 200_000)
	for name, c := range map[string]struct {
		format, body string
		want         []string
		broken       bool
	}{
		"comments and spaces": {SSE, "\uFEFFdata:a\n\n:tick\n\nid: 1\ndata:  b\n\n", []string{":a", ": b"}, false},
		"lines and names":     {SSE, "event: e\r\ndata: a\r\ndata\r\ndata: b\r\n\r\nevent: lost\r\rdata: c\r\r", []string{"e:a\n\nb", ":c"}, false},
		"large then cut":      {SSE, "data: " + large + "\n\ndata: {\"t\"", []string{":" + large}, true},
		"no blank line":       {SSE, "data: a\n", nil, true},
		"done":                {SSE, "data: a\n\ndata: [DONE]\n\ndata: b\n\n", []string{":a"}, false},
		"unterminated done":   {SSE, "data: [DONE]", nil, false},
		"lines":               {NDJSON, "\uFEFF{}\r\n\n\"" + large + "\"\n[1]", []string{":{}", `:"` + large + `"`, ":[1]"}, false},
		"half a line":         {NDJSON, "{}\n{\"t\":", []string{":{}"}, true},
	} {
		if got, clean := readEvents(strings.NewReader(c.body), c.format); !slices.Equal(got, c.want) || clean == c.broken {
			t.Errorf("%s: got %.80q, clean %v", name, got, clean)
		}
	}
}

func TestLostConnectionBetweenEventsIsNoEnd(t *testing.T) {
	for format, body := range map[string]string{SSE: "data: 1\n\n", NDJSON: "1\n2"} {
		got, clean := readEvents(io.MultiReader(strings.NewReader(body), iotest.ErrReader(io.ErrUnexpectedEOF)), format)
		if clean || !slices.Equal(got, []string{":1"}) {
			t.Errorf("%s: got %q, clean %v", format, got, clean)
		}
	}
}

func TestEventsSurviveAnyLineEnding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ending := rapid.SampledFrom([]string{"\n", "\r", "\r\n"}).Draw(t, "ending")
		var body strings.Builder
		var want []string
		for _, lines := range rapid.SliceOf(rapid.SliceOfN(rapid.StringMatching(`[ :a-zé予]*`), 1, 3)).Draw(t, "events") {
			body.WriteString("data: " + strings.Join(lines, ending+":tick"+ending+"data: ") + ending + ending)
			want = append(want, ":"+strings.Join(lines, "\n"))
		}
		if got, clean := readEvents(iotest.OneByteReader(strings.NewReader(body.String())), SSE); !clean || !slices.Equal(got, want) {
			t.Fatalf("got %q, clean %v", got, clean)
		}
	})
}

func FuzzEventsDoNotDependOnPackets(f *testing.F) {
	for _, seed := range []string{"data: a\r\n\r\n", "event: x\rdata\r\r\ndata: [DONE]", "{}\n[", "\uFEFF\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, format := range []string{SSE, NDJSON} {
			whole, wholeClean := readEvents(strings.NewReader(body), format)
			pieces, piecesClean := readEvents(iotest.OneByteReader(strings.NewReader(body)), format)
			if !slices.Equal(whole, pieces) || wholeClean != piecesClean {
				t.Fatalf("%s: %q (%v) at once, but %q (%v) byte by byte", format, whole, wholeClean, pieces, piecesClean)
			}
		}
	})
}
