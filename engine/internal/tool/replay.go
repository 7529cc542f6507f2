package tool

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/effect"
	"audition/internal/values"
)

// This file answers the calls of a model that replays a log, and takes another way than the logged one.

// maxLookupBytes bounds the lookups that a suite shares, as they are stored with each of its sessions.
const maxLookupBytes = 8 << 20

// Lookups gathers what the tools that only read answered in imported scripts. Of several results
// for one call it takes the commonest.
func Lookups(scripts []eval.Script) map[string][]eval.ToolResult {
	type call struct{ tool, arguments string }
	type answer struct {
		call
		text string
	}
	var order []call
	best, counts, most := map[call]eval.ToolResult{}, map[answer]int{}, map[call]int{}
	for i := 0; i < len(scripts) && len(scripts) > 1; i++ {
		outcome := scripts[i].Outcome()
		for _, name := range slices.Sorted(maps.Keys(scripts[i].ToolResults)) {
			if outcome == nil || !slices.Contains(outcome.Except, name) {
				continue
			}
			for _, entry := range scripts[i].ToolResults[name] {
				if entry.After != nil { // it shows what that conversation changed
					continue
				}
				c := call{name, argumentsOf(entry.When)}
				if most[c] == 0 {
					order = append(order, c)
				}
				a := answer{c, entry.Error + string(entry.Result)}
				counts[a]++
				if counts[a] > most[c] {
					entry.Once = false
					best[c], most[c] = entry, counts[a]
				}
			}
		}
	}
	var lookups map[string][]eval.ToolResult
	size := 0
	for _, c := range order {
		size += len(c.arguments) + len(best[c].Result) + len(best[c].Error)
		if size > maxLookupBytes {
			break
		}
		if lookups == nil {
			lookups = map[string][]eval.ToolResult{}
		}
		lookups[c.tool] = append(lookups[c.tool], best[c])
	}
	return lookups
}

func argumentsOf(written json.RawMessage) string { return cmp.Or(values.CanonicalJSON(written), "{}") }

// replay answers a call that has no result of the script's own.
func (t *Turn) replay(call *eval.ToolCall) {
	if !slices.Contains(t.outcome.Except, call.Name) {
		call.Result = eval.JSONOrText(eval.NotLogged)
		return
	}
	if effect.Thinks(call.Name) {
		call.Result = eval.JSONOrText("")
		return
	}
	// Another conversation's result is only for the very same call.
	arguments := argumentsOf(call.Arguments)
	for _, entry := range t.session.lookups[call.Name] {
		if argumentsOf(entry.When) == arguments {
			give(call, entry)
			return
		}
	}
	call.Error = eval.NotAvailable
}
