package suite

import (
	"maps"
	"slices"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/doc"
	"audition/engine/suite/internal/read"
	"audition/internal/suggest"
)

// validatePlaceholders reports the placeholders of an HTTP target that a turn cannot fill.
func (l *loader) validatePlaceholders(target eval.TargetSpec, scripts []*eval.Script) {
	spec := target.HTTP
	outside := placeholdersIn(append(slices.Sorted(maps.Values(spec.Headers)), spec.URL))
	var texts []string
	if body, err := doc.Parse("body.json", spec.Body, nil); err == nil {
		body.EachString(func(n *doc.Node) { texts = append(texts, n.Text) })
	}
	inBody := placeholdersIn(texts)
	// The other scripts bring their own body.
	templated := slices.DeleteFunc(slices.Clone(scripts), func(s *eval.Script) bool { return s.VariableRequestSchema })

	for _, name := range outside {
		l.requirePlaceholder(target, name, scripts)
	}
	for _, name := range inBody {
		l.requirePlaceholder(target, name, templated)
	}
	for _, request := range spec.Requests()[1:] {
		l.validateRequest(target, &request, scripts)
	}
	if spec.Protocol != "" { // it sends the message and the history itself
		return
	}
	l.validateOpeningSent(target, slices.Concat(outside, inBody), templated)
	sendsTurn := slices.ContainsFunc(slices.Concat(outside, inBody), func(name placeholder.Name) bool {
		return name.Name != "conversation_id" && !slices.Contains(capturedBy(target), name.Name)
	})
	if !sendsTurn && len(templated) > 0 && !l.stored {
		l.Fail(target.Source, "the request of %q does not hold the user's message, so the bot cannot see it; put user_message in its body", target.Name)
	}
}

// validateRequest does the same for a request that carries no turn, which may be nil.
func (l *loader) validateRequest(target eval.TargetSpec, request *eval.RequestSpec, scripts []*eval.Script) {
	if request == nil {
		return
	}
	for _, name := range placeholder.InRequest(request.URL, request.Headers, request.Body) {
		if !slices.Contains(payloadKeysOf(scripts), name.Name) { // not every turn sends it, so not every turn needs the key
			l.requirePlaceholder(target, name, scripts)
		}
	}
}

func capturedBy(target eval.TargetSpec) (names []string) {
	if target.HTTP != nil {
		for _, request := range target.HTTP.Requests() {
			names = append(names, slices.Sorted(maps.Keys(request.Capture))...)
		}
	}
	return names
}

func placeholdersIn(templates []string) []placeholder.Name {
	var names []placeholder.Name
	for _, template := range templates {
		_, found, _ := placeholder.Names(template) // A malformed one was reported where it was read.
		names = append(names, found...)
	}
	return names
}

func (l *loader) requirePlaceholder(target eval.TargetSpec, name placeholder.Name, scripts []*eval.Script) {
	if name.Optional || slices.Contains(read.BuiltInPlaceholders, name.Name) || slices.Contains(capturedBy(target), name.Name) {
		return
	}
	lacks := func(turn eval.Interaction) bool {
		_, given := turn.RequestPayload[name.Name]
		return !given
	}
	known := slices.Concat(read.BuiltInPlaceholders, capturedBy(target))
	if payloadKeys := payloadKeysOf(scripts); len(scripts) > 0 && !slices.Contains(payloadKeys, name.Name) {
		l.Fail(target.Source, "nothing fills the placeholder {{%s}}; %s", name.Name, suggest.Advice(name.Name, append(known, payloadKeys...)))
		return
	}
	for _, script := range scripts {
		if turn := slices.IndexFunc(script.Interactions, lacks); turn >= 0 {
			l.Fail(script.Source.Position, "turn %d of script %q has no %s in its request_payload, which the target %q needs; add it, or make it optional there",
				turn+1, script.ID, name.Name, target.Name)
		}
	}
}

func payloadKeysOf(scripts []*eval.Script) []string {
	keys := map[string]bool{}
	for _, script := range scripts {
		for i := range script.Interactions {
			for key := range script.Interactions[i].RequestPayload {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}
