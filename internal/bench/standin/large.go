package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const framesPerReply = 50

// serveLarge adds the far ends of memory.py's workloads.
func serveLarge() {
	http.HandleFunc("POST /reader/chat/completions", reader)
	http.HandleFunc("POST /records/{bytes}", records)
	http.HandleFunc("GET /socket/{crowd}", socket)
	http.HandleFunc("POST /down/chat/completions", judgeThatIsDown)
	http.HandleFunc("POST /down", func(_ http.ResponseWriter, r *http.Request) { down.Store(r.URL.RawQuery == "yes") })
}

// reader is a model that looks one thing up in each turn. It does not decode its requests, which are large.
func reader(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	if bytes.LastIndex(body, []byte(`"role":"user"`)) > bytes.LastIndex(body, []byte(`"role":"tool"`)) {
		fmt.Fprintf(w, completion, "tool_calls", fmt.Sprintf(toolCall, len(body), "find_table"))
		return
	}
	fmt.Fprintf(w, completion, "stop", `{"role":"assistant","content":"Booked."}`)
}

// records is a tool whose result is never the same twice, so that no two conversations can share it.
func records(w http.ResponseWriter, r *http.Request) {
	size, _ := strconv.Atoi(r.PathValue("bytes"))
	var rows []string
	for written := 0; written < size; {
		row := fmt.Sprintf(`{"table":%d,"note":"held for booking %x until noon"}`, rand.IntN(1000), rand.Uint64())
		rows = append(rows, row)
		written += len(row) + 1
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, "[%s]", strings.Join(rows, ","))
}

var down atomic.Bool

// judgeThatIsDown refuses while it is told to, which leaves a session with every verdict to make up.
// Otherwise its answer serves as a grade and as a choice between two conversations.
func judgeThatIsDown(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	if down.Load() {
		http.Error(w, "down", http.StatusUnprocessableEntity)
		return
	}
	answer, _ := json.Marshal(message{Role: "assistant", Content: `{"justification":"Alike.","score":5,"winner":"tie"}`})
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, completion, "stop", answer)
}

var (
	connected atomic.Int64
	gathered  = make(chan struct{})
)

// socket streams each reply in many frames. It answers nobody until the whole crowd has connected.
func socket(w http.ResponseWriter, r *http.Request) {
	connection, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = connection.CloseNow() }()
	if strconv.FormatInt(connected.Add(1), 10) == r.PathValue("crowd") {
		close(gathered)
	}
	<-gathered
	for err == nil {
		_, _, err = connection.Read(r.Context())
		for frame := 0; frame < framesPerReply && err == nil; frame++ {
			err = wsjson.Write(r.Context(), connection, map[string]string{"type": "token", "text": fmt.Sprint("word", frame, " ")})
		}
		if err == nil {
			err = wsjson.Write(r.Context(), connection, map[string]string{"type": "done"})
		}
	}
}
