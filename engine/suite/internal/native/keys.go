package native

import (
	"audition/engine/suite/internal/doc"
)

// key is one key of a mapping that becomes a T. Read gets its value, or nil if it is absent.
// It is nil for a key that is read together with others.
type key[T any] struct {
	name string
	read func(f File, n *doc.Node, into *T)
}

func namesOf[T any](keys []key[T]) []string {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	return names
}

// readKeys reads a mapping's keys, in the order of the table.
func readKeys[T any](f File, mapping *doc.Node, keys []key[T], into *T) {
	for _, k := range keys {
		if k.read != nil {
			k.read(f, mapping.Get(k.name), into)
		}
	}
}

// KeyNames lists the keys of each mapping, under its name in docs/suite.schema.json.
func KeyNames() map[string][]string {
	names := map[string][]string{
		"suite": suiteKeys, "modelSettings": namesOf(modelKeys), "price": priceKeys, "fieldMetric": fieldMetricKeys,
		"repository": repositoryKeys, "response": responseKeys, "tool": toolKeys, "script": scriptKeyNames, "turn": turnKeyNames,
		"request": requestKeys, "setupRequest": setupKeys, "poll": pollKeys, "pathWhere": sourceKeys,
		"mcpServer": toolServerKeys, "toolResult": toolResultKeys,
		"auth": authKeys, "oauth2": oauth2Keys, "traces": tracesKeys, "tapSettings": tapKeys,
		"message": messageKeys, "simulate": simulateKeys, "checkSettings": checkKeys,
	}
	names["matrixTarget"] = []string{"matrix"}
	for _, kind := range targetKinds {
		names[kind.name] = kind.keys
	}
	return names
}
