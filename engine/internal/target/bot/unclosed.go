package bot

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// Unclosed gives what another process would need to tear the conversation down. Secrets are left out.
func (c *Conversation) Unclosed() eval.Unclosed {
	u := eval.Unclosed{ConversationID: c.ID, HadCookies: c.jar.cookies != nil, Captured: map[string]json.RawMessage{}}
	for name, value := range c.captured {
		encoded, err := json.Marshal(value)
		isSecret := c.Bot.captured[name] || c.secrets.Mask(string(encoded)) != string(encoded)
		if err == nil && !isSecret {
			u.Captured[name] = encoded
		}
	}
	return u
}

// Recall gives the conversation the values that an earlier process had captured.
func (c *Conversation) Recall(u eval.Unclosed) {
	for name, encoded := range u.Captured {
		if value := gjson.ParseBytes(encoded); value.Type == gjson.String {
			c.keep(name, value.Str, value.Str)
		} else {
			c.keep(name, encoded, value.Raw)
		}
	}
}
