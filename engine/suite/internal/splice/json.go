package splice

import (
	"encoding/json"
	"errors"
	"strings"
)

func jsonRoots(text string) ([]*node, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var roots []*node
	for decoder.More() {
		root, err := jsonNode(decoder, text)
		if err != nil {
			return nil, err
		}
		if !root.flow {
			return nil, errors.New("not in brackets")
		}
		roots = append(roots, root)
	}
	return roots, nil
}

func jsonNode(decoder *json.Decoder, text string) (*node, error) {
	start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n,:"))
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	n := &node{start: start, body: start}
	n.name, _ = token.(string)
	if bracket, opens := token.(json.Delim); opens {
		n.kind, n.flow = sequence, true
		if bracket == '{' {
			n.kind = mapping
		}
		if err := jsonEntries(decoder, text, n); err != nil {
			return nil, err
		}
	}
	n.end = int(decoder.InputOffset())
	return n, nil
}

func jsonEntries(decoder *json.Decoder, text string, n *node) error {
	for decoder.More() {
		child, err := jsonNode(decoder, text)
		if err != nil {
			return err
		}
		n.adopt(child)
	}
	_, err := decoder.Token()
	return err
}
