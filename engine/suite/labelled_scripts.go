package suite

import (
	"encoding/json"

	"audition/engine/eval"
)

// LabelledScript is FromLabel as a script file holds it. It keeps the labelled
// replies as recorded ones, so that the file also runs with no target.
func LabelledScript(id string, row eval.Row, label eval.Label) (json.RawMessage, error) {
	script := FromLabel(row, label)
	script.ID = id
	turn := -1
	for _, message := range row.History {
		if message.Role == eval.RoleUser {
			turn++
			script.Interactions[turn].Recorded = &eval.Reply{}
		} else if turn >= 0 && message.Role == eval.RoleAssistant {
			script.Interactions[turn].Recorded.Text = message.Content
		}
	}
	last := &script.Interactions[len(script.Interactions)-1]
	last.Recorded = &eval.Reply{Text: row.Output}
	return scriptAsWritten(script, "")
}
