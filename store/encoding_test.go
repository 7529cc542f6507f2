package store

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
)

// fill sets every field. Lists and maps have one item down to a depth, and below it are there but empty.
func fill(v reflect.Value, depth int, inside []reflect.Type) {
	inside = append(inside, v.Type())
	item := func(of reflect.Type, depth int) reflect.Value {
		value := reflect.New(of).Elem()
		fill(value, depth, inside)
		return value
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte(`[]`))
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				fill(value, depth, inside)
			}
		}
	case kind == reflect.Pointer:
		if !slices.Contains(inside, v.Type().Elem()) {
			v.Set(item(v.Type().Elem(), depth).Addr())
		}
	case kind == reflect.Slice:
		if v.Set(reflect.MakeSlice(v.Type(), 0, 1)); depth > 0 {
			v.Set(reflect.Append(v, item(v.Type().Elem(), depth-1)))
		}
	case kind == reflect.Map:
		if v.Set(reflect.MakeMap(v.Type())); depth > 0 {
			v.SetMapIndex(item(v.Type().Key(), 0), item(v.Type().Elem(), depth-1))
		}
	case v.Type() == reflect.TypeFor[any]():
		v.Set(reflect.ValueOf(json.Number("1.50")))
	case kind == reflect.String:
		v.SetString("7")
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(7)
	case v.CanFloat():
		v.SetFloat(0.1)
	}
}

// An empty list can mean "none is expected", where an absent one means "anything goes".
func TestEveryFieldIsStoredAsJSONWouldKeepIt(t *testing.T) {
	text := func(s eval.Session) string { return string(must(json.MarshalIndent(s, "", " "))(t)) }
	for depth := range 7 {
		var session, stored, exported eval.Session
		fill(reflect.ValueOf(&session).Elem(), depth, nil)
		check(t, boltfile.Unmarshal(must(boltfile.Marshal(&session))(t), &stored))
		check(t, json.Unmarshal([]byte(text(session)), &exported))
		same(t, text(stored), text(exported))
	}
}

func TestAnAbsentListStaysApartFromAnEmptyOne(t *testing.T) {
	type record struct {
		Calls []eval.ToolCall `json:"calls,omitzero"`
		State eval.Object     `json:"state,omitzero"`
		Names *[]string       `json:"names,omitempty"`
	}
	for _, want := range []record{{}, {[]eval.ToolCall{}, eval.Object{}, &[]string{}}} {
		var got record
		check(t, boltfile.Unmarshal(must(boltfile.Marshal(&want))(t), &got))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
}
