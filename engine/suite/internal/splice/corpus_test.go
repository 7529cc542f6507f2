package splice

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"audition/engine/suite/internal/doc"
	"audition/internal/corpus"
)

// eachEntry visits every key of every mapping.
func eachEntry(n *doc.Node, path []string, visit func(path []string, key string)) {
	for i, kid := range n.Children() {
		step := strconv.Itoa(i)
		if n.Is(doc.Map) {
			step = kid.Key
			visit(path, step)
		}
		eachEntry(kid, append(slices.Clone(path), step), visit)
	}
}

func TestEveryValueOfRealFilesCanBeReplaced(t *testing.T) {
	edits := 0
	for _, tool := range []string{"levelapp", "sik-llm-eval", "lex-eval"} {
		err := filepath.WalkDir(corpus.Path(t, tool), func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !slices.Contains([]string{".json", ".yaml"}, filepath.Ext(file)) {
				return err
			}
			data, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			d, err := Parse(file, data)
			if err != nil {
				return err
			}
			eachEntry(d.At(), nil, func(path []string, key string) {
				edits++
				if _, err := d.Set(path, key, []byte(`{"new": "two\nlines"}`)); err != nil {
					t.Errorf("%s %v %s: %v", file, path, key, err)
				}
			})
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if t.Log(edits, "values"); edits == 0 {
		t.Error("no file was found")
	}
}
