package api

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/sjson"
)

// Field is a value to set in a request's body. With no value, the field is removed.
type Field struct {
	Path  string
	Value []byte
}

// WithFields sets fields in a JSON object. It may write to body.
func WithFields(body []byte, fields []Field) (_ []byte, err error) {
	room := 0
	for _, f := range fields {
		room += len(`,"":`) + len(f.Path) + len(f.Value)
	}
	body = slices.Grow(body, room)
	for _, f := range fields {
		switch {
		case f.Value == nil:
			body, err = sjson.DeleteBytes(body, f.Path)
		case isNewMember(body, f.Path):
			body = append(append(append(body[:len(body)-1], `,"`+f.Path+`":`...), f.Value...), '}')
		default:
			body, err = sjson.SetRawBytes(body, f.Path, f.Value)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot set %s: %w", f.Path, err)
		}
	}
	return body, nil
}

// isNewMember finds the usual case, in which a field can be appended; sjson would copy the whole body twice for each.
func isNewMember(body []byte, path string) bool {
	isPlainKey := strings.Trim(path, "abcdefghijklmnopqrstuvwxyz_") == ""
	hasMembers := len(body) > len("{}") && body[len(body)-1] == '}'
	return isPlainKey && hasMembers && !bytes.Contains(body, []byte(`"`+path+`"`))
}
