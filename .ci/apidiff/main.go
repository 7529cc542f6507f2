// Apidiff fails if the promised Go API breaks what was released. From the repository's root:
//
//	go -C .ci/apidiff run .           compares it with released.txt
//	go -C .ci/apidiff run . -renew    makes it the released one
//
// What is promised are the names in the table of docs/reference/go-api.md, and the types that they need.
package main

import (
	"errors"
	"flag"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

const (
	releasedFile = "released.txt"
	page         = "docs/reference/go-api.md"
)

func main() {
	log.SetFlags(0)
	renew := flag.Bool("renew", false, "record today's API as released")
	flag.Parse()
	if err := run("../..", releasedFile, *renew); err != nil {
		log.Fatal(err)
	}
}

func run(module, file string, renew bool) error {
	names, err := promisedNames(filepath.Join(module, page))
	if err != nil {
		return err
	}
	public, err := loadPublic(module)
	if err != nil {
		return err
	}
	today, err := describe(public, names)
	if err != nil {
		return err
	}
	if renew {
		return os.WriteFile(file, []byte(strings.Join(today, "\n")+"\n"), 0o666)
	}
	released, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var gone []string
	for line := range strings.Lines(string(released)) {
		if !slices.Contains(today, strings.TrimSpace(line)) {
			gone = append(gone, line)
		}
	}
	if len(gone) > 0 {
		return errors.New("these were released, and have changed or are gone:\n" + strings.Join(gone, ""))
	}
	return nil
}

var qualifiedName = regexp.MustCompile("`([a-z]+(?:\\.[A-Z]\\w*){1,2})`")

// promisedNames finds each package.Name and package.Type.Method in the rows of the page's table.
func promisedNames(path string) (names []string, err error) {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "|") {
			continue
		}
		for _, match := range qualifiedName.FindAllStringSubmatch(line, -1) {
			names = append(names, match[1])
		}
	}
	return names, err
}

// loadPublic returns the packages that another module can import.
func loadPublic(module string) (public []*types.Package, err error) {
	loaded, err := packages.Load(&packages.Config{Dir: module, Mode: packages.NeedName | packages.NeedTypes}, "./...")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the module does not compile")
	}
	for _, p := range loaded {
		if p.Name != "main" && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			public = append(public, p.Types)
		}
	}
	return public, nil
}
