package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audition/engine/eval"
)

// agentConversation has three model calls and a look at the backend in each turn. Requests and prompts hold the history.
func agentConversation(turns int) eval.Conversation {
	c, history := judged(0, turns), strings.Repeat("You work in a café. ", 15)
	for i := range c.Turns {
		turn := &c.Turns[i]
		turn.Reply = eval.Reply{State: eval.Object{"refunds": []any{}}}
		turn.AddText("Let me check.")
		for step := range 3 {
			history += fmt.Sprintf("<user-CODE>Café order %d, step %d</user-CODE>", i*7919, step)
			turn.Exchanges = append(turn.Exchanges, eval.Exchange{Method: "POST", URL: "/model", RequestBody: "{" + history + "tools}", ResponseBody: "ok"})
			turn.AddCall(eval.ToolCall{ID: fmt.Sprint("call-", step), Name: "lookup", Arguments: json.RawMessage(`{"id":42}`)}, step == 1)
		}
		turn.ToolCalls[0].Result = json.RawMessage(`[]`)
		turn.ToolCalls[1].Error = "no such order"
		turn.Steps[1].Native = json.RawMessage(`{"signature":"abc"}`)
		turn.Exchanges = append(turn.Exchanges, eval.Exchange{Method: "GET", URL: fmt.Sprint("/state/", i), ResponseBody: history})
		turn.Scores[0].Trace.Prompt = strings.ReplaceAll(history, "CODE", fmt.Sprint(1_000_000+i))
	}
	return c
}

func TestRepeatedHistoryIsKeptOnce(t *testing.T) {
	sizes := func(turns int) (stored, pushed int64) {
		repository := emptyRepository(t, "FILESYSTEM")
		a, b, c := join(t, repository), join(t, repository), agentConversation(turns)
		w := start(t, a.Store, suiteOf(1, turns))
		for played := 1; played < turns; played += turns / 10 {
			check(t, w.Record(eval.Conversation{Key: c.Key, Status: eval.Pending, Turns: c.Turns[:played]}))
			check(t, w.Flush())
		}
		check(t, w.Record(c))
		check(t, w.Close(eval.Completed, ""))
		a.push(w.Session())
		for _, x := range []*Session{w.Session(), b.pull("latest")} {
			same(t, must(x.Load(true))(t).Conversations[0], c)
		}
		document := filepath.Join(repository.BasePath, transcriptsCollection, idOf(t, w.Session())+".json")
		return must(os.Stat(w.Session().Path()))(t).Size(), must(os.Stat(document))(t).Size()
	}
	stored, pushed := sizes(20)
	storedTenfold, pushedTenfold := sizes(200)
	if storedTenfold > 13*stored || pushedTenfold > 13*pushed {
		t.Errorf("ten times the turns: stored %d, then %d bytes; pushed %d, then %d", stored, storedTenfold, pushed, pushedTenfold)
	}
}

func TestATurnIsWrittenAgainWhenWhatItRepeatsChanges(t *testing.T) {
	w := start(t, Open(t.TempDir()), suiteOf(1, 3))
	for _, change := range []func(*eval.Turn){
		func(first *eval.Turn) { first.Scores = nil }, // its verdict comes after the later ones
		func(*eval.Turn) {},
		func(first *eval.Turn) { first.Scores[0].Trace.Prompt = "Again. " + first.Scores[0].Trace.Prompt },
		func(first *eval.Turn) { first.Exchanges = first.Exchanges[1:] },
		func(first *eval.Turn) { first.Exchanges, first.Scores = nil, nil },
	} {
		c := agentConversation(3)
		c.Status = eval.Pending
		change(&c.Turns[0])
		check(t, w.Record(c))
		check(t, w.Flush())
		same(t, must(w.Session().Conversation(c.Key))(t), c)
	}
}

func TestInvalidBytesDoNotShiftAPushedHistory(t *testing.T) {
	with := func(mark string) eval.Conversation {
		c := agentConversation(3)
		for i := range c.Turns {
			c.Turns[i].Exchanges[3].ResponseBody = mark + c.Turns[i].Exchanges[3].ResponseBody
		}
		return c
	}
	repository := emptyRepository(t, "FILESYSTEM")
	a := join(t, repository)
	x := must(a.Import(eval.Session{Suite: suiteOf(1, 3), Conversations: []eval.Conversation{with("\xff\xfe")}}))(t)
	same(t, must(x.Conversation(keyOf(0)))(t), with("\xff\xfe"))
	a.push(x)
	same(t, must(join(t, repository).pull("latest").Conversation(keyOf(0)))(t), with("\ufffd\ufffd"))
}
