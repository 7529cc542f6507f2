package guard

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"audition/store"
)

// diskFor plays one judged conversation with a model, and returns the size of its session and of what is pushed.
// It takes the whole program, as the store's saving depends on how requests and prompts are laid out.
func diskFor(t *testing.T, turns int) (stored, pushed int64) {
	var sent sync.Map // the checksums of request bodies, and of their messages' text
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct {
			Model    string
			Messages [2]struct{ Content string }
		}
		_ = json.Unmarshal(body, &request)
		sent.Store(sha256.Sum256(body), true)
		sent.Store(sha256.Sum256([]byte(request.Messages[0].Content+"\n\n"+request.Messages[1].Content)), true)
		w.Header().Set("Content-Type", "application/json")
		complete(w, map[string]string{"bot": "It left today.", "judge": `{"justification": "Alike.", "score": 5}`}[request.Model])
	}))
	defer server.Close()
	dir := t.TempDir()
	suite := "targets: [{model: openai/bot}]\njudges: [openai/judge]\nrepository: {type: FILESYSTEM, base_path: shared}\nscripts:\n- id: long\n  interactions:\n"
	for turn := range turns {
		suite += fmt.Sprintf("  - {user_message: Where is order %d%s, reference_reply: It is on its way.}\n", turn*7919, strings.Repeat(" now", turn%5))
	}
	check(t, os.WriteFile(filepath.Join(dir, "audition.yaml"), []byte(suite), 0o666))
	audition(t, dir, "run --json", "OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY=unused")

	x, err := store.Open(filepath.Join(dir, ".audition")).Find("latest")
	check(t, err)
	session, err := x.Load(true)
	check(t, err)
	if passed := session.Summary.Scores.Passed; passed != turns {
		t.Fatalf("%d of %d turns were judged and passed", passed, turns)
	}
	for turn := range turns {
		played := session.Conversations[0].Turns[turn]
		for _, text := range []string{played.Exchanges[0].RequestBody, played.Scores[0].Trace.Prompt} {
			if _, found := sent.Load(sha256.Sum256([]byte(text))); !found {
				t.Fatalf("turn %d shows what was never sent:\n%s", turn+1, text)
			}
		}
	}
	size := func(path string) int64 {
		info, err := os.Stat(path)
		check(t, err)
		return info.Size()
	}
	return size(x.Path()), size(filepath.Join(dir, "shared", "audition_transcripts", session.ID+".json"))
}

func TestStorageGrowsInStepWithTheConversation(t *testing.T) {
	stored, pushed := diskFor(t, 40)
	storedTenfold, pushedTenfold := diskFor(t, 400)
	t.Logf("40 and 400 turns: %d and %d bytes stored, %d and %d pushed", stored, storedTenfold, pushed, pushedTenfold)
	if storedTenfold > 13*stored || pushedTenfold > 13*pushed {
		t.Error("ten times the turns take over 13 times the disk")
	}
}
