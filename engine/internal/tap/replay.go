package tap

import (
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/internal/plain"
)

// answerFromStore answers a request as the model did in an earlier play of the turn, if it was asked the same then.
func (c *conversation) answerFromStore(w http.ResponseWriter, x *exchange) bool {
	stored, found := c.storedAnswer(x)
	if !found {
		return false
	}
	x.replayed, x.status, x.took = true, http.StatusOK, stored.Took.Duration()
	x.answer.WriteString(stored.ResponseBody)
	c.begin(x)
	w.Header().Set("Content-Type", "text/event-stream")
	if gjson.Parse(stored.ResponseBody).IsObject() {
		w.Header().Set("Content-Type", "application/json")
	}
	_, _ = io.WriteString(w, stored.ResponseBody) // the agent may have left
	return true
}

func (c *conversation) storedAnswer(x *exchange) (stored eval.Exchange, found bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	t := c.turn
	if !t.replaying {
		return stored, false
	}
	if r := readRequest(x.api, x.body); r != nil {
		// A stored answer that was masked or cut short no longer gives its digest.
		question, wording := r.question(), r.wording()
		fits := func(e eval.Exchange) bool { return e.ModelCall.Question == digest(question, e.ResponseBody) }
		at := slices.IndexFunc(t.earlier, func(e eval.Exchange) bool { return e.ModelCall.Wording == wording && fits(e) })
		if at < 0 && t.anySetup {
			at = slices.IndexFunc(t.earlier, fits)
			t.reworded = t.reworded || at >= 0
		}
		if at >= 0 {
			stored = t.earlier[at]
			t.earlier = slices.Delete(t.earlier, at, at+1)
			return stored, true
		}
	}
	t.live++
	return stored, false
}

// wording is the same for setups that differ at most in the time that their prompts tell.
func (r *request) wording() string {
	parts := []string{r.setup.Model, eval.WithoutTimestamps(r.setup.Prompt)}
	for _, tool := range r.setup.Tools {
		parts = append(parts, tool.Name, tool.Description, string(tool.Parameters))
	}
	return digest(parts...)
}

// replay is the state of a turn that is played from stored answers.
type replay struct {
	replaying, anySetup bool
	// earlier are the exchanges that may still be replayed, and live counts the requests that none of them fitted.
	earlier []eval.Exchange
	live    int
	// reworded means that an answer was replayed under another prompt than it was given for.
	reworded bool
}

func replayOf(request *eval.Request) replay {
	earlier := slices.DeleteFunc(slices.Clone(request.Replay), func(e eval.Exchange) bool { return e.ModelCall == nil })
	return replay{replaying: len(earlier) > 0, anySetup: request.Retrying, earlier: earlier}
}

// notice tells the user where a replay is not what a live turn would be, or has called the model.
func (r *replay) notice() string {
	switch {
	case r.live > 0:
		return fmt.Sprintf("the agent asked its model something else, so %s went live", plain.Count(r.live, "call"))
	case r.reworded:
		return "replayed from the answers that the model gave under the earlier prompt"
	}
	return ""
}
