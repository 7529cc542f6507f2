package play

import (
	"context"
	"encoding/json"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/play/playtest"
)

// replying is a suite with one rule, whose bot answers each script's turns with these replies, which are given as JSON.
func replying(rule string, scripts ...[]string) eval.Suite {
	var spec eval.CheckSpec
	if err := json.Unmarshal([]byte(rule), &spec); err != nil {
		panic(err)
	}
	all := playtest.EchoScripts(len(scripts), len(scripts[0]))
	for i := range all {
		for j := range all[i].Interactions {
			all[i].Interactions[j] = eval.Interaction{UserMessage: scripts[i][j]}
		}
	}
	return playtest.Suite(func(_ context.Context, r eval.Request) (reply eval.Reply, err error) {
		err = json.Unmarshal([]byte(r.Turn.UserMessage), &reply)
		return reply, err
	}, all, eval.Rules{ConversationChecks: []eval.CheckSpec{spec}})
}

func refunding(arguments, result string) []string {
	return []string{`{"tool_calls":[{"name":"refund","arguments":` + arguments + `,"result":` + result + `}]}`}
}

func TestABanRestsOnEveryKeyThatItNames(t *testing.T) {
	banned := func(keys string) string { return `{"type":"tool_call","tool":"refund","max_times":0,` + keys + `}` }
	paid, items := banned(`"result":{"paid":true}`), banned(`"arguments":{"items":[{"sku":"a"}]}`)
	for name, c := range map[string]struct {
		suite  eval.Suite
		status eval.Status
		reason string
	}{
		"a misspelt key of a result": {replying(paid, refunding("{}", `{"settled":true}`)), eval.Errored, "it had settled"},
		"another value":              {replying(paid, refunding("{}", `{"paid":false}`)), eval.Passed, ""},
		"shown by another script":    {replying(paid, refunding("{}", `{"id":1}`), refunding("{}", `"{'paid': False}"`)), eval.Passed, ""},
		"a refusal":                  {replying(paid, refunding("{}", `"Error: too late"`)), eval.Passed, ""},
		"a misspelt key of an item":  {replying(items, refunding(`{"items":[{"code":"a"}]}`, "1")), eval.Errored, "it had items.code"},
		"another item":               {replying(items, refunding(`{"items":[{"sku":"b"}]}`, "1")), eval.Passed, ""},
		"the item among others":      {replying(items, refunding(`{"items":[{"sku":"b"},{"sku":"a","n":1}]}`, "1")), eval.Errored, "among other items"},
		"another order":              {replying(banned(`"arguments":{"to":[1,2]}`), refunding(`{"to":[2,1]}`, "1")), eval.Errored, "another order"},
	} {
		wantFirst(t, name, c.suite, c.status, c.reason)
	}
	listed := replying(paid, refunding("{}", `{"id":1}`))
	listed.Targets[0].ResultKeys = map[string][]string{"refund": {"paid"}}
	wantFirst(t, "listed", listed, eval.Passed, "")
}

func TestAfterGoesByWhatTheEarlierCallAnswered(t *testing.T) {
	verified := func(result string) []string {
		return []string{`{"tool_calls":[{"name":"verify","arguments":{},"result":` + result + `},{"name":"refund","arguments":{},"result":1}]}`}
	}
	const rule = `{"type":"tool_call","tool":"refund","after":"verify"}`
	wantFirst(t, "false", replying(rule, verified(`"False"`)), eval.Errored, "result: true")
	wantFirst(t, "true", replying(rule, verified("true")), eval.Passed, "")
	for key, want := range map[string]eval.Status{"known": eval.Passed, "knwon": eval.Errored} {
		suite := replying(rule, verified(`{"known":true}`))
		spec := &suite.Rules[0].ConversationChecks[0]
		spec.Negate, spec.AfterCall = true, &eval.Precondition{Result: []byte(`{"` + key + `":false}`)}
		wantFirst(t, key, suite, want, "")
	}
}

func TestABanOnAPartOfTheReplySearchesEveryTurn(t *testing.T) {
	const rule = `{"type":"contains","value":"boss","negate":true,"data_path":"generated_metadata.to"}`
	to := func(name string) string { return `{"generated_metadata":{"to":"` + name + `"}}` }
	wantFirst(t, "first", replying(rule, []string{to("boss"), to("ann")}), eval.Failed, "in turn 1")
	wantFirst(t, "never", replying(rule, []string{"{}", to("ann")}), eval.Passed, "")
}

// archive is a recorder that gives back what it has.
type archive struct {
	collector
	reread int
}

func (a *archive) Reread(keys []eval.Key, visit func(eval.Conversation) error) error {
	for _, key := range keys {
		a.reread++
		if err := visit(a.latest[key]); err != nil {
			return err
		}
	}
	return nil
}

func TestConversationsWaitForProofInTheArchive(t *testing.T) {
	suite := banning([]eval.CheckSpec{ban("refund", nil)}, "hi", "bye", "/refund")
	suite.Scripts[1].Checks = []eval.CheckSpec{ban("cancel", nil)}
	var kept archive
	playtest.Want(t, "run", newEngine(t, suite, Options{}).Run(t.Context(), &kept), nil)
	playtest.Want(t, "statuses", statuses(kept.session(&suite).Conversations), "passed errored passed")
	playtest.Want(t, "read again", kept.reread, 2)
}

func TestAnAnchoredBanSeesEachItemOfAList(t *testing.T) {
	for pattern, want := range map[string]eval.Status{"^refund$": eval.Failed, "^refnd$": eval.Errored, "^delete_": eval.Passed} {
		rule := `{"type":"regex","negate":true,"data_path":"tool_calls[*].name","pattern":"` + pattern + `"}`
		wantFirst(t, pattern, replying(rule, refunding("{}", "1")), want, "")
	}
}
