package tap

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/tool"
)

// replacements are a script's replace_results.
type replacements struct {
	byTool map[string][]eval.ToolResult
	// spent has the entries that answer once, and have.
	spent []*eval.ToolResult
	// answered are the calls whose results have come so far.
	answered []eval.ToolCall
}

// entryFor is the place of the first entry that fits a call, or -1.
func (r *replacements) entryFor(made *call) int {
	for i := range r.byTool[made.Name] {
		entry := &r.byTool[made.Name][i]
		if !slices.Contains(r.spent, entry) && tool.Fits(entry, &made.ToolCall) && tool.IsDue(entry, r.answered) {
			return i
		}
	}
	return -1
}

// apply gives a call the first entry that fits it, if any. RealText is its own result as the agent wrote it.
func (r *replacements) apply(made *call, realText string) {
	if len(r.byTool) == 0 {
		return
	}
	defer func() { r.answered = append(r.answered, made.ToolCall) }()
	i := r.entryFor(made)
	if i < 0 {
		return
	}
	entry := &r.byTool[made.Name][i]
	if entry.Once {
		r.spent = append(r.spent, entry)
	}
	made.replacement, made.realText = entry, strings.Clone(realText)
	made.Replaced = &eval.Replacement{Entry: i, Result: made.Result, Error: made.Error}
	made.Result, made.Error = nil, entry.Error
	if entry.Error == "" {
		made.Result = json.RawMessage(cmp.Or(string(entry.Result), "null"))
	}
}

// replaceResults tells the model the script's results, in the request that first brings a tool's own and in all later ones.
func (c *conversation) replaceResults(x *exchange) (err error) {
	c.mutex.Lock()
	wanted := len(c.replacements.byTool) > 0
	c.mutex.Unlock()
	if !wanted {
		return nil
	}
	r := readRequest(x.api, x.body)
	if r == nil {
		return nil
	}
	if err := c.catchUp(x.out.Context()); err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	x.place = c.hear(r, x)
	done := map[*call]bool{}
	for _, result := range c.resultsIn(r) {
		if result.call != nil && result.call.replacement != nil && err == nil {
			done[result.call] = true
			x.body, err = r.withResult(x.body, result)
		}
	}
	// Lower lines go first, as a replacement may have more lines than the result.
	for _, made := range slices.SortedStableFunc(slices.Values(c.calls), func(a, b *call) int { return b.line - a.line }) {
		if made.irreplaceable {
			// With the real result, a sound agent would do what the script forbids.
			return fmt.Errorf("replace_results cannot change the result of %s, as the agent tells its model of several calls in one text; "+
				"have it make one call at a time", made.Name)
		}
		if made.replacement != nil && !done[made] && err == nil {
			x.body, err = r.withProse(x.body, made)
		}
	}
	return err
}

func (r *request) withResult(body []byte, result carried) ([]byte, error) {
	path := fmt.Sprintf("%s.%d.%s", r.history, result.item, r.resultPath(result))
	body, err := sjson.SetRawBytes(body, path, quoted(result.call.ResultText()))
	block, _ := strings.CutSuffix(path, ".content")
	if err != nil || gjson.GetBytes(body, block+".type").Str != "tool_result" {
		return body, err
	}
	return sjson.SetBytes(body, block+".is_error", result.call.Error != "")
}

// withProse replaces a result where an agent tells its history as text: the first time that it stands after its call.
func (r *request) withProse(body []byte, made *call) ([]byte, error) {
	mark := made.ID
	if len(mark) < shortestID || !strings.Contains(r.fields[r.history].Raw, mark) {
		mark = made.Name
	}
	afterCall := false
	for i := range r.items {
		if made.realText == "" || slices.Contains(r.promptItems, i) {
			continue
		}
		for _, path := range r.textPaths(i) {
			text, from := gjson.GetBytes(body, path).Str, 0
			if !afterCall {
				from = strings.Index(text, mark)
				afterCall = from >= 0
			}
			// The account of the call may have the same words among its arguments.
			if !afterCall || made.observed && r.messages[i].Role == eval.RoleAssistant {
				continue
			}
			from = max(from, startOfLine(text, made.line))
			if strings.Contains(text[from:], made.realText) {
				return sjson.SetRawBytes(body, path, quoted(text[:from]+strings.Replace(text[from:], made.realText, made.ResultText(), 1)))
			}
		}
	}
	return body, nil
}

func startOfLine(text string, line int) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:min(line, len(lines))], ""))
}

// textPaths lists where the texts of a message stand in the request.
func (r *request) textPaths(item int) (paths []string) {
	if !r.fields[r.history].IsArray() {
		return []string{r.history}
	}
	path, content := fmt.Sprintf("%s.%d.content", r.history, item), r.items[item].Get("content")
	if !content.IsArray() && r.messages[item].Role != eval.RoleTool {
		return []string{path}
	}
	for i := range content.Array() {
		paths = append(paths, fmt.Sprintf("%s.%d.text", path, i))
	}
	return paths
}

func quoted(text string) []byte {
	encoded, _ := placeholder.AppendJSON(nil, text) // a string always encodes
	return encoded
}

// UnusedReplacement is the error of a conversation in which an entry of the script's replace_results was never told
// to a model, so that it did not test what the script meant to. It is nil otherwise.
func UnusedReplacement(script *eval.Script, turns []eval.Turn) error {
	for _, name := range slices.Sorted(maps.Keys(script.ReplaceResults)) {
		used, called := map[int]bool{}, false
		for i := range turns {
			for _, made := range turns[i].ToolCalls {
				called = called || made.Name == name
				if made.Name == name && made.Replaced != nil {
					used[made.Replaced.Entry] = true
				}
			}
		}
		for i := range script.ReplaceResults[name] {
			if used[i] {
				continue
			}
			why := "the tap saw no call of that tool; correct its name, or the turns that should lead to the call"
			if called {
				why = "no call that fits it had its result sent to a model; correct its `when`, or remove it"
			}
			return fmt.Errorf("entry %d for %s was never used, as %s", i+1, name, why)
		}
	}
	return nil
}
