package eval

// Premise is something that a verdict takes for granted, and that its own turn does not show:
// that the target has a tool, that a call can have an argument or a key in its result, or that a path ever finds anything.
// Another conversation of the run may prove it. If none does, the score is errored.
//
// With only Part set, it is that the target would show a call.
type Premise struct {
	Part Observable `json:"part" holds:"keyword"`
	// Setting is the key in Reply.Absent of a path that found nothing.
	Setting string `json:"setting,omitempty" holds:"keyword"`
	Tool    string `json:"tool,omitempty"`
	// Key is the dotted path of an argument of Tool, or else of a field of Part.
	Key string `json:"key,omitempty"`
	// InResult means that Key is in what Tool returns, and no argument.
	InResult bool `json:"in_result,omitempty"`
	// SomeTool asks that any one tool is known, so that a list of calls which is always empty proves nothing.
	SomeTool bool `json:"some_tool,omitempty"`
}

// Withheld is the verdict that a score will have once its premises are proven.
type Withheld struct {
	Status   Status   `json:"status" holds:"keyword"`
	Value    *float64 `json:"value"`
	Reason   string   `json:"reason"`
	Cause    string   `json:"cause,omitempty"`
	Expected string   `json:"expected,omitempty"`
	Actual   string   `json:"actual,omitempty"`
	Fields   []Field  `json:"fields,omitempty"`
}

// Sight is what a target has been seen to show.
type Sight struct {
	// Tools are those that were called or offered, with the dotted paths of their arguments.
	Tools OfferedTools `json:"tools,omitempty"`
	// Results are the dotted paths that each tool's results had.
	Results map[string][]string `json:"results,omitempty"`
	// Parts are those that some reply had.
	Parts []Observable `json:"parts,omitempty"`
	// Keys are the dotted paths that its state and metadata had, each after the name of its part.
	Keys []string `json:"keys,omitempty"`
}

// mappedPrefix starts the setting of a part whose path the user wrote. A program's or a recording's has the part's own name.
const mappedPrefix = "response."

// CapturePrefix starts the setting of a value that is captured for later requests.
const CapturePrefix = "capture."

// AbsentSetting gives the key under which Absent says that the reply did not have a part at all, or "".
func (r *Reply) AbsentSetting(part Observable) string {
	if len(r.Absent) == 0 {
		return ""
	}
	for _, setting := range []string{mappedPrefix + string(part), string(part)} {
		if _, absent := r.Absent[setting]; absent {
			return setting
		}
	}
	return ""
}

// Has reports whether the reply holds anything of a part.
func (r *Reply) Has(part Observable) bool {
	switch part {
	case ObserveToolCalls:
		return len(r.ToolCalls) > 0
	case ObserveContexts:
		return r.Contexts != nil
	case ObserveGuardrail:
		return r.Guardrail != nil
	case ObserveMetadata:
		return r.Metadata != nil
	}
	return r.State != nil
}
