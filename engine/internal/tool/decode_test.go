package tool

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"audition/engine/eval"
)

func TestAToolsAnswerIsDecodedAsABotsIs(t *testing.T) {
	for _, c := range []struct {
		status                  int
		contentType, body, want string
	}{
		{http.StatusOK, "text/plain", "café", `"café"`},
		{http.StatusOK, "text/plain; charset=iso-8859-1", "caf\xe9", `"café"`},
		{http.StatusOK, "application/json", "\ufeff" + `{"at":"café"}`, `{"at":"café"}`},
		{http.StatusConflict, "text/plain; charset=iso-8859-1", "caf\xe9", "error: café"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		session := open(t, eval.ChatSpec{Tools: []eval.Tool{{Name: "find", Server: &eval.ToolServer{URL: server.URL}}}})
		if got := outcome(t, session.Turn(&eval.Request{Script: &eval.Script{}}), "find", "{}"); got != c.want {
			t.Errorf("%q as %s gives %s", c.body, c.contentType, got)
		}
		server.Close()
	}
}
