package check

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"audition/engine/eval"
)

// Key is a key of a check in a file. Each is declared once, as a field of eval.CheckSpec.
type Key struct {
	Name string
	// Field is the index of its field. A key that has several forms has a field for each.
	Field int
}

// Keys lists the fields of eval.CheckSpec under their names in a file: the key tag, or else the name in JSON.
var Keys = sync.OnceValue(func() (keys []Key) {
	spec := reflect.TypeFor[eval.CheckSpec]()
	for i := range spec.NumField() {
		tag := spec.Field(i).Tag
		inJSON, _, _ := strings.Cut(tag.Get("json"), ",")
		if name := cmp.Or(tag.Get("key"), inJSON); name != "-" {
			keys = append(keys, Key{name, i})
		}
	}
	return keys
})

// keysOfEveryType need no mention in a type's own list.
var keysOfEveryType = []string{"type", "name", "negate"}

// givenKeys lists the keys that a check sets, apart from those that every type takes.
func givenKeys(spec *eval.CheckSpec) (given []string) {
	fields := reflect.ValueOf(spec).Elem()
	for _, key := range Keys() {
		if isSet(fields.Field(key.Field)) && !slices.Contains(keysOfEveryType, key.Name) {
			given = append(given, key.Name)
		}
	}
	return given
}

func isSet(field reflect.Value) bool {
	if kind := field.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return field.Len() > 0
	}
	return !field.IsZero()
}
