package compose

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// Count adds the tokens of one call of a model. A bot's prices are not known.
func (d *Draft) Count(input, output int64) {
	if input > 0 || output > 0 {
		d.usage = d.usage.Plus(eval.Usage{Calls: 1, InputTokens: int(input), OutputTokens: int(output)})
	}
}

// SetMetadata sets one field of the reply's metadata.
func (d *Draft) SetMetadata(key string, value gjson.Result) {
	var holder eval.Object // which keeps numbers exact
	if json.Unmarshal([]byte(`{"value":`+value.Raw+`}`), &holder) != nil {
		return
	}
	if d.metadata == nil {
		d.metadata = eval.Object{}
	}
	d.metadata[key] = holder["value"]
}

// MergeMetadata sets every field of an object.
func (d *Draft) MergeMetadata(object gjson.Result) {
	for key, value := range object.Map() {
		d.SetMetadata(key, value)
	}
}

// AppendMetadata adds to a list in the reply's metadata.
func (d *Draft) AppendMetadata(key string, item gjson.Result) {
	if !item.Exists() {
		return
	}
	list, _ := d.metadata[key].([]any)
	d.SetMetadata(key, item)
	d.metadata[key] = append(list, d.metadata[key])
}
