package packed

import "audition/engine/eval"

// Script is what a list shows of a script.
type Script struct {
	ID, Description string
	Tags            []string
	// Turns counts the fixed turns. Rules is an index into the suite's rules.
	Turns, Rules int
	// Simulated means that a model goes on after the fixed turns.
	Simulated bool
}

// Index packs the list of scripts.
func Index(scripts []eval.Script) []byte {
	var w writer
	w.int(len(scripts))
	for i := range scripts {
		s := &scripts[i]
		w.text(s.ID)
		w.text(s.Description)
		w.texts(s.Tags)
		w.int(len(s.Interactions))
		w.int(s.Rules)
		w.bool(s.Simulate != nil)
	}
	return w.data
}

// ReadIndex unpacks it.
func ReadIndex(data []byte) ([]Script, error) {
	r := newReader(data)
	index := make([]Script, r.length())
	for i := range index {
		index[i] = Script{ID: r.text(), Description: r.text(), Tags: r.texts(), Turns: r.int(), Rules: r.int(), Simulated: r.bool()}
	}
	return index, r.err
}
