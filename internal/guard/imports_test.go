package guard

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	cliLayer    = "audition/internal/cli"
	tuiLayer    = "audition/tui"
	appLayer    = "audition/internal/app"
	engineLayer = "audition/engine"
	storeLayer  = "audition/store"
	evalLayer   = "audition/engine/eval"
	// maskLayer is open to every layer, as each must hide secrets in what it writes.
	maskLayer = "audition/engine/mask"

	cobra     = "github.com/spf13"
	bubbleTea = "github.com/charmbracelet/bubbletea"
)

// forbidden says what the packages under a path must not import, even through others.
var forbidden = map[string][]string{
	tuiLayer:    {cliLayer, cobra},
	appLayer:    {cliLayer, tuiLayer, cobra, bubbleTea},
	engineLayer: {cliLayer, tuiLayer, appLayer, storeLayer, cobra, bubbleTea},
	storeLayer:  {cliLayer, tuiLayer, appLayer, engineLayer, cobra, bubbleTea},

	"audition/engine/report/internal/analysis": {"audition/engine/report/internal/render"},
}

func under(pkg, root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") }

// importGraph reads the source, so that files for other systems count too. Tests may import anything.
func importGraph(t *testing.T) map[string][]string {
	graph, root := map[string][]string{}, os.DirFS("../..")
	check(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("../..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Join("audition", path.Dir(name))
		imports := graph[pkg]
		for _, spec := range file.Imports {
			imports = append(imports, strings.Trim(spec.Path.Value, `"`))
		}
		graph[pkg] = imports
		return nil
	}))
	return graph
}

// chainTo returns the imports that lead from a package to a banned one, or nil.
func chainTo(graph map[string][]string, pkg string, banned func(string) bool, seen map[string]bool) []string {
	if pkg == maskLayer {
		return nil
	}
	if banned(pkg) {
		return []string{pkg}
	}
	if seen[pkg] {
		return nil
	}
	seen[pkg] = true
	for _, next := range graph[pkg] {
		if chain := chainTo(graph, next, banned, seen); chain != nil {
			return append([]string{pkg}, chain...)
		}
	}
	return nil
}

func TestImportsPointOneWay(t *testing.T) {
	graph := importGraph(t)
	for layer, roots := range forbidden {
		banned := func(pkg string) bool {
			return pkg != evalLayer && slices.ContainsFunc(roots, func(root string) bool { return under(pkg, root) })
		}
		for _, pkg := range slices.Sorted(maps.Keys(graph)) {
			if !under(pkg, layer) {
				continue
			}
			if chain := chainTo(graph, pkg, banned, map[string]bool{}); chain != nil {
				t.Errorf("an import points the wrong way: %s", strings.Join(chain, " → "))
			}
		}
	}
}

func TestEvalImportsOnlyTheStandardLibrary(t *testing.T) {
	imports := importGraph(t)[evalLayer]
	if len(imports) == 0 {
		t.Fatalf("%s was not found", evalLayer)
	}
	for _, pkg := range imports {
		if host, _, _ := strings.Cut(pkg, "/"); host == "audition" || strings.Contains(host, ".") {
			t.Errorf("%s imports %s", evalLayer, pkg)
		}
	}
}
