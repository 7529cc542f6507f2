package protocol

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/target/mapping"
)

// KeepForPaths holds an event, or a whole answer, in which the target's response paths may find something.
func (c *Conversation) KeepForPaths(eventName string, data gjson.Result) {
	if c.paths != nil && data.Type == gjson.JSON {
		c.kept = append(c.kept, mapping.Named{Name: eventName, Data: data})
	}
}

// applyPaths adds what the paths find to a reply. They read a turn's events together, since
// only then can they tell a path that fits nothing, or a call that is told of again.
func (c *Conversation) applyPaths(reply *eval.Reply) error {
	if c.paths == nil {
		return nil
	}
	found, err := c.paths.ReadParts(c.kept)
	if reply.Metadata == nil {
		reply.Metadata = found.Metadata
	} else {
		maps.Copy(reply.Metadata, found.Metadata)
	}
	reply.Guardrail, reply.Absent = found.Guardrail, found.Absent
	for what, why := range found.Unseen {
		reply.MarkUnseen(what, why)
	}
	for _, context := range found.Contexts {
		if len(c.kept) == 1 || !slices.Contains(reply.Contexts, context) { // snapshots repeat them
			reply.Contexts = append(reply.Contexts, context)
		}
	}
	// A path may also find the calls that the protocol has read itself.
	further := slices.DeleteFunc(found.ToolCalls, func(call eval.ToolCall) bool {
		return slices.ContainsFunc(reply.ToolCalls, func(own eval.ToolCall) bool { return own.ID == call.ID && own.Name == call.Name })
	})
	if len(further) > 0 {
		reply.ToolCalls, reply.Steps = append(further, reply.ToolCalls...), nil
	}
	return err
}
