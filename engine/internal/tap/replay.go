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

// replay answers a request as the model did in an earlier play of the turn, if it was asked the same then.
func (c *conversation) replay(w http.ResponseWriter, x *exchange) bool {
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
		question := r.question()
		at := slices.IndexFunc(t.earlier, func(e eval.Exchange) bool { return e.ModelCall.Question == digest(question, e.ResponseBody) })
		if at >= 0 {
			stored = t.earlier[at]
			t.earlier = slices.Delete(t.earlier, at, at+1)
			return stored, true
		}
	}
	t.live++
	return stored, false
}

func (t *turn) replayFrom(exchanges []eval.Exchange) {
	t.earlier = slices.DeleteFunc(slices.Clone(exchanges), func(e eval.Exchange) bool { return e.ModelCall == nil })
	t.replaying = len(t.earlier) > 0
}

// replayNotice tells the user that a turn which was to be replayed has called the model.
func (t *turn) replayNotice() string {
	if t.live == 0 {
		return ""
	}
	return fmt.Sprintf("The agent asked its model something that has no stored answer, so %s went live.", plain.Count(t.live, "model call"))
}
