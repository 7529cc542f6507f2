package port

import (
	"strings"
	"testing"
	"time"
)

func TestAPortThatNeverOpensIsNamed(t *testing.T) {
	address, err := Claim("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	err = Await(t.Context(), address, nil, time.Millisecond)
	if err == nil || !strings.Contains(err.Error(), "did not open "+address) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyThePortZeroIsFilled(t *testing.T) {
	for url, want := range map[string]string{
		"http://127.0.0.1:0":              "http://127.0.0.1:9",
		"ws://[::1]:0/a:0/{{id}}":         "ws://[::1]:9/a:0/{{id}}",
		"http://${USER}:${PASS}@host:0?a": "http://${USER}:${PASS}@host:9?a",
		"http://host:80/a:0":              "http://host:80/a:0",
	} {
		if got := Fill(url, "9"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
