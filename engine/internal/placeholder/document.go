package placeholder

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"
)

// Document is a JSON template. Its string values are templates; keys, order and numbers stay as written.
type Document struct {
	slots []slot
	tail  []byte
}

// slot is a string to fill, and the JSON text before it.
type slot struct {
	before []byte
	text   Text
}

// CompileJSON reads a JSON template and fills in its variables.
func CompileJSON(template json.RawMessage, lookup func(string) (string, bool)) (*Document, error) {
	if !json.Valid(template) {
		return nil, errors.New("the body is not valid JSON")
	}
	document := &Document{}
	return document, document.add(gjson.ParseBytes(template), lookup)
}

func (d *Document) add(node gjson.Result, lookup func(string) (string, bool)) error {
	switch {
	case node.IsObject():
		return d.addMembers(node, '{', '}', lookup)
	case node.IsArray():
		return d.addMembers(node, '[', ']', lookup)
	case node.Type != gjson.String:
		d.tail = append(d.tail, node.Raw...)
		return nil
	}
	text, err := Compile(node.Str, lookup)
	d.slots, d.tail = append(d.slots, slot{d.tail, text}), nil
	return err
}

func (d *Document) addMembers(node gjson.Result, opening, closing byte, lookup func(string) (string, bool)) (err error) {
	d.tail = append(d.tail, opening)
	separator := ""
	node.ForEach(func(key, value gjson.Result) bool {
		d.tail, separator = append(d.tail, separator...), ","
		if opening == '{' {
			d.tail = append(append(d.tail, key.Raw...), ':')
		}
		err = d.add(value, lookup)
		return err == nil
	})
	d.tail = append(d.tail, closing)
	return err
}

// Fill returns the JSON text. A string that is exactly one placeholder takes that value's type.
func (d *Document) Fill(values Values) ([]byte, error) {
	out := make([]byte, 0, 128)
	for _, s := range d.slots {
		value, err := s.text.jsonValue(values)
		if err != nil {
			return nil, err
		}
		if out, err = AppendJSON(append(out, s.before...), value); err != nil {
			return nil, err
		}
	}
	return append(out, d.tail...), nil
}

func (t Text) jsonValue(values Values) (any, error) {
	if len(t.parts) == 1 {
		return t.parts[0].value(values)
	}
	text, _, err := t.Fill(values)
	return text, err
}

// AppendJSON appends a value as JSON, with <, > and & as they are.
func AppendJSON(out []byte, value any) ([]byte, error) {
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}
