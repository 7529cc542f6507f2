package mapping

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/jsonpath"
)

// Condition is a where or an until: each path must have its value, or one of a list of values. An empty one always holds.
type Condition []clause

type clause struct {
	path   *jsonpath.Path
	wanted []gjson.Result
}

// NewCondition compiles a mapping of paths to values.
func NewCondition(written eval.Object) (Condition, error) {
	var condition Condition
	for _, key := range slices.Sorted(maps.Keys(written)) {
		path, err := jsonpath.Parse(key)
		if err != nil {
			return nil, err
		}
		value, err := json.Marshal(written[key])
		if err != nil {
			return nil, err
		}
		wanted := []gjson.Result{gjson.ParseBytes(value)}
		if wanted[0].IsArray() {
			wanted = wanted[0].Array()
		}
		condition = append(condition, clause{path, wanted})
	}
	return condition, nil
}

// Holds tests an event or a response. The name of a server-sent event counts as its key "event", if it has no such key.
func (c Condition) Holds(eventName string, data gjson.Result) bool {
	for _, clause := range c {
		found := clause.path.All(data)
		if len(found) == 0 && clause.path.String() == "event" {
			found = []gjson.Result{{Type: gjson.String, Str: eventName}}
			if eventName == "" {
				found[0].Str = "message"
			}
		} else if len(found) == 0 {
			found = []gjson.Result{{}} // absent is as good as null
		}
		if !slices.ContainsFunc(found, clause.fits) {
			return false
		}
	}
	return true
}

func (c clause) fits(value gjson.Result) bool {
	return slices.ContainsFunc(c.wanted, func(wanted gjson.Result) bool {
		if wanted.Type == gjson.Null || value.Type == gjson.Null {
			return wanted.Type == value.Type
		}
		return jsonpath.TextOf(wanted) == jsonpath.TextOf(value) || wanted.Type == gjson.JSON && wanted.Raw == value.Get("@ugly").Raw
	})
}

// Texts lists the texts that the condition's paths find.
func (c Condition) Texts(data gjson.Result) (texts []string) {
	for _, clause := range c {
		texts = append(texts, clause.path.Find(data).Str)
	}
	return texts
}

// String is the condition as it follows a path in a message, and empty for none.
func (c Condition) String() string {
	var text strings.Builder
	for _, clause := range c {
		text.WriteString(" where " + clause.path.String() + " is")
		for _, wanted := range clause.wanted {
			text.WriteString(" " + wanted.Raw)
		}
	}
	return text.String()
}
